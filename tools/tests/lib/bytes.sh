# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reads, writes and damages binary files.

# number FILE OFFSET: the u64 that is there.
number() {
	od -An -tu8 -j "$2" -N8 "$1" | xargs
}

# poke FILE OFFSET BYTES: the bytes are written as for printf.
poke() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# words SIZE VALUE...: little-endian integers of that many bytes.
words() {
	local size=$1 value i byte

	shift
	for value; do
		for ((i = 0; i < size; i++)); do
			printf -v byte '\\x%02x' $((value >> 8 * i & 255))
			printf '%b' "$byte"
		done
	done
}

# padded SIZE TEXT
padded() {
	printf '%s' "$2"
	head -c $(($1 - ${#2})) /dev/zero
}
