// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "dump/samples.h"
#include "filter/settings.h"

static int run(int count, char **operands)
{
	const struct filter_settings *filters = &filter_settings;

	if (filters->objects.count || filters->sites.count)
		return print_samples(VIEW_OBJECT_FLOW);
	if (filters->tids.count || filters->comms.count)
		return print_samples(VIEW_THREAD_FLOW);
	return msg_usage("say whose flow: --object or --site for data, --tid or --comm for a thread");
}

COMMAND(flow) = {
	.name = "flow",
	.summary = "follow an object's or a thread's accesses through time",
	.description = "Print the accesses to an object (--object, --site) or of a thread (--tid, --comm) in time order, with the other party and the call chain. In text, 'On' is the CPU's node and 'At' the page's. CSV and JSON have the columns of dump, and the gap since the previous access and its thread.",
	.options = sample_options,
	.run = run,
};
