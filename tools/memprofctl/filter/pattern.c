// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "cli/message.h"
#include "filter/pattern.h"

/* The kernel keeps this much of a thread's name. */
#define MAX_COMM 15

static char *quote_brackets(const char *pattern)
{
	char *quoted = xcalloc(2 * strlen(pattern) + 1, 1), *end = quoted;

	for (; *pattern; pattern++) {
		if (*pattern == '[' || *pattern == '\\')
			*end++ = '\\';
		*end++ = *pattern;
	}
	return quoted;
}

/* Where the parameters or the compiler's suffix begin. */
static size_t stem_length(const char *name)
{
	static const char *const suffixes[] = {
		".part.", ".isra.", ".constprop.", ".cold", ".lto_priv.", ".llvm.", "@",
	};
	const char *end = name + strlen(name), *at = strrchr(name, ')');

	for (int depth = 0; at && at > name; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth)
			return at - name;
	}
	for (size_t i = 0; i < sizeof(suffixes) / sizeof(*suffixes); i++) {
		at = strstr(name, suffixes[i]);
		if (at && at < end)
			end = at;
	}
	return end - name;
}

static bool form_matches(const char *pattern, const char *form)
{
	char *quoted;
	bool matches;

	if (!strpbrk(pattern, "*?"))
		return !strcmp(pattern, form);
	quoted = quote_brackets(pattern);
	matches = !fnmatch(quoted, form, 0);
	free(quoted);
	return matches;
}

/* "./app" and "src/grid.c:10" are how a path's end is typed. */
static bool tail_matches(const char *pattern, const char *path)
{
	if (!strchr(pattern, '/'))
		return form_matches(pattern, strrchr(path, '/') + 1);
	while (!strncmp(pattern, "./", 2) || !strncmp(pattern, "../", 3))
		pattern = strchr(pattern, '/') + 1;
	for (; path; path = strchr(path, '/') ? strchr(path, '/') + 1 : NULL)
		if (form_matches(pattern, path))
			return true;
	return false;
}

bool pattern_matches(const char *pattern, const char *name)
{
	bool matches;
	char *stem;

	if (!name)
		return false;
	if (form_matches(pattern, name))
		return true;
	if (strchr(name, '/') && tail_matches(pattern, name))
		return true;
	if (name[0] == '/')
		return false;
	stem = alloc_checked(strndup(name, stem_length(name)));
	matches = form_matches(pattern, stem);
	free(stem);
	return matches;
}

bool pattern_matches_comm(const char *pattern, const char *comm)
{
	return pattern_matches(pattern, comm) ||
	       (comm && strlen(comm) == MAX_COMM && !strncmp(pattern, comm, MAX_COMM));
}

char *pattern_next(char **list)
{
	char *item = strsep(list, ","), *end = item + strlen(item);

	while (end > item && end[-1] == ' ')
		*--end = '\0';
	return item + strspn(item, " ");
}

static bool list_matches(const char *list, const char *name,
			 bool (*match)(const char *pattern, const char *name))
{
	char *copy = xstrdup(list), *rest = copy;
	bool matches = false;

	while (rest && !matches)
		matches = match(pattern_next(&rest), name);
	free(copy);
	return matches;
}

static bool any_matches(const struct text_list *patterns, const char *name,
			bool (*match)(const char *pattern, const char *name))
{
	for (size_t i = 0; i < patterns->count; i++) {
		const char *item = patterns->items[i];

		if (match(item, name) || list_matches(item, name, match))
			return true;
	}
	return false;
}

bool patterns_match(const struct text_list *patterns, const char *name)
{
	return any_matches(patterns, name, pattern_matches);
}

bool patterns_match_comm(const struct text_list *patterns, const char *comm)
{
	return any_matches(patterns, comm, pattern_matches_comm);
}
