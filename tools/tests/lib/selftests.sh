# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs programs of the kselftest suite in the guest, and makes a TAP line of each of their cases.

# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

# Every program but suspend_test, which needs a machine of its own, and faults_test, which needs the
# debug kernel. Lockdown cannot be undone, so it comes last.
# shellcheck disable=SC2016,SC2034
read -ra SUITE < <(make -s -f "$TOP/selftests/programs.mk" \
	--eval 'list: ; @echo $(SELFTESTS) $(SELFTESTS_32) lockdown_test' list)

# relay LABEL: reads the harness's or KUnit's output. A skip fails, and so does a broken plan.
relay() {
	local line program='' notes=() planned=0 seen=0 result='^(not )?ok [0-9]+ (.*)'

	while read -r line; do
		if [[ $line == 'program '* ]]; then
			program=" ${line#* }"
		elif [[ $line =~ ^1\.\.([0-9]+)$ ]]; then
			planned=$((planned + BASH_REMATCH[1]))
		elif [[ $line =~ $result ]]; then
			seen=$((seen + 1))
			if [[ $line == ok* && $line != *'#'* ]]; then
				pass "$1$program: ${BASH_REMATCH[2]}"
			else
				fail "$1$program: ${BASH_REMATCH[2]/\#/-}" "${notes[@]}"
			fi
			notes=()
		elif [ ${#notes[@]} -lt 40 ]; then
			notes+=("$line")
		fi
	done
	if [ $seen = 0 ] || [ $seen != $planned ]; then
		fail "$1: every planned case ran" "$seen of $planned ran" "${notes[@]}"
	fi
}

# boot LABEL [OPTION...] -- COMMAND...: leaves the kernel's log in the file "console".
boot() {
	local label=$1 status

	shift
	vm --console console "$@" >output 2>&1
	status=$?
	relay "$label" <output
	if [ $status = 0 ]; then
		pass "$label: the programs succeed and the kernel's log is clean"
	else
		fail "$label: the programs succeed and the kernel's log is clean" \
			"status $status" "$(tail -n 130 output | grep -Ev '^(ok|#  +(RUN|OK)) ')"
	fi
}

# selftests LABEL [OPTION...] -- 'PROGRAM [FILTER...]'...: runs them all in one boot, and then the
# commands in $AFTERWARDS.
selftests() {
	local options=() run script='status=0;'

	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	for run in "${@:2}"; do
		script+="echo program ${run%% *}; \"\$0\"/$run 2>&1 || status=1;"
	done
	script+="[ ! -e /proc/lockdep_stats ] || cat /proc/lockdep_stats >lockdep; ${AFTERWARDS-}"
	rm -f lockdep
	boot "${options[@]}" -- sh -c "$script exit \$status" "$BUILD/selftests"
}

# lockdep_stayed_on LABEL: lockdep checks nothing after its first complaint, of whatever kind.
lockdep_stayed_on() {
	matches "$1: lockdep was on to the end" '^ *debug_locks: +1$' "$(<lockdep)"
}

# leak_checked LABEL [OPTION...] -- PROGRAM...: as selftests, on the debug kernel with kmemleak,
# which reports an object only once it is five seconds old and two scans have missed it.
leak_checked() {
	local kmemleak=/sys/kernel/debug/kmemleak

	rm -f leaks
	AFTERWARDS="sleep 6; for scan in 1 2; do echo scan >$kmemleak || status=1; done
		cat $kmemleak >leaks || status=1;" \
		selftests "$1" --kernel debug --append kmemleak=on --icount --timeout 7200 "${@:2}"
	equal "$1: nothing has leaked" "" "$(cat leaks 2>&1)"
	lockdep_stayed_on "$1"
}

# kunit LABEL: relays the results that the last boot logged, given kunit.enable=1.
kunit() {
	relay "$1 KUnit" < <(tr -d '\r' <console | sed -n 's/^\[[^]]*\]     //p')
}
