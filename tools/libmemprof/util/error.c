// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/error.h"

static int __printf(4, 0) fill(struct error *error, int code, const char *cause,
			       const char *format, va_list args)
{
	char text[sizeof(error->text) - 128];

	vsnprintf(text, sizeof(text), format, args);
	snprintf(error->text, sizeof(error->text), "%s%s%.120s", text, *cause ? ": " : "", cause);
	error->code = code;
	return -1;
}

int error_set(struct error *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fill(error, EINVAL, "", format, args);
	va_end(args);
	return -1;
}

int error_errno(struct error *error, const char *format, ...)
{
	int code = errno;
	va_list args;

	va_start(args, format);
	fill(error, code, strerror(code), format, args);
	va_end(args);
	return -1;
}
