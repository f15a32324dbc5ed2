#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# stat and the regions API, on programs whose accesses are known.
# Functions run in the guest, and what is in single quotes is for jq or another shell.
# shellcheck disable=SC2016,SC2154,SC2317
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/record.sh
. "$TOP/tools/tests/lib/record.sh"

ln -s "$BUILD/examples/regions" example

count_all() {
	# Each thread takes 9,766 samples, of which a fifth are accesses.
	local maps=("map=0,0" "map=1,1" "map=3,1") group=/sys/fs/cgroup/shop
	local far=(cpu=0 name=0 "load=1,2000000") near=(cpu=1 name=1 "store=3,2000000")
	local both=("${maps[@]}" thread "${far[@]}" end thread "${near[@]}" end)
	local finish='kill -USR1 $0; while [ -e /proc/$0/exe ]; do sleep 0.1; done'

	json() {
		attempt "$1" memprofctl stat -c 1024 --all-user --format json -o "$1.json" "${@:2}"
	}

	json threads --per-thread -e '{page-faults,task-clock},{cycles,minor-faults}' -- \
		known "${both[@]}"
	json cpus --per-cpu -- known "${both[@]}"
	json global -a -A -e cpu-clock -- known "${both[@]}"
	json one -C 1 --per-thread -- known "${both[@]}"

	start known "${maps[@]}" ready wait "${far[@]}" map=2,0
	json process -p "$ready" --per-thread -e page-faults -- sh -c "$finish" "$ready"
	start known "${maps[@]}" ready wait thread "${near[@]}" end "${far[@]}"
	json thread -t "$ready" -- sh -c "$finish" "$ready"

	# Cgroups get the perf_event controller only once some other is enabled.
	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	mkdir -p "$group/cart"
	start known "${maps[@]}" ready wait "${far[@]}" map=2,0
	echo "$ready" >"$group/cart/cgroup.procs"
	json cgroup -G shop --per-cgroup -e cpu-clock,page-faults -- \
		sh -c "known ${maps[*]} ${near[*]}; $finish" "$ready"
	start known "${maps[@]}" ready wait "${far[@]}" map=2,0
	echo "$ready" >"$group/cart/cgroup.procs"
	json plain -G shop -- sh -c "known ${maps[*]} ${near[*]}; $finish" "$ready"

	json misses --l3-miss-only -- true
	echo 0-1 >/sys/kernel/memprof/cpus_forbidden
	json forbidden -- true
	echo >/sys/kernel/memprof/cpus_forbidden

	# It ends once three intervals have been printed.
	attempt intervals memprofctl stat -c 1024 --all-user -I 100 --per-cpu --format csv \
		-o /tmp/intervals.csv -- sh -c "known ${both[*]}"'
		until [ "$(grep -c ,total, /tmp/intervals.csv)" -ge 3 ]; do sleep 0.1; done'
	cp /tmp/intervals.csv .
	attempt text memprofctl stat -e cycles,page-faults -- sh -c 'exit 7' >text.out
	attempt timer memprofctl stat --engine timer --format json -- true >timer.json
	attempt user setpriv --reuid 1000 --regid 1000 --clear-groups \
		memprofctl stat -e page-faults --format json -- true >user.json
	attempt unknown memprofctl stat -e no-such-event -- touch ran
	attempt braces memprofctl stat -e '{cs,cycles' -- touch ran
	attempt crowded prlimit --nofile=12 memprofctl stat -a \
		-e cs,cpu-clock,page-faults,minor-faults,major-faults -- touch ran

	attempt regions regions-check >regions.out
	attempt shared memprofctl stat -c 1024 -o /dev/null -- regions-check >shared.out
	attempt example ./example >example.out
}

in_guest count_all --icount

# value NAME ROW FIELD: ROW is a row's name, and FIELD is in jq's terms.
value() {
	jq -r --arg row "$2" ".rows[] | select(.name == \$row) | $3" "$1.json"
}

# holds TITLE NAME CONDITION
holds() {
	equal "$1" true "$(jq "$3" "$2.json")"
}

# 1,953 are expected, give or take 40. The programs' start adds some where it is counted.
accesses() {
	between "$1" 1650 "${5:-2300}" "$(value "$2" "$3" "$4")"
}

outcome "stat runs a command" threads 0
accesses "a thread's loads" threads known-0 .loads
accesses "they are remote" threads known-0 .remote
accesses "the other's stores" threads known-1 .stores
accesses "they are local" threads known-1 .local
between "a thread's samples times the period are its ops" 9500 10100 "$(value threads known-0 .samples)"
holds "remote DRAM has a latency" threads \
	'.rows[] | select(.name == "known-0") | .remote_dram > 1000 and .local_dram < 100 and .mean_latency > 0'
holds "the threads' samples and the kernel's add up to the total" threads \
	'([.rows[:-1][].samples] | add) + .summary.filtered == .rows[-1].samples'
for field in loads stores local remote local_dram remote_dram; do
	equal "the threads' $field add up to the kernel's total" "$(value threads total ".$field")" \
		"$(jq "[.rows[] | select(.scope == \"thread\") | .$field] | add" threads.json)"
done
holds "software events count" threads '.rows[-1] | ."page-faults" > 20 and ."task-clock" > 0'
holds "each is told by its id, in its group" threads \
	'[.counters[].group] == [0, 0, 1] and ([.counters[].id] | unique | length) == 3'
holds "a group is read at one moment" threads '.counters[0].enabled_ns == .counters[1].enabled_ns'
holds "an unavailable event is unknown, and the rest of its group counts" threads \
	'.rows[-1] | .cycles == null and ."minor-faults" > 20'

accesses "a command by CPU" cpus 0 .remote 3500
accesses "and its other CPU" cpus 1 .stores 3500
holds "whole CPUs have their own counts and counters" global \
	'.rows[0].remote_dram > 1000 and .rows[1].stores > 1650 and all(.rows[]; ."cpu-clock" > 0 and .run_ns > 0)'
accesses "-C sees its CPU's thread" one known-1 .stores
holds "and not the other" one '[.rows[] | select(.name == "known-0") | .loads] | add < 500'
accesses "-p counts a running process" process known-0 .loads
holds "with counters for its thread" process '.rows[0] | .scope == "thread" and ."page-faults" != null'
accesses "-t counts one thread" thread total .loads
holds "and not the one that it starts" thread '.rows[0].stores < 500'
accesses "-G counts a cgroup's descendants, by cgroup" cgroup /shop/cart .loads
holds "and nothing outside it" cgroup '.rows[-1] | .stores < 500 and ."cpu-clock" > 0'
# Its loop takes 9,766 and the kernel some 5,600 for it. The program outside would add as many.
between "nor in its samples" 9500 20000 "$(value plain total .samples)"
holds "its run time is unknown, and so is what was filtered without a ring" plain \
	'[.rows[0].run_ns, .summary.run_ns, .summary.filtered] == [null, null, null]'
matches "a hardware filter is owned up to" 'not a total' "$(jq '.summary.notes' misses.json)"
matches "so is time on forbidden CPUs" 'forbidden CPUs' "$(jq '.summary.notes' forbidden.json)"

outcome "stat prints intervals as they pass" intervals 0
equal "their rows add up to their totals" "0 many" "$(awk -F, '
	NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
	$at["scope"] == "total" { sum += $at["loads"]; all += $at["loads"]; next }
	{ sum -= $at["loads"] }
	END { print sum, (all > 1650 ? "many" : "few") }' intervals.csv)"

equal "the timer's unit is spelt as in reports" ns "$(jq -r .summary.period_unit timer.json)"

outcome "stat exits with the command's status" text 7
matches "text has the totals" 'samples +loads +stores +local +remote +local DRAM' "$(<text.out)"
matches "it says plainly that hardware is missing" 'cycles is unavailable: this machine has no' "$(<text.out)"
holds "the timer engine leaves DRAM unknown" timer '.rows[0] | .remote_dram == null and .mean_latency == null'
holds "an ordinary user counts" user '.rows[0]."page-faults" > 0'
outcome "an unknown event is a usage error" unknown 2 'no-such-event: event not found'
outcome "so is an open brace" braces 2 'expected events'
outcome "running out of descriptors is said" crowded 1 'EMFILE.*ulimit'
check "none of the three ran its command" test ! -e ran
refused "two splits are refused" 2 'choose one' memprofctl stat --per-thread --per-cpu -- true
refused "too short an interval is refused" 2 '100ms or more' memprofctl stat -I 0.5 -- true
refused "stat needs a target" 2 'nothing to sample' memprofctl stat

region() {
	awk -v name="$1" '$1 == name { print $2 }' "${2:-regions}.out"
}

# Five threads, 50 calls, 10,000 turns of three ops: 7,324 samples, and 2,441 +- 40 accesses.
outcome "a program measures itself" regions 0
equal "recursion and a stray end add no call" 500 "$(region calls)"
between "a region has the samples of all its threads" 7000 7900 "$(region samples)"
between "its loads" 2150 2850 "$(region loads)"
between "its neighbour's stores" 2150 2850 "$(region stores)"
between "and neither has the other's" 0 300 "$(region strays)"
equal "an outer region includes the inner ones" 1 "$(region nested)"
equal "a thread starts once" 1 "$(region again)"
equal "a forked child starts afresh, and begin and end make no system call" 0 "$(region confined)"
equal "totals outlast a stop, and grow no more" 250 "$(region stopped)"
equal "stopping removes the context" 0 "$(region context)"
equal "so does an exec" 0 "$(region executed)"
equal "regions share a running session's sampling, and leave it in place" "500 1 1" \
	"$(region calls shared) $(region context shared) $(region executed shared)"
outcome "the example runs" example 0
equal "and finds its remote stage" "lookup remote format local" \
	"$(awk 'NR > 1 { print $1, ($6 > $5 ? "remote" : "local") }' example.out | xargs)"

finish
