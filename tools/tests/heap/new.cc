// SPDX-License-Identifier: GPL-2.0
/* Uses every form of new and delete, and prints the events that must follow. */
#include <cstdio>
#include <cstring>
#include <new>

static void *made(void *block, size_t size)
{
	printf("alloc %p %zu\nfree %p 0\n", block, size, block);
	return block;
}

extern "C" int use_new(bool exhaust)
{
	const std::align_val_t line{64};

	operator delete(made(operator new(7001), 7001));
	operator delete(made(operator new(7002), 7002), 7002);
	operator delete(made(operator new(7003, std::nothrow), 7003), std::nothrow);
	operator delete[](made(operator new[](7004), 7004));
	operator delete[](made(operator new[](7005), 7005), 7005);
	operator delete[](made(operator new[](7006, std::nothrow), 7006), std::nothrow);
	operator delete(made(operator new(7040, line), 7040), line);
	operator delete(made(operator new(7104, line), 7104), 7104, line);
	operator delete(made(operator new(7168, line, std::nothrow), 7168), line, std::nothrow);
	operator delete[](made(operator new[](7232, line), 7232), line);
	operator delete[](made(operator new[](7296, line), 7296), 7296, line);
	operator delete[](made(operator new[](7360, line, std::nothrow), 7360), line, std::nothrow);
	try {
		if (exhaust)
			return !!operator new(1UL << 62);
	} catch (const std::bad_alloc &) {
		operator delete(made(operator new(7007), 7007));
	}
	return 0;
}

int main(int argc, char **argv)
{
	return use_new(argc > 1 && !strcmp(argv[1], "exhaust"));
}
