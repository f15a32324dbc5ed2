#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Boots the debug kernel with kmemleak on hostile hardware, again and again for FUZZ_SECONDS.
# shellcheck source=tools/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

processors=(zen4 fam10h zen3 zen5 fam15h)
export MEMPROF_SEED=${FUZZ_SEED:-1} MEMPROF_ROUNDS=3

# kmemleak reports an object only once it is five seconds old and two scans have missed it.
# shellcheck disable=SC2016
script='status=0
for program; do
	echo "program $program"
	"$0/$program" 2>&1 || status=1
done
sleep 6
for scan in 1 2; do echo scan >/sys/kernel/debug/kmemleak || status=1; done
cat /sys/kernel/debug/kmemleak >leaks || status=1
exit $status'

for ((boots = cases = 0; boots == 0 || SECONDS < ${FUZZ_SECONDS:-0}; boots++, MEMPROF_SEED++)); do
	cpu=${processors[boots % ${#processors[@]}]}
	rm -f leaks
	boot "$cpu, seed $MEMPROF_SEED" --kernel debug --append kmemleak=on --cpu "$cpu" --hostile \
		--icount --nodes 4 --memory 512M --timeout 7200 -- sh -c "$script" "$BUILD/selftests" \
		stress_test faults_test invariants_test
	cases=$((cases + $(grep -c '^ok' output)))
	equal "$cpu, seed $MEMPROF_SEED: nothing has leaked" "" "$(cat leaks 2>&1)"
done
echo "# soak: kernel: $boots boots and $cases cases in $SECONDS second(s)"
finish
