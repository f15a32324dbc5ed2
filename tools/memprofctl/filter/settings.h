/* SPDX-License-Identifier: GPL-2.0 */
/* The filters as the command line gave them. An empty list or mask lets everything pass. */
#ifndef FILTER_SETTINGS_H
#define FILTER_SETTINGS_H

#include "cli/value.h"
#include "filter/window.h"

struct filter_settings {
	const char *path;
	struct window window;

	bool by_task, by_code, by_data, by_access, by_sharing;

	struct text_list programs, comms;
	struct range_list pids, tids, cpus, cpu_nodes;
	bool user, kernel;

	struct text_list functions;

	struct text_list objects, sites, mappings;
	u32 kinds;		/* bits by enum replay_kind */
	bool stack, no_stack;

	struct range_list mem_nodes, addresses, latencies;
	bool local, remote, loads, stores;
	u32 levels;		/* bits by enum trace_level */

	bool shared, private;
	struct text_list shared_threads, shared_processes, private_thread, private_process;
};

extern struct filter_settings filter_settings;

#endif
