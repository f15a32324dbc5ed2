#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make install honours PREFIX and DESTDIR, and what it installs works.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=../lib/installed.sh
. "$TOP/tools/tests/lib/installed.sh"

check "make install" make -C "$TOP" install PREFIX=/opt/memprof DESTDIR="$SCRATCH/stage"
equal "it stays below DESTDIR and PREFIX" "" \
	"$(find stage ! -type d ! -path 'stage/opt/memprof/*')"
matches "pkg-config knows PREFIX and not DESTDIR" '^prefix=/opt/memprof$' \
	"$(cat stage/opt/memprof/lib/pkgconfig/memprof.pc)"
check_installed "$SCRATCH/stage/opt/memprof" "$SCRATCH/stage/opt/memprof/lib"
finish
