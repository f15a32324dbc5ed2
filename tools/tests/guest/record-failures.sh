#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How record ends: by its command, a signal, a full disk or a refusal.
# Functions run in the guest, and what is in single quotes is for awk or another shell.
# shellcheck disable=SC2016,SC2317
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/record.sh
. "$TOP/tools/tests/lib/record.sh"

failures() {
	local user=(setpriv --reuid 1000 --regid 1000 --clear-groups)
	local work=(known 'map=1,1' 'load=1,300000') quick=(--no-heap -c 1024 --all-user) recorder

	echo previous >status.data
	rec status --no-heap -- sh -c 'exit 7'
	echo previous >missing.data
	rec missing -- ./no-such-program
	rec duration --no-heap --duration 10ms -- known wait

	start memprofctl record "${quick[@]}" -o term.data -- "${work[@]}" ready wait 2>term.err
	recorder=$!
	rec taken -p "$ready"
	rec busy -a --duration 1ms
	kill -TERM "$recorder"
	wait "$recorder"
	echo $? >term.status

	start memprofctl record "${quick[@]}" -o /tmp/killed.data -- "${work[@]}" ready wait \
		2>killed.err
	recorder=$!
	until memprofctl dump -i /tmp/killed.data 2>/dev/null | grep -q known_load; do sleep 0.5; done
	kill -KILL "$recorder"
	wait "$recorder"
	cp /tmp/killed.data .
	rec again -p "$ready" -- sh -c 'kill -INT $PPID; exec sleep 1000'
	kill "$ready"

	perf record -q -e ibs_op// -c 1000000 --no-bpf-event -B -N -o /tmp/perf.data -- bash -c \
		"$(declare -f attempt rec)
		rec beside --no-heap -- true
		rec insisting --engine ibs -- true"

	# The recorder is stopped while its small ring overflows.
	rec lost "${quick[@]}" --keep all --ring-size 16k -- \
		sh -c 'kill -STOP $PPID; "$@"; kill -CONT $PPID' - "${work[@]}"

	mkdir /tmp/small
	mount -t tmpfs -o size=1m tmpfs /tmp/small
	attempt full memprofctl record "${quick[@]}" --keep all --raw -o /tmp/small/full.data -- \
		sh -c '"$@"
		until memprofctl dump -i /tmp/small/full.data 2>/dev/null | grep -q known_load; do
			sleep 0.5
		done
		cat /dev/zero >/tmp/small/filler 2>/dev/null
		"$@" load=1,1000000 && echo finished >full.out' - "${work[@]}"
	cp /tmp/small/full.data .
	attempt none memprofctl record -o /tmp/small/none.data -- touch ran

	attempt pipe memprofctl record "${quick[@]}" -o /proc/self/fd/1 -- "${work[@]}" ready | cat >pipe.data
	attempt closed memprofctl record "${quick[@]}" -o - -- \
		sh -c 'until [ -e gone ]; do sleep 0.05; done' | { head -c 1 >/dev/null; exec <&-; : >gone; }

	# More is sampled than a pipe holds. This shell keeps it open, and reads only afterwards.
	mkfifo /tmp/stalled /tmp/stuffed
	exec 3<>/tmp/stalled 4<>/tmp/stuffed
	attempt stalled timeout -s KILL 300 memprofctl record "${quick[@]}" --keep all --raw \
		-o /tmp/stalled -- sh -c '"$@"; kill -INT $PPID; exec sleep 1000' - \
		"${work[@]}" load=1,3000000
	dd if=/tmp/stalled of=stalled.data iflag=nonblock 2>/dev/null
	dd if=/dev/zero of=/tmp/stuffed oflag=nonblock 2>/dev/null
	attempt stuffed timeout -s KILL 300 memprofctl stat -I 100 -o /tmp/stuffed -- \
		sh -c 'kill -TERM $PPID; exec sleep 1000'
	exec 3<&- 4<&-

	install -m 4755 /bin/true /dev/shm/privileged
	attempt setuid "${user[@]}" memprofctl record -o /tmp/setuid.data -- /dev/shm/privileged
	attempt foreign "${user[@]}" memprofctl record -o /tmp/x -p 1
	attempt global "${user[@]}" memprofctl record -o /tmp/x -a
	attempt memlock "${user[@]}" memprofctl record -o /tmp/x --no-heap --ring-size 256M -- true
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	attempt paranoid "${user[@]}" memprofctl record -o /tmp/x --no-heap -- true
	attempt seccomp deny errno memprofctl record -a
	attempt sigsys deny kill memprofctl info >/dev/null
	# RINGS_CREATE, CONTROL and GLOBAL_START are each made to give each errno.
	for errno in EPERM=1 ENOMEM=12 EBUSY=16 EINVAL=22 EMFILE=24; do
		for call in "32 -a" "10 --no-heap" "19 -a"; do
			attempt "${errno%=*}${call% *}" deny "${call% *}=${errno#*=}" \
				memprofctl record -o /tmp/x "${call#* }" -- touch ran
		done
	done
	rec kthread -p 2
	rec gone -p 30000
	rec low -a -c 1000
	rec high -a -c 1G
	rec filter -a --min-latency 256
	rec cpu -C 768
	rec cgroup -G no/such
}

in_guest failures

outcome "record exits with its command's status" status 7
equal "the previous trace is kept" previous "$(<status.data.old)"
outcome "a command that is not there" missing 127 'cannot run ./no-such-program'
equal "leaves the previous trace alone" previous "$(<missing.data)"
outcome "--duration ends the command" duration 0 wrote

outcome "SIGTERM goes on to the command" term 143 wrote
share "and leaves its samples" 99 term 'slot == 1' 'fn == "known_load"'
equal "in a whole trace" false "$(summary term truncated)"
outcome "a thread that another recorder has" taken 1 'EEXIST.*another program'
outcome "whole CPUs while a thread is sampled" busy 1 'EBUSY.*sampling threads'
outcome "IBS while perf has it" insisting 1 'EBUSY.*perf is using IBS'
outcome "without --engine, record says so" beside 0 'no IBS: perf is using it'
equal "and takes the timer" timer "$(summary beside engine)"

between "a killed recorder leaves samples and symbols" 1 1000 "$(count killed known)"
matches "which read back with a warning" 'warning.*cut short' "$(<killed.warnings)"
outcome "its target can be attached again, until SIGINT" again 130 wrote

outcome "lost samples are reported" lost 0 'lost [0-9,]+ samples'
between "and counted in the trace" 1000 10000 "$(summary lost lost)"

outcome "a full disk" full 1 'No space left'
equal "does not end the command" finished "$(<full.out)"
between "and leaves what was written" 1 10000 "$(count full known)"
matches "to be read with a warning" 'warning.*cut short' "$(<full.warnings)"
outcome "a disk that is full from the start" none 1 'No space left'
outcome "a trace can go down a pipe" pipe 0
share "without the command's output in it" 99 pipe 'slot == 1' 'fn == "known_load"'
outcome "a closed pipe" closed 1 'Broken pipe'
outcome "SIGINT ends a recording whose pipe has stalled" stalled 1 "reader has stalled"
equal "what went down it can be read" true "$(summary stalled truncated)"
outcome "and SIGTERM ends such a count" stuffed 1 'cannot write /tmp/stuffed'

outcome "a set-uid program is let go, with the reason" setuid 0 'no longer sampled.*set-uid'
matches "an empty trace is no silent success" 'warning: no samples' "$(<setuid.err)"
outcome "another user's process" foreign 1 "EACCES.*another user's"
outcome "whole CPUs without the right" global 1 'EACCES.*CAP_PERFMON.*paranoid=0'
outcome "rings over the allowance" memlock 1 'EPERM.*ulimit -l'
outcome "no right at all" paranoid 1 'EACCES.*paranoid=2'
outcome "a seccomp filter" seccomp 1 'seccomp filter'
outcome "even one that kills" sigsys 1 'seccomp filter'
for errno in EPERM ENOMEM EBUSY EINVAL EMFILE; do
	outcome "$errno from the rings is itself" ${errno}32 1 "create the rings: .*\($errno\): ."
	outcome "$errno from a thread is itself" ${errno}10 1 "sample thread .*\($errno\): ."
	outcome "$errno from whole CPUs is itself" ${errno}19 1 "sample whole CPUs: .*\($errno\): ."
done
check "none of them ran its command" test ! -e ran
outcome "a kernel thread" kthread 1 'EINVAL.*kernel thread, use -a'
outcome "a process that is not there" gone 1 'ESRCH'
outcome "too small a period" low 1 'under the minimum, 1024'
outcome "too large a period" high 1 'over the maximum'
outcome "a filter that the processor lacks" filter 1 'no latency filter'
outcome "a CPU that is not there" cpu 1 'CPU 768'
outcome "a cgroup that is not there" cgroup 1 'cgroup no/such'
equal "a refusal leaves no file" "" "$(find . -name 'gone.data' -o -name '.memprof*')"
finish
