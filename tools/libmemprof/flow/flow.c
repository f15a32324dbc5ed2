// SPDX-License-Identifier: GPL-2.0
/*
 * The public face of replay. Every pass wants the same, so ids hold from one to the next. All that
 * allocates runs under alloc_guard(), since a library must not end its program.
 */
#include <errno.h>
#include <memprof/flow.h>

#include "replay/replay.h"
#include "util/vec.h"

#define WANTS (REPLAY_FUNCTION | REPLAY_OBJECT | TRACE_FIELD_LATENCY | TRACE_FIELD_CHAIN)

struct memprof_trace {
	struct trace_reader *reader;
	struct replay *census;			/* owns the names */
	DECLARE_VEC(struct memprof_object, objects);	/* by replay's id, less 1 */
	DECLARE_VEC(struct memprof_thread, threads);	/* those with samples */
	DECLARE_VEC(u32, thread_places);		/* by replay's id: the index plus 1 */
	DECLARE_VEC(const char **, callers);		/* by origin, for those that objects have */
};

struct memprof_flow {
	struct memprof_trace *trace;
	struct replay *replay;
	const struct memprof_object *object;
	const struct memprof_thread *thread;
	bool objects_only;
	struct replay_sample *next;
	int left;
	struct error failure;	/* once it has a code, the replay is fit only to be freed */
	struct memprof_access access;
	DECLARE_VEC(const char *, callers);
};

static __thread struct error last_error;

const char *memprof_trace_error(void)
{
	return last_error.text;
}

static void publish(const struct error *error)
{
	last_error = *error;
	errno = error->code;
}

static void count_sample(struct memprof_trace *trace, const struct replay_sample *sample)
{
	u32 *place = vec_at(&trace->thread_places, sample->thread);

	if (!*place)
		*place = trace->threads.count + 1;
	vec_at(&trace->threads, *place - 1)->samples++;
	if (sample->object)
		vec_at(&trace->objects, sample->object - 1)->samples++;
}

static const char **allocation_callers(struct memprof_trace *trace, u32 origin)
{
	const char ***callers = vec_at(&trace->callers, origin);

	if (!*callers)
		*callers = stack_functions(replay_origin(trace->census, origin), NULL);
	return *callers;
}

static void describe_all(struct memprof_trace *trace)
{
	for (size_t i = 0; i < trace->objects.count; i++) {
		const struct replay_object *object = replay_object(trace->census, i + 1);
		const struct replay_site *site = replay_site(trace->census, object->site);

		trace->objects.items[i] = (struct memprof_object){
			.index = i, .name = object->name, .kind = replay_kind_name(object->kind),
			.file = site->file, .line = site->line,
			.pid = replay_process(trace->census, object->process)->pid,
			.serial = object->serial, .start = object->start, .size = object->size,
			.samples = trace->objects.items[i].samples,
			.alloc_tid = replay_thread(trace->census, replay_allocator(object))->tid,
			.alloc_cpu = object->cpu,
			.alloc_callers = allocation_callers(trace, object->origin),
			.nr_alloc_callers = replay_origin(trace->census, object->origin).depth,
		};
	}
	for (size_t id = 0; id < trace->thread_places.count; id++) {
		const struct replay_thread *thread = replay_thread(trace->census, id);
		size_t index = trace->thread_places.items[id];

		if (index--)
			trace->threads.items[index] = (struct memprof_thread){
				index, thread->comm, thread->pid, thread->tid,
				trace->threads.items[index].samples
			};
	}
}

static int take_census(void *argument, struct error *error)
{
	struct memprof_trace *trace = argument;
	struct replay_sample *samples;
	int count;

	trace->census = replay_new(trace->reader);
	if (replay_start(trace->census, WANTS, 0, U64_MAX, error))
		return -1;
	while ((count = replay_next(trace->census, &samples, error)) > 0)
		for (int i = 0; i < count; i++)
			count_sample(trace, &samples[i]);
	if (!count)
		describe_all(trace);
	return count;
}

struct memprof_trace *memprof_trace_open(const char *path)
{
	struct memprof_trace *trace = calloc(1, sizeof(*trace));
	struct error error = ERROR_NO_MEMORY;

	if (trace) {
		trace->reader = trace_reader_open(path, &error);
		if (trace->reader && !alloc_guard(take_census, trace, &error))
			return trace;
	}
	memprof_trace_close(trace);
	publish(&error);
	return NULL;
}

void memprof_trace_close(struct memprof_trace *trace)
{
	if (!trace)
		return;
	replay_free(trace->census);
	trace_reader_close(trace->reader);
	vec_free(&trace->objects);
	vec_free(&trace->threads);
	vec_free(&trace->thread_places);
	vec_for_each(callers, &trace->callers)
		free(*callers);
	vec_free(&trace->callers);
	free(trace);
}

const char *memprof_trace_warning(const struct memprof_trace *trace)
{
	return trace_reader_info(trace->reader)->warning;
}

const struct memprof_object *memprof_trace_object(const struct memprof_trace *trace, size_t index)
{
	return index < trace->objects.count ? &trace->objects.items[index] : NULL;
}

const struct memprof_thread *memprof_trace_thread(const struct memprof_trace *trace, size_t index)
{
	return index < trace->threads.count ? &trace->threads.items[index] : NULL;
}

static int start_flow(void *argument, struct error *error)
{
	struct memprof_flow *flow = argument;

	flow->replay = replay_new(flow->trace->reader);
	return replay_start(flow->replay, WANTS, 0, U64_MAX, error);
}

static struct memprof_flow *open_flow(const struct memprof_flow *wanted)
{
	struct memprof_flow *flow = malloc(sizeof(*flow));
	struct error error = ERROR_NO_MEMORY;

	if (flow) {
		*flow = *wanted;
		if (!alloc_guard(start_flow, flow, &error))
			return flow;
	}
	memprof_flow_close(flow);
	publish(&error);
	return NULL;
}

struct memprof_flow *memprof_object_flow(struct memprof_trace *trace,
					 const struct memprof_object *object)
{
	return open_flow(&(struct memprof_flow){ trace, .object = object, .objects_only = true });
}

struct memprof_flow *memprof_thread_flow(struct memprof_trace *trace,
					 const struct memprof_thread *thread)
{
	return open_flow(&(struct memprof_flow){ trace, .thread = thread });
}

void memprof_flow_close(struct memprof_flow *flow)
{
	if (!flow)
		return;
	replay_free(flow->replay);
	vec_free(&flow->callers);
	free(flow);
}

static int32_t public_node(u16 node)
{
	return node == TRACE_NO_NODE ? -1 : node;
}

/* Returns false if the sample is not of this flow. */
static bool describe_access(struct memprof_flow *flow, const struct replay_sample *sample)
{
	const struct memprof_trace *trace = flow->trace;
	const struct memprof_object *object = memprof_trace_object(trace, sample->object - 1UL);
	const struct memprof_thread *thread = NULL;
	const struct trace_sample *raw = &sample->raw;
	struct replay_stack callers;

	if (sample->thread < trace->thread_places.count)
		thread = memprof_trace_thread(trace,
					      trace->thread_places.items[sample->thread] - 1UL);
	if (!thread || (flow->thread && thread != flow->thread) ||
	    (flow->objects_only && !object) || (flow->object && object != flow->object))
		return false;

	callers = replay_callers(flow->replay, sample);
	flow->callers.count = 0;
	for (u32 i = 0; i < callers.depth; i++)
		vec_push(&flow->callers, callers.frames[i].function);
	flow->access = (struct memprof_access){
		.time = raw->time, .ip = raw->ip, .addr = raw->addr, .offset = sample->offset,
		.thread = thread, .object = object,
		.function = replay_function(flow->replay, sample->function)->name,
		.op = trace_op_name(raw->op), .level = trace_level_name(raw->level),
		.cpu = raw->cpu, .cpu_node = public_node(raw->cpu_node),
		.mem_node = public_node(raw->mem_node), .latency = raw->latency,
		.callers = flow->callers.items, .nr_callers = callers.depth,
	};
	return true;
}

static int find_access(void *argument, struct error *error)
{
	struct memprof_flow *flow = argument;

	do {
		if (!flow->left)
			flow->left = replay_next(flow->replay, &flow->next, error);
		if (flow->left <= 0)
			return flow->left;
		flow->left--;
	} while (!describe_access(flow, flow->next++));
	return 1;
}

int memprof_flow_next(struct memprof_flow *flow, const struct memprof_access **access)
{
	int result = flow->failure.code ? -1 : alloc_guard(find_access, flow, &flow->failure);

	if (result < 0)
		publish(&flow->failure);
	*access = result > 0 ? &flow->access : NULL;
	return result;
}
