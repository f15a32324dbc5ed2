// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "cli/text.h"

/* The linker defines these around the entries that COMMAND() makes. */
extern const struct command *const __start_memprof_commands[] __attribute__((weak));
extern const struct command *const __stop_memprof_commands[] __attribute__((weak));

/* Declares "entry". */
#define for_each_command()							\
	for (const struct command *const *entry = __start_memprof_commands;	\
	     entry != __stop_memprof_commands; entry++)

static const struct command *find_command(const char *name)
{
	for_each_command()
		if (!strcmp((*entry)->name, name))
			return *entry;
	return NULL;
}

static void print_overview(FILE *out)
{
	fputs("Usage: memprofctl COMMAND [OPTION...]\n\n"
	      "Find which data is reached across NUMA nodes, by whom, and what to change.\n\n"
	      "Commands:\n", out);
	for_each_command() {
		fprintf(out, "  %-11s", (*entry)->name);
		text_wrap(out, (*entry)->summary, 13, 13, terminal_prose_width(out));
	}
	fputs("\nStart with 'memprofctl record -- PROGRAM', then 'memprofctl report'.\n"
	      "'memprofctl COMMAND --help' lists a command's options; --version prints ours.\n",
	      out);
}

static int print_help(const struct command *command)
{
	printf("Usage: memprofctl %s [OPTION...]%s%s\n\n", command->name,
	       command->operands ? " " : "", command->operands ?: "");
	text_wrap(stdout, command->description ?: command->summary, 0, 0,
		  terminal_prose_width(stdout));
	options_print_help(stdout, command->options);
	if (command->more_help)
		command->more_help(stdout);
	return EXIT_SUCCESS;
}

static int run_command(const struct command *command, int argc, char **argv)
{
	int first, count;

	msg_set_command(command->name);
	first = options_parse(command->options, argc, argv, command->runs_program);
	if (first == OPTIONS_HELP)
		return print_help(command);
	if (first == OPTIONS_BAD)
		return EXIT_USAGE;
	count = argc - first;
	if (count < command->min_operands)
		return msg_usage("%s needs %s", command->name, command->operands);
	if (count > command->max_operands && !command->runs_program)
		return msg_usage("unexpected argument '%s'", argv[first + command->max_operands]);
	return command->run(count, argv + first);
}

static int dispatch(int argc, char **argv)
{
	const struct command *command;
	bool help;

	if (argc < 2) {
		print_overview(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "version")) {
		puts("memprofctl " MEMPROF_VERSION);
		return EXIT_SUCCESS;
	}
	help = !strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h");
	if (help && argc == 2) {
		print_overview(stdout);
		return EXIT_SUCCESS;
	}
	command = find_command(argv[1 + help]);
	if (!command)
		return msg_usage("unknown command '%s'", argv[1 + help]);
	return help ? print_help(command) : run_command(command, argc - 1, argv + 1);
}

int command_dispatch(int argc, char **argv)
{
	int status = dispatch(argc, argv);

	/* Results that never arrived are no success, whichever command wrote them. */
	errno = 0;
	if ((fflush(stdout) || ferror(stdout)) && status == EXIT_SUCCESS)
		return msg_error("cannot write to standard output: %s", strerror(errno ?: EIO));
	return status;
}
