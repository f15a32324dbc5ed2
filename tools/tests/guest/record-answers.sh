#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# record on programs whose functions, addresses, nodes and op counts are known.
# Functions run in the guest, and what is in single quotes is for awk or another shell.
# shellcheck disable=SC2016,SC2317
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/record.sh
. "$TOP/tools/tests/lib/record.sh"

answers() {
	# Slots 0 and 1 are CPU 0's, 2 and 3 are CPU 1's; the even ones are on node 0.
	rec matrix -c 1024 -- known map=0,0 map=1,1 map=2,0 map=3,1 \
		thread cpu=0 name=0 store=0,600000 load=1,600000 end \
		thread cpu=1 name=1 store=2,600000 load=3,600000 end

	echo 2 >/sys/devices/system/node/node1/hugepages/hugepages-2048kB/nr_hugepages
	rec pages -c 1024 --no-heap -- known cpu=0 thp=1,1 hugetlb=2,1 map=3,1 map=4,0 \
		load=1,300000 load=2,300000 name=1 load=3,300000 \
		move=3,0 move=1,0 name=0 load=3,300000 load=1,300000 zero=4,1

	rec smallest -c 1024 --keep all --no-heap -- known map=0,0 load=0,400000
	rec odd -c 5000 --keep all --no-heap --call-graph fp -- known map=0,0 deep=0,2000000
	rec default --keep all --no-heap -- known map=0,0 load=0,10000000
	rec misses -c 1024 --keep misses -- known32 cpu=0 map=1,1 load=1,300000

	cd /tmp || return
	attempt user setpriv --reuid 1000 --regid 1000 --clear-groups prlimit --memlock=0 \
		memprofctl record -c 1024 -o user.data -- known cpu=0 map=1,1 load=1,300000 zero=1,1
	cp user.* "$OLDPWD" && cd "$OLDPWD" || return

	library >library.out
	library32 >library32.out
}

in_guest answers --icount

outcome "record succeeds, and says what it cost" matrix 0 'cost: .* taking samples'
ours='slot != "" && ip !~ /^0xffff/'
share "samples carry the true function, address, op, thread and nodes" 99 matrix \
	"fn ~ /^known_/ || ($ours)" \
	'fn == "known_" op && op == (slot % 2 ? "load" : "store") && addr ~ /[048c]8$/ &&
	 mem_node == slot % 2 && cpu == int(slot / 2) && cpu_node == cpu && comm == "known-" cpu'
share "far memory is remote DRAM" 90 matrix 'known && slot == 1' 'level == "remote-dram" && latency'
share "near memory is local DRAM" 90 matrix 'known && slot == 3' 'level == "dram" && latency'
share "root gets physical addresses" 100 matrix known \
	'substr(phys, length(phys) - 2) == substr(addr, 8)'
equal "only loads and stores are kept" "load store" "$(distinct matrix 1 op)"
equal "samples are in time order" 0 \
	"$(count matrix '{ back = time < last; last = time } back')"
equal "nothing is lost" 0 "$(summary matrix lost)"
equal "the trace is private" 600 "$(stat -c %a matrix.data)"
equal "and says that the machine is emulated" true "$(summary matrix emulated)"

share "a transparent huge page has its node" 99 pages 'known && slot == 1 && comm == "known"' \
	'mem_node == 1 && page_size == 2097152'
share "so has a hugetlb page" 99 pages 'known && slot == 2' 'mem_node == 1 && page_size == 2097152'
share "a page has its old node before it moves" 99 pages 'known && comm == "known-1"' 'mem_node == 1'
share "and its new one afterwards" 99 pages 'known && comm == "known-0"' 'mem_node == "0"'
share "kernel samples have kernel symbols" 99 pages 'ip ~ /^0xffff/' 'fn ~ /^[a-zA-Z_]/'

ops() {
	echo $(($(count "$1" 'fn == "known_load"') * $2))
}

between "samples times the smallest period is the op count" 1940000 2060000 "$(ops smallest 1024)"
between "so it is with a period that is no multiple of 16" 9700000 10300000 "$(ops odd 4992)"
between "and with the default" 47000000 53000000 "$(ops default 262144)"
matches "callers are recorded" 'middle.*outer|outer.*middle' \
	"$(memprofctl dump -i odd.data --format csv | grep -m 5 known_load)"

share "a 32-bit program has its functions and nodes" 99 misses "$ours" \
	'fn == "known_load" && mem_node == 1'
equal "--keep misses keeps no hits" 0 "$(count misses 'level == "l1" || level == "l2"')"
outcome "its heap is not tracked, and record says so" misses 0 'no heap blocks'

outcome "an ordinary user without locked memory can record" user 0
share "and gets functions and nodes" 99 user 'slot != ""' 'fn == "known_load" && mem_node == 1'
equal "but no kernel or physical address" 0 \
	"$(count user 'ip ~ /^0xffff/ || addr ~ /^0xffff..../ || phys != ""')"

for program in library library32; do
	equal "$program reaches its end" global-stops "$(tail -n 1 $program.out | cut -d ' ' -f 1)"
	while read -r name good; do
		equal "$program: $name" 1 "$good"
	done <$program.out
done
finish
