// SPDX-License-Identifier: GPL-2.0
/* memprofctl selfcheck */

#include <numa.h>

#include "cli/command.h"
#include "cli/plural.h"
#include "info/info.h"
#include "selfcheck/trial.h"
#include "session/host.h"
#include "session/plan.h"

#define MIN_ANSWERS	100
#define MIN_LARGE_SIZE	(16 << 20)
#define MAX_LARGE_SIZE	(512 << 20)

/* Other threads and interrupts share the caches, so those two answers cannot be exact. */
static const struct {
	const char *label;
	const char *claim;
	unsigned int percent;
} questions[NR_QUESTIONS] = {
	[QUESTION_INSTRUCTION]	= { "instruction", "are in the loop that made them", 99 },
	[QUESTION_ADDRESS]	= { "address", "have an address that the loop read", 99 },
	[QUESTION_THREAD]	= { "thread", "have their own thread and CPU", 99 },
	[QUESTION_NODE]		= { "node", "have the node of their page and CPU", 99 },
	[QUESTION_CACHE]	= { "cache source", "of a small buffer come from the L1", 70 },
	[QUESTION_MEMORY]	= { "memory source", "of a large buffer come from memory", 50 },
	[QUESTION_DISTANCE]	= { "distance", "from DRAM are local or remote as placed", 99 },
};

/* Over all the trials. Each is judged alone, or good sockets would cover for a dead one. */
static struct result {
	struct score sum;
	unsigned int failures;
} results[NR_QUESTIONS];

static size_t choose_large_size(unsigned int cpu)
{
	char *path = xasprintf("/sys/devices/system/cpu/cpu%u/cache/index3/size", cpu);
	size_t l3 = host_number(path, 32 << 10) << 10, size = MIN_LARGE_SIZE;

	free(path);
	while (size < 4 * l3 && size < MAX_LARGE_SIZE)
		size *= 2;
	return size;
}

static int choose_cpu(const struct trace_machine *machine, unsigned int node,
		      const struct memprof_cpu_mask *forbidden)
{
	for (unsigned int cpu = 0; cpu < machine->nr_cpus; cpu++)
		if (machine->cpu_nodes[cpu] == node && !memprof_mask_has(forbidden, cpu) &&
		    numa_bitmask_isbitset(numa_all_cpus_ptr, cpu))
			return cpu;
	return -1;
}

/* NULL if the question can be asked. */
static const char *why_not_asked(const struct trial *trial, enum question question)
{
	if (question >= QUESTION_CACHE && trial->control->engine != MEMPROF_ENGINE_IBS)
		return "not known to the timer engine";
	if (question == QUESTION_DISTANCE && trial->memory_node < 0)
		return "not tested: there is one node";
	return NULL;
}

static void judge(const struct trial *trial, enum question question, unsigned int memory_node)
{
	const struct score *score = &trial->scores[question];
	struct result *result = &results[question];

	result->sum.right += score->right;
	result->sum.all += score->all;
	if (score->all >= MIN_ANSWERS &&
	    100 * score->right >= questions[question].percent * score->all)
		return;
	result->failures++;
	info_line(questions[question].label, "only %llu of %llu from CPU %u on node %u to node %u",
		  score->right, score->all, trial->cpu, trial->cpu_node, memory_node);
}

static int run_trial(struct trial *trial, int memory_node, struct error *error)
{
	unsigned int target = memory_node < 0 ? trial->cpu_node : (unsigned int)memory_node;

	trial->memory_node = memory_node;
	if (trial_run(trial, error))
		return -1;
	if (trial->latency_samples)
		info_line("latency", "%llu cycles from CPU %u on node %u to node %u",
			  trial->latency / trial->latency_samples, trial->cpu, trial->cpu_node,
			  target);
	for (int question = 0; question < NR_QUESTIONS; question++)
		if (!why_not_asked(trial, question))
			judge(trial, question, target);
	return 0;
}

/* From each node that we may run on, to the first two from there on that have memory for us. */
static int run_trials(struct trial *trial, const struct trace_machine *machine,
		      const struct memprof_cpu_mask *forbidden, struct error *error)
{
	int result = error_set(error, "every CPU that this process may use is forbidden; "
			       "see %s/cpus_forbidden",
			       MEMPROF_SYSFS);

	for (u32 from = 0; from < machine->nr_nodes; from++) {
		int cpu = choose_cpu(machine, machine->nodes[from].id, forbidden), done = 0;

		if (cpu < 0)
			continue;
		trial->cpu = cpu;
		trial->cpu_node = machine->nodes[from].id;
		trial->large_size = choose_large_size(cpu);
		if (machine->nr_nodes == 1)
			return run_trial(trial, -1, error);
		for (u32 i = 0; i < machine->nr_nodes && done < 2; i++) {
			struct trace_node to = machine->nodes[(from + i) % machine->nr_nodes];

			if (!to.memory || !numa_bitmask_isbitset(numa_all_nodes_ptr, to.id))
				continue;
			result = run_trial(trial, to.id, error);
			if (result)
				return result;
			done++;
		}
	}
	return result;
}

static bool print_score(const struct trial *trial, enum question question)
{
	const struct result *result = &results[question];
	const char *label = questions[question].label;

	if (why_not_asked(trial, question))
		info_line(label, "%s", why_not_asked(trial, question));
	else
		info_line(label, "%s: %llu of %llu samples %s; %u%% of at least %u should, in each run",
			  result->failures ? "WRONG" : "ok", result->sum.right, result->sum.all,
			  questions[question].claim, questions[question].percent, MIN_ANSWERS);
	return !result->failures;
}

static int check_machine(struct trial *trial, const struct memprof_info *info, bool *good,
			 struct error *error)
{
	struct memprof_cpu_mask *forbidden = alloc_checked(memprof_forbidden_cpus());
	struct trace_machine machine;
	struct memprof_sum sum;
	double cost;
	int result;

	host_topology(&machine, info->nr_cpus);
	result = run_trials(trial, &machine, forbidden, error) ?: trial_cost(trial, &cost, error);
	host_topology_free(&machine);
	free(forbidden);
	if (result)
		return result;

	for (int question = 0; question < NR_QUESTIONS; question++)
		*good &= print_score(trial, question);
	if (!memprof_read_sum(memprof_rings_fd(trial->rings), &sum) && sum.taken)
		info_line("cost", "%llu ns a sample by the driver's count; throttled %s; %s lost",
			  sum.handler_ns / sum.taken, COUNTED(sum.throttles, "time", "times"),
			  COUNTED(sum.stalls, "interrupt", "interrupts"));
	if (cost)
		info_line("", "%.0f ns a sample by timing the workload", cost);
	return 0;
}

static int run(int count, char **operands)
{
	struct session_setup setup = { .mode = SESSION_ATTACHED };
	struct trial trial = { .control = &setup.control };
	struct host_cpu cpu;
	struct error error;
	bool good = true;
	int result;

	if (info_print())
		return EXIT_FAILURE;
	session_options.user_only = true;
	session_options.no_inherit = true;
	trial.rings = plan_session(&(struct session_config){ .samples = true }, &setup, &error);
	if (!trial.rings)
		return msg_error("%s", error.text);
	setup.control.period = setup.control.engine == MEMPROF_ENGINE_IBS ?
			       setup.info.min_period : setup.info.min_timer_period;
	host_cpu(&cpu);
	putchar('\n');
	info_line("engine", "%s, with a period of %llu%s",
		  session_engine_name(setup.control.engine), setup.control.period,
		  cpu.emulated ? "; latencies and costs are the emulator's" : "");
	result = check_machine(&trial, &setup.info, &good, &error);
	memprof_rings_close(trial.rings);
	if (!result)
		info_line("result", good ? "passed" : "FAILED");
	fflush(stdout);
	if (result)
		return msg_error("%s", error.text);
	if (good)
		return 0;
	return msg_error("some samples are wrong on this machine; please report all of the output above");
}

static const struct cli_option options[] = {
	{ 0, "engine", "auto|ibs|timer", "the engine to check", NULL, &session_options.engine },
	{}
};

COMMAND(selfcheck) = {
	.name = "selfcheck",
	.summary = "check that samples come out right on this machine",
	.description = "Samples a short workload whose answers are known, and says whether instruction, address, thread, node and data source are right, and what a sample costs. Attach its output to a bug report.",
	.options = options,
	.run = run,
};
