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

# selftests LABEL [OPTION...] -- 'PROGRAM [FILTER...]'...: runs them all in one boot.
selftests() {
	local options=() run script='status=0;'

	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	for run in "${@:2}"; do
		script+="echo program ${run%% *}; \"\$0\"/$run 2>&1 || status=1;"
	done
	boot "${options[@]}" -- sh -c "$script exit \$status" "$BUILD/selftests"
}

# kunit LABEL: relays the results that the last boot logged, given kunit.enable=1.
kunit() {
	relay "$1 KUnit" < <(tr -d '\r' <console | sed -n 's/^\[[^]]*\]     //p')
}
