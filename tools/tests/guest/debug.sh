#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kselftest suite under KASAN, UBSAN and lockdep, less the cases that measure rates.
# shellcheck source=tools/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

selftests debug --kernel debug --append kunit.enable=1 -- abi_test context_test \
	'samples_test -F period -F placement' 'threads_test -F crowd -F switching' rings_test \
	events_test global_test security_test invariants_test timer_test faults_test stress_test
kunit debug

finish
