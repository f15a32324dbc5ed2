#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# record on hostile IBS, among programs that crash, fork without end or spoil its memory, and among
# other users' links.
# Functions run in the guest, and what is in single quotes is for awk or another shell.
# shellcheck disable=SC2016,SC2086,SC2317
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/record.sh
. "$TOP/tools/tests/lib/record.sh"

hostile() {
	local user=(setpriv --reuid 1000 --regid 1000 --clear-groups) theirs=/dev/shm/theirs
	local recorder births

	rec crash --all-user -c 1024 -- sh -c 'known map=1,1 load=1,3000000; exec heapwork crash 11' >/dev/null
	memprofctl stat -c 1024 --format json -- known map=1,1 load=1,3000000 >stalls.json
	attempt stale "${user[@]}" memprofctl record -o /tmp/stale.data --no-heap -c 1024 --keep all -- \
		known cpu=0 map=1,1 map=2,0 thread name=1 load=1,1500000 end name=2 store=2,1500000
	cp /tmp/stale.data .
	rec lie --all-user -- heapwork lie
	rec cut --all-user -- heapwork cut >/dev/null
	rec scribble --all-user -c 4096 -- heapwork scribble 1 5000

	: >/tmp/births
	memprofctl record --all-user -c 1024 -o /tmp/breed.data -- \
		"${user[@]}" prlimit --nproc=24 heapwork breed >>/tmp/births 2>breed.err &
	recorder=$!
	for births in 1 5; do
		while [ "$(wc -l </tmp/births)" -lt $births ] && kill -0 $recorder; do sleep 0.2; done
		find "/proc/$recorder/fd" -mindepth 1 | wc -l >>descriptors
	done
	awk '/^Rss(Anon|Shmem)/ { sum += $2 } END { print sum }' "/proc/$recorder/status" >memory
	kill -TERM $recorder
	wait $recorder
	echo $? >breed.status
	kill -KILL -- "-$(head -n 1 /tmp/births)"
	cp /tmp/breed.data .

	# The folder is not sticky, so the kernel would follow each of these links.
	install -d -o 1000 $theirs
	mkdir /dev/shm/ours
	echo precious >/dev/shm/ours/file
	echo previous >$theirs/kept
	"${user[@]}" ln -s ../ours $theirs/folder
	for name in link kept.old; do "${user[@]}" ln -s ../ours/file $theirs/$name; done
	"${user[@]}" ln -s ../ours/new $theirs/dangling
	for name in link dangling folder/file; do
		attempt "${name%/*}" memprofctl record --no-heap -o $theirs/$name -- true
	done
	attempt stat memprofctl stat -o $theirs/link -- true
	attempt kept bash -c '"${@:2}" ln -s ../ours/file $1/.memprof-$$-0.part &&
		exec memprofctl record --no-heap -o $1/kept -- true' - $theirs "${user[@]}"
	grep -r . /dev/shm/ours $theirs/kept.old >left
}

MEMPROF_SEED=1 in_guest hostile --hostile

# readable TITLE NAME: the trace is whole, and its objects can be reported on.
readable() {
	equal "$1" false "$(memprofctl report -i "$2.data" --format json 2>/dev/null | jq .summary.truncated)"
}

outcome "a program that crashes gives its signal" crash 139 'wrote .* [1-9][0-9,]* allocations'
readable "and a whole trace" crash
share "with the samples before the crash" 99 crash 'slot == 1' 'fn == "known_load"'

share "stale registers give an op without an access no address, node or level" 100 stale \
	'op == "other"' 'addr phys mem_node level latency == ""'
share "each access has its own thread and node" 100 stale known \
	'comm == "known-" slot && (mem_node == "" || mem_node == slot % 2)'
equal "an ordinary user gets no kernel address" 0 \
	"$(count stale 'ip ~ /^0xffff............$/ || addr ~ /^0xffff............$/ || phys != ""')"
# One of 512 is lost, and 14,000 are raised.
matches "lost interrupts are reported" 'processor lost [0-9]+ interrupt' "$(<crash.err)"
between "and are in the trace" 1 1000 "$(summary crash stalls)"
between "and in stat's summary" 1 1000 "$(jq .summary.stalls stalls.json)"

outcome "a program that lies in the shared memory" lie 0 'lost 261 heap events'
outcome "one that tries to cut it" cut 0 wrote
outcome "one that scribbles on it" scribble 0 'lost [0-9,]+ heap events'
for name in lie cut scribble; do
	readable "$name: the trace is whole" $name
done

outcome "a recording of endless forks stops when told" breed 143 'wrote .* allocations'
between "with few descriptors after 100 births" 5 24 "$(head -n 1 descriptors)"
between "and after 500" 5 24 "$(tail -n 1 descriptors)"
between "and little memory, in KiB" 1 65536 "$(<memory)"
readable "its trace is whole" breed
between "and has the processes" 100 1000000 "$(samples breed 'comm == "heapwork"' pid | sort -u | wc -l)"

for name in link dangling folder stat; do
	outcome "another user's link is refused: $name" $name 1 'symbolic link of another user'
done
outcome "links at FILE.old and at the temporary name are no obstacle" kept 0 wrote
equal "and nothing was written through any" \
	"/dev/shm/ours/file:precious /dev/shm/theirs/kept.old:previous" "$(xargs <left)"
finish
