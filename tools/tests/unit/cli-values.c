// SPDX-License-Identifier: GPL-2.0
/* Option values as people type them, and what must be refused rather than misread. */
#include <inttypes.h>
#include <string.h>

#include "cli/value.h"
#include "tests/lib/tap.h"

#define UNTOUCHED 0xdeadbeef

typedef const char *(*parser)(const char *text, void *target);

static void reads(parser parse, const char *text, uint64_t expected)
{
	uint64_t value = UNTOUCHED;

	check(!parse(text, &value) && value == expected, "'%s' is %" PRIu64, text, expected);
}

static void refuses(parser parse, const char *what, const char *const *texts)
{
	bool all = true;

	for (; *texts; texts++) {
		uint64_t value = UNTOUCHED;

		if (parse(*texts, &value) && value == UNTOUCHED)
			continue;
		printf("# took '%s'\n", *texts);
		all = false;
	}
	check(all, "bad %s are refused, and change nothing", what);
}

static void test_numbers(void)
{
	reads(parse_number, "010", 10);
	reads(parse_number, "0x1000", 4096);
	reads(parse_number, "0XaB", 171);
	reads(parse_number, "64k", 65536);
	reads(parse_number, " 4 MiB ", 4 << 20);
	reads(parse_number, "4Ki", 4096);
	reads(parse_number, "1.5G", 3ULL << 29);
	reads(parse_number, "0xffffffffffffffff", UINT64_MAX);
	refuses(parse_number, "numbers", (const char *[]){ "", "k", "-1", "1.5", "1,000", "0x",
		"0x1.8k", "12q", "1e3", "18446744073709551616", "16777216T", ".", "4 4",
		"100.000", "1ms", "4kk", NULL });
	refuses(parse_positive, "positive numbers", (const char *[]){ "0", "0k", NULL });
}

static void test_times(void)
{
	double percent = 0;

	reads(parse_duration, "1.5s", 1500000000);
	reads(parse_duration, "200ms", 200000000);
	reads(parse_duration, ".1", 100000000);
	reads(parse_duration, "2m", 120000000000);
	reads(parse_duration, "1m30s", 90000000000);
	reads(parse_duration, "1 hour 2 mins", 3720000000000);
	reads(parse_duration, "10 seconds", 10000000000);
	reads(parse_duration, "50us", 50000);
	reads(parse_duration, "86400.000000001", 86400000000001);
	refuses(parse_duration, "times", (const char *[]){ "", "s", "-1s", "1,5s", "1 year", "inf",
		"nan", "9999999999h", "1m30", "1 500", "1 500ms", "1.2.3", "00:30", "1sx", NULL });
	check(!parse_percent("12.5%", &percent) && percent == 12.5, "'12.5%%' is 12.5");
	refuses(parse_percent, "percentages", (const char *[]){ "101", "-1%", "%", "5%%", NULL });
}

static void test_lists(void)
{
	static const char *const bad[] = { "", ",", "1,", "3-1", "1-", "-1", "0xf", "1-2-3",
					   "2147483648", "1;2", "7,x", "4k", "1+3", "1.0",
					   "0-7:2", "99999999999999999999" };
	struct range_list list = {};
	uint64_t digits = 0;
	bool refused = true;

	check(!parse_id_list("8, 1-3", &list) && !parse_id_list("2 3\n4\n", &list),
	      "lists add up, and may be as pidof and pgrep print them");
	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
		refused &= !!parse_id_list(bad[i], &list);
	check(refused, "bad lists are refused");
	range_list_for_each(id, &list)
		digits = digits * 10 + id;
	equal("each id comes once, in order", 12348, digits);
	free(list.ranges);
	list = (struct range_list){};

	check(!parse_range_list("-5,0x1000+4k,1M-", &list), "ranges may be open or have a length");
	check(range_list_has(&list, 0) && range_list_has(&list, 0x1fff) &&
	      range_list_has(&list, UINT64_MAX), "their ends are in");
	check(!range_list_has(&list, 6) && !range_list_has(&list, 0x2000), "their gaps are out");
	check(parse_range_list("0xffffffffffffffff+2", &list), "a range cannot wrap around");
	check(parse_address_list("400000-401000", &list) && parse_address_list("0x10-20", &list) &&
	      !parse_address_list("0-0x10,0x1000+4096", &list), "an address needs its 0x");
	free(list.ranges);
}

int main(void)
{
	test_numbers();
	test_times();
	test_lists();
	return finish();
}
