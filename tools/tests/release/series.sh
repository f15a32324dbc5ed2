#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The series applies to a clean tree, builds after each patch, and works there in the ordinary way.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=../lib/kernel.sh
. "$TOP/tools/tests/lib/kernel.sh"

check "make series" "$TOP/packaging/make-series"
rm -rf "$tree"
mkdir "$tree"
tar -C "$tree" --strip-components 1 -xf /usr/src/linux-source-6.12.tar.xz

# git am needs only the files that the series changes to be in the index.
in_tree() {
	git -C "$tree" -c user.name=test -c user.email=test@localhost "$@"
}
in_tree init -q
sed -n 's|^--- a/||p' "$BUILD"/series/*.patch | sort -u | while read -r file; do
	[ ! -e "$tree/$file" ] || in_tree add -f "$file"
done
in_tree commit -qm "Linux 6.12"
configure_small -e MEMPROF

for patch in "$BUILD"/series/*.patch; do
	name=${patch##*/}
	check "$name applies" in_tree am --empty=drop "$patch"
	[[ $name != 0000-* ]] || continue
	configure -e MEMPROF
	builds_quietly "$name: the kernel builds" vmlinux
done
matches "the last kernel has the system call" __do_sys_memprof\|__x64_sys_memprof \
	"$(nm "$objects/vmlinux" | grep ' T ')"

check "the selftests build" make -C "$tree" -j"$(nproc)" headers
check "by TARGETS=memprof" make -C "$tree/tools/testing/selftests" -j"$(nproc)" TARGETS=memprof
check "and run in the guest" vm -- "$tree/tools/testing/selftests/memprof/abi_test"
check "the tools build" make -C "$tree/tools/memprof" -j"$(nproc)"
check "and run" "$tree/tools/memprof/out/build/bin/memprofctl" --help

output=$(make -C "$tree" SPHINXDIRS=admin-guide/memprof htmldocs 2>&1)
lacks "the kernel's documentation build has no warning about the manual" \
	'memprof.*(WARNING|ERROR)' "$output"
check "and gives its pages" test -s "$tree/Documentation/output/admin-guide/memprof/abi.html"
finish
