// SPDX-License-Identifier: GPL-2.0
/* <memprof/flow.h> hands every failure to its program, a lack of memory included. */
#include <errno.h>
#include <fcntl.h>
#include <memprof/flow.h>
#include <string.h>

#include "tests/lib/memtrace.h"
#include "tests/lib/tap.h"

#define CHUNKS	4	/* enough for the reader's second thread */
#define SAMPLES	(CHUNKS * 10)

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static long until_failure = -1;
static char path[32];
static int fd;

static bool fails(void)
{
	if (__atomic_fetch_sub(&until_failure, 1, __ATOMIC_RELAXED))
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
	return fails() ? NULL : __libc_realloc(old, size);
}

static void make_trace(void)
{
	static const u64 caller = 0x1101;
	struct trace_writer *writer = memtrace_begin(&fd);

	trace_write_module(writer, &(struct trace_module){ 1, TRACE_MODULE_ELF, "/bin/app" });
	trace_write_symbol(writer, &(struct trace_symbol){ 1, 0, 0, 4096, "main" });
	trace_write_event(writer, &(struct trace_event){
		0, TRACE_MAP, 1, 1, .map = { 4096, 4096, .flags = TRACE_MAP_EXEC, .module = 1 }
	});
	for (u64 i = 1; i <= SAMPLES; i++) {
		trace_write_event(writer, &(struct trace_event){
			i, TRACE_ALLOC, 1, 1, .heap = { i << 20, 64, { &caller, 1 } }
		});
		trace_write_sample(writer, &(struct trace_sample){
			i, 4096 + i, i << 20, 1, 1 + i % 3, .chain = { &caller, 1 }
		});
		if (i % (SAMPLES / CHUNKS) == 0)
			memtrace_flush(writer);
	}
	need(!trace_writer_close(writer, NULL, &error));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
}

/* The number of accesses, or the negated errno. 0 if a flow went on after it had failed. */
static int read_trace(void)
{
	struct memprof_trace *trace = memprof_trace_open(path);
	struct memprof_flow *flow = trace ? memprof_object_flow(trace, NULL) : NULL;
	const struct memprof_access *access;
	int count = 0, more = -1;

	while (flow && (more = memprof_flow_next(flow, &access)) > 0)
		count++;
	if (more < 0)
		count = flow && memprof_flow_next(flow, &access) >= 0 ? 0 : -errno;
	memprof_flow_close(flow);
	memprof_trace_close(trace);
	return count;
}

static int free_descriptor(void)
{
	int next = 0;

	while (fcntl(next, F_GETFD) >= 0)
		next++;
	return next;
}

static void every_allocation_fails_in_turn(void)
{
	int refusals = 0, wrong = 0, unused = free_descriptor();

	for (long turn = 0; until_failure < 0; turn++) {
		int result;

		until_failure = turn;
		result = read_trace();
		refusals += result == -ENOMEM;
		wrong += result == -ENOMEM ? !strstr(memprof_trace_error(), "out of memory") :
					     result != SAMPLES;
	}
	until_failure = -1;
	equal("whichever allocation fails, a program gets ENOMEM or the whole flow", 0, wrong);
	check(refusals > 50, "many do give ENOMEM");
	equal("and no descriptor is lost", unused, free_descriptor());
}

static bool is_said_to_be_cut(void)
{
	struct memprof_trace *trace = memprof_trace_open(path);
	bool cut = trace && memprof_trace_warning(trace);

	memprof_trace_close(trace);
	return cut;
}

static void bad_files(void)
{
	check(!is_said_to_be_cut(), "a whole trace has no warning");
	need(!ftruncate(fd, lseek(fd, 0, SEEK_END) / 2));
	check(is_said_to_be_cut(), "a cut one has");
	need(pwrite(fd, "text", 4, 0) == 4);
	equal("a file that is no trace gives EINVAL", -EINVAL, read_trace());
	close(fd);
	equal("a missing one gives ENOENT", -ENOENT, read_trace());
	check(strstr(memprof_trace_error(), path), "and is named");
}

int main(void)
{
	make_trace();
	every_allocation_fails_in_turn();
	bad_files();
	return finish();
}
