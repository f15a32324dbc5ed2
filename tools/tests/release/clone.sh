#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# From a clone to an installation that works with the clone gone.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=../lib/installed.sh
. "$TOP/tools/tests/lib/installed.sh"

git clone -q "file://$TOP" clone
check "make install" env MEMPROF_CACHE="$SCRATCH/cache" make -C clone install PREFIX="$SCRATCH/usr"
check "needs neither the kernel's source nor QEMU" test ! -e cache
rm -rf clone
check_installed "$SCRATCH/usr" "$SCRATCH/usr/lib"
finish
