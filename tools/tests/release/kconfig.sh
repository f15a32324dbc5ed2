#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The driver builds without a warning in each of its configurations, and in Debian's.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=../lib/kernel.sh
. "$TOP/tools/tests/lib/kernel.sh"

mapfile -t hooked < <(sed -n 's|^+++ b/\(.*\)\.c$|\1.o|p' "$TOP"/patches/linux-6.12/*.patch)
options=(VIRTUAL GLOBAL TIMER INIT_TESTS KUNIT_TEST)

# What the driver's objects need of each other and do not find.
missing_symbols() {
	(cd "$objects" && ld -r -o driver.o --whole-archive drivers/memprof/built-in.a &&
		nm -u driver.o | grep memprof) 2>&1
}

configure_small -e MEMPROF -e KUNIT
lacks "the small kernel has no SMP, NUMA or preemption" '^CONFIG_(SMP|NUMA|PREEMPTION)=' \
	"$(cat "$objects/.config")"
builds_quietly "the files with hooks build there" "${hooked[@]}"

# VIRTUAL changes task_struct and so rebuilds every file: it changes last.
for ((set = 0; set < 1 << ${#options[@]}; set++)); do
	switches=() wanted=
	for i in "${!options[@]}"; do
		if ((set >> (${#options[@]} - 1 - i) & 1)); then
			switches+=(-e "MEMPROF_${options[i]}") wanted+=" ${options[i]}"
		else
			switches+=(-d "MEMPROF_${options[i]}")
		fi
	done
	configure "${switches[@]}"
	equal "configured:$wanted" "$wanted" \
		"$(sed -n 's/^CONFIG_MEMPROF_\(.*\)=y/ \1/p' "$objects/.config" | tr -d '\n')"
	builds_quietly "no warning with:$wanted" drivers/memprof/
	equal "no missing symbol with:$wanted" "" "$(missing_symbols)"
done

configure -d MEMPROF
builds_quietly "the files with hooks build without CONFIG_MEMPROF" "${hooked[@]}"
lacks "and all that is left in them is the stub that gives ENOSYS" 'memprof|amd_ibs_op_' \
	"$(cd "$objects" && nm "${hooked[@]}" | grep -v ' W __.*_sys_memprof$')"

rm -r "$objects"
mkdir "$objects"
xzcat /usr/src/linux-config-6.12/config.amd64_none_amd64.xz >"$objects/.config"
configure -e MEMPROF -e MEMPROF_INIT_TESTS -d DEBUG_INFO_BTF
matches "Debian's configuration allows memprof" '^CONFIG_MEMPROF_TIMER=y' "$(cat "$objects/.config")"
builds_quietly "the driver and the files with hooks build in it" drivers/memprof/ "${hooked[@]}"
finish
