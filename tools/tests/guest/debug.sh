#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kselftest suite and KUnit under KASAN, UBSAN and lockdep.
# shellcheck source=tools/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

# By the host's clock, this kernel's sampled timer tick could outlast the time between two ticks.
debug=(--kernel debug --icount --timeout 3000)
selftests debug "${debug[@]}" --append kunit.enable=1 -- faults_test "${SUITE[@]}"
lockdep_stayed_on debug
kunit debug
boot "debug, suspend" "${debug[@]}" --initramfs -- "$BUILD/selftests/suspend_test"

finish
