/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Other people's text, made safe. Safe text is valid UTF-8 in which a stray byte or an ASCII
 * control is spelt \xNN, and any other character that steers a terminal \uNNNN. Making it safe
 * again changes nothing.
 */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define TEXT_INVALID UINT32_MAX

/* Takes one character off *@text; or one byte, giving TEXT_INVALID, if it is not UTF-8. */
uint32_t text_next(const char **text);
/* Whether a character moves the cursor, starts a sequence or reorders what follows it. */
bool text_is_control(uint32_t character);

/* Whether @text is all printable ASCII, and so safe as it is. */
bool text_is_plain(const char *text);

void text_print(FILE *out, const char *text);
/* The safe text, for the caller to free. */
char *text_safe(const char *text);
/* The columns that the safe text takes. */
unsigned int text_width(const char *text);
/* The safe text with its middle left out if it is wider than @width, for the caller to free. */
char *text_fit(const char *text, unsigned int width);

/*
 * Prints @text safely from @column on, and ends the line. Lines break at newlines, and at spaces
 * so as not to pass @width; they go on at @indent.
 */
void text_wrap(FILE *out, const char *text, unsigned int column, unsigned int indent,
	       unsigned int width);

#endif
