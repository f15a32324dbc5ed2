// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cli/command.h"
#include "filter/pattern.h"
#include "filter/query.h"
#include "filter/settings.h"
#include "filter/sharing.h"

#define SET(field) (&filter_settings.field)

struct filter_settings filter_settings = { .path = DEFAULT_TRACE };

static const char *level_name(unsigned int level)
{
	return trace_level_name(level) ?: "unknown";
}

static const char *kind_name(unsigned int kind)
{
	return replay_kind_name(kind) ?: "unknown";
}

static const char *list_words(const char *(*word)(unsigned int), unsigned int count)
{
	static char list[512];
	size_t used = 0;

	for (unsigned int i = 0; i < count && used < sizeof(list); i++)
		used += snprintf(list + used, sizeof(list) - used, "%s%s", i ? ", " : "some of ",
				 word(i));
	return list;
}

static const char *parse_words(const char *text, const char *(*word)(unsigned int),
			       unsigned int count, u32 *mask)
{
	do {
		size_t length = strcspn(text, ", ");
		unsigned int i = 0;

		while (i < count &&
		       (strlen(word(i)) != length || strncasecmp(word(i), text, length)))
			i++;
		if (i == count)
			return list_words(word, count);
		*mask |= BIT(i);
		text += length + strspn(text + length, ", ");
	} while (*text);
	return NULL;
}

static const char *parse_levels(const char *text, void *target)
{
	return parse_words(text, level_name, TRACE_NR_LEVELS, target);
}

static const char *parse_kinds(const char *text, void *target)
{
	return parse_words(text, kind_name, REPLAY_NR_KINDS, target);
}

/* Nobody wants one exact latency, so a lone number is a threshold, and 1,000 is no list. */
static const char *parse_latencies(const char *text, void *target)
{
	char *ranges = xasprintf("%s%s", text, !*text || strpbrk(text, "-+") ? "" : "-");
	const char *expected = strchr(text, ',') ?: parse_range_list(ranges, target);

	free(ranges);
	return expected ? "cycles, such as 300 (and up), 100-200 or -50" : NULL;
}

/* Unlike other lists of names, these are split at once, because each party counts by itself. */
static const char *parse_parties(const char *text, void *target)
{
	char *copy = xstrdup(text), *rest = copy;
	const struct text_list *parties = target;
	const char *expected = NULL;

	while (rest && !expected)
		expected = parse_text_list(pattern_next(&rest), target);
	free(copy);
	if (expected || parties->count > MAX_PARTIES)
		return "up to 32 ids or names, such as 4711,4712 or reader,writer";
	return NULL;
}

static const struct cli_option who_options[] = {
	{ 0, "time", "FROM,TO", "a window, from the first sample (1.5s,2s), in percent (10%,20%) or in perf's timestamps; either end may be left out",
	  parse_window, SET(window) },
	{ 0, "program", "NAMES", "processes with these names or programs",
	  parse_text_list, SET(programs), .given = SET(by_task) },
	{ 0, "comm", "NAMES", "threads with these names",
	  parse_text_list, SET(comms), .given = SET(by_task) },
	{ 0, "pid", "PIDS", "these processes", parse_id_list, SET(pids), .given = SET(by_task) },
	{ 0, "tid", "TIDS", "these threads", parse_id_list, SET(tids), .given = SET(by_task) },
	{ 'C', "cpu", "CPUS", "these CPUs", parse_id_list, SET(cpus), .given = SET(by_task) },
	{ 0, "cpu-node", "NODES", "the CPUs of these nodes",
	  parse_id_list, SET(cpu_nodes), .given = SET(by_task) },
	{ 0, "user", NULL, "user mode", NULL, SET(user), .given = SET(by_task) },
	{ 0, "kernel", NULL, "kernel mode", NULL, SET(kernel), .given = SET(by_task) },
	{ 0, "function", "NAMES", "these functions, inlined or not",
	  parse_text_list, SET(functions), .given = SET(by_code) },
	{}
};

static const struct cli_option access_options[] = {
	{ 0, "node", "NODES", "pages on these nodes",
	  parse_id_list, SET(mem_nodes), .given = SET(by_access) },
	{ 0, "local", NULL, "pages on the CPU's node", NULL, SET(local), .given = SET(by_access) },
	{ 0, "remote", NULL, "pages on another node", NULL, SET(remote), .given = SET(by_access) },
	{ 0, "loads", NULL, "loads", NULL, SET(loads), .given = SET(by_access) },
	{ 0, "stores", NULL, "stores", NULL, SET(stores), .given = SET(by_access) },
	{ 0, "level", "LEVELS", "served from these levels, such as l3,dram,remote-dram",
	  parse_levels, SET(levels), .given = SET(by_access) },
	{ 0, "latency", "CYCLES", "at least this slow, or in a range such as 100-200",
	  parse_latencies, SET(latencies), .given = SET(by_access) },
	{ 0, "address", "RANGES", "data addresses, such as 0x1000-0x1fff or 0x1000+4k",
	  parse_address_list, SET(addresses), .given = SET(by_access) },
	{}
};

static const struct cli_option data_options[] = {
	{ 0, "object", "NAMES", "these objects; NAME#17 or #17 is one heap block",
	  parse_text_list, SET(objects), .given = SET(by_data) },
	{ 0, "site", "NAMES", "objects allocated in these functions, or at FILE:LINE",
	  parse_text_list, SET(sites), .given = SET(by_data) },
	{ 0, "mapping", "NAMES", "data in these mappings",
	  parse_text_list, SET(mappings), .given = SET(by_data) },
	{ 0, "kind", "KINDS", "objects of these kinds, such as heap,static,shared",
	  parse_kinds, SET(kinds), .given = SET(by_data) },
	{ 0, "stack", NULL, "stacks", NULL, SET(stack), .given = SET(by_data) },
	{ 0, "no-stack", NULL, "all but stacks", NULL, SET(no_stack), .given = SET(by_data) },
	{}
};

static const struct cli_option sharing_options[] = {
	{ 0, "shared", NULL, "objects that several threads use",
	  NULL, SET(shared), .given = SET(by_sharing) },
	{ 0, "private", NULL, "objects that one thread uses",
	  NULL, SET(private), .given = SET(by_sharing) },
	{ 0, "shared-threads", "TASKS", "objects that all these threads use, by id or name",
	  parse_parties, SET(shared_threads), .given = SET(by_sharing) },
	{ 0, "shared-processes", "TASKS", "objects that all these processes use",
	  parse_parties, SET(shared_processes), .given = SET(by_sharing) },
	{ 0, "private-thread", "TASKS", "objects that one of these threads has to itself",
	  parse_parties, SET(private_thread), .given = SET(by_sharing) },
	{ 0, "private-process", "TASKS", "objects that one of these processes has to itself",
	  parse_parties, SET(private_process), .given = SET(by_sharing) },
	{}
};

static const struct cli_option all_filters[] = {
	{ .include = who_options },
	{ .include = access_options },
	{ .include = data_options },
	{ .include = sharing_options },
	{}
};

const struct cli_option filter_options[] = {
	{ .include = all_filters,
	  .help = "Filters (all must hold; lists are like 0-3,8; names may have * and ?)" },
	{}
};

const struct cli_option query_options[] = {
	{ 'i', "input", "FILE", "the trace to read (default: " DEFAULT_TRACE ")",
	  parse_text, SET(path) },
	{ .include = filter_options },
	{}
};
