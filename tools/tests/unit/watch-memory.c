// SPDX-License-Identifier: GPL-2.0
/* A recording of a program that forks without end holds only what is alive. */
#include <fcntl.h>
#include <malloc.h>

#include "replay/tasks.h"
#include "symbols/watch.h"
#include "tests/lib/tap.h"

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

int main(void)
{
	test_sweep();
	test_watch();
	return finish();
}
