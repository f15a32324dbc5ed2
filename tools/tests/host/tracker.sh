#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The allocation tracker and the recorder's side of it, judged by what the programs say they did.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
programs=$BUILD/tests/programs

# The tracker is found from the recorder's own place, as in an installation.
mkdir bin lib
cp "$programs/heaplog" bin/
cp "$BUILD/lib/libmemprof-heap.so" lib/
tracker=$PWD/lib/libmemprof-heap.so

# track [OPTION...] -- COMMAND...: the events go to "log", the command's output to "said".
track() {
	local options=()

	while [ "$1" != -- ]; do options+=("$1") && shift; done
	timeout 600 bin/heaplog "${options[@]}" log "${@:2}" >said 2>errors
}

summary() {
	grep -a '^summary ' log
}

# The events of the blocks that matter; a second free of one would show too.
blocks() {
	awk -v largest="${LARGEST:-7999}" '$1 == "alloc" { ours[$6] = $7 >= 7000 && $7 <= largest }
	     ($1 == "alloc" || $1 == "free") && ours[$6] { print $1, $6, $7 }' log
}

signatures() {
	awk '$1 == "alloc" && $7 >= 7000 && $7 < 8000 { print $3, $4, $7 }' log | sort
}

# seen NAME STATUS EVENTS: the command ended well, and the events are those that it announced.
seen() {
	if [ "$2" = 0 ] && [ -s said ] && [ ! -s errors ]; then
		equal "$1" "$(cat said)" "$3"
	else
		fail "$1" "status $2" "$(cat errors)"
	fi
}

expect_blocks() {
	track -- "${@:2}"
	seen "$1" $? "$(blocks)"
}

expect_signatures() {
	local status

	track -- "${@:2}"
	status=$?
	sort -o said said
	seen "$1" $status "$(signatures)"
}

# The functions in which the chains of the blocks that matter begin.
first_callers() {
	awk '$1 == "alloc" && $7 >= 7000 && $7 < 8000 { print $9 }' log |
		addr2line -fe "$programs/heapnew" | awk 'NR % 2' | sort -u
}

equal "the tracker needs the C library alone" "libc.so.6 ld-linux-x86-64.so.2" \
	"$(objdump -p "$tracker" | awk '$1 == "NEEDED" { print $2 }' | xargs)"

expect_blocks "glibc: the malloc family" heapwork family
matches "nothing is lost" ' lost 0 images 1 .*: tracked$' "$(summary)"
LARGEST=8192 expect_blocks "failed calls leave no block; a failed realloc keeps its own" \
	heapwork failures
expect_blocks "glibc: new and delete, also after bad_alloc" heapnew exhaust
equal "glibc: chains begin outside operator new" use_new "$(first_callers)"
expect_blocks "a C++ library that a C program loads" /usr/bin/python3 -Sc \
	"import ctypes; ctypes.CDLL('$programs/heapplugin.so').use_new(True)" 2>/dev/null

for allocator in libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so.2 \
	"$programs/heapwrapper.so"; do
	name=${allocator##*/}
	for order in "$tracker:$allocator" "$allocator:$tracker"; do
		place=$([[ $order == "$tracker"* ]] && echo second || echo first)
		expect_blocks "$name $place: the malloc family" env LD_PRELOAD="$order" heapwork family
		expect_blocks "$name $place: new and delete" env LD_PRELOAD="$order" heapnew
		equal "$name $place: chains begin outside it" use_new "$(first_callers)"
	done
done
LD_PRELOAD=libjemalloc.so.2 expect_blocks "the user's own LD_PRELOAD is kept" heapwork family
matches "and its allocator is in use" ' 7012$' "$(cat said)"

track -- heapwork chains
seen "chains without frame pointers equal backtrace()'s" $? \
	"$(awk '$1 == "alloc" && $7 >= 7000 && $7 < 8000' log | cut -d ' ' -f 7,10-)"
equal "a wrong unwinding table ends the chain, not the program" "9 9" \
	"$(awk '$7 == 6999 { print NF }' log | xargs)"

track -- heapwork pinned
seen "an event has its CPU" $? "$(awk '$7 == 7001 { print $5 }' log)"
read -r from to < <(summary | awk '{ print $11, $13 + 0 }' OFMT=%.0f)
between "and its time" "$from" "$to" "$(awk '$7 == 7001 { print $2 }' log)"

expect_signatures "2,000 threads with 64 descriptors" \
	bash -c 'ulimit -n 64 && exec heapwork threads 2000'
expect_signatures "children of fork() and of the bare system call" heapwork forks
expect_signatures "a program that closes every descriptor, and what it executes" \
	heapwork daemon heapwork threads 2

track -l -- heapwork crash
status=$?
equal "a killed program's events survive" "137 $(cat said)" "$status $(signatures)"

track -- heapwork trade
equal "blocks traded between threads: all there, in time order, never alive twice" "80000 0 0" \
	"$(awk '$1 == "summary" { exit }
		{ backwards += $2 < time; time = $2 }
		$1 == "alloc" { twice += alive[$6]; alive[$6] = 1; count += $7 == 7001 }
		$1 == "free" { alive[$6] = 0 }
		END { print count, backwards, twice }' log)"

track -q -- heapwork flood 0
others=$(summary | cut -d ' ' -f 3)
track -q -l -- heapwork flood 4200000
equal "when the buffers are full, every event is kept or counted" \
	"$((32768 * 255)) $((8400000 + others - 32768 * 255))" "$(summary | cut -d ' ' -f 3,5)"

track -m 7005 -- heapwork family
equal "a minimum size leaves out smaller blocks" "7005 7006 7040 7008 7009 7011" \
	"$(blocks | awk '$1 == "alloc" { print $3 }' | xargs)"
track -m 4096 -- heapwork flood 1000
matches "and their frees" '^summary events 0 lost 0 ' "$(summary)"

track -m 4096 -- heapwork pool
seen "a pool names its ranges, whatever their size" $? "$(awk '/^pool/ { print $1, $6, $7, $8 }' log)"
check "the pool calls do nothing without the tracker" heapwork pool
check "nor in a static program" heapwork-static pool
check "the tracker does nothing without a recorder" env LD_PRELOAD="$tracker" heapwork family
track -- printenv MEMPROF_HEAP
check "nor once the recorder has gone" \
	env LD_PRELOAD="$tracker" MEMPROF_HEAP="$(cat said)" heapwork family
# shellcheck disable=SC2016
track -- bash -c 'IFS=: read -r name _ key _ <<<"$MEMPROF_HEAP"
	MEMPROF_HEAP=$name:${MEMPROF_HEAP#*:}; MEMPROF_HEAP=${MEMPROF_HEAP/:$key:/:0:} heapwork forks'
equal "an arena with another key is left alone" "0 " "$? $(signatures)"

for seed in 1 2 3; do
	track -- heapwork scribble $seed 200000
	equal "overwritten buffers, seed $seed: both sides survive, and time never goes back" "0 0 1" \
		"$? $(awk '/^(pool-)?(alloc|free) [0-9]+ / { backwards += $2 < time; time = $2 }
			/^summary / { print backwards, ($5 > 0) }' log)"
done

track -l -- heapwork lie
matches "impossible events are counted as lost, and an impossible count is not" ' lost 261 ' "$(summary)"
read -r from to < <(summary | awk '{ print $11, $13 + 0 }' OFMT=%.0f)
between "an event from before the start is moved into the recording" "$from" "$to" \
	"$(awk '$7 == 7001 { print $2 }' log)"
equal "a name and a chain without end are cut" "63 32" "$(awk '$7 == 7002 { print length($8), NF - 8 }' log)"
expect_signatures "the shared memory can be emptied, but not cut, grown or sealed" heapwork cut
# Waiting for each reply would take a minute, and not waiting takes a tenth of a second.
check "a program that reads no replies does not hold up the end" timeout 40 bin/heaplog log heapwork deaf
track -q -- heapwork sites
matches "running out of sites is noticed" ' lost 0 .* out of sites' "$(summary)"

track -- heapwork-static family
matches "a static program is explained" 'events 0 .*linked statically' "$(summary)"
printf '#!%s family\n' "$programs/heapwork-static" >script && chmod +x script
track -- ./script
matches "so is a script that one interprets" 'linked statically' "$(summary)"
track -- heapwork-own family
matches "and a program with its own malloc()" 'has its own malloc' "$(summary)"
printf '\177ELF\1' >foreign && chmod +x foreign
track -- ./foreign
matches "and a 32-bit program" 'not a 64-bit x86 program' "$(summary)"
mkdir -p next/tracker
sed 's/^#define ARENA_VERSION.*/& + 1/; s/^\tuint32_t want_arena;/\tuint64_t more[9];\n&/' \
	"$TOP/tools/tracker/arena.h" >next/tracker/arena.h
cc -w -shared -fPIC -ftls-model=initial-exec -D_GNU_SOURCE -Inext -I"$TOP"/tools{,/libmemprof{,/include}} \
	-o "$tracker" "$TOP"/tools/{tracker/*.c,libmemprof/util/timens.c}
track -- heapwork family
matches "and a tracker of another version" '^0 summary events 0 .*not from the same release' "$? $(summary)"
echo damaged >"$tracker"
track -- heapwork family
matches "and a tracker that cannot be loaded" 'no program loaded' "$(summary)"
rm "$tracker"
track -- heapwork family
matches "and a missing one" 'libmemprof-heap.so must be in' "$(summary)"

finish
