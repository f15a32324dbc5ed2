// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/terminal.h"

#define USUAL_WIDTH	80
#define PROSE_WIDTH	80

bool terminal_is_capable(FILE *stream)
{
	return isatty(fileno(stream)) && strcmp(getenv("TERM") ?: "", "dumb");
}

static bool terminal_has_colour(FILE *stream)
{
	const char *refusal = getenv("NO_COLOR");

	return !(refusal && *refusal) && terminal_is_capable(stream);
}

const char *terminal_style(FILE *stream, enum style style)
{
	static const char *const sequences[] = {
		[STYLE_PLAIN] = "\033[0m",
		[STYLE_BOLD] = "\033[1m",
		[STYLE_DIM] = "\033[2m",
		[STYLE_GOOD] = "\033[32m",
		[STYLE_WARNING] = "\033[33m",
		[STYLE_BAD] = "\033[31m",
	};

	return terminal_has_colour(stream) ? sequences[style] : "";
}

unsigned int terminal_width(FILE *stream)
{
	long columns = strtol(getenv("COLUMNS") ?: "", NULL, 10);
	struct winsize size;

	if (ioctl(fileno(stream), TIOCGWINSZ, &size))
		return 0;
	if (columns > 0 && columns <= 0xffff)
		return columns;
	return size.ws_col ?: USUAL_WIDTH;
}

unsigned int terminal_prose_width(FILE *stream)
{
	unsigned int width = terminal_width(stream);

	return width && width < PROSE_WIDTH ? width : PROSE_WIDTH;
}
