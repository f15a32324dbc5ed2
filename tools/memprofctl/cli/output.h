/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Output files that take their name only once they are whole, and that are never reached through
 * another user's symbolic link or pipe. Functions that return int print their own error and
 * return EXIT_FAILURE, or 0.
 */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

enum output_flags {
	OUTPUT_PRIVATE = 1 << 0,	/* mode 0600, as for a trace */
	OUTPUT_KEEP_OLD = 1 << 1,	/* what had the name becomes NAME.old */
};

/* Must not move while it is open. Write through either @stream or @fd, and close neither. */
struct output {
	FILE *stream;
	int fd;
	const char *path;	/* for messages */
	/*
	 * The unfinished file's path, for a library that opens files itself. NULL once published,
	 * and for standard output, a pipe or a device, which are written directly.
	 */
	char *temporary;

	unsigned int flags;
	int folder;
	char *name;
	char *temporary_name;
	struct output *next_unfinished;
};

/* A @path of NULL or "-" is standard output. @path must last as long as @output. */
int output_open(struct output *output, const char *path, unsigned int flags);
/* Gives the file its name now, and leaves it open: for a file that is useful at any length. */
int output_publish(struct output *output);
/* Checks that all was written, publishes the file and closes it. On failure, discards it. */
int output_close(struct output *output);
/* Closes it and, unless it was published, removes it. A fatal signal or exit() does so too. */
void output_discard(struct output *output);

/* Creates the folder @path unless it exists, under the same rule about links. */
int output_make_folder(const char *path, unsigned int flags);

#endif
