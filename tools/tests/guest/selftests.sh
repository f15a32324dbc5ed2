#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kselftest suite and KUnit, on the default machine.
# shellcheck source=tools/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

selftests zen4 --append kunit.enable=1 -- "${SUITE[@]}"
kunit zen4
matches "the init tests log the cost of the clock" \
	'memprof: init tests: reading the clock takes [0-9]+ TSC cycles' "$(cat console)"
matches "the init tests log the cost of the MSRs" \
	'memprof: init tests: IBS control read [0-9]+, control write [0-9]+, data read [0-9]+' \
	"$(cat console)"
matches "the calibration logs what an NMI costs" \
	'memprof: an NMI adds [1-9][0-9]* cycles, and returns in [1-9][0-9]* ops' "$(cat console)"

boot suspend --initramfs -- "$BUILD/selftests/suspend_test"

finish
