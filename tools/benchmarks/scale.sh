#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The reports on 100 million samples, 10 million allocations, 10,000 threads and 768 CPUs, beside
# a tenth of the samples and allocations. It needs 2 GB of disk and as much memory.
# shellcheck source=rows.sh
. "$(dirname "$0")/rows.sh"

bulk_trace tenth 768 10000000 10000
bulk_trace whole 768 100000000 10000

for key in function object; do
	timed_report "tenth-$key" tenth $key
	timed_report "whole-$key" whole $key
	time_rows "--by $key, 100M samples against 10M" "whole-$key" "tenth-$key" 10
	row "  in peak MiB" "$(peak_mib "whole-$key")" "$(peak_mib "tenth-$key")"
	memory_row "--by $key, 100M samples" "whole-$key"
done
