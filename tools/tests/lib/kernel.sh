# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For release checks that configure kernels of their own, from $tree into $objects.

unset MAKEFLAGS MAKELEVEL MFLAGS
# Hard links to the cache's tree. Other builds replace its files, and never write into them.
tree=$SCRATCH/linux
cp -al "$("$TOP/tools/vm/build-kernel" --source)" "$tree" 2>/dev/null ||
	cp -a -T "$("$TOP/tools/vm/build-kernel" --source)" "$tree" || exit 1
objects=$SCRATCH/objects

# Under the cache's lock, since only one kernel is to be built at a time.
kbuild() {
	(
		# shellcheck source=/dev/null
		. "$TOP/tools/vm/cache.sh"
		lock_cache 2>/dev/null
		make -s -C "$tree" O="$objects" -j"$(nproc)" "$@"
	)
}

# configure SCRIPTS-CONFIG-OPTION...
configure() {
	"$tree/scripts/config" --file "$objects/.config" "$@" && kbuild olddefconfig >/dev/null 2>&1
}

# The least that memprof and every file with a hook need: no SMP, NUMA, preemption or cgroups.
configure_small() {
	kbuild tinyconfig >/dev/null 2>&1 &&
		configure -e 64BIT -e SYSFS -e PERF_EVENTS -e SHMEM -e HUGETLBFS "$@"
}

# builds_quietly NAME KBUILD-ARGUMENT...
builds_quietly() {
	local name=$1 output

	shift
	output=$(kbuild "$@" 2>&1)
	equal "$name" "status 0: " "status $?: $output"
}
