#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kselftest suite on each processor while it misbehaves, and the races on four nodes.
# shellcheck source=tools/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

export MEMPROF_SEED=${FUZZ_SEED:-1}
for cpu in fam10h fam15h zen3 zen4 zen5; do
	selftests "hostile $cpu" --cpu $cpu --hostile -- "${SUITE[@]}"
	# Only by the instruction clock does the kernel report a stalled CPU.
	selftests "hostile $cpu, icount" --cpu $cpu --hostile --icount -- stress_test invariants_test
	boot "hostile $cpu, suspend" --cpu $cpu --hostile --nodes 4 --memory 256M --initramfs -- \
		"$BUILD/selftests/suspend_test"
done
MEMPROF_ROUNDS=4 selftests "hostile, 4 nodes" --nodes 4 --memory 256M --hostile -- stress_test

finish
