// SPDX-License-Identifier: GPL-2.0
/*
 * mktrace OUTPUT <SCRIPT: makes a trace from a text, for tests that need known answers.
 *
 * A line is a command and KEY=VALUE words; # begins a comment. What is not given is unknown.
 * Numbers may be hexadecimal and may end in k, M, G (binary) or ns, us, ms, s. Double quotes
 * make a value literal; within them \xNN, \n, \" and \\ work.
 *
 *   machine  nodes=0,1 cpus=2 (dealt to the nodes in turn) cpuless=NODE,... engine= period=
 *            host= boot_id= command= emulated=1 global=1 attached=1  [first, if at all]
 *   process  pid=100 comm=app base= start_time=	loads the stock program, sets pid=
 *   variable name= size=		a static variable of it, whose address is @NAME
 *   sample   fn= | ip=, addr= op=load level=dram latency= node= cpu_node= phys= sp= width=
 *            page_shift= kernel=1 flags= ibs1= ibs2= ibs3= chain=
 *   alloc    addr= size= chain= pool=NAME		free   addr= pool=1
 *   map      addr= size= path= offset= prot=rwxsm inode= device= module=
 *   unmap    addr= size=				remap  from= old_size= addr= size=
 *   fork     pid= tid= parent= parent_tid= comm= start_time=	(a thread if tid is not pid)
 *   exec     comm= path=		comm comm=	exit		stack sp=
 *   touch    addr= node= fn= | ip=, page_shift=	throttle duration=
 *   lost     count= what=samples|events|heap|touches
 *   totals   filtered= lost= taken= user_ticks= unresolved=
 *   note     lack= remedy=
 *   module   id= path= kind=elf|kernel|jit pid=	its addresses are file offsets, or absolute
 *   symbol   module= name= addr= size= kind=function|data|section
 *   line     module= addr= size= frames=FUNCTION@FILE:LINE;...		inlined ones first
 *   set      KEY=VALUE...				defaults for the lines that follow
 *   bulk     samples= allocations= live= threads=8 functions=1000 size=512	[last, if at all]
 *
 * Samples and events also take pid=, tid= (the pid by default), cpu=, and:
 *   t=      the time; by default, just after the line before
 *   n=      how many to make, dt= (1us) apart or spread from t= to until=
 * They are sorted by time, so lines that cover the same time interleave. For record i of a line:
 *   A,B,C	takes each in turn		A|B|C		takes one at random (fixed seed)
 *   A+STEP	is A + i * STEP			A+STEP%WRAP	is A + i * STEP % WRAP
 *   A..B	is at random, below B		A..B/ALIGN	is so, in steps of ALIGN
 *   A~SIZE	is A..A+SIZE, and takes /ALIGN	-		is unknown
 *
 * fn=NAME[@FILE][:LINE] defines a function of the stock program and gives an address in it.
 * chain= is a list of such, or of numbers, parted by ';' with the innermost first.
 */
#include <fcntl.h>
#include <unistd.h>

#include "tests/lib/script.h"
#include "trace/writer.h"
#include "util/strtab.h"

#define STOCK_MODULE	1000
#define STOCK_BASE	0x555500000000ULL
#define STOCK_TEXT	0x1000ULL
#define STOCK_DATA	0x10000000ULL
#define STOCK_SIZE	0x50000000ULL
#define FUNCTION_SIZE	0x1000ULL
#define BULK_HEAP	0x7f0000000000ULL

struct record {
	u64 time;
	size_t order;
	bool is_sample;
	union {
		struct trace_sample sample;
		struct trace_event event;
	};
};

static const char *output;
static struct trace_writer *writer;
static struct trace_machine machine;
static DECLARE_VEC(struct record, records);
static struct strtab functions, variables, places, kept;
static DECLARE_VEC(u64, variable_addrs);
static struct hashmap bases;		/* pid -> index + 1 */
static DECLARE_VEC(u64, base_addrs);
static u64 now = 1000000000, default_pid = 100, data_used;

static u32 pid_now(void)
{
	return number("pid", default_pid);
}

static u64 base_of(u32 pid)
{
	u32 id = hashmap_get(&bases, pid, 0);

	return id ? base_addrs.items[id - 1] : STOCK_BASE;
}

static void set_base(u32 pid, u64 base)
{
	*vec_at(&base_addrs, hashmap_intern(&bases, pid, 0) - 1) = base;
}

static u64 script_symbol(const char *name)
{
	u32 id = strtab_add(&variables, name);

	if (id > variable_addrs.count)
		die("no variable %s", name);
	return base_of(pid_now()) + variable_addrs.items[id - 1];
}

static struct trace_frame parse_frame(const char *text)
{
	char *name = xstrdup(text), *colon = strrchr(name, ':'), *at;
	struct trace_frame frame = { .file = "app.c" };

	if (colon && isdigit(colon[1])) {
		frame.line = atoi(colon + 1);
		*colon = '\0';
	}
	at = strrchr(name, '@');
	if (at) {
		frame.file = strtab_keep(&kept, at + 1);
		*at = '\0';
	}
	frame.function = strtab_keep(&kept, name);
	free(name);
	return frame;
}

/* Where a function, or a line of it, lies in the stock program. */
static u64 stock_code(const char *text)
{
	struct trace_frame frame = parse_frame(text);
	size_t known_functions = functions.entries.count, known_places = places.entries.count;
	u32 id = strtab_add(&functions, frame.function);
	u64 start = STOCK_TEXT + (id - 1) * FUNCTION_SIZE;
	u64 addr = start + frame.line % FUNCTION_SIZE;

	if (id > known_functions)
		trace_write_symbol(writer, &(struct trace_symbol){
			STOCK_MODULE, TRACE_SYMBOL_FUNCTION, start, FUNCTION_SIZE, frame.function
		});
	if (frame.line && strtab_add(&places, text) > known_places)
		trace_write_line(writer, &(struct trace_line){ STOCK_MODULE, addr, 1, 1, &frame });
	return addr;
}

static u64 code_address(void)
{
	const char *function = text("fn");

	return function ? base_of(pid_now()) + stock_code(function) : number("ip", 0);
}

static struct trace_chain chain(void)
{
	char *list = xstrdup(text("chain") ?: ""), *rest = list;
	u64 ips[TRACE_MAX_CHAIN];
	u32 depth = 0;

	for (char *step; *list && depth < TRACE_MAX_CHAIN && (step = strsep(&rest, ";"));)
		ips[depth++] = isdigit(*step) ? strtoull(step, NULL, 0) :
						base_of(pid_now()) + stock_code(step) + 1;
	free(list);
	return (struct trace_chain){
		(const void *)strtab_get(&kept, strtab_add_bytes(&kept, ips, depth * sizeof(*ips))),
		depth
	};
}

static const char *kept_text(const char *key)
{
	return strtab_keep(&kept, text(key));
}

static u32 choice(const char *key, const char *const *names, u32 count)
{
	const char *name = text(key);

	for (u32 i = 0; name && i < count; i++)
		if (names[i] && !strcmp(names[i], name))
			return i;
	if (name)
		die("%s cannot be %s", key, name);
	return 0;
}

#define CHOICE(key, ...) ({						\
	static const char *const choices[] = { __VA_ARGS__ };		\
	choice(key, choices, ARRAY_SIZE(choices));			\
})

static void add_sample(void)
{
	const char *ops[TRACE_NR_OPS], *levels[TRACE_NR_LEVELS];
	struct record record = { now, records.count, true };
	u32 pid = pid_now();

	for (u32 i = 0; i < TRACE_NR_OPS; i++)
		ops[i] = trace_op_name(i);
	for (u32 i = 0; i < TRACE_NR_LEVELS; i++)
		levels[i] = trace_level_name(i);
	record.sample = (struct trace_sample){
		.time = now, .ip = code_address(), .addr = number("addr", 0),
		.pid = pid, .tid = number("tid", pid), .cpu = number("cpu", TRACE_NO_ID),
		.latency = number("latency", 0), .width = number("width", 0),
		.cpu_node = number("cpu_node", TRACE_NO_NODE),
		.mem_node = number("node", TRACE_NO_NODE),
		.op = choice("op", ops, TRACE_NR_OPS),
		.level = choice("level", levels, TRACE_NR_LEVELS),
		.flags = number("flags", 0) | (number("kernel", 0) ? TRACE_KERNEL : 0),
		.page_shift = number("page_shift", 0),
		.phys = number("phys", 0), .sp = number("sp", 0),
		.ibs = { number("ibs1", 0), number("ibs2", 0), number("ibs3", 0) },
		.chain = chain(),
	};
	vec_push(&records, record);
}

static struct trace_event *add_event(enum trace_event_type type)
{
	u32 pid = pid_now();

	vec_push(&records, { now, records.count, false, .event = {
		now, type, pid, number("tid", pid), number("cpu", TRACE_NO_ID)
	} });
	return &records.items[records.count - 1].event;
}

static void add_map(struct trace_map *map)
{
	const char *prot = text("prot") ?: "rw";

	*map = (struct trace_map){
		number("addr", 0), number("size", 0), number("offset", 0), number("device", 0),
		number("inode", 0), 0, number("module", 0), kept_text("path"),
	};
	for (u32 i = 0; i < 6; i++)
		map->flags |= strchr(prot, "rwxshm"[i]) ? BIT(i) : 0;
}

static void add_task(struct trace_event *event)
{
	bool is_thread = event->pid != event->tid;

	event->task.comm = kept_text("comm");
	event->task.path = kept_text("path");
	event->task.start_time = number("start_time", 0);
	event->task.parent_pid = number("parent", is_thread ? event->pid : default_pid);
	event->task.parent_tid = number("parent_tid", event->task.parent_pid);
	if (event->type == TRACE_FORK)
		set_base(event->pid, base_of(event->task.parent_pid));
}

static void add_process(void)
{
	static const struct trace_segment segments[] = {
		{ 0, 0, STOCK_DATA, STOCK_DATA, TRACE_MAP_READ | TRACE_MAP_EXEC },
		{ STOCK_DATA, STOCK_DATA, 0, STOCK_SIZE - STOCK_DATA, TRACE_MAP_WRITE },
	};
	u64 base = number("base", STOCK_BASE);
	struct trace_event *event = add_event(TRACE_COMM);

	add_task(event);
	event->task.comm = event->task.comm ?: "app";
	default_pid = event->pid;
	set_base(event->pid, base);
	trace_write_module(writer, &(struct trace_module){
		STOCK_MODULE, TRACE_MODULE_ELF, "/bin/app", .nr_segments = 2, .segments = segments
	});
	add_event(TRACE_MAP)->map = (struct trace_map){
		base, STOCK_DATA, 0, 1, 1, TRACE_MAP_READ | TRACE_MAP_EXEC, STOCK_MODULE, "/bin/app"
	};
	add_event(TRACE_MAP)->map = (struct trace_map){
		base + STOCK_DATA, STOCK_SIZE - STOCK_DATA,
		.flags = TRACE_MAP_READ | TRACE_MAP_WRITE
	};
}

static bool add_timed(const char *command)
{
	static const char *const names[TRACE_NR_EVENT_TYPES] = {
		NULL, "map", "unmap", "remap", "comm", "fork", "exec", "exit", "lost", "throttle",
		"stack", "touch", "alloc", "free",
	};
	struct trace_event *event;
	u32 type = 1;

	while (type < TRACE_NR_EVENT_TYPES && strcmp(names[type], command))
		type++;
	if (type == TRACE_NR_EVENT_TYPES)
		return false;
	event = add_event(type);
	if (type == TRACE_MAP || type == TRACE_UNMAP) {
		add_map(&event->map);
	} else if (type == TRACE_REMAP) {
		event->remap.old_start = number("from", 0);
		event->remap.old_size = number("old_size", 0);
		event->remap.start = number("addr", 0);
		event->remap.size = number("size", 0);
	} else if (type == TRACE_LOST) {
		event->lost.what = CHOICE("what", "samples", "events", "heap", "touches");
		event->lost.count = number("count", 1);
	} else if (type == TRACE_THROTTLE) {
		event->throttle.duration = number("duration", 0);
	} else if (type == TRACE_STACK) {
		event->stack.sp = number("sp", 0);
	} else if (type == TRACE_TOUCH) {
		event->touch.addr = number("addr", 0);
		event->touch.ip = code_address();
		event->touch.node = number("node", TRACE_NO_NODE);
		event->touch.page_shift = number("page_shift", 12);
	} else if (type == TRACE_ALLOC || type == TRACE_FREE) {
		event->heap.addr = number("addr", 0);
		event->heap.size = number("size", 0);
		event->heap.chain = chain();
		event->heap.name = kept_text("pool");
		event->heap.pool = event->heap.name;
	} else {
		add_task(event);
	}
	return true;
}

static void repeat(const char *command)
{
	u64 count = number("n", 1), start = number("t", now), step = number("dt", 1000);
	u64 until = number("until", 0);

	if (until && until < start)
		die("until is before t");
	for (script.index = 0; script.index < count; script.index++) {
		now = start + (until ? (until - start) * script.index / count :
				       step * script.index);
		if (!strcmp(command, "sample"))
			add_sample();
		else if (!strcmp(command, "process"))
			add_process();
		else if (!add_timed(command))
			die("no command %s", command);
	}
	now = until ?: start + step * count;
}

static void add_line(void)
{
	char *list = xstrdup(text("frames") ?: "?"), *rest = list;
	struct trace_frame frames[TRACE_MAX_INLINED];
	struct trace_line line = {
		number("module", 0), number("addr", 0), number("size", 1), 0, frames
	};

	for (char *step; line.nr_frames < TRACE_MAX_INLINED && (step = strsep(&rest, ";"));)
		frames[line.nr_frames++] = parse_frame(step);
	trace_write_line(writer, &line);
	free(list);
}

static void add_variable(void)
{
	struct trace_symbol symbol = {
		STOCK_MODULE, TRACE_SYMBOL_DATA, STOCK_DATA + data_used, number("size", 8),
		kept_text("name") ?: "variable", "app.c", number("line", 1)
	};

	*vec_at(&variable_addrs, strtab_add(&variables, symbol.name) - 1) = symbol.start;
	data_used += (symbol.size + 63) & ~63ULL;
	trace_write_symbol(writer, &symbol);
}

static int by_time(const void *left, const void *right)
{
	const struct record *a = left, *b = right;

	return compare_u64(a->time, b->time) ?: compare_u64(a->order, b->order);
}

static void write_records(void)
{
	vec_sort(&records, by_time);
	vec_for_each(record, &records) {
		if (record->is_sample)
			trace_write_sample(writer, &record->sample);
		else
			trace_write_event(writer, &record->event);
	}
	vec_free(&records);
}

struct bulk {
	u64 live, size, threads;
	DECLARE_VEC(u64, ips);
	u16 *sizes;		/* by slot; 0 while it is empty */
};

static u64 below(u64 limit)
{
	return (random_next(&script.seed) >> 32) * limit >> 32;
}

static u64 skewed(u64 limit)
{
	return below(below(below(limit) + 1) + 1);
}

/* Fills the slots in turn, and from then on replaces blocks at random. */
static void bulk_allocate(struct bulk *bulk, u64 serial)
{
	u64 slot = serial < bulk->live ? serial : below(bulk->live), thread = below(bulk->threads);
	u64 caller = bulk->ips.items[skewed(min_t(size_t, bulk->ips.count, 200))] + 1;
	struct trace_event event = {
		now, TRACE_FREE, default_pid, default_pid + thread, thread % machine.nr_cpus,
		.heap = { BULK_HEAP + slot * bulk->size, 0, { &caller, 1 } }
	};

	if (bulk->sizes[slot])
		trace_write_event(writer, &event);
	bulk->sizes[slot] = bulk->size / 2 + below(bulk->size / 32) * 16;
	event.type = TRACE_ALLOC;
	event.heap.size = bulk->sizes[slot];
	trace_write_event(writer, &event);
}

/* As noisy as a real program: its address, latency and time are all hard to predict. */
static void bulk_sample(const struct bulk *bulk, u64 filled)
{
	u64 thread = below(bulk->threads), slot = below(filled ?: bulk->live), miss = !below(4);
	u64 addr = BULK_HEAP + slot * bulk->size + below(bulk->sizes[slot] / 8) * 8;
	u64 page = addr >> 12, frame = random_next(&page);
	struct trace_sample sample = {
		.time = now, .ip = bulk->ips.items[skewed(bulk->ips.count)], .addr = addr,
		.pid = default_pid, .tid = default_pid + thread, .cpu = thread % machine.nr_cpus,
		.cpu_node = TRACE_NO_NODE, .mem_node = machine.nodes[frame % machine.nr_nodes].id,
		.op = below(3) ? TRACE_OP_LOAD : TRACE_OP_STORE, .level = TRACE_LEVEL_L1,
		.page_shift = 12, .width = 8, .latency = miss ? 200 + skewed(600) : 0,
		.phys = (frame >> 42 | 1) << 12 | addr % 4096,
		.sp = 0x7e0000000000ULL + (thread << 23),
	};

	sample.sp -= sample.ip % 7 * 64;
	if (miss)
		sample.level = sample.mem_node == machine.cpu_nodes[sample.cpu] ?
			       TRACE_LEVEL_DRAM : TRACE_LEVEL_REMOTE_DRAM;
	trace_write_sample(writer, &sample);
}

static void write_bulk(void)
{
	u64 samples = number("samples", 0), allocations = number("allocations", 0), made = 0;
	struct bulk bulk = {
		number("live", allocations / 10 + 1) ?: 1, number("size", 512),
		number("threads", 8) ?: 1
	};

	if (bulk.size < 32 || bulk.size > 32768)
		die("size must be from 32 to 32k");
	add_process();
	add_event(TRACE_MAP)->map = (struct trace_map){ BULK_HEAP, bulk.live * bulk.size };
	for (u64 i = 1; i < bulk.threads; i++)
		*add_event(TRACE_FORK) = (struct trace_event){
			now, TRACE_FORK, default_pid, default_pid + i, TRACE_NO_ID,
			.task = { default_pid, default_pid }
		};
	write_records();
	for (u64 i = 0, count = number("functions", 1000) ?: 1; i < count * 4; i++) {
		char *place = xasprintf("function_%llu:%llu", i / 4, 10 + i % 4);

		vec_push(&bulk.ips, base_of(default_pid) + stock_code(place));
		free(place);
	}
	bulk.sizes = xcalloc(bulk.live, sizeof(*bulk.sizes));
	for (u64 i = 0; i < samples; i++) {
		now += 1 + below(4000);
		while (made * samples < (i + 1) * allocations)
			bulk_allocate(&bulk, made++);
		bulk_sample(&bulk, min(made, bulk.live));
	}
	free(bulk.sizes);
	vec_free(&bulk.ips);
}

static void begin(void)
{
	static struct trace_node nodes[TRACE_MAX_NODES];
	static u8 distances[TRACE_MAX_NODES * TRACE_MAX_NODES];
	static u16 cpu_nodes[TRACE_MAX_CPUS];
	u64 ids[TRACE_MAX_NODES] = { 0, 1 }, cpuless[TRACE_MAX_NODES], homes[TRACE_MAX_NODES];
	u32 count = list("nodes", ids, ARRAY_SIZE(ids)) ?: 2, nr_homes = 0;
	u32 nr_cpuless = list("cpuless", cpuless, ARRAY_SIZE(cpuless));
	int fd = open(output, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	struct error error;

	for (u32 i = 0; i < count; i++) {
		bool has_cpus = true;

		nodes[i] = (struct trace_node){ ids[i], 1ULL << 30 };
		for (u32 j = 0; j < count; j++)
			distances[i * count + j] = i == j ? 10 : 20;
		for (u32 j = 0; j < nr_cpuless; j++)
			has_cpus &= cpuless[j] != ids[i];
		homes[nr_homes] = ids[i];
		nr_homes += has_cpus;
	}
	machine = (struct trace_machine){
		.host = kept_text("host") ?: "synthetic", .boot_id = kept_text("boot_id"),
		.command = kept_text("command"), .engine = kept_text("engine") ?: "ibs",
		.producer = "mktrace", .keep = "memory", .clock = "monotonic",
		.period = number("period", 65536),
		.flags = number("emulated", 0) * TRACE_EMULATED |
			 number("global", 0) * TRACE_GLOBAL |
			 number("attached", 0) * TRACE_ATTACHED,
		.nr_cpus = number("cpus", nr_homes), .cpu_nodes = cpu_nodes,
		.nr_nodes = count, .nodes = nodes, .distances = distances,
	};
	if (!nr_homes || !machine.nr_cpus || machine.nr_cpus > TRACE_MAX_CPUS || fd < 0)
		die("cannot create %s with these CPUs", output);
	for (u32 cpu = 0; cpu < machine.nr_cpus; cpu++)
		cpu_nodes[cpu] = homes[cpu % nr_homes];
	writer = trace_writer_open(fd, output, &machine, &error);
	if (!writer)
		die("%s", error.text);
}

static void run(const char *command)
{
	if (!strcmp(command, "note"))
		trace_write_note(writer, kept_text("lack"), kept_text("remedy"));
	else if (!strcmp(command, "totals"))
		trace_write_totals(writer, &(struct trace_totals){
			number("taken", 0), 0, number("filtered", 0), number("lost", 0),
			.user_ticks = number("user_ticks", 0), .unresolved = number("unresolved", 0)
		});
	else if (!strcmp(command, "module"))
		trace_write_module(writer, &(struct trace_module){
			number("id", 1), CHOICE("kind", "elf", "kernel", "jit"), kept_text("path"),
			.pid = pid_now(), .time = number("t", now)
		});
	else if (!strcmp(command, "symbol"))
		trace_write_symbol(writer, &(struct trace_symbol){
			number("module", 1), CHOICE("kind", "function", "data", "section"),
			number("addr", 0), number("size", 1), kept_text("name")
		});
	else if (!strcmp(command, "line"))
		add_line();
	else if (!strcmp(command, "variable"))
		add_variable();
	else if (!strcmp(command, "bulk"))
		write_bulk();
	else
		repeat(command);
}

int main(int argc, char **argv)
{
	const char *command;
	struct error error;

	if (argc != 2) {
		fputs("usage: mktrace OUTPUT <SCRIPT\n", stderr);
		return 2;
	}
	output = argv[1];
	script.symbol = script_symbol;
	while ((command = next_line())) {
		bool first = !writer;

		if (first)
			begin();
		if (!first || strcmp(command, "machine"))
			run(command);
	}
	if (!writer)
		begin();
	write_records();
	if (trace_writer_close(writer, NULL, &error))
		die("%s", error.text);
	return 0;
}
