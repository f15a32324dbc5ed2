#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where QEMU's source cannot be had, the demo takes the distribution's QEMU and the timer engine.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# A cache that has the kernel and no QEMU, and an apt that knows no mirror.
image=$("$TOP/tools/vm/build-kernel" release)
mkdir -p cache/linux/images no-sources
cp "$image" cache/linux/images/
echo "Dir::Etc::sourcelist \"/dev/null\"; Dir::Etc::sourceparts \"$PWD/no-sources\";" >apt.conf

story=$(MEMPROF_CACHE=$PWD/cache APT_CONFIG=$PWD/apt.conf make -C "$TOP" demo 2>&1)
equal "make demo" 0 $?
for line in 'no Debian 12 .* mirror' "distribution's QEMU.*timer engine" '\(timer, ' \
	'concurrent-read-mostly' 'replicate' better; do
	matches "the demo says: $line" "$line" "$story"
done
finish
