#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Symbols in real recordings: linkers, dlclose, containers, JITs and files that change.
# Functions run in the guest, and what is in single quotes is for awk or another shell.
# shellcheck disable=SC2016,SC2317
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/record.sh
. "$TOP/tools/tests/lib/record.sh"
# shellcheck source=tools/tests/lib/symbols.sh
. "$TOP/tools/tests/lib/symbols.sh"

build bfd bfd -pie
build lld lld -no-pie -fuse-ld=lld
library one.so one
library two.so two

record_all() {
	local how=(-c 1024 --no-heap --all-user --) work=$PWD

	export SPIN=500000
	rec linkers "${how[@]}" sh -c './bfd self lib=./one.so lib=./two.so vdso && ./lld self'

	# The container lives until the trace has its program, and is gone before the report.
	mkdir /dev/shm/app
	cp bfd /dev/shm/app/server
	mkfifo /dev/shm/gate
	rec container -o /run/container.data "${how[@]}" unshare --mount --pid --fork sh -c '
		mount -t tmpfs none /dev/shm/app && mount -t tmpfs none /tmp &&
		cp lld /dev/shm/app/server &&
		exec /dev/shm/app/server self jit "run=: </dev/shm/gate" map' &
	until memprofctl report -i /run/container.data --by function --limit 0 2>&1 | grep -qF '[jit]'; do
		[ ! -e container.status ] || return
		sleep 0.5
	done
	: >/dev/shm/gate
	wait
	cp /run/container.data .

	# /tmp is an overlay, where stat() and the kernel's records number files differently.
	cp bfd one.so /tmp && cd /tmp || return
	attempt user setpriv --reuid 1000 --regid 1000 --clear-groups \
		memprofctl record -o user.data "${how[@]}" ./bfd self lib=./one.so
	cp user.* "$work" && cd "$work" || return

	unset SPIN
	cp one.so /dev/shm/a.so
	cp one.so /dev/shm/b.so
	cp one.so /dev/shm/c.so
	symbol-probe overwritten.data ./bfd lib=/dev/shm/a.so "run=cp two.so /dev/shm/a.so" \
		lib=/dev/shm/a.so lib=/dev/shm/b.so "run=: >/dev/shm/b.so"
	# A file's times advance by the kernel's tick.
	symbol-probe -l late.data ./bfd lib=/dev/shm/c.so "run=sleep 0.1; cp -p two.so /dev/shm/c.so"
	symbol-probe foreign.data ./bfd jit map 'run=chown 1000 /tmp/perf-$PPID.map'
}

in_guest record_all --timeout 600

outcome "the programs are recorded" linkers 0
hot='fn ~ /^hot_/ && $at["object"] ~ /^(data|bss)_/'
for tag in bfd lld one two; do
	share "$tag: its function reaches its own variables" 99 linkers "fn == \"hot_$tag\" && $hot" \
		"\$at[\"object\"] ~ /_$tag\$/"
done
equal "both kinds of variable are found" \
	"bss_bfd bss_lld bss_one bss_two data_bfd data_lld data_one data_two" \
	"$(distinct linkers "$hot" '$at["object"]')"
equal "the two libraries had one address" 1 \
	"$(distinct linkers "$hot && fn ~ /one|two/ && op == \"load\"" 'substr(ip, 1, 11)' | wc -w)"
matches "lines are stored" "symbol-target\.c:$(line_of load)\b" "$(row_names linkers line)"
matches "the vDSO has names" '^clock_getres$' "$(row_names linkers function)"

outcome "a container is recorded" container 0
equal "it has its own program's names, not those of ours at that path" hot_lld \
	"$(distinct container 'fn ~ /^hot_/' fn)"
matches "and the names that its JIT wrote at the end, in its own /tmp, under its own pid" \
	'^Late::compiled method$' "$(row_names container function)"

outcome "an ordinary user records on an overlay" user 0
equal "and gets names" "hot_bfd hot_one" "$(distinct user 'fn ~ /^hot_/' fn)"

equal "a library that is overwritten or emptied lends no names to its earlier self" \
	"[a.so] [a.so] hot_two hot_two [b.so] [b.so]" "$(column overwritten function)"
equal "both are named" 2 "$(notes overwritten | grep -c '/dev/shm/[ab].so was overwritten')"
lacks "one that was overwritten before it could be opened gets no names" hot_ "$(column late function)"
matches "and is named" '/dev/shm/c.so has no symbols: it was replaced' "$(notes late)"
equal "another user's perf map is not believed" "[jit]" "$(column foreign function)"
matches "and that is said" 'perf-[0-9]+.map was ignored' "$(notes foreign)"

finish
