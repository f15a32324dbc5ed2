#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kselftest suite and KUnit, on the default machine.
# shellcheck source=tools/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

# Lockdown cannot be undone, so it comes last.
selftests zen4 --append kunit.enable=1 -- abi_test abi_test_32 context_test samples_test \
	'samples_test_32 -F period -F placement' threads_test rings_test events_test global_test \
	security_test invariants_test timer_test lockdown_test
kunit zen4
matches "the init tests log the cost of the clock" \
	'memprof: init tests: reading the clock takes [0-9]+ TSC cycles' "$(cat console)"
matches "the init tests log the cost of the MSRs" \
	'memprof: init tests: IBS control read [0-9]+, control write [0-9]+, data read [0-9]+' \
	"$(cat console)"

boot suspend --initramfs -- "$BUILD/selftests/suspend_test"

finish
