/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of options, from which both the parsing and --help are made. */
#ifndef CLI_OPTION_H
#define CLI_OPTION_H

#include <stdbool.h>
#include <stdio.h>

/*
 * A table ends with an empty entry. Without a parser, an entry is one of these:
 *
 *	{ 'g', "callers", NULL, "...", NULL, &flag }		sets a bool
 *	{ 0, "keep", "all|memory", "...", NULL, &index }	sets an int to the word's index
 *	{ .include = table, .help = "Heading" }			another table; heading optional
 */
struct cli_option {
	char letter;		/* 0 if there is no short form */
	const char *name;
	const char *value;	/* what --help calls the value; NULL if there is none */
	const char *help;
	/* Returns NULL, or what was expected instead. cli/value.h has the usual ones. */
	const char *(*parse)(const char *text, void *target);
	void *target;
	const struct cli_option *include;
	bool *given;		/* optional: set when the option is used */
};

enum {
	OPTIONS_BAD = -1,	/* the error has been printed */
	OPTIONS_HELP = -2,
};

/* Returns the index in @argv of the first operand, or one of the above. */
int options_parse(const struct cli_option *table, int argc, char **argv, bool stop_at_operand);

void options_print_help(FILE *out, const struct cli_option *table);

/* Prints a term and its explanation as --help lays them out. */
void help_print_entry(FILE *out, const char *term, const char *explanation);

#endif
