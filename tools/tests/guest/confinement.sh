#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# SELinux's rules for perf bind memprof too, and its memory is charged to the memory cgroup.
# Functions run in the guest, and what is in single quotes is for awk or another shell.
# shellcheck disable=SC2016,SC2317
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/record.sh
. "$TOP/tools/tests/lib/record.sh"

# policy NAME PERMISSION...: everything has one type, which may do all but the rest of perf_event.
policy() {
	cat >"$1.conf" <<-END
		class process
		class perf_event
		sid kernel
		sid security
		sid unlabeled
		class process { transition dyntransition }
		class perf_event { open cpu kernel }
		type any_t;
		role any_r;
		role any_r types any_t;
		allow any_t self:process { transition dyntransition };
		allow any_t self:perf_event { ${*:2} };
		user any_u roles any_r;
		sid kernel any_u:any_r:any_t
		sid security any_u:object_r:any_t
		sid unlabeled any_u:object_r:any_t
	END
	check "the policy $1 compiles" checkpolicy -U allow -o "$1.policy" "$1.conf"
}

policy all open cpu kernel
policy no-open cpu kernel
policy no-cpu open kernel
policy no-kernel open cpu

confined() {
	local group=/sys/fs/cgroup/tenant quick=(--no-heap --no-touches -c 16384) policy size

	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	for size in 16k 8M; do
		mkdir "$group-$size"
		(
			echo "$BASHPID" >"$group-$size/cgroup.procs"
			rec "rings-$size" "${quick[@]}" --ring-size "$size" -- \
				sed -n 's/^kernel //p' "$group-$size/memory.stat" >"charged-$size"
		)
	done

	mount -t selinuxfs none /sys/fs/selinux
	for policy in all no-open no-cpu no-kernel; do
		dd if="$policy.policy" of=/sys/fs/selinux/load bs=1M status=none
		echo 1 >/sys/fs/selinux/enforce
		rec "$policy" "${quick[@]}" -- known cpu=0 map=1,1 load=1,4000000
		rec "$policy-global" "${quick[@]}" -c 1000000 -a -- true
	done
}

in_guest confined --kernel debug --icount --append lsm=selinux

between "two CPUs' rings of 8 MiB add this many to the cgroup's kernel memory" 15.5 17 \
	"$(awk '{ bytes = $1 - bytes } END { print bytes / 2^20 }' charged-16k charged-8M)"

outcome "a policy that allows it all lets root record" all 0 wrote
outcome "whole CPUs too" all-global 0 wrote
share "with physical addresses" 99 all known 'phys != ""'
between "and kernel samples" 1 1e9 "$(count all 'ip ~ /^0xffff/')"

outcome "without perf_event open, there is no descriptor" no-open 1 'EACCES.*security module'

outcome "without perf_event cpu, a command can be recorded" no-cpu 0 wrote
outcome "and whole CPUs cannot" no-cpu-global 1 'EACCES.*perf_event cpu permission'

share "without perf_event kernel, root gets nodes and no physical address" 100 no-kernel known \
	'mem_node == 1 && phys == ""'
equal "and no kernel sample" 0 "$(count no-kernel 'ip ~ /^0xffff/')"
finish
