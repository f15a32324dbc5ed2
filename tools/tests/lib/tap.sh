# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every shell test starts with: TAP output, the tools on PATH, and an
# empty current directory that is removed at the end.

set -u
export LC_ALL=C.UTF-8
TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
BUILD=$TOP/build
PATH=$BUILD/bin:$BUILD/tests/programs:$PATH
mkdir -p "$BUILD/scratch"
SCRATCH=$(mktemp -d "$BUILD/scratch/XXXXXX")
trap '[ -n "${KEEP_SCRATCH-}" ] || rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH" || exit 1
tap_cases=0
tap_failures=0

pass() {
	echo "ok $((++tap_cases)) - $1"
}

# fail NAME [DETAIL...]
fail() {
	echo "not ok $((++tap_cases)) - $1"
	tap_failures=$((tap_failures + 1))
	shift
	printf '%s\n' "$@" | head -n 60 | sed 's/^/# /'
}

# check NAME COMMAND...: the command succeeds.
check() {
	local name=$1 output

	shift
	if output=$("$@" 2>&1); then pass "$name"; else fail "$name" "failed: $*" "$output"; fi
}

# equal NAME EXPECTED GOT
equal() {
	if [ "$2" = "$3" ]; then pass "$1"; else fail "$1" "expected: $2" "     got: $3"; fi
}

# matches NAME REGEX TEXT: some line of the text matches.
matches() {
	if grep -aEq -- "$2" <<<"$3"; then pass "$1"; else fail "$1" "no match for: $2" "$3"; fi
}

# lacks NAME REGEX TEXT: no line matches. There must be some text: a command that failed gives none.
lacks() {
	if grep -aEq -- "$2" <<<"$3"; then
		fail "$1" "a match for: $2" "$3"
	elif grep -aq '[[:alnum:]]' <<<"$3"; then
		pass "$1"
	else
		fail "$1" "there is no text to look at"
	fi
}

# between NAME LOW HIGH NUMBER
between() {
	if [[ $4 =~ ^-?[0-9.]+(e[-+]?[0-9]+)?$ ]] &&
		awk "BEGIN { exit !($2 <= $4 && $4 <= $3) }"; then
		pass "$1"
		echo "# $4"
	else
		fail "$1" "'$4' is not between $2 and $3"
	fi
}

# refused NAME STATUS REGEX COMMAND...: it exits so, and says why on standard error.
refused() {
	local name=$1 expected=$2 regex=$3 message status

	shift 3
	message=$("$@" 2>&1 >/dev/null)
	status=$?
	if [ "$status" = "$expected" ] && grep -aEq -- "$regex" <<<"$message"; then
		pass "$name"
	else
		fail "$name" "expected status $expected and: $regex" "got status $status and: $message"
	fi
}

# vm [OPTION...] -- COMMAND...: runs it in the guest, in this directory.
vm() {
	"$TOP/tools/vm/run" "$@"
}

# The last line of a test. A test that never reaches it has failed.
finish() {
	echo "1..$tap_cases"
	exit $((tap_failures > 0))
}
