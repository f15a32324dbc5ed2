// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/option.h"
#include "cli/terminal.h"
#include "cli/text.h"

#define HELP_INDENT	28
#define FIRST_LONG_ONLY	(UCHAR_MAX + 1)

static const struct cli_option help_option = { 'h', "help", NULL, "show this help" };

/* Every option of a command, in the forms that getopt_long() takes. */
struct option_set {
	const struct cli_option **options;
	struct option *longs;
	char *letters;
	size_t count;
};

static bool is_end(const struct cli_option *option)
{
	return !option || (!option->name && !option->include);
}

static void add_option(struct option_set *set, const struct cli_option *option)
{
	set->options = xreallocarray(set->options, set->count + 1, sizeof(*set->options));
	set->options[set->count++] = option;
}

static void add_table(struct option_set *set, const struct cli_option *table)
{
	for (; !is_end(table); table++) {
		if (table->include)
			add_table(set, table->include);
		else
			add_option(set, table);
	}
}

static void describe_to_getopt(struct option_set *set, bool stop_at_operand)
{
	char *letter;

	set->longs = xcalloc(set->count + 1, sizeof(*set->longs));
	set->letters = xcalloc(2 * set->count + 3, 1);
	letter = stpcpy(set->letters, stop_at_operand ? "+:" : ":");
	for (size_t i = 0; i < set->count; i++) {
		const struct cli_option *option = set->options[i];

		set->longs[i] = (struct option){
			.name = option->name,
			.has_arg = option->value ? required_argument : no_argument,
			.val = FIRST_LONG_ONLY + i,
		};
		if (!option->letter)
			continue;
		*letter++ = option->letter;
		if (option->value)
			*letter++ = ':';
	}
}

static const struct cli_option *find_option(const struct option_set *set, int code)
{
	if (code >= FIRST_LONG_ONLY)
		return set->options[code - FIRST_LONG_ONLY];
	for (size_t i = 0; code && i < set->count; i++)
		if (set->options[i]->letter == code)
			return set->options[i];
	return NULL;
}

static bool choose(const char *choices, const char *text, int *index)
{
	for (int i = 0; *choices; i++) {
		size_t length = strcspn(choices, "|");

		if (strlen(text) == length && !strncasecmp(choices, text, length)) {
			*index = i;
			return true;
		}
		choices += length + (choices[length] == '|');
	}
	return false;
}

static bool apply(const struct cli_option *option, const char *text)
{
	const char *expected = NULL;

	if (option->given)
		*option->given = true;
	if (option->parse)
		expected = option->parse(text, option->target);
	else if (!option->value)
		*(bool *)option->target = true;
	else if (!choose(option->value, text, option->target))
		expected = option->value;
	if (expected)
		msg_usage("--%s cannot be '%s': expected %s", option->name, text ?: "", expected);
	return !expected;
}

static void explain_refusal(const struct option_set *set, const char *word)
{
	const struct cli_option *option = find_option(set, optopt);

	if (option && option->value)
		msg_usage("--%s needs a value: %s", option->name, option->value);
	else if (option)
		msg_usage("--%s takes no value", option->name);
	else if (optopt)
		msg_usage("unknown option '-%c'", optopt);
	else
		msg_usage("unknown or ambiguous option '%s'", word);
}

static int parse_all(const struct option_set *set, int argc, char **argv)
{
	int code;

	optind = 0;
	while ((code = getopt_long(argc, argv, set->letters, set->longs, NULL)) != -1) {
		const struct cli_option *option = find_option(set, code);

		if (!option) {
			explain_refusal(set, argv[optind - 1]);
			return OPTIONS_BAD;
		}
		if (option == &help_option)
			return OPTIONS_HELP;
		if (!apply(option, optarg))
			return OPTIONS_BAD;
	}
	return optind;
}

int options_parse(const struct cli_option *table, int argc, char **argv, bool stop_at_operand)
{
	struct option_set set = {};
	int result;

	add_table(&set, table);
	add_option(&set, &help_option);
	describe_to_getopt(&set, stop_at_operand);
	result = parse_all(&set, argc, argv);
	free(set.options);
	free(set.longs);
	free(set.letters);
	return result;
}

void help_print_entry(FILE *out, const char *term, const char *explanation)
{
	int column = fprintf(out, "  %s", term);

	if (column + 2 > HELP_INDENT) {
		fputc('\n', out);
		column = 0;
	}
	fprintf(out, "%*s", HELP_INDENT - column, "");
	text_wrap(out, explanation, HELP_INDENT, HELP_INDENT, terminal_prose_width(out));
}

static void print_option(FILE *out, const struct cli_option *option)
{
	char letter[] = { '-', option->letter, ',', '\0' };
	char *term = xasprintf("%3s --%s%s%s", option->letter ? letter : "", option->name,
				 option->value ? " " : "", option->value ?: "");

	help_print_entry(out, term, option->help);
	free(term);
}

static void print_plain_options(FILE *out, const struct cli_option *table)
{
	for (; !is_end(table); table++) {
		if (!table->include)
			print_option(out, table);
		else if (!table->help)
			print_plain_options(out, table->include);
	}
}

static void print_groups(FILE *out, const struct cli_option *table)
{
	for (; !is_end(table); table++) {
		if (!table->include)
			continue;
		if (table->help) {
			fprintf(out, "\n%s:\n", table->help);
			print_plain_options(out, table->include);
		}
		print_groups(out, table->include);
	}
}

void options_print_help(FILE *out, const struct cli_option *table)
{
	fputs("\nOptions:\n", out);
	print_plain_options(out, table);
	print_option(out, &help_option);
	print_groups(out, table);
}
