# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Writes a small recording in MemProf's formats. Source it after bytes.sh.

JUNK=0x5a5a5a5a5a5a5a5a

# These write MemProf's records, with junk wherever it may be.
# mp_sample TIME CPU PID TID IP ADDRESS PHYSICAL DATA2 DATA3-LOW COMM
mp_sample() {
	words 8 "$1"
	words 4 "$2" $JUNK
	words 8 "$5"
	words 4 0 0 "$8" 300 "$9" $JUNK
	words 8 "$6" "$7"
	words 4 "$4" "$3" 0
	padded 16 "${10}"
	words 4 $JUNK $JUNK $JUNK $JUNK $JUNK
	words 8 0 $JUNK
}

# mp_mapping TIME PID START SIZE OFFSET NAME
mp_mapping() {
	words 8 $JUNK $JUNK "$1"
	padded 256 "$6"
	words 4 8 "$2" "$2" $JUNK
	words 8 "$3" "$4" "$5"
}

# mp_rename TIME PID COMM
mp_rename() {
	words 8 $JUNK $JUNK "$1"
	words 4 "$2" "$2"
	padded 32 "$3"
}

# mp_creation TIME PID PARENT
mp_creation() {
	words 8 $JUNK $JUNK "$1"
	words 4 "$2" "$3" "$2" "$3" 1 $JUNK
}

# memprof_recording FOLDER: task 9 records processes 100 and 200; 100 runs mkperf.
# Node 0 has CPU 0, node 2 has CPU 1, and node 1 is absent.
memprof_recording() {
	local base=0x555500000000 load=0x60081 work maker

	work=$((base + 0x$(nm "$BUILD/tests/programs/mkperf" | awk '$3 == "work_1" { print $1 }')))
	maker=$((base + 1 + 0x$(nm "$BUILD/tests/programs/mkperf" | awk '$3 == "work_2" { print $1 }')))
	mkdir -p "$1/bin"
	cp "$BUILD/tests/programs/mkperf" "$1/bin/app"
	printf '%s\n' "ffffffff81000000 T copy_page" "ffffffff81001000 T _etext" >"$1/kallsyms.raw"
	{
		words 4 8 1
		padded 32 a-host-name-of-thirty-two-bytes!
		words 4 65520 2 $JUNK $JUNK $JUNK 3 $JUNK $JUNK $JUNK $JUNK $JUNK
		words 8 0 0x800 0x1000 0x1000 0x1800 0x2000
		words 4 0 2
		mp_sample 2000 0 100 100 $work 0x10000010 0x5010 3 $load app
		mp_sample 4000 1 100 101 $work 0x10000020 0x5020 0x13 $load worker
		mp_sample 3000 1 200 200 0x1234 0x20000000 0x1005000 0x12 $load other
		mp_sample 5000 0 9 9 0xffffffff81000010 0x7000 0x9000000 3 0x60082 insmod
		mp_sample 6000 0 200 200 0x1234 0x20000000 0x5000 3 0x81 other
	} >"$1/ibs.raw"
	{
		words 4 2 4 2 2
		mp_mapping 500 9 0x7000 4096 0 /late
		mp_mapping 22 9 0x20000000 4096 0 /data
		mp_mapping 12 9 0x10000000 0x100000 0x10000000 //anon
		mp_mapping 13 9 $base 0x100000 0 /opt/app
		mp_rename 21 9 other
		mp_rename 11 9 app
		mp_creation 20 200 9
		mp_creation 10 100 9
	} >"$1/perf.raw"
	{
		words 4 72 0
		words 8 1000 0x10000000
		words 4 100 100 0 4096 1 0
		words 8 $maker
		words 4 1 0
		words 8 $work
	} >"$1/data.processed.raw"
	printf '%s\n' "1000 callchain" "<not resolved> [$(printf %#x $maker)]" \
		" ./app(main+0x1) [$(printf %#x $work)]" "  <not resolved> [(nil)]" \
		"   <not resolved> [0x3e9]" "1000 pid 100 cpu 0 size 4096 addr 10000000 type 1" \
		"1001 callchain" "1001 pid 100 cpu 0 size -1 addr 0 type 1" >"$1/data.raw.100"
}
