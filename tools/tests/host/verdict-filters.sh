#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# No verdict rests on accesses that a filter, or the recording, has picked.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/verdict.sh
. "$TOP/tools/tests/lib/verdict.sh"

# said COMMAND...: on the trace t, as one line.
said() {
	memprofctl "$@" -i t | tr -s ' \n' ' '
}

verdict() {
	memprofctl report -i t --format json "$@" | jq -r .summary.verdict
}

JUDGED='"\(.pattern) \(.remedy)"'
trace t block "set t=2s until=3s n=1000" "sample $ANYWHERE $FROM_0 op=load|store fn=near" \
	"sample $ANYWHERE $FROM_1 op=load|store fn=far"
for filter in --remote --local --loads --stores --tid=101 --comm=worker --cpu=1 --cpu-node=1 \
	--function=far --level=remote-dram --latency=300 --address=$BLOCK+1M; do
	steps=$(memprofctl apply -i t "$filter" --format json | jq '.rows | length')
	rows="$(row t object "$JUDGED" "$filter"), $(row t site "$JUDGED" "$filter")"
	equal "$filter cuts into the object" "null null, null null, withheld, 0" \
		"$rows, $(verdict "$filter"), $steps"
done
matches "  ... and a warning says so" "Warning: the filters leave out" "$(said report --by object --remote)"
equal "  ... but diff still compares the shares" noise \
	"$(memprofctl diff t t --loads --format json | jq -r '.rows[0].change')"
matches "  ... and says what it cannot see" "filters pick among" "$(memprofctl diff t t --loads)"
for filter in --pid=100 --program=app --user --node=0 --site=make_table --kind=heap --shared \
	--time=0%,50%; do
	equal "$filter keeps it whole" "concurrent-written interleave" "$(row t object "$JUDGED" $filter)"
done

OTHER=0x7f1000000000
trace t block "sample $ANYWHERE $FROM_BOTH n=1000" "alloc addr=$OTHER size=8M chain=make_own" \
	"sample addr=$OTHER~8M $FROM_1 n=2000"
equal "an object that passes whole keeps its advice" "remote-after-allocation place" \
	"$(row t summary "$JUDGED" --tid 101)"
matches "  ... beside a note on the others" "filters leave out 500 " "$(said report --tid 101)"
lacks "leaving out whole objects needs no note" "leave out" "$(said report --site make_own)"

trace t block "sample $ANYWHERE $FROM_0 n=1000" "alloc addr=$OTHER size=8M chain=make_own" \
	"sample addr=$OTHER~8M $FROM_1 n=2000"
equal "hiding the remote accesses makes no run healthy" inconclusive "$(verdict --local)"
trace t block "sample $ANYWHERE $FROM_0 fn=near n=1000" "sample $ANYWHERE $FROM_0 kernel=1 n=20" \
	"process pid=200" "alloc addr=$OTHER size=8M chain=make_table@table.c:42" \
	"sample addr=$OTHER~8M cpu=1 $REMOTE fn=far n=2000"
equal "another process, and 2% of an object, may be left out" nothing-to-fix "$(verdict --pid 100 --user)"

trace t begin "alloc addr=$BLOCK+256 size=256 n=1000 chain=new_node" \
	"sample addr=$BLOCK+256 $FROM_BOTH n=1000"
equal "a site is cut though each of its blocks is not" "null null" "$(row t site "$JUDGED" --remote)"
SHARED="map addr=$BLOCK size=8M prot=rws inode=7 path=/dev/shm/table"
trace t begin "$SHARED" "sample $ANYWHERE $FROM_0 n=1000" "process pid=200" "$SHARED" \
	"sample $ANYWHERE cpu=1 $REMOTE n=1000"
equal "--pid cuts into shared memory" "null null" "$(row t object "$JUDGED" --pid 200)"

BLIND="replicate.*stores were not seen.*only if it is not written"
READ="sample $ANYWHERE $FROM_BOTH n=1000"
trace t block "$READ"
matches "a trace without stores cannot vouch for replication" "$BLIND" "$(row t object .advice)"
trace t block "$READ" "sample addr=0x1000 $FROM_0 op=store flags=4 n=50"
matches "nor one whose only stores are loads too" "$BLIND" "$(row t object .advice)"
trace t block "$READ" "sample $ANYWHERE $FROM_0 op=store n=10"
matches "nor a filter that drops the few stores" "$BLIND" "$(row t object .advice --loads)"
trace t block "$READ" "sample addr=0x1000 $FROM_0 op=store n=50"
lacks "stores to other data do" "not seen" "$(row t object .advice)"
lacks "  ... though that data is left out" "not seen" "$(row t object .advice --site make_table)"

finish
