# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What must hold for an installed memprof, however it got there.

# check_installed PREFIX LIBDIR [VM-OPTION...]
check_installed() {
	local prefix=$1 libdir=$2 file flags name

	shift 2
	for file in bin/memprofctl lib/libmemprof-heap.so include/linux/memprof.h \
		include/memprof/{memprof,regions,pool,flow}.h \
		share/bash-completion/completions/memprofctl; do
		check "$file is there" test -s "$prefix/$file"
	done
	for name in 1/memprofctl 2/memprof 3/libmemprof; do
		matches "man ${name/\// }" "${name#*/} - " \
			"$(MANPATH=$prefix/share/man man "${name%/*}" "${name#*/}" 2>&1)"
	done
	for name in memprof memprof-trace; do
		matches "lib$name has a soname" "SONAME +lib$name.so.1" \
			"$(objdump -p "$libdir/lib$name.so")"
		equal "and only versioned symbols of its own" "" \
			"$(nm -D --defined-only "$libdir/lib$name.so" | grep -Ev ' (memprof_.*@@)?MEMPROF_')"
	done

	flags=$(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --define-variable=prefix="$prefix" \
		--define-variable=libdir="$libdir" --cflags --libs memprof memprof-trace)
	cp -r "$TOP/tools/examples" examples
	for file in examples/*.c; do
		# shellcheck disable=SC2086 # the flags are several words
		check "$file builds against the installed library" cc -O2 -g -pthread -D_GNU_SOURCE \
			-o "${file%.c}" "$file" -Wl,--as-needed $flags -Wl,-rpath,"$libdir" -lnuma
	done

	check "it records in the guest" vm "$@" -- "$prefix/bin/memprofctl" record -c 4096 -- \
		examples/remote-after-allocation
	equal "and gives the verdict on the host" "heap remote-after-allocation" \
		"$("$prefix/bin/memprofctl" report --by object --format json |
			jq -r '.rows[0] | "\(.kind) \(.pattern)"')"
}
