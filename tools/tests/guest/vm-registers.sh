#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The IBS model at its registers: the presets, the counter, the filters and each hostile behaviour.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
export MEMPROF_SEED=1

# probe PROCESSOR [OPTION...]
probe() {
	preset=$*
	vm --icount --nodes 1 --cpus 1 --memory 256M \
		--append "initcall_blacklist=amd_ibs_init msr.allow_writes=on" \
		--cpu "$@" -- ibs-probe >facts 2>messages
	equal "$preset: the probe runs" 0 $?
	sed 's/^/# /' messages
}

# expect FACT LOW [HIGH]
expect() {
	between "$preset: $1" "$2" "${3:-$2}" "$(awk -v name="$1" '$1 == name { print $2 }' facts)"
}

probe zen5
expect caps $((0x81bff))
expect msr-reads 1
expect msr-writes 2
expect ops 12000
expect cycles 20000 30000
expect restored 500000
expect loaded-while-enabled 1
# Of 4,000 samples, each of the loop's six instructions takes a sixth.
for fact in dram taken-branches; do expect $fact 500 830; done
expect stale-addresses 500 2200
for filter in l3-filter latency-filter; do
	expect $filter-passed 20 150
	expect $filter-dropped 250 500
	expect $filter-wrong 0
done
for fact in faults garbage-counts invalid-rips spoiled-fields kernel-addresses late-nmis lost-nmis \
	erratum-{420,717,718,1293}; do
	expect "$fact" 0
done

probe zen3 --hostile
matches "a hostile run prints its seed" 'MEMPROF_SEED=1\b' "$(cat messages)"
expect caps $((0x3ff))
expect faults 2
expect loaded-while-enabled 0
expect garbage-counts 60 64
expect read-races 6 58
expect flushed 55 200
expect invalid-rips 12 110
expect spoiled-fields 300 630
expect kernel-addresses 1 70
expect late-nmis 1000 3300
expect lost-nmis 1 60
expect erratum-1293 25 140
for fact in erratum-{420,717,718}; do expect "$fact" 0; done

probe fam15h --hostile=errata
expect caps $((0xff))
expect erratum-717 90 260
expect erratum-718 1800 2200
expect invalid-rips 0

probe fam10h --hostile=errata,invalid-rip
expect caps $((0x1f))
expect erratum-420 15 270
expect invalid-rips 0
expect dram 500 830

refused "an unknown behaviour is refused" 125 "no hostile behaviour is called 'kind'" \
	vm --hostile=kind -- true
finish
