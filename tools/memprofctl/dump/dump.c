// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "dump/samples.h"

static int run(int count, char **operands)
{
	return print_samples(VIEW_DUMP);
}

COMMAND(dump) = {
	.name = "dump",
	.summary = "print every sample of a trace",
	.description = "Print every sample of a trace in time order, with its thread, function and object. In text, 'On' is the CPU's node and 'At' the page's. CSV and JSON have more columns. What is not known is left empty.",
	.options = sample_options,
	.run = run,
};
