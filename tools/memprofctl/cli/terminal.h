/* SPDX-License-Identifier: GPL-2.0 */
/* What a stream's terminal can show, if it has one: its width and its colours. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

enum style {
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_DIM,
	STYLE_GOOD,
	STYLE_WARNING,
	STYLE_BAD,
};

/* Whether @stream is a terminal that understands escape sequences. */
bool terminal_is_capable(FILE *stream);
/* The sequence that switches to @style; "" on any other stream, or if NO_COLOR is set. */
const char *terminal_style(FILE *stream, enum style style);

/* COLUMNS or the terminal's own width; 0, for no limit, if @stream is no terminal. */
unsigned int terminal_width(FILE *stream);
/* The width to wrap sentences at, on a terminal or not. */
unsigned int terminal_prose_width(FILE *stream);

#endif
