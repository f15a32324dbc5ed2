/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registry of commands: a command is one file that defines itself with COMMAND().
 *
 *	static const char *path = "memprof.data";
 *
 *	static const struct cli_option options[] = {
 *		{ 'o', "output", "FILE", "write to FILE", parse_text, &path },
 *		{}
 *	};
 *
 *	COMMAND(import) = {
 *		.name = "import", .summary = "...", .operands = "SOURCE",
 *		.min_operands = 1, .max_operands = 1, .options = options, .run = run,
 *	};
 */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdbool.h>
#include <stdio.h>

#include "cli/message.h"
#include "cli/option.h"
#include "cli/value.h"

#define DEFAULT_TRACE "memprof.data"

struct command {
	const char *name;
	const char *summary;		/* one line, in lower case, with no full stop */
	const char *description;	/* optional paragraphs, which --help wraps */
	const char *operands;		/* as the usage line shows them; NULL if there are none */
	int min_operands;
	int max_operands;
	bool runs_program;		/* the first operand ends the options; any number follow */
	const struct cli_option *options;
	void (*more_help)(FILE *out);	/* optional: prints the end of --help */
	/* Gets the operands alone, ended by NULL, and returns the exit status. */
	int (*run)(int count, char **operands);
};

#define COMMAND(id)								\
	static const struct command command_##id;				\
	static const struct command *const command_entry_##id			\
		__attribute__((used, section("memprof_commands"))) = &command_##id; \
	static const struct command command_##id

/* Runs the command that argv[1] names, and returns the exit status. */
int command_dispatch(int argc, char **argv);

#endif
