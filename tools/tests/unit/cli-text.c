// SPDX-License-Identifier: GPL-2.0
/* Names that are not UTF-8, that steer a terminal or that are too wide. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "cli/text.h"
#include "tests/lib/tap.h"

static void same(const char *name, const char *expected, char *got)
{
	if (!check(!strcmp(expected, got), "%s", name))
		printf("# expected '%s', got '%s'\n", expected, got);
	free(got);
}

static char *wrapped(const char *text, unsigned int indent, unsigned int width)
{
	char *result;
	size_t size;
	FILE *out = open_memstream(&result, &size);

	text_wrap(out, text, 0, indent, width);
	fclose(out);
	return result;
}

static void test_random_bytes(void)
{
	bool stable = true, fitting = true;
	unsigned int seed = 1;

	for (int round = 0; round < 20000; round++) {
		unsigned int width = rand_r(&seed) % 30;
		char text[12] = "", *safe, *again, *fitted;

		for (size_t i = 0; i < sizeof(text) - 1; i++)
			text[i] = rand_r(&seed) % 2 ? 0x80 + rand_r(&seed) % 64 : rand_r(&seed);
		safe = text_safe(text);
		again = text_safe(safe);
		fitted = text_fit(text, width);
		stable &= !strcmp(safe, again) && mbstowcs(NULL, safe, 0) != (size_t)-1;
		fitting &= text_width(fitted) <= width;
		free(safe);
		free(again);
		free(fitted);
	}
	check(stable, "any bytes become UTF-8, which a second pass leaves alone");
	check(fitting, "any bytes can be fitted to any width");
}

int main(void)
{
	check(setlocale(LC_CTYPE, "C.UTF-8"), "there is a UTF-8 locale");
	same("UTF-8 is kept", "caf\u00e9 \U0001f600", text_safe("caf\u00e9 \U0001f600"));
	same("controls are spelt out", "\\x1b[2J\\x0a\\x7f", text_safe("\033[2J\n\177"));
	same("so are C1 and reordering", "\\u009b\\u2028", text_safe("\xc2\x9b\xe2\x80\xa8"));
	same("so is a character cut short", "a\\xe2\\x82", text_safe("a\xe2\x82"));
	same("so are overlong forms", "\\xc0\\xaf", text_safe("\xc0\xaf"));
	same("so are surrogates", "\\xed\\xa0\\x80", text_safe("\xed\xa0\x80"));
	equal("wide characters take two columns", 5, text_width("\u65e5\u672ca"));
	same("both ends of a long name stay", "abc..xyz", text_fit("abcdefuvwxyz", 8));
	same("lines break at spaces", "one two\n  three\n\n  four\n",
	     wrapped("one two three\n\nfour", 2, 9));
	test_random_bytes();
	return finish();
}
