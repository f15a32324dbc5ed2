#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What must hold on hardware that misbehaves, on each processor, and the races.
# shellcheck source=tools/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

export MEMPROF_SEED=1 MEMPROF_ROUNDS=4
for cpu in fam10h fam15h zen3 zen4 zen5; do
	selftests "hostile $cpu" --cpu $cpu --hostile -- invariants_test
done
selftests "hostile, 4 nodes" --nodes 4 --memory 256M --hostile -- stress_test

finish
