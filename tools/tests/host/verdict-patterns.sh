#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The pattern of one object, on both sides of each rule's boundary, and the advice that follows.
# Functions are called through trace().
# shellcheck disable=SC2317
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/verdict.sh"

INIT="sample $ANYWHERE $FROM_0 op=store"

# judged PATTERN NAME LINE...: the block's pattern, in the file t.
judged() {
	trace t "${START:-block}" "${@:3}"
	equal "$2: $1" "$1" "$(row t object .pattern)"
}

advised() {
	matches "  ... advice has: $1" "$1" "$(row t object .advice)"
}

judged local "used at home" "$INIT n=500" "sample $ANYWHERE $FROM_0 n=1000"
advised '^nothing to fix$'
judged local "10% from another node" "sample $ANYWHERE $FROM_0 t=2s until=3s n=900" \
	"sample $ANYWHERE $FROM_1 t=2s until=3s n=100"
judged concurrent-read-mostly "11% from another node" \
	"sample $ANYWHERE $FROM_0 t=2s until=3s n=890" "sample $ANYWHERE $FROM_1 t=2s until=3s n=110"
judged local "each node at its own half" \
	"sample addr=$BLOCK~4M/8 $FROM_0 op=store t=2s until=3s n=500" \
	"sample addr=0x7f0000400000~4M/8 tid=101 cpu=1 node=1 $LOCAL op=store t=2s until=3s n=500"

judged remote-after-allocation "filled on 0, read from 1" "$INIT n=1000" \
	"sample $ANYWHERE $FROM_1 n=1000"
advised 'first touch it on node 1: numa_alloc_onnode\(8388608, 1\)'
equal "  ... the row's facts" "heap make_table 8388608 table.c 42 2000 1000 1000 100 0 0 1 400000" \
	"$(row t object '[.kind, .site, .size, .file, .line, .samples, .init_samples, .remote,
		.first_touch_tid, .first_touch_node, .home_nodes, .user_nodes, .remote_latency] | join(" ")')"
equal "  ... Wilson's interval for 1000 of 2000" "47.8 52.2" \
	"$(row t object '[.remote_percent_low, .remote_percent_high | . * 10 | round / 10] | join(" ")')"
judged remote-after-allocation "filled on 0, written from 1" "$INIT n=500" \
	"sample $ANYWHERE $FROM_1 op=store n=500"
judged remote-after-allocation "only stores, by another than the first toucher" \
	"sample $ANYWHERE $FROM_1 op=store n=150"
judged remote-after-allocation "two threads of one node are one user" "$INIT n=100" \
	"sample $ANYWHERE tid=101,102 cpu=1 $REMOTE op=load|store n=1000"
judged alternating "a load ends the initialisation" "sample $ANYWHERE $FROM_0" "$INIT n=500" \
	"sample $ANYWHERE $FROM_1 n=500"
judged remote-after-allocation "a thread that left its pages" "$INIT n=100" \
	"sample $ANYWHERE tid=100 cpu=1 $REMOTE n=1000"
advised 'pin its thread'
judged remote-after-allocation "all cache hits" "sample $ANYWHERE tid=101 cpu=1 level=l1 n=1000"
advised '^little to gain'

judged too-few-samples "99 samples" "sample $ANYWHERE $FROM_1 n=99" "sample addr=8 $FROM_0 n=200"
advised '^null$'
judged remote-after-allocation "100 samples" "sample $ANYWHERE $FROM_1 n=100"
judged too-few-samples "299, mostly initialisation" "$INIT n=270" "sample $ANYWHERE $FROM_1 n=29"
judged remote-after-allocation "300, mostly initialisation" "$INIT n=270" \
	"sample $ANYWHERE $FROM_1 n=30"
judged local "300, all initialisation" "$INIT n=300"
judged remote-after-allocation "only written, and bound to another node" "$INIT node=1 n=300"
advised 'on node 0'

turns() {
	for ((i = 0; i < $1; i += 2)); do
		echo "sample $ANYWHERE $FROM_0 op=load|store n=$2 dt=$3"
		echo "sample $ANYWHERE $FROM_1 op=load|store n=$2 dt=$3"
	done
}
judged alternating "two turns" "$(turns 2 150 1us)"
advised 'pin its threads together on node 0.*migrate'
judged alternating "200 short turns" "$(turns 200 20 1us)"
judged alternating "turns that overlap by a tenth" \
	"sample $ANYWHERE $FROM_0 t=2s until=3s n=1000" "sample $ANYWHERE $FROM_1 t=2900ms until=3900ms n=1000"
judged concurrent-read-mostly "turns that overlap by half" \
	"sample $ANYWHERE $FROM_0 t=2s until=3s n=1000" "sample $ANYWHERE $FROM_1 t=2500ms until=3500ms n=1000"
START="block emulated=1" judged concurrent-written "an emulator's time slices" "$(turns 40 100 30us)"
START="block emulated=1" judged alternating "long turns on an emulator" "$(turns 40 100 300us)"

judged concurrent-read-mostly "read from both" "$INIT n=2000" "sample $ANYWHERE $FROM_BOTH n=1000"
advised 'replicate it on nodes 0,1, for 8.0 MiB more'
judged concurrent-read-mostly "5% stores" "sample $ANYWHERE $FROM_BOTH t=2s until=3s n=950" \
	"sample $ANYWHERE $FROM_BOTH op=store t=2001ms until=3s n=50"
judged concurrent-written "6% stores" "sample $ANYWHERE $FROM_BOTH t=2s until=3s n=940" \
	"sample $ANYWHERE $FROM_BOTH op=store t=2001ms until=3s n=60"
advised 'interleave it over nodes 0,1: numa_alloc_interleaved.*numactl --interleave=0,1'
equal "  ... half stays remote" 50 "$(row t object .predicted_remote_percent)"
judged concurrent-written "interleaved already" "sample $ANYWHERE $FROM_BOTH op=load|store node=0|1 n=4000"
advised 'already'
judged concurrent-written "each node writes its own half, all on node 0" "$INIT n=100" \
	"sample addr=$BLOCK~4M/8 $FROM_0 op=load|store t=2s until=3s n=500" \
	"sample addr=0x7f0000400000~4M/8 $FROM_1 op=load|store t=2s until=3s n=500"
advised 'first touch each part'
START="block nodes=0,2,8,9,10,700 cpus=6" judged concurrent-read-mostly "six sparse nodes" \
	"sample $ANYWHERE tid=100,101,102,103,104,105 cpu=0,1,2,3,4,5 n=3000"
advised 'nodes 0,2,8,9,10,700, for 40.0 MiB'

judged false-sharing "two counters in a line" \
	"sample addr=0x7f0000000140,0x7f0000000148 $FROM_BOTH op=store n=300"
advised 'pad the fields at offsets 320 \(app/100\), 328 \(worker/101\).*alignas\(64\)'
judged false-sharing "the same within one node" \
	"sample addr=0x7f0000000140,0x7f0000000148 tid=100,101 cpu=0 op=store level=peer-cache n=300"
judged concurrent-written "one counter for both" "sample addr=$BLOCK $FROM_BOTH op=store n=1000"
START=begin judged concurrent-written "one small counter for both" \
	"alloc addr=$BLOCK size=8 chain=counter" "sample addr=$BLOCK $FROM_BOTH op=store n=1000"
advised 'too small to interleave'
judged concurrent-written "both write all of a line" "sample addr=$BLOCK~64/8 $FROM_BOTH op=store n=1000"
judged concurrent-written "neighbours in two lines" \
	"sample addr=0x7f0000000038,0x7f0000000040 $FROM_BOTH op=store n=1000"
judged concurrent-read-mostly "neighbours that only read" \
	"sample addr=$BLOCK,0x7f0000000008 $FROM_BOTH n=1000"
judged alternating "neighbours that take turns" "sample addr=$BLOCK $FROM_0" \
	"sample addr=$BLOCK $FROM_0 op=store n=500" "sample addr=0x7f0000000008 $FROM_1 op=store n=500"
judged false-sharing "even and odd elements of 1,024 lines" \
	"sample addr=$BLOCK~64k/16 $FROM_0 op=store t=2s until=3s n=1000" \
	"sample addr=0x7f0000000008~64k/16 $FROM_1 op=store t=2s until=3s n=1000"
START=begin judged false-sharing "two variables in a line" \
	"alloc addr=$BLOCK size=16 chain=left" \
	"alloc addr=0x7f0000000020 size=16 chain=right" \
	"sample addr=$BLOCK,0x7f0000000020 $FROM_BOTH op=store n=1000"
advised 'left#1|right#2'

judged local "pages that followed their user at once" "$INIT n=100" \
	"sample $ANYWHERE $FROM_1 n=50" "sample $ANYWHERE tid=101 cpu=1 node=1 $LOCAL n=1000"
equal "  ... they moved" true "$(row t object .moved)"
judged remote-after-allocation "pages that followed late" "$INIT n=100" \
	"sample $ANYWHERE $FROM_1 n=1000" "sample $ANYWHERE tid=101 cpu=1 node=1 $LOCAL n=1000"
advised 'only late'
judged null "no page has a node" "sample $ANYWHERE $FROM_1 node=- n=1000"

# pooled PATTERN NAME LINE...: 1,000 blocks of 256 bytes from one site.
pooled() {
	trace t begin "alloc addr=$BLOCK+256 size=256 n=1000 chain=new_node cpu=0" "${@:3}"
	equal "a site of small blocks, $2: $1" "$1" "$(row t site .pattern)"
}
NODES="addr=$BLOCK~256000/8"
pooled remote-after-allocation "filled here and read there" \
	"sample $NODES $FROM_0 op=store n=3000" "sample $NODES $FROM_1 n=3000"
equal "  ... though no block has a pattern" too-few-samples "$(row t object .pattern)"
pooled concurrent-read-mostly "read by both" "sample $NODES $FROM_BOTH n=8000"
pooled alternating "in turns" "sample $NODES $FROM_0 n=4000" "sample $NODES $FROM_1 n=4000"
pooled remote-after-allocation "each with its own user" \
	"sample addr=$BLOCK~128000/8 $FROM_0 t=2s until=3s n=4000" \
	"sample addr=0x7f000001f400~128000/8 $FROM_1 t=2s until=3s n=4000"
matches "  ... and the advice says so" "each block" "$(row t site .advice)"

matrices() {
	begin
	for ((i = 1; i <= 193; i++)); do
		echo "alloc addr=$BLOCK size=8M chain=make_matrix cpu=0"
		((i == 77)) && from=$FROM_1 || from=$FROM_0
		echo "sample $ANYWHERE $from n=$((i == 77 ? 2000 : 150))"
		echo "free addr=$BLOCK"
	done
}
trace t matrices
equal "one of 193 blocks at one address is named" "make_matrix#77 2000" \
	"$(row t summary '"\(.name) \(.remote)"')"
equal "  ... and decides its site's pattern" "remote-after-allocation 193" \
	"$(row t site '"\(.pattern) \(.blocks)"')"

trace t block "$INIT n=200" "fork pid=200 parent=100 comm=child" \
	"sample $ANYWHERE $FROM_0 t=2s until=3s n=500" \
	"sample $ANYWHERE pid=200 cpu=1 $REMOTE t=2s until=3s n=1000"
equal "a forked copy is judged apart" "200 remote-after-allocation,100 local" \
	"$(memprofctl report -i t --by object --format json | jq -r '[.rows[] | "\(.pid) \(.pattern)"] | join(",")')"
advised 'fork'

for samples in 1000 120; do
	trace t "outputs $samples"
	equal "buffers that nodes 1, 2 and 3 only write, $samples times each" "1,2,3 place-parts" \
		"$(row t site '"\(.user_nodes) \(.remedy)"')"
done
trace t "outputs 1000" "sample addr=0x7f0001000000,0x7f0002000000,0x7f0003000000 $FROM_0 n=30"
equal "  ... and that node 0 has a look at" "1,2,3" "$(row t site .user_nodes)"
trace t block "sample $ANYWHERE tid=100 cpu=1 $REMOTE op=store n=1000" "$INIT n=5"
equal "an only writer that changes nodes at the end" 1 "$(row t object .user_nodes)"

finish
