#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# top under tmux: each step waits for the screen that it should bring.
# Functions run in the guest, and what is in single quotes is for another shell.
# shellcheck disable=SC2016,SC2154,SC2317
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/record.sh
. "$TOP/tools/tests/lib/record.sh"

# A process takes its name from its file: this one would set the title and clear the screen.
cp "$BUILD/tests/programs/known" $'\e]2;own\a\e[2J\xff'

drive() {
	local patience=300

	export LC_ALL=C.UTF-8 SHELL=/bin/sh
	tmux() {
		command tmux -S /run/top.socket -f /dev/null "$@"
	}
	# await NAME REGEX [KEY]: keeps the first screen that matches, as one text, in NAME.screen.
	# KEY is pressed again and again until then.
	await() {
		local screen end=$((SECONDS + patience))

		until screen=$(tmux capture-pane -p) && [[ $screen =~ $2 ]]; do
			if ((SECONDS > end)); then
				echo "$screen" >"$1.missed"
				patience=5
				return
			fi
			[ $# = 2 ] || tmux send-keys "$3"
			sleep 0.1
		done
		echo "$screen" >"$1.screen"
	}

	# They work once top is watching, and then stay.
	start known map=0,0 map=1,1 ready wait thread cpu=1 name=1 store=1,1000000 end \
		cpu=0 name=0 load=1,3000000 name=7 wait
	worker=$ready
	start ./*own* map=0,1 cpu=0 ready wait load=0,300000 wait
	tmux new-session -d -x 110 -y 30 "trap : INT
		memprofctl top -p $worker,$ready -c 4096 -d 200ms --cumulative
		echo ended with \$?; stty -a | grep -o ' .\\?echo '
		TERM=unheard-of memprofctl top; memprofctl top -c 16384 -d 200ms; echo again \$?; read line"
	await start 'samples in all'
	kill -USR1 "$worker" "$ready"

	await processes "Processes by remote accesses.* $worker +known-7 .* $ready "
	tmux send-keys t
	await threads "Threads by remote accesses.* $worker +known-7 .* known-1 "
	tmux send-keys m
	await mappings 'Mappings by remote accesses.* 0x51000000 '
	tmux send-keys s
	await sorted 'Mappings by remote DRAM'
	tmux send-keys n p
	await plain $'DRAM traffic\n\nProcesses by'
	tmux display-message -p '#{pane_title}' >title

	tmux resize-window -x 30 -y 4
	await small $'^Processes by[^\n]*\n *remote +pid +name[^\n]*\n[^\n]*known-7'
	tmux resize-window -x 30 -y 2
	await scrolled $'^ *remote[^\n]*\n[^\n]* '"$ready " Down
	tmux resize-window -x 2 -y 1
	tmux send-keys n t m p
	tmux resize-window -x 100 -y 30
	await large 'to node 1.*known-7.*q quit'

	tmux send-keys Space
	await paused PAUSED
	tmux send-keys Space c
	await idle 'samples in the last.*No samples'
	tmux send-keys c z
	await zeroed '^0 samples in all'
	tmux send-keys q
	await global 'samples in the last.*Processes by.* memprofctl '
	tmux send-keys C-c
	await ended 'again [0-9]+'
	tmux kill-server
	kill "$worker" "$ready"
}

in_guest drive

# shown TITLE NAME [REGEX]: that screen came, and has such a line.
shown() {
	if [ -e "$2.screen" ]; then
		matches "$1" "${3:-.}" "$(<"$2.screen")"
	else
		fail "$1" "the screen stayed:" "$(cat "$2.missed")"
	fi
}

shown "top starts, and names its engine" start 'ibs, emulated'
shown "processes come by remote accesses" processes 'remote +pid +name +remote%'
equal "the matrix has node 0 reaching node 1" remote \
	"$(awk '$1 == "node" && $2 == 0 { gsub(",", ""); print ($4 + 0 > 400 ? "remote" : $0) }' processes.screen)"
shown "a hostile name is shown as text" processes '\\x1b]2;own\\x07\\x1b\[2J\\xff'
lacks "and does not reach the terminal" own "$(<title)"
shown "t shows threads" threads 'remote +tid +name +pid'
shown "m shows mappings" mappings '\[anon\] +0x51000000 +4.0 MiB'
shown "s changes the order" sorted
shown "n hides the matrix" plain
shown "a small window keeps the list" small
shown "the list scrolls" scrolled
shown "it survives a window of two cells, and grows again" large
shown "space pauses" paused
shown "c shows the last update alone" idle
shown "z zeroes the counts" zeroed
shown "with no target it watches the whole machine" global
shown "q ends it" ended 'ended with 0'
shown "and restores the terminal" ended '^ echo'
shown "an unknown terminal is named" ended "'unheard-of' is unknown"
shown "an interrupt ends it" ended 'again 0'
refused "top needs a terminal" 1 'needs a terminal' memprofctl top
refused "too short a delay is refused" 2 '100ms or more' memprofctl top -d 1ms

finish
