/* SPDX-License-Identifier: GPL-2.0 */
/* TAP output for unit tests: each check is a case, and main() returns finish(). */
#ifndef TESTS_TAP_H
#define TESTS_TAP_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

static unsigned int tap_cases, tap_failures;

static inline bool __attribute__((format(printf, 2, 3))) check(bool good, const char *name, ...)
{
	va_list args;

	printf("%sok %u - ", good ? "" : "not ", ++tap_cases);
	va_start(args, name);
	vprintf(name, args);
	va_end(args);
	putchar('\n');
	fflush(stdout);
	tap_failures += !good;
	return good;
}

static inline bool equal(const char *name, unsigned long long expected, unsigned long long got)
{
	if (check(expected == got, "%s", name))
		return true;
	printf("# expected %llu (%#llx), got %llu (%#llx)\n", expected, expected, got, got);
	return false;
}

static inline int finish(void)
{
	printf("1..%u\n", tap_cases);
	return tap_failures != 0;
}

#endif
