#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The symbols that a recording stores, for binaries of every make. No driver is needed.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/symbols.sh
. "$TOP/tools/tests/lib/symbols.sh"

# probe NAME ARGUMENT...: options, then the command. Sets $pid.
probe() {
	local name=$1 options=()

	shift
	while [[ $1 == -* ]]; do
		options+=("$1")
		shift
	done
	pid=$(symbol-probe "${options[@]}" "$name.data" "$@")
}

build_id() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

load_line="symbol-target\.c:$(line_of load)\b"

for make in "gcc bfd -pie" "gcc bfd -no-pie" "gcc lld -pie" "clang lld -no-pie" "gcc bfd -static"; do
	read -r compiler linker kind <<<"$make"
	COMPILER=$compiler build made a -fuse-ld="$linker" "$kind" 2>/dev/null
	probe made ./made self
	rm made
	equal "$make: code, data, and .bss beyond the file" "$(named a)" "$(names made)"
	matches "$make: the line of inlined code" "$load_line" "$(row_names made line)"
	matches "$make: where a variable is defined" "symbol-target\.c[^0-9]*$(line_of variable)\b" \
		"$(memprofctl report -i made.data --by object --format csv 2>&1 | grep bss_a)"
done

build main a
library one.so one
library two.so two -fuse-ld=lld
library six.so six
probe libraries ./main lib=./one.so lib=./six.so lib=./two.so
equal "libraries, loaded one after another" \
	"hot_one hot_one hot_six hot_six hot_two hot_two, data_one bss_one data_six bss_six data_two bss_two" \
	"$(names libraries)"
read -ra ips <<<"$(column libraries ip)"
equal "two of them had the same address" "${ips[0]}" "${ips[2]}"

many=()
for i in {1..40}; do
	cp one.so "many$i.so"
	many+=("lib=./many$i.so")
done
(ulimit -n 24 && probe many ./main "${many[@]}")
equal "40 libraries under a limit of 24 descriptors" 80 "$(column many function | grep -o hot_one | wc -l)"

objcopy --redefine-sym hot_a=_ZN5space5Table4findEPKll --redefine-sym bss_a=_ZN5space5cacheE main cxx
probe cxx ./cxx self
matches "C++ names are demangled" '^space::Table::find\(long const\*, long\) .* space::cache$' "$(names cxx)"

strip -o bare main
probe bare ./bare self
equal "a stripped program falls back to its sections" "[bare] [bare], bare:.data bare:.bss" "$(names bare)"

mkdir .debug
objcopy --only-keep-debug --compress-debug-sections main split.debug
objcopy --add-gnu-debuglink=split.debug bare split
mv split.debug .debug
probe split ./split self
equal "a separate, compressed debug file gives the names" "$(named a)" "$(names split)"
matches "and the lines" "$load_line" "$(row_names split line)"

build other b
objcopy --only-keep-debug other .debug/split.debug
probe wrong ./split self
equal "the debug file of another build is not used" "[split] [split]" "$(column wrong function)"

build anonymous a -Wl,--build-id=none
objcopy --only-keep-debug anonymous anonymous.debug
objcopy --strip-all --add-gnu-debuglink=anonymous.debug anonymous
probe anonymous ./anonymous self
equal "without a build id, its checksum vouches for a debug file" "$(named a)" "$(names anonymous)"
echo >>anonymous.debug
probe anonymous ./anonymous self
lacks "and a wrong checksum does not" hot_a "$(names anonymous)"

cp main shrunk
cp other shrunk-too
dwz -m "$PWD/common.debug" shrunk shrunk-too
probe shrunk ./shrunk self
matches "debug information that dwz has shared out" "symbol-target\.c[^0-9]*$(line_of variable)\b" \
	"$(memprofctl report -i shrunk.data --by object --format csv 2>&1 | grep bss_a)"

mkdir -p "server/buildid/$(build_id main)"
objcopy --only-keep-debug main "server/buildid/$(build_id main)/debuginfo"
export DEBUGINFOD_CACHE_PATH=$PWD/cache
probe unasked ./bare self
check "debuginfod is left alone unless it is configured" test ! -e cache
DEBUGINFOD_URLS=file://$PWD/server probe served ./bare self
equal "and is asked if it is" "$(named a)" "$(names served)"

probe vdso ./main vdso
equal "the vDSO" clock_getres "$(column vdso function)"

probe jit ./main jit map
rm -f "/tmp/perf-$pid.map"
equal "a JIT's map that is written last of all" "Late::compiled method" "$(column jit function)"
probe jit ./main jit "run=rm -f /tmp/perf-\$PPID.map"
equal "a JIT without a map" "[jit]" "$(column jit function)"

cp main rebuilt
cp other new
probe rebuilt ./rebuilt self "run=mv new rebuilt"
equal "a program that is replaced keeps the names that it ran with" "$(named a)" "$(names rebuilt)"
cp main new
probe late -l ./rebuilt self "run=mv new rebuilt"
lacks "one that was replaced before it could be opened gets none" 'hot_|data_|bss_' "$(names late)"
matches "and is named" '/rebuilt has no symbols: it was replaced' "$(notes late)"

probe import -i "-b$(realpath main)=$(build_id main)" ./main self
equal "an importer accepts the build id that was recorded" "$(named a)" "$(names import)"
probe import -i "-b$(realpath main)=$(build_id other)" ./main self
lacks "and refuses another" 'hot_|data_|bss_' "$(names import)"
matches "by name" "/main has no symbols: its build id is $(build_id main), but $(build_id other) was" \
	"$(notes import)"
loader=$(realpath "$(readelf -l main | sed -n 's/.*interpreter: \(.*\)]/\1/p')")
probe import -i "-b$loader=$(build_id other)" ./main self
lacks "a binary that no sample falls in gets no note" "has no symbols" "$(notes import)"
mkdir copies
cp main moved
probe import -i -fcopies ./moved self "run=mv moved copies"
equal "it finds binaries in a folder of copies" "$(named a)" "$(names import)"
cp main pipe
probe import -i ./pipe self "run=rm pipe && mkfifo pipe"
lacks "a FIFO in a binary's place is not waited for" hot_ "$(names import)"

cat >kallsyms <<'EOF'
ffffffff81000000 T _text
ffffffff81000000 T startup
ffffffff81000100 t helper
ffffffff81000200 T _etext
ffffffff82000000 D jiffies
ffffffff82000008 b next
ffffffffc0000000 t in_module	[ext4]
EOF
sed -i 's/helper$/&\r/' kallsyms
probe kernel -i -kkallsyms ./main at=ffffffff81000010,ffffffff82000004 at=ffffffff810001ff,0 \
	at=ffffffffc0000020,0 at=ffffffffa0000000,0
equal "the kernel's functions" "startup helper in_module [kernel]" "$(column kernel function)"
sed -i 's/^[0-9a-f]*/0000000000000000/' kallsyms
probe kernel -i -kkallsyms ./main at=ffffffff81000010,0
matches "hidden kernel addresses are explained" 'shows no addresses.*kptr_restrict' "$(notes kernel)"

finish
