// SPDX-License-Identifier: GPL-2.0
/* memprofctl top: who is reaching remote memory now. */
#include <unistd.h>

#include "cli/command.h"
#include "convert/convert.h"
#include "session/host.h"
#include "session/session.h"
#include "top/screen.h"
#include "util/clock.h"

#define ROUND_MS	100
#define MIN_DELAY	(ROUND_MS * NSEC_PER_MSEC)

/* An activity, and the time that it covers. */
struct stretch {
	struct activity activity;
	u64 start, end;
};

struct top {
	struct session *session;
	struct trace_machine machine;
	struct tasks tasks;
	struct stretch current, last, all;
};

static struct screen_state state;
static uint64_t delay = 2 * NSEC_PER_SEC;

static const char *parse_delay(const char *text, void *target)
{
	if (parse_duration(text, target) || *(uint64_t *)target < MIN_DELAY)
		return "a time of 100ms or more, such as 2s";
	return NULL;
}

static const struct cli_option options[] = {
	{ 0, "by", VIEW_CHOICES, "the first view; process is the default", NULL, &state.view },
	{ 0, "order", ORDER_CHOICES, "the order; remote is the default", NULL, &state.order },
	{ 'd', "delay", "TIME", "time between updates (2s)", parse_delay, &delay },
	{ 0, "cumulative", NULL, "show everything since the start, not the last update's samples",
	  NULL, &state.cumulative },
	{ .include = session_target_options, .help = "What to watch (the default is -a)" },
	{ .include = session_engine_options, .help = "How to sample" },
	{ .include = session_sample_options },
	{}
};

static void describe_machine(struct top *top)
{
	const struct session_setup *setup = session_setup(top->session);
	struct host_cpu cpu;

	host_cpu(&cpu);
	host_topology(&top->machine, setup->info.nr_cpus);
	top->machine.engine = session_engine_name(setup->control.engine);
	top->machine.flags = cpu.emulated ? TRACE_EMULATED : 0;
}

static void restart(struct stretch *stretch, u64 time)
{
	activity_free(&stretch->activity);
	stretch->start = time;
	stretch->end = time;
}

static void restart_all(struct top *top, u64 time)
{
	restart(&top->current, time);
	restart(&top->last, time);
	restart(&top->all, time);
}

/* While paused, the tasks are followed and the samples dropped. */
static void take_records(struct top *top)
{
	const struct memprof_record *record;
	struct replay_sample sample = {};
	struct trace_event event;

	while ((record = session_next(top->session))) {
		if (record->header.type != MEMPROF_RECORD_SAMPLE) {
			if (convert_event(record, &event))
				activity_follow(&top->tasks, &event);
		} else if (!state.paused) {
			convert_sample((const void *)record, false, &sample.raw);
			activity_add(&top->current.activity, &top->tasks, &sample);
			activity_add(&top->all.activity, &top->tasks, &sample);
		}
	}
}

/* Brings the stretches up to @time, and returns whether an update is due. */
static bool advance(struct top *top, u64 time)
{
	u64 step = time - min(time, top->current.end);

	top->current.end += step;
	top->all.end += step;
	if (state.paused) {
		top->current.start += step;
		top->all.start += step;
	}
	if (top->current.end - top->current.start < delay)
		return false;
	activity_free(&top->last.activity);
	top->last = top->current;
	top->current = (struct stretch){ .start = time, .end = time };
	return true;
}

static void draw(struct top *top)
{
	struct stretch *shown = state.cumulative ? &top->all : &top->last;
	struct frame frame = { &shown->activity, &top->machine, shown->end - shown->start };
	struct memprof_sum sum;

	activity_update_names(&shown->activity, &top->tasks);
	session_sum(top->session, &sum);
	frame.sum = &sum;
	frame.user_ticks = session_user_ticks(top->session, &sum);
	screen_draw(&state, &frame);
}

static void watch(struct top *top)
{
	restart_all(top, session_setup(top->session)->start_time);
	draw(top);
	while (session_wait(top->session, ROUND_MS, STDIN_FILENO)) {
		unsigned int requests;
		bool due;

		take_records(top);
		due = advance(top, session_horizon(top->session));
		requests = screen_take_keys(&state);
		if (requests & SCREEN_QUIT)
			return;
		if (requests & SCREEN_RESET)
			restart_all(top, top->current.end);
		if (due || requests)
			draw(top);
	}
}

static int run(int count, char **operands)
{
	struct session_config config = { .samples = true };
	struct session_options *targets = &session_options;
	struct top top = {};
	int status;

	if (!targets->pids.count && !targets->tids.count && !targets->cpus.count)
		targets->all_cpus = true;
	if (!isatty(STDIN_FILENO) || !terminal_is_capable(stdout))
		return msg_error("top needs a terminal; for a file or a pipe, use 'memprofctl stat -a --per-thread -I 2s'");
	status = session_open(&config, &top.session);
	if (status)
		return status;
	describe_machine(&top);
	status = session_start(top.session) ?: screen_open();
	if (!status) {
		watch(&top);
		screen_close();
	}
	session_close(top.session);
	restart_all(&top, 0);
	tasks_free(&top.tasks);
	host_topology_free(&top.machine);
	return status;
}

COMMAND(top) = {
	.name = "top",
	.summary = "show live who reaches remote memory",
	.description = "Keys: p, t, m or Tab for processes, threads or mappings; s for the order; n for the node matrix; c for cumulative counts; z to zero them; space to pause; arrows and page keys to scroll; q to quit.",
	.options = options,
	.run = run,
};
