// SPDX-License-Identifier: GPL-2.0
// Work for step-compare: the C++ library's containers and streams.

#include <map>
#include <sstream>
#include <string>
#include <unistd.h>
#include <unordered_map>

int main()
{
	std::map<std::string, int> ordered;
	std::unordered_map<long, std::string> hashed;

	getppid();
	for (long i = 0; i < 2000; i++) {
		std::ostringstream name;

		name << "key " << i * 7919 % 101;
		ordered[name.str()]++;
		hashed[i * i] = name.str();
	}
	return ordered.size() != 101;
}
