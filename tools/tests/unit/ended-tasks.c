// SPDX-License-Identifier: GPL-2.0
/* While a program forks without end, record, top and stat hold only what is alive. */
#include <fcntl.h>
#include <malloc.h>

#include "replay/tasks.h"
#include "stat/ledger.h"
#include "symbols/watch.h"
#include "tests/lib/tap.h"
#include "top/activity.h"

#define ROOT	100
#define BIRTHS	200000
#define BUDGET	(8 << 20)

static struct trace_event birth(u32 pid, u32 tid, u32 parent)
{
	return (struct trace_event){ 1, TRACE_FORK, pid, tid,
				     .task = { .parent_pid = parent, .parent_tid = parent } };
}

static struct trace_event death(u32 pid, u32 tid)
{
	return (struct trace_event){ 1, TRACE_EXIT, pid, tid };
}

static struct trace_event mapping(u32 pid)
{
	return (struct trace_event){ 1, TRACE_MAP, pid, pid,
				     .map = { .start = 4096, .size = 4096 } };
}

static void test_sweep(void)
{
	struct trace_event story[] = {
		birth(2, 2, 1), birth(3, 3, 1), mapping(3), birth(4, 4, 3), birth(5, 5, 4),
		birth(5, 6, 5), birth(5, 7, 5), death(2, 2), death(4, 4), death(5, 6),
	};
	struct tasks tasks = {};

	for (size_t i = 0; i < ARRAY_SIZE(story); i++)
		tasks_apply(&tasks, &story[i]);
	tasks_sweep(&tasks);
	check(space_find(&tasks_process(&tasks, 5)->space, 4096), "the living keep their mappings");
	check(tasks_process(&tasks, 5)->parent == tasks_process(&tasks, 3),
	      "an orphan has its nearest living ancestor");
	check(tasks_thread(&tasks, 5, 7)->process == tasks_process(&tasks, 5) &&
	      !tasks_thread_id(&tasks, 5, 6), "only living threads are found");
	check(tasks.processes.count == 2 && tasks.threads.count == 3, "the rest are gone");
	tasks_free(&tasks);
}

static size_t in_use(void)
{
	struct mallinfo2 info = mallinfo2();

	return info.uordblks + info.hblkhd;
}

static void feed(struct symbol_watch *watch, struct trace_event event)
{
	symbol_watch_event(watch, &event);
}

static void test_watch(void)
{
	struct error error;
	struct trace_writer *writer = trace_writer_open(open("/dev/null", O_WRONLY), "nowhere",
							&(struct trace_machine){}, &error);
	struct symbol_watch *watch = symbol_watch_new(writer, &(struct symbol_options){});
	size_t before = in_use();
	u32 id = ROOT;

	feed(watch, mapping(ROOT));
	for (int i = 0; i < BIRTHS; i++) {
		id++;
		feed(watch, birth(id, id, ROOT));
		symbol_watch_sample(watch, &(struct trace_sample){ .pid = id, .tid = id });
		feed(watch, death(id, id));
	}
	check(in_use() < before + BUDGET, "processes that have ended take no memory");
	for (int i = 0; i < BIRTHS; i++) {
		feed(watch, birth(ROOT, ++id, ROOT));
		feed(watch, death(ROOT, id));
	}
	check(in_use() < before + BUDGET, "nor do threads");
	for (int i = 0; i < BIRTHS; i++)
		feed(watch, (struct trace_event){ 1, TRACE_ALLOC, ++id, ROOT });
	check(in_use() < before + BUDGET, "nor pids that only the heap tracker speaks of");
	symbol_watch_close(watch);
	trace_writer_close(writer, NULL, &error);
}

static void sample_in(struct activity *activity, struct tasks *tasks, u32 pid)
{
	activity_add(activity, tasks,
		     &(struct replay_sample){ .raw = { .pid = pid, .tid = pid, .addr = 4096 } });
}

static bool has_one_row(const struct activity_view *view, u32 pid, const char *name, u64 samples)
{
	size_t found = 0, right = 0;

	vec_for_each(row, &view->rows) {
		found += row->pid == pid;
		right += row->pid == pid && row->tally.samples == samples &&
			 !strcmp(row->name, name);
	}
	return found == 1 && right == 1;
}

static void test_top(void)
{
	struct trace_event early = birth(2, 2, 1), root = birth(ROOT, ROOT, 1), end = death(2, 2);
	size_t before = in_use(), full = 0;
	struct activity activity = {};
	struct tasks tasks = {};

	early.task.comm = "early";
	root.task.comm = "root";
	activity_follow(&tasks, &early);
	activity_follow(&tasks, &root);
	sample_in(&activity, &tasks, 2);
	sample_in(&activity, &tasks, 2);
	activity_follow(&tasks, &end);
	for (u32 id = ROOT + 1; id <= ROOT + BIRTHS; id++) {
		struct trace_event born = birth(id, id, ROOT), dead = death(id, id);

		activity_follow(&tasks, &born);
		sample_in(&activity, &tasks, id);
		sample_in(&activity, &tasks, ROOT);
		activity_follow(&tasks, &dead);
		if (id == ROOT + ACTIVITY_MAX_ROWS)
			full = in_use();
	}
	printf("# top holds %zu KiB\n", (in_use() - before) >> 10);
	check(in_use() < full + BUDGET, "top stops growing");
	check(activity.total.samples == 2 * BIRTHS + 2, "and its total has every sample");
	check(has_one_row(&activity.views[VIEW_PROCESSES], ROOT, "root", BIRTHS) &&
	      has_one_row(&activity.views[VIEW_THREADS], ROOT, "root", BIRTHS) &&
	      has_one_row(&activity.views[VIEW_MAPPINGS], ROOT, "[unknown]", BIRTHS),
	      "a task that lives on keeps its rows");
	check(has_one_row(&activity.views[VIEW_PROCESSES], 2, "early", 2),
	      "and so does one of the heavier that have ended");
	activity_free(&activity);
	tasks_free(&tasks);
}

static void test_stat(void)
{
	struct ledger ledger = { SPLIT_THREAD };
	size_t before = in_use();

	for (u32 id = ROOT + 1; id <= ROOT + BIRTHS; id++) {
		struct trace_event born = birth(id, id, ROOT), dead = death(id, id);

		tasks_apply(&ledger.tasks, &born);
		tasks_apply(&ledger.tasks, &dead);
		ledger_clear(&ledger);
	}
	check(in_use() < before + BUDGET, "stat forgets ended tasks between its intervals");
	ledger_free(&ledger);
}

int main(void)
{
	test_sweep();
	test_watch();
	test_top();
	test_stat();
	return finish();
}
