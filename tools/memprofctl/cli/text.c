// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "cli/message.h"
#include "cli/text.h"

#define ELLIPSIS	".."
#define ELLIPSIS_WIDTH	2
/* The most that one byte grows to: \xNN. */
#define MAX_GROWTH	4

/* One character in its safe spelling. */
struct glyph {
	char bytes[12];
	unsigned int width;
};

uint32_t text_next(const char **text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)(*text)++;
	unsigned int length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t character = bytes[0] & (0x7f >> length);

	if (bytes[0] < 0x80)
		return bytes[0];
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return TEXT_INVALID;
	for (unsigned int i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return TEXT_INVALID;
		character = character << 6 | (bytes[i] & 0x3f);
	}
	if (character < smallest[length] || character > 0x10ffff ||
	    (character >= 0xd800 && character <= 0xdfff))
		return TEXT_INVALID;
	*text += length - 1;
	return character;
}

bool text_is_control(uint32_t character)
{
	return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
	       character == 0x61c || character == 0x200e || character == 0x200f ||
	       (character >= 0x2028 && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

bool text_is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

static struct glyph next_glyph(const char **text)
{
	const char *start = *text;
	uint32_t character = text_next(text);
	struct glyph glyph = {};

	if (character == TEXT_INVALID || (character < 0x80 && text_is_control(character))) {
		glyph.width = sprintf(glyph.bytes, "\\x%02x", (unsigned char)*start);
	} else if (text_is_control(character)) {
		glyph.width = sprintf(glyph.bytes, "\\u%04x", character);
	} else {
		int width = wcwidth(character);

		memcpy(glyph.bytes, start, *text - start);
		glyph.width = width < 0 ? 1 : width;
	}
	return glyph;
}

unsigned int text_width(const char *text)
{
	unsigned int width = 0;

	if (text_is_plain(text))
		return strlen(text);
	while (*text)
		width += next_glyph(&text).width;
	return width;
}

char *text_safe(const char *text)
{
	char *safe, *end;

	if (text_is_plain(text))
		return xstrdup(text);
	safe = alloc_checked(malloc(strlen(text) * MAX_GROWTH + 1));
	for (end = safe; *text;) {
		struct glyph glyph = next_glyph(&text);

		end = stpcpy(end, glyph.bytes);
	}
	*end = '\0';
	return safe;
}

void text_print(FILE *out, const char *text)
{
	char *safe = text_safe(text);

	fputs(safe, out);
	free(safe);
}

/* Both ends are kept: paths differ at the end, and C++ names at either. */
char *text_fit(const char *text, unsigned int width)
{
	unsigned int total = text_width(text), column = 0, head, tail;
	char *fitted, *end;
	bool cut = false;

	if (total <= width)
		return text_safe(text);
	if (width < ELLIPSIS_WIDTH)
		return alloc_checked(strndup(ELLIPSIS, width));
	tail = (width - ELLIPSIS_WIDTH) / 2;
	head = width - ELLIPSIS_WIDTH - tail;
	fitted = alloc_checked(malloc(strlen(text) * MAX_GROWTH + sizeof(ELLIPSIS)));
	for (end = fitted; *text;) {
		struct glyph glyph = next_glyph(&text);

		if (column + glyph.width <= head || column >= total - tail) {
			end = stpcpy(end, glyph.bytes);
		} else if (!cut) {
			end = stpcpy(end, ELLIPSIS);
			cut = true;
		}
		column += glyph.width;
	}
	return fitted;
}

void text_wrap(FILE *out, const char *text, unsigned int column, unsigned int indent,
	       unsigned int width)
{
	bool line_has_word = false;

	while (*text) {
		int gap = strspn(text, " ");
		size_t length = strcspn(text + gap, "\n ");
		char *word = alloc_checked(strndup(text + gap, length));
		unsigned int word_width = text_width(word);

		text += gap + length;
		if (line_has_word && length && column + gap + word_width > width) {
			fprintf(out, "\n%*s", indent, "");
			column = indent;
			gap = 0;
		}
		fprintf(out, "%*s", gap, "");
		text_print(out, word);
		free(word);
		column += gap + word_width;
		line_has_word = true;
		if (*text == '\n' && *++text) {
			fprintf(out, "\n%*s", *text == '\n' ? 0 : indent, "");
			column = indent;
			line_has_word = false;
		}
	}
	fputc('\n', out);
}
