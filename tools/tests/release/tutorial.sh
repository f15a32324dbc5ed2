#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The demo tells its story, and the commands of the tutorial and the README work as written.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

story=$(make -C "$TOP" demo 2>&1)
equal "make demo" 0 $?
for line in '^sum ' '^worker-1 ' 'concurrent-read-mostly' 'Fix: replicate' better 'nothing to fix'; do
	matches "the demo says: $line" "$line" "$story"
done

ln -s "$TOP/build" "$TOP/tools" .
awk '/^[^ ]/ { shell = /code-block:: sh/ } shell && /^    /' "$TOP/Documentation/tutorial.rst" >steps
story=$(PATH=/usr/bin:/bin bash -e steps 2>&1)
equal "the tutorial's commands succeed" 0 $?
for line in '1 of 193 from there' 'Fix: replicate' better 'nothing to fix'; do
	matches "they say: $line" "$line" "$story"
done

grep -E '^    (tools|build)/' "$TOP/README" >steps
story=$(PATH=/usr/bin:/bin bash -e steps 2>&1)
equal "the README's commands succeed" 0 $?
matches "and end in a report" '^Remote pages' "$story"
finish
