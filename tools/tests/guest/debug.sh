#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kselftest suite under KASAN, UBSAN and lockdep, less the cases that measure rates or only
# repeat a path for long.
# shellcheck source=tools/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

# By the host's clock, this kernel's sampled timer tick could outlast the time between two ticks.
selftests debug --kernel debug --icount --memory 512M --append kunit.enable=1 -- \
	abi_test context_test 'samples_test -t say_who_where_and_when -t end_at_the_limit' \
	'threads_test -F crowd -F switching' 'rings_test -T pollin_comes_at_the_watermark' \
	events_test global_test security_test 'invariants_test -f attribution' timer_test \
	faults_test stress_test
kunit debug

finish
