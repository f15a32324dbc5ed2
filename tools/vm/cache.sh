# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The build cache that QEMU and the kernels share. It lives outside the
# checkout, and its products are named after the content of their inputs.

CACHE=${MEMPROF_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/memprof}

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# content_hash PATH...: a digest of the names and contents of these files and folders.
content_hash() {
	find "$@" -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | cut -c 1-16
}

# One build at a time. The lock is held until the script ends.
lock_cache() {
	mkdir -p "$CACHE"
	exec 9>"$CACHE/lock"
	flock -n 9 || { echo "Waiting for another build in $CACHE" >&2; flock 9; }
}

# with_progress LABEL LOG COMMAND...: logs the command, and says now and then that it goes on.
with_progress() {
	local label=$1 log=$2 start=$SECONDS step=60 end=$'\n' next pid

	shift 2
	[ ! -t 2 ] || { step=1; end=$'\r'; }
	next=$step
	echo "$label" >&2
	"$@" >"$log" 2>&1 &
	pid=$!
	while kill -0 "$pid" 2>/dev/null; do
		sleep 0.5
		[ $((SECONDS - start)) -ge "$next" ] || continue
		next=$((next + step))
		printf '  %d s, %d steps done%s' $((SECONDS - start)) "$(wc -l <"$log")" "$end" >&2
	done
	wait "$pid" || { tail -n 40 "$log" >&2; die "failed; the whole log is $log"; }
}

# apply_series PATCHES TREE: patches copies of the original files, which it keeps beside the
# tree, so that only what differs gets a new time stamp.
apply_series() {
	local patches=$1 tree=$2 original=${2%/*}/original stage=${2%/*}/stage file name

	mkdir -p "$original"
	while read -r file; do
		[ -f "$original/$file" ] || install -D -m 644 "$tree/$file" "$original/$file"
	done < <(sed -n 's|^+++ b/||p' "$patches"/*.patch)
	rm -rf "$stage"
	cp -r "$original" "$stage"
	while read -r name; do
		patch -s -f -p1 --no-backup-if-mismatch -d "$stage" <"$patches/$name" >&2 ||
			die "$patches/$name does not apply to $tree"
	done <"$patches/series"
	rsync -r --checksum "$stage/" "$tree"
}
