#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kselftest suite under kmemleak, but for lockdown_test, after which no scan can be asked for.
# shellcheck source=tools/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

leak_checked kmemleak -- faults_test "${SUITE[@]::${#SUITE[@]}-1}"
echo "# soak: leaks: $(grep -c '^ok' output) cases in $SECONDS second(s)"
finish
