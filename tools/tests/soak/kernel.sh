#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Boots the debug kernel with kmemleak on hostile hardware, again and again for FUZZ_SECONDS.
# shellcheck source=tools/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

processors=(zen4 fam10h zen3 zen5 fam15h)
export MEMPROF_SEED=${FUZZ_SEED:-1} MEMPROF_ROUNDS=3

for ((boots = cases = 0; boots == 0 || SECONDS < ${FUZZ_SECONDS:-0}; boots++, MEMPROF_SEED++)); do
	cpu=${processors[boots % ${#processors[@]}]}
	leak_checked "$cpu, seed $MEMPROF_SEED" --cpu "$cpu" --hostile --nodes 4 --memory 512M -- \
		stress_test faults_test invariants_test
	cases=$((cases + $(grep -c '^ok' output)))
done
echo "# soak: kernel: $boots boots and $cases cases in $SECONDS second(s)"
finish
