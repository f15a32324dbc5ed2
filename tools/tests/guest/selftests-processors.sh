#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The cases of the kselftest suite that depend on the processor, on the other processors.
# shellcheck source=tools/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

for cpu in fam10h zen3 zen5; do
	# The largest period of the later processors takes seconds, and is the same as Zen 4's.
	largest='-T the_largest_estimates_the_ops'
	[ $cpu != fam10h ] || largest=
	selftests $cpu --cpu $cpu -- 'abi_test -f processor' \
		"samples_test -F chains -T migrated_pages -T an_odd_one_estimates_the_ops $largest" \
		'invariants_test -f leaks'
done
selftests noibs --cpu noibs -- abi_test 'rings_test -f shape' timer_test

finish
