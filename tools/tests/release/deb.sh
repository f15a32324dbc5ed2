#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The packaged kernel boots, and the packaged tools record on it. Nothing is installed.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=../lib/installed.sh
. "$TOP/tools/tests/lib/installed.sh"

refused "a missing configuration is named" 1 'nowhere.*KCONFIG=FILE' \
	env KCONFIG=nowhere "$TOP/packaging/make-debs"

# The test machine's configuration without memprof, as a user's would be.
tree=$("$TOP/tools/vm/build-kernel" --source)
grep -v MEMPROF "${tree%/*}/release/.config" >config
check "make deb" make -C "$TOP" deb KCONFIG="$SCRATCH/config"
for package in "$BUILD"/deb/*.deb; do
	check "${package##*/} unpacks" dpkg-deb -x "$package" root
done
matches "the tools' package names its libraries" 'libzstd1' \
	"$(dpkg-deb -f "$BUILD"/deb/memprof_*.deb Depends)"

image=$(echo root/boot/vmlinuz-*)
matches "the packaged kernel boots" '^6\.12\..*-memprof$' "$(vm --image "$image" -- uname -r)"
check_installed "$SCRATCH/root/usr" "$SCRATCH/root/usr/lib/x86_64-linux-gnu" --image "$image"
finish
