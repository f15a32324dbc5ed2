// SPDX-License-Identifier: GPL-2.0
/* What the cases execute: it runs known work, reports on descriptor 0, and waits for its end. */
#include <unistd.h>

#include "lib/puppet.h"
#include "lib/work.h"

int main(void)
{
	struct target_report report = { address(loads.access), address(loads.end) };
	char byte;

	nest(TARGET_DEPTH, TARGET_SAMPLES);
	report.loop_return = address(loop_return);
	report.nest_return = address(nest_return);
	if (write(STDIN_FILENO, &report, sizeof(report)) != sizeof(report))
		return 1;
	return read(STDIN_FILENO, &byte, 1) != 0;
}
