// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cli/message.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "cli/text.h"

static const char *command_name;

void msg_set_command(const char *name)
{
	command_name = name;
}

static void print_message(enum style style, const char *label, const char *format, va_list args)
{
	int saved_errno = errno;
	char *text = xvasprintf(format, args), *rest;

	progress_clear();
	flockfile(stderr);
	fprintf(stderr, "memprofctl: %s%s%s", terminal_style(stderr, style), label,
		terminal_style(stderr, STYLE_PLAIN));
	for (rest = text; rest;) {
		text_print(stderr, strsep(&rest, "\n"));
		fputc('\n', stderr);
	}
	funlockfile(stderr);
	free(text);
	errno = saved_errno;
}

int msg_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(STYLE_BAD, "error: ", format, args);
	va_end(args);
	return EXIT_FAILURE;
}

int msg_usage(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(STYLE_BAD, "error: ", format, args);
	va_end(args);
	fprintf(stderr, "See 'memprofctl %s%s--help'.\n", command_name ?: "",
		command_name ? " " : "");
	return EXIT_USAGE;
}

void msg_warning(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(STYLE_WARNING, "warning: ", format, args);
	va_end(args);
}

void msg_note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(STYLE_PLAIN, "", format, args);
	va_end(args);
}
