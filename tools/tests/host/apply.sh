#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The plans that apply makes. No trace here is of this boot, so nothing can be acted on.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/verdict.sh
. "$TOP/tools/tests/lib/verdict.sh"

# planned NAME STEPS LINE...
planned() {
	trace t "${START:-block}" "${@:3}"
	equal "$1" "$2" "$(memprofctl apply -i t --format json |
		jq -r '[.rows[] | "\(.action) \(.tid // .start) \(.size // "-") \(.nodes)"] | join(", ")')"
}

noted() {
	matches "  ... and it says: $1" "$1" "$(memprofctl apply -i t | tr -s ' \n' ' ')"
}

planned "a remote block moves" "move $BLOCK 8388608 1" "sample $ANYWHERE $FROM_1 n=1000"
noted "nothing was changed"
refused "--yes needs a trace that names its boot" 1 "does not say which boot" \
	memprofctl apply -i t --yes
planned "threads that take turns are pinned" "move $BLOCK 8388608 0, pin 100 - 0, pin 101 - 0" \
	"sample $ANYWHERE $FROM_0 n=500" "sample $ANYWHERE $FROM_1 n=500"
planned "a written block is interleaved" "interleave $BLOCK 8388608 0,1" \
	"sample $ANYWHERE $FROM_BOTH op=load|store n=1000"
planned "halves go to their users" "move $BLOCK 4194304 0, move 0x7f0000400000 4194304 1" \
	"sample addr=$BLOCK~4M/8 $FROM_0 op=load|store t=2s until=3s n=500" \
	"sample addr=0x7f0000400000~4M/8 $FROM_1 op=load|store t=2s until=3s n=500"
planned "small blocks move as one range" "move 0x7f1000000000 258048 1" \
	"alloc addr=0x7f1000000000+256 size=256 n=1000 chain=new_node" \
	"sample addr=0x7f1000000000~256000 $FROM_1 n=5000"

planned "replication is not attempted" "" "sample $ANYWHERE $FROM_BOTH n=1000"
noted "needs a change to the program"
planned "a freed block is left alone" "" "sample $ANYWHERE $FROM_1 n=1000" "free addr=$BLOCK"
noted "it was freed"
planned "a process that ended is left alone" "" "sample $ANYWHERE $FROM_1 n=1000" "exit tid=101" exit
planned "so is a block of a program that exec replaced" "" "sample $ANYWHERE $FROM_1 n=1000" \
	"exec comm=other path=/bin/other"
MAPPED=("map addr=0x51000000 size=4M" "sample addr=0x51000000~4M/8 $FROM_1 n=1000")
planned "a mapping moves" "move 0x51000000 4194304 1" "${MAPPED[@]}"
planned "but not once it is unmapped" "" "${MAPPED[@]}" "unmap addr=0x51000000 size=4M"
planned "nor what has replaced it" "" "${MAPPED[@]}" "unmap addr=0x51000000 size=4M" "${MAPPED[0]}"
planned "nor a part that was replaced" "move 0x51000000 1048576 1, move 0x51200000 2097152 1" \
	"${MAPPED[@]}" "map addr=0x51100000 size=1M"
planned "nor what has replaced a pool's memory" "" "${MAPPED[0]}" \
	"alloc addr=0x51000000 size=4M pool=rows" "${MAPPED[1]}" "${MAPPED[0]}"
planned "nor the stack of a thread that has ended" "" "${MAPPED[0]}" \
	"stack tid=101 sp=0x513ff000" "${MAPPED[1]}" "exit tid=101"
planned "nor what a new program has at its address" "" "${MAPPED[@]}" "exec path=/bin/other" \
	"${MAPPED[0]}"
planned "the new program's own data does" "move 0x51000000 4194304 1" "exec path=/bin/other" \
	"${MAPPED[@]}"
for end in "" "free addr=$BLOCK"; do
	trace t block "sample $ANYWHERE $FROM_1 n=2000 dt=1ms" "$end"
	equal "the plan for a window heeds what came after it: ${end:-nothing}" $((!${#end})) \
		"$(memprofctl apply -i t --time 0s,1s --format json | jq '.rows | length')"
done
planned "a pin never undoes a costlier move" "move $BLOCK 8388608 1" \
	"sample $ANYWHERE $FROM_1 n=5000" "alloc addr=0x7f1000000000 size=8M chain=turns" \
	"sample addr=0x7f1000000000~8M $FROM_0 n=500" "sample addr=0x7f1000000000~8M $FROM_1 n=500"
noted "a costlier object"
planned "40 samples give no plan" "" "sample $ANYWHERE $FROM_1 n=40"

OUTPUTS="move 0x7f0001000000 8388608 1, move 0x7f0002000000 8388608 2, move 0x7f0003000000 8388608 3"
START="outputs 1000" planned "buffers that are only written go each to its writer" "$OUTPUTS"
START="outputs 120" planned "  ... though each has few samples" "$OUTPUTS"
START="outputs 300" planned "  ... or one has nearly all" "$OUTPUTS" \
	"sample addr=0x7f0003000000~8M/8 tid=113 cpu=3 $REMOTE op=store n=9000"

FILE="size=4M prot=rws inode=7 path=/dev/shm/table"
WINDOW=("map addr=0x51000000 offset=1G $FILE" "map addr=0x50000000 size=4M" "${MAPPED[1]}")
planned "of a shared file, only the window moves" "move 0x51000000 4194304 1" "${WINDOW[@]}"
planned "  ... or each window" "move 0x51000000 4194304 1, move 0x61000000 4194304 1" "${WINDOW[@]}" \
	"map addr=0x61000000 $FILE" "sample addr=0x61000000~4M/8 $FROM_1 n=1000"
planned "  ... in the process that still has it" "move 0x61000000 4194304 1" "${WINDOW[@]}" \
	"unmap addr=0x51000000 size=4M" "process pid=200" "map addr=0x61000000 offset=1G $FILE" \
	"sample addr=0x61000000~4M/8 cpu=1 $REMOTE n=1000"
planned "  ... and its parts lie as in the file" "move 0x51000000 2097152 0, move 0x51200000 2097152 1" \
	"map addr=0x51000000 offset=4M $FILE" "set op=load|store t=2s until=3s n=500" \
	"sample addr=0x51000000~2M/8 $FROM_0" "sample addr=0x51200000~2M/8 $FROM_1"

finish
