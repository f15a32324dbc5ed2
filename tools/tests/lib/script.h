/* SPDX-License-Identifier: GPL-2.0 */
/* Reads mktrace's lines of KEY=VALUE words, and works out their generators: see mktrace.c. */
#ifndef TESTS_SCRIPT_H
#define TESTS_SCRIPT_H

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/random.h"
#include "util/strtab.h"

struct word {
	const char *key, *value;
	bool literal, used;
	const char *chosen;	/* a value stays the same however often one record asks for it */
	u64 number, chosen_for, number_for;
};

static struct {
	unsigned int line;
	u64 index;		/* of the record within its line */
	u64 seed;
	u64 (*symbol)(const char *name);
	DECLARE_VEC(struct word, words);
	DECLARE_VEC(struct word, defaults);
	struct strtab strings;
} script;

static void __attribute__((noreturn)) __printf(1, 2) die(const char *format, ...)
{
	va_list args;

	fprintf(stderr, "mktrace: line %u: ", script.line);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	exit(1);
}

static const char *keep_part(const char *start, size_t size)
{
	return strtab_get(&script.strings, strtab_add_bytes(&script.strings, start, size));
}

static char *unquote(char *at, struct word *word)
{
	char *start = at++, *out = start;

	for (; *at != '"'; at++) {
		if (!*at)
			die("a quote is not closed");
		if (*at != '\\' || !at[1]) {
			*out++ = *at;
		} else if (*++at == 'x' && isxdigit(at[1]) && isxdigit(at[2])) {
			*out++ = strtoul((char[]){ at[1], at[2], '\0' }, NULL, 16);
			at += 2;
		} else {
			*out++ = *at == 'n' ? '\n' : *at;
		}
	}
	word->literal = true;
	word->value = keep_part(start, out - start);
	return at + 1;
}

static void split_words(char *at)
{
	while (*(at += strspn(at, " \t\n")) && *at != '#') {
		size_t size = strcspn(at, "= \t\n");
		struct word word = { keep_part(at, size) };

		if (at[size] != '=')
			die("%s has no value", word.key);
		at += size + 1;
		if (*at == '"') {
			at = unquote(at, &word);
		} else {
			size = strcspn(at, " \t\n");
			word.value = keep_part(at, size);
			at += size;
		}
		vec_push(&script.words, word);
	}
}

/* Returns the next line's command, or NULL. A key that nothing asked for is a mistake. */
static const char *next_line(void)
{
	static char *line;
	static size_t room;

	vec_for_each(word, &script.words)
		if (!word->used)
			die("%s= means nothing here", word->key);
	script.index = 0;
	for (script.words.count = 0; getline(&line, &room, stdin) > 0; script.words.count = 0) {
		char *at = line + strspn(line, " \t\n");
		const char *command = keep_part(at, strcspn(at, " \t\n"));

		script.line++;
		if (!*at || *at == '#')
			continue;
		split_words(at + strlen(command));
		if (strcmp(command, "set"))
			return command;
		vec_for_each(word, &script.words)
			vec_splice(&script.defaults, 0, 0, 1)[0] = *word;
	}
	return NULL;
}

static struct word *find_word(const char *key)
{
	vec_for_each(word, &script.words)
		if (!strcmp(word->key, key))
			return word;
	vec_for_each(word, &script.defaults)
		if (!strcmp(word->key, key))
			return word;
	return NULL;
}

static u64 record_stamp(void)
{
	return (u64)script.line << 40 | script.index;
}

/* One of the parts of @value: the next in turn if @mark is a comma, or else one at random. */
static const char *pick(const char *value, char mark)
{
	u64 count = 1;

	for (const char *at = value; *at; at++)
		count += *at == mark;
	if (count == 1)
		return value;
	for (u64 skip = mark == ',' ? script.index % count : random_below(&script.seed, count);
	     skip; skip--)
		value = strchr(value, mark) + 1;
	return keep_part(value, strchrnul(value, mark) - value);
}

static const char *text(const char *key)
{
	struct word *word = find_word(key);

	if (!word)
		return NULL;
	word->used = true;
	if (word->literal)
		return word->value;
	if (word->chosen_for != record_stamp())
		word->chosen = pick(pick(word->value, ','), '|');
	word->chosen_for = record_stamp();
	return strcmp(word->chosen, "-") ? word->chosen : NULL;
}

static bool skip_over(const char **at, const char *prefix)
{
	bool found = !strncmp(*at, prefix, strlen(prefix));

	*at += found ? strlen(prefix) : 0;
	return found;
}

static u64 take_term(const char **at)
{
	static const struct { const char *name; u64 scale; } units[] = {
		{ "k", 1 << 10 }, { "M", 1 << 20 }, { "G", 1 << 30 },
		{ "ns", 1 }, { "us", 1000 }, { "ms", 1000000 }, { "s", 1000000000 },
	};
	const char *start = *at;
	u64 value;

	if (skip_over(at, "@")) {
		*at += strcspn(*at, "+~.");
		return script.symbol(keep_part(start + 1, *at - start - 1));
	}
	if (!isdigit(*start))
		die("'%s' is not a number", start);
	value = strtoull(start, (char **)at, 0);
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (skip_over(at, units[i].name))
			return value * units[i].scale;
	return value;
}

static u64 generate(const char *at)
{
	u64 value = take_term(&at);

	if (skip_over(&at, "+")) {
		u64 distance = script.index * take_term(&at);

		value += skip_over(&at, "%") ? distance % (take_term(&at) ?: 1) : distance;
	} else if (*at == '~' || *at == '.') {
		u64 size = skip_over(&at, "..") ? take_term(&at) - value : (at++, take_term(&at));
		u64 align = skip_over(&at, "/") ? take_term(&at) ?: 1 : 1;

		value += random_below(&script.seed, size) / align * align;
	}
	if (*at)
		die("'%s' follows a number", at);
	return value;
}

static u64 number(const char *key, u64 fallback)
{
	const char *value = text(key);
	struct word *word = find_word(key);

	if (!value)
		return fallback;
	if (word->number_for != record_stamp())
		word->number = generate(value);
	word->number_for = record_stamp();
	return word->number;
}

/* All the numbers of A,B,C at once. Returns how many. */
static u32 list(const char *key, u64 *values, u32 room)
{
	const char *at = text(key) ? find_word(key)->value : NULL;
	u32 count = 0;

	while (at && count < room && (!count || skip_over(&at, ",")))
		values[count++] = take_term(&at);
	return count;
}

#endif
