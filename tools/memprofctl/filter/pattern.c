// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "cli/message.h"
#include "filter/pattern.h"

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

bool pattern_matches(const char *pattern, const char *name)
{
	bool matches;
	char *stem;

	if (!name)
		return false;
	if (form_matches(pattern, name))
		return true;
	if (name[0] == '/')
		return form_matches(pattern, strrchr(name, '/') + 1);
	stem = alloc_checked(strndup(name, stem_length(name)));
	matches = form_matches(pattern, stem);
	free(stem);
	return matches;
}

static bool list_matches(const char *list, const char *name)
{
	char *copy = xstrdup(list), *rest = copy;
	bool matches = false;

	while (rest && !matches) {
		char *item = strsep(&rest, ",");

		matches = pattern_matches(item + strspn(item, " "), name);
	}
	free(copy);
	return matches;
}

bool patterns_match(const struct text_list *patterns, const char *name)
{
	for (size_t i = 0; i < patterns->count; i++) {
		const char *item = patterns->items[i];

		if (pattern_matches(item, name) || (strchr(item, ',') && list_matches(item, name)))
			return true;
	}
	return false;
}
