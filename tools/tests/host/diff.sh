#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# memprofctl diff: pairing of sites, change against noise, and the threshold.
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/verdict.sh"

# run NAME BASE LINE REMOTE LOCAL [MORE...]: a table with those samples, and a local index.
run() {
	trace "$1" "echo machine nodes=0,1 cpus=2 engine=ibs" "process pid=${2:4:1}00 base=${2}000000" \
		"set node=0" "alloc addr=${2}100000000 size=8M chain=make_table@table.c:$3" \
		"alloc addr=${2}200000000 size=1M chain=make_index@index.c:7" \
		"sample addr=${2}100000000~8M cpu=1 $REMOTE n=$4" \
		"sample addr=${2}100000000~8M cpu=0 $LOCAL n=$5" \
		"sample addr=${2}200000000~1M cpu=0 $LOCAL n=1000" "${@:6}"
}

changes() {
	memprofctl diff "$@" --format json |
		jq -r '[.summary.change, (.rows[] | "\(.name):\(.change)")] | join(" ")'
}

run slow 0x551 42 1900 100
run again 0x562 42 1880 120
run fixed 0x573 45 20 1980
equal "another address space, the same run" "noise make_table:noise make_index:noise" \
	"$(changes slow again)"
equal "a fix that moved the line" "better make_table:better make_index:noise" "$(changes slow fixed)"
equal "its numbers, beside the prediction" "95 1 -94 5 remote-after-allocation local" \
	"$(memprofctl diff slow fixed --format json | jq -r '.rows[0] | [.remote_percent_before,
		.remote_percent_after, .remote_percent_change, .predicted_remote_percent | round] +
		[.pattern_before, .pattern_after] | join(" ")')"
matches "as text" 'make_table +better +95.0% +1.0%' "$(memprofctl diff slow fixed)"
matches "as CSV" '^make_table,heap,make_table,table.c,45,better' "$(memprofctl diff slow fixed --format csv)"

check "a regression without a threshold succeeds" memprofctl diff fixed slow
refused "a regression fails a threshold" 1 'make_table rose by 94.0 points' \
	memprofctl diff fixed slow --threshold 5%
check "one below it passes" memprofctl diff fixed slow --threshold 95
check "a gain passes" memprofctl diff slow fixed --threshold 0
check "noise passes a threshold of 0" memprofctl diff again slow --threshold 0

run small-a 0x551 42 50 50
run small-b 0x551 42 60 40
run large-a 0x551 42 5000 5000
run large-b 0x551 42 6000 4000
matches "10 points in 100 samples are noise" make_table:noise "$(changes small-a small-b)"
matches "10 points in 10,000 are not" make_table:worse "$(changes large-a large-b)"

run more 0x551 42 20 1980 "alloc addr=$BLOCK size=8M chain=make_cache" "sample $ANYWHERE cpu=1 n=1000"
matches "a new site" make_cache:new "$(changes fixed more)"
matches "a site that has gone" make_cache:gone "$(changes more fixed)"
refused "a new remote site fails the whole run" 1 "run's remote traffic" \
	memprofctl diff fixed more --threshold 5

run hits-a 0x551 42 20 1980 "alloc addr=$BLOCK size=8M" "sample $ANYWHERE cpu=0 level=l1 n=5000"
run hits-b 0x551 42 20 1980 "alloc addr=$BLOCK size=8M" "sample $ANYWHERE cpu=1 level=l1 n=5000"
matches "cache hits that change nodes are no regression" '^noise .*:cached' "$(changes hits-a hits-b)"
check "  ... and fail no job" memprofctl diff hits-a hits-b --threshold 0

trace packed block "sample addr=$BLOCK,0x7f0000000008 $FROM_BOTH op=store n=1000"
trace padded block "sample addr=$BLOCK,0x7f0000000040 $FROM_BOTH op=store n=1000"
matches "padding is a gain though no page moves" make_table:better "$(changes packed padded)"
refused "new false sharing fails" 1 "false sharing" memprofctl diff padded packed --threshold 5

trace lopsided block "sample $ANYWHERE $FROM_BOTH op=load|store n=4000"
trace even block "sample $ANYWHERE $FROM_BOTH op=load|store node=0|1 n=4000"
matches "interleaving is a gain though half stays remote" make_table:better "$(changes lopsided even)"
run rare 0x551 42 20 1980 "alloc addr=$BLOCK size=8M chain=make_rare" "sample $ANYWHERE cpu=1 n=3"
matches "text folds what cannot be judged" "too few samples to compare: 1;" "$(memprofctl diff fixed rare)"

trace few block "sample $ANYWHERE $FROM_1 n=40"
refused "40 samples cannot pass a threshold" 1 "too few" memprofctl diff slow few --threshold 5
cp slow memprof.data.old
cp fixed memprof.data
matches "the default is the last two recordings" ^better "$(changes)"
refused "a missing file is named" 1 absent memprofctl diff slow absent
refused "a trace is not overwritten" 1 slow memprofctl diff slow fixed -o slow
refused "a bad threshold" 2 threshold memprofctl diff slow fixed --threshold much

trace lossy block "sample $ANYWHERE $FROM_1 n=2000" "lost count=100" "totals lost=100"
matches "lost samples are owned up to" "lossy: 100 samples were lost" "$(memprofctl diff lossy lossy)"

# calls NAME LINE-OF-LOCAL LINE-OF-REMOTE [MORE...]: two calls in one function.
calls() {
	trace "$1" begin "alloc addr=$BLOCK size=8M chain=setup@app.c:$2" \
		"alloc addr=0x7f1000000000 size=8M chain=setup@app.c:$3" \
		"sample $ANYWHERE $FROM_0 n=1000" "sample addr=0x7f1000000000~8M $FROM_1 n=900" "${@:4}"
}
by_line() {
	memprofctl diff "$@" --format json | jq -r '[.rows[] | "\(.line):\(.change)"] | sort | join(" ")'
}
THIRD="alloc addr=0x7f2000000000 size=8M chain=setup@app.c"
calls old 10 11
calls nudged 11 12
calls far 99 100
equal "calls that moved by one line keep their order" "11:noise 12:noise" "$(by_line old nudged)"
check "  ... and fail no job" memprofctl diff nudged old --threshold 5
equal "so do calls that moved far" "100:noise 99:noise" "$(by_line old far)"
calls idle 11 12 "$THIRD:13"
equal "  ... or gained a neighbour without samples" "11:noise 12:noise" "$(by_line old idle)"
calls added 10 11 "$THIRD:5" "sample addr=0x7f2000000000~8M $FROM_0 n=500"
equal "an added call is new" "10:noise 11:noise 5:new" "$(by_line old added)"
calls first-two 10 11 "$THIRD:12"
calls last-two 12 11 "$THIRD:10"
equal "a call without samples keeps its place" "10:gone 11:noise 12:new" "$(by_line first-two last-two)"

finish
