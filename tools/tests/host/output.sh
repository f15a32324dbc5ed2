#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Hostile names, bad files, output files and terminals.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=../lib/reports.sh
. "$TOP/tools/tests/lib/reports.sh"

# on_terminal COLUMNS COMMAND
on_terminal() {
	TERM=xterm script -qec "stty cols $1 rows 50; $2" /dev/null | tr -d '\r'
}

mktrace memprof.data <<'END'
machine nodes=0,1 cpus=2
process pid=5 comm=app
fork pid=5 tid=6 comm="=cmd|'x'!A1"
fork pid=5 tid=7 comm="\x1b[2J\xff\xfe\"\n,"
sample t=9s n=2 tid=6,7 cpu=0 fn=work op=load addr=0x1000 node=1
END
for command in "report --by thread" dump; do
	# shellcheck disable=SC2086
	for format in text csv json; do memprofctl $command --format $format -o $format 2>/dev/null; done
	lacks "$command: no escape sequence gets out" $'\e' "$(cat text csv json)"
	check "$command: all is UTF-8" iconv -f UTF-8 -t UTF-8 text csv json
	lacks "$command: no spreadsheet formula" '(^|,)"?=cmd' "$(cat csv)"
	equal "$command: CSV keeps its shape" "3 1" "$(/usr/bin/python3 -c '
import csv
rows = list(csv.reader(open("csv", newline="")))
print(len(rows), len(set(map(len, rows))))')"
	equal "$command: JSON keeps the name" "=cmd|'x'!A1" \
		"$(jq -r '.rows[] | select(.tid == 6) | .comm // .name' json)"
done

known_trace
: >empty
echo 'just some text, and long enough to be taken for a header of some kind' >wrong
refused "a missing file" 1 'nowhere.*No such file' memprofctl report -i nowhere
refused "an empty file" 1 'empty.*empty' memprofctl dump -i empty
refused "a wrong file" 1 'wrong.*not a' memprofctl report -i wrong
refused "a folder" 1 'folder|directory' memprofctl report -i .
head -c -30 memprof.data >shortened
refused "a cut file reads, with a warning" 0 'shortened.*cut' memprofctl report --by cpu -i shortened
equal "standard input" 1000 "$(summary_of .samples -i - < <(cat memprof.data))"
refused "an unknown command" 2 'frobnicate' memprofctl frobnicate
refused "an unknown option" 2 'frobnicate' memprofctl report --frobnicate
refused "an unknown key lists the known ones" 2 'cacheline' memprofctl report --by colour

echo precious >result
refused "a report that fails" 1 wrong memprofctl report -i wrong -o result
equal "leaves the old output alone" precious "$(cat result)"
refused "the trace is not overwritten by its report" 1 'being read' memprofctl report -o memprof.data
refused "a full disk is an error" 1 'No space' memprofctl dump -o /dev/full

lacks "no colour in a pipe" $'\e' "$(memprofctl report --by function)"
matches "colour on a terminal" $'\e\\[' "$(on_terminal 100 'env -u NO_COLOR memprofctl report --by function')"
lacks "but not with NO_COLOR" $'\e\\[[0-9;]*m' "$(on_terminal 100 'NO_COLOR=1 memprofctl report --by function')"
for width in 60 80; do
	for command in report "report --by function" "report --by mapping" "report --by object"; do
		between "$command fits $width columns" 20 $width "$(on_terminal $width \
			"NO_COLOR=1 MEMPROF_PROGRESS_DELAY=1000s memprofctl $command" | wc -L)"
	done
done
export MEMPROF_PROGRESS_DELAY=0s
matches "progress on a terminal" 'Reading memprof.data.*%' \
	"$(on_terminal 80 'memprofctl report --by cpu >/dev/null')"
lacks "and nowhere else" 'Reading' "$(memprofctl report --by cpu 2>&1)"
mkperf amd perf.data
matches "an import's progress" 'importing: [0-9]+%' \
	"$(on_terminal 80 'memprofctl import -o imported perf.data')"
lacks "and only on a terminal" 'importing:' "$(memprofctl import -o imported perf.data 2>&1)"
finish
