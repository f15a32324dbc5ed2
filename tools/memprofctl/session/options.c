// SPDX-License-Identifier: GPL-2.0
#include "cli/message.h"
#include "session/session.h"

#define MIN_RING_SIZE	(16 << 10)
#define MAX_RING_SIZE	(256 << 20)

struct session_options session_options = { .keep = MEMPROF_KEEP_MEMORY };

static const char *parse_latency(const char *text, void *target)
{
	uint64_t cycles;

	if (parse_positive(text, &cycles) || cycles % 128 || cycles > 2048)
		return "128 to 2048 cycles, in steps of 128";
	*(uint64_t *)target = cycles;
	return NULL;
}

static const char *parse_ring_size(const char *text, void *target)
{
	uint64_t size;

	if (parse_positive(text, &size) || (size & (size - 1)) || size < MIN_RING_SIZE ||
	    size > MAX_RING_SIZE)
		return "a power of two from 16k to 256M";
	*(uint64_t *)target = size;
	return NULL;
}

static const char *parse_time_limit(const char *text, void *target)
{
	uint64_t time;

	if (parse_duration(text, &time) || !time)
		return "a time above zero, such as 10s or 500ms";
	*(uint64_t *)target = time;
	return NULL;
}

const struct cli_option session_target_options[] = {
	{ 'a', "all-cpus", NULL, "everything that runs, on every CPU",
	  NULL, &session_options.all_cpus },
	{ 'C', "cpu", "CPUS", "everything that runs on these CPUs, such as 0-3,8",
	  parse_id_list, &session_options.cpus },
	{ 'G', "cgroup", "CGROUP", "this cgroup and its descendants, by name or by path",
	  parse_text, &session_options.cgroup },
	{ 'p', "pid", "PIDS", "these running processes, and what they start from now on",
	  parse_id_list, &session_options.pids },
	{ 't', "tid", "TIDS", "these running threads alone",
	  parse_id_list, &session_options.tids },
	{ 0, "duration", "TIME", "stop after this time, such as 10s",
	  parse_time_limit, &session_options.duration },
	{ 0, "no-inherit", NULL, "leave out new threads and child processes",
	  NULL, &session_options.no_inherit },
	{}
};

const struct cli_option session_engine_options[] = {
	{ 0, "engine", "auto|ibs|timer", "auto, the default, is IBS where there is one",
	  NULL, &session_options.engine },
	{ 'c', "count", "PERIOD",
	  "ops between samples (262144); for the timer, nanoseconds (1000000)",
	  parse_positive, &session_options.period },
	{ 0, "cycles", NULL, "make the IBS period count cycles", NULL, &session_options.cycles },
	{ 0, "l3-miss-only", NULL, "have the processor report only L3 misses (Zen 4 and later)",
	  NULL, &session_options.l3_miss_only },
	{ 0, "min-latency", "CYCLES",
	  "have the processor report only loads this slow (Zen 5 and later)",
	  parse_latency, &session_options.min_latency },
	{ 0, "all-user", NULL, "leave out the kernel's accesses",
	  NULL, &session_options.user_only },
	{}
};

const struct cli_option session_sample_options[] = {
	{ 0, "keep", "all|memory|misses",
	  "every op, loads and stores (the default), or those that miss the core's caches",
	  NULL, &session_options.keep },
	{ 0, "ring-size", "SIZE", "bytes of samples that each CPU can buffer",
	  parse_ring_size, &session_options.ring_size },
	{}
};

const char *session_engine_name(unsigned int engine)
{
	return engine == MEMPROF_ENGINE_IBS ? "ibs" : "timer";
}

const char *session_keep_name(unsigned int keep)
{
	static const char *const names[] = { "all", "memory", "misses" };

	return names[keep];
}

int session_check(char **command, enum session_mode *mode)
{
	const struct session_options *options = &session_options;
	bool global = options->all_cpus || options->cpus.count || options->cgroup;
	bool attached = options->pids.count || options->tids.count;

	if (global && attached)
		return msg_usage("-p and -t cannot be combined with -a, -C or -G");
	if (!global && !attached && !(command && *command))
		return msg_usage("nothing to sample: give a command after --, or -p, -t, -a, -C or -G");
	if (range_list_has(&options->pids, 0) || range_list_has(&options->tids, 0))
		return msg_usage("0 is no process or thread");
	if (options->engine == MEMPROF_ENGINE_TIMER && session_needs_ibs())
		return msg_usage("--keep misses, --cycles, --l3-miss-only and --min-latency need --engine ibs");
	*mode = global ? SESSION_GLOBAL : attached ? SESSION_ATTACHED : SESSION_COMMAND;
	return 0;
}

bool session_needs_ibs(void)
{
	return session_options.engine == MEMPROF_ENGINE_IBS || session_options.cycles ||
	       session_options.l3_miss_only || session_options.min_latency ||
	       session_options.keep == MEMPROF_KEEP_MISSES;
}
