#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What tools/vm/run promises: streams, status, files, topology, suspend, and failing loudly.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

fact() {
	sed -n "s/^$1 //p" "$2"
}

cat >inside <<'END'
exec 3>facts
cat
echo "to stderr" >/dev/stderr
{
	printf 'arguments'; printf ' [%s]' "$@"; echo
	echo "identity $(id -u) $PWD"
	echo "host $(touch /usr/memprof-test 2>&1)"
	echo "writable $(touch /tmp/memprof-test /dev/shm/a /run/a && echo yes)"
	echo "user $(setpriv --reuid 12345 --regid 12345 --clear-groups \
		sh -c 'memprofctl --help >/dev/null && true >/dev/stderr && echo yes')"
	echo "namespace $(unshare -Ur id -u)"
	echo "mounts $(grep -Ec '^\S+ \S+ (proc|sysfs|devpts|cgroup2|debugfs|securityfs) ' /proc/mounts)"
	echo "loopback $(cat /sys/class/net/lo/flags)"
	echo "nodes $(cd /sys/devices/system/node && cat online has_cpu has_memory | xargs)"
	echo "memory $(awk '/MemTotal/ { print $4 }' /sys/devices/system/node/node1/meminfo)"
	echo "processor $(grep -cw ibs /proc/cpuinfo) $(cat /sys/devices/system/clocksource/*/current*)"
} >&3
echo one >appended; echo two >>appended
sleep 1000 &
exit 42
END
head -c 1500000 "$(command -v perf)" >input
vm --console console -- sh inside "" "it's \$a *" <input >output 2>errors
equal "the exit status is the command's, though a child lives on" 42 $?
check "binary input and output pass unchanged" cmp input output
equal "standard error is the command's alone" "to stderr" "$(cat errors)"
equal "arguments pass unchanged" "[] [it's \$a *]" "$(fact arguments facts)"
equal "the command runs as root in the current directory" "0 $(pwd -P)" "$(fact identity facts)"
matches "the host's files are read-only" "Read-only file system" "$(fact host facts)"
equal "/tmp, /dev/shm and /run are writable" yes "$(fact writable facts)"
check "the guest's /tmp is not the host's" test ! -e /tmp/memprof-test
equal "appending to a file works" "one two" "$(xargs <appended)"
equal "any user can run memprofctl" yes "$(fact user facts)"
equal "user namespaces work" 0 "$(fact namespace facts)"
equal "the kernel's file systems are mounted" 6 "$(fact mounts facts)"
equal "the loopback is up" 0x9 "$(fact loopback facts)"
equal "there are two nodes" "0-1 0-1 0-1" "$(fact nodes facts)"
between "a node has at least 1 GiB" 1048576 1400000 "$(fact memory facts)"
equal "both CPUs have IBS, and the clock is the TSC" "2 tsc" "$(fact processor facts)"
matches "--console keeps the log" "perf: AMD IBS detected \(0x00000bff\)" "$(cat console)"

odd=$(mktemp -d "/tmp/memprof test, XXXXXX")
(cd "$odd" && vm --cpu noibs --nodes 3 --cpuless-nodes 1 --memoryless-nodes 1 --memory 256M \
	--tty >/dev/null) <<'END'
echo "nodes $(cd /sys/devices/system/node && cat online has_cpu has_memory | xargs)" >facts
echo "ibs $(grep -cw ibs /proc/cpuinfo)" >>facts; test -t 1 && echo "terminal yes" >>facts
kill -KILL $$
END
equal "without a command a shell reads the input, and a signal shows in the status" 137 $?
check "a current directory under /tmp, with an odd name, is shared" mv "$odd/facts" facts
rmdir "$odd"
equal "nodes can lack CPUs or memory" "0-3 0-2 0-1,3" "$(fact nodes facts)"
equal "noibs has no IBS" 0 "$(fact ibs facts)"
equal "--tty gives a terminal" yes "$(fact terminal facts)"

# shellcheck disable=SC2016 # the guest expands it
output=$(vm --initramfs --memory 256M -- sh -ec 'cpu=/sys/devices/system/cpu
	echo 0 >$cpu/cpu1/online; echo 1 >$cpu/cpu1/online
	echo deep >/sys/power/mem_sleep; echo mem >/sys/power/state
	cat /sys/power/suspend_stats/success $cpu/online' 2>&1)
equal "a CPU comes back online, and a suspended machine is woken" "1 0-1" "$(xargs <<<"$output")"

refused "a warning in the guest's log fails the run, and is shown" 125 "WARNING: planted" \
	vm --initramfs --memory 256M -- sh -c 'echo "<4>WARNING: planted" >/dev/kmsg'
refused "so does lockdep's report of a raw lock" 125 "Invalid wait context" \
	vm --initramfs --memory 256M -- sh -c 'echo "<4>[ BUG: Invalid wait context ]" >/dev/kmsg'
refused "a panic fails the run, and is shown" 125 "Kernel panic" \
	vm --initramfs --memory 256M -- sh -c 'echo c >/proc/sysrq-trigger'
refused "a hung guest times out" 124 "did not finish in 1 s" vm --timeout 1 -- sleep 1000
refused "an unknown option is refused" 2 "unknown option --fast" vm --fast
refused "a value for a flag is not taken for the command" 2 "icount takes no value" vm --icount=1
refused "an unknown processor is refused" 2 "unknown processor 'z80'" vm --cpu z80
refused "the stock QEMU has no model" 2 "need the model" vm --stock-qemu --hostile
refused "a bad number is refused" 2 "nodes must be a number from 1" vm --nodes=0
finish
