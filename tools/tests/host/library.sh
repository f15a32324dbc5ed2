#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The public headers and shared libraries, as a program outside the tree meets them.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

include=$TOP/tools/libmemprof/include
flags=(-Wall -Wextra -Wshadow -pedantic-errors -Werror -isystem "$TOP/include/uapi" -I"$include")

# exported LIBRARY...
exported() {
	nm -D --defined-only "$@" | awk '$2 == "T" { sub(/@.*/, "", $3); print $3 }' | sort
}

needed() {
	objdump -p "$BUILD/lib/$1.so" | awk '$1 == "NEEDED" && !/ld-linux/ { print $2 }' |
		sed 's/\..*//' | sort | xargs
}

# runs NAME [FLAG...]: the program on standard input builds, and exits with 0.
runs() {
	local name=$1

	shift
	rm -f program
	check "$name: it builds" cc -O2 "${flags[@]}" -xc - -o program "$@"
	check "$name" ./program
}

for header in "$include"/memprof/*.h; do
	name=memprof/${header##*/}
	check "$name stands alone in strict C11" \
		cc -std=c11 "${flags[@]}" -fsyntax-only -xc - <<<"#include <$name>"
	check "and in C++11" c++ -std=c++11 "${flags[@]}" -fsyntax-only -xc++ - <<<"#include <$name>"
done

printf '#include <memprof/%s.h>\n' memprof regions flow pool >all.c
cc "${flags[@]}" -fsyntax-only -aux-info declared all.c
equal "the libraries export what the headers declare, and nothing else" \
	"$(sed -nE 's/.* extern .*[ *](memprof_[a-z_]+) \(.*/\1/p' declared | sort)" \
	"$(exported "$BUILD"/lib/libmemprof{,-trace}.so)"
equal "libmemprof needs the C library alone" libc "$(needed libmemprof)"
equal "libmemprof-trace needs no more than it takes to unpack a trace" \
	"libc libxxhash libzstd" "$(needed libmemprof-trace)"
lacks "libmemprof cannot print or exit" ' (_*exit|abort|f?puts|_*f?printf|fwrite|errx?|stderr)' \
	"$(nm -D --undefined-only "$BUILD/lib/libmemprof.so")"

runs "fields that the library lacks give E2BIG" -L"$BUILD/lib" -lmemprof -Wl,-rpath,"$BUILD/lib" <<'END'
#include <errno.h>
#include <memprof/memprof.h>
#include <memprof/regions.h>

int main(void)
{
	struct { struct memprof_control known; __u64 added; } later = { .added = 1 };
	struct memprof_regions_config config = { .counters[3].reserved = 1 };

	return memprof_set_control_sized(-1, &later.known, sizeof(later)) != -1 || errno != E2BIG ||
	       memprof_regions_start(&config) != -1 || errno != E2BIG;
}
END

runs "a region that could not be had has no totals" -L"$BUILD/lib" -lmemprof \
	-Wl,-rpath,"$BUILD/lib" <<'END'
#include <memprof/regions.h>

int main(void)
{
	struct memprof_region_totals totals = { .calls = 1 };

	memprof_region_read(NULL, &totals);
	return totals.calls;
}
END

mktrace memprof.data <<'END'
process pid=7
map addr=0x10000 size=1M
alloc addr=0x10000 size=64 tid=8 cpu=1 chain=malloc;get:3;rows:10
alloc addr=0x20000 size=64 chain=malloc;get:3;names:20;0x99
sample n=3 addr=0x10000+0x10000
END
runs "an object has its allocation's thread, CPU and callers" -L"$BUILD/lib" -lmemprof-trace \
	-Wl,-rpath,"$BUILD/lib" <<'END'
#include <memprof/flow.h>
#include <string.h>

int main(void)
{
	struct memprof_trace *trace = memprof_trace_open("memprof.data");
	const struct memprof_object *rows = memprof_trace_object(trace, 0);
	const struct memprof_object *names = rows, *mapping = rows;

	for (size_t i = 0; i < 3; i++) {
		const struct memprof_object *object = memprof_trace_object(trace, i);

		*(object->serial == 1 ? &rows : object->serial ? &names : &mapping) = object;
	}
	return rows->alloc_tid != 8 || rows->alloc_cpu != 1 || rows->nr_alloc_callers != 2 ||
	       strcmp(rows->alloc_callers[0], "get") || strcmp(rows->alloc_callers[1], "rows") ||
	       names->alloc_cpu != -1 || names->nr_alloc_callers != 3 ||
	       strcmp(names->alloc_callers[1], "names") || names->alloc_callers[2] ||
	       mapping->alloc_tid != -1 || mapping->alloc_cpu != -1 || mapping->nr_alloc_callers;
}
END

runs "malloc() itself may name its ranges" -fno-builtin <<'END'
#include <memprof/pool.h>

void *__libc_malloc(size_t size);

void *malloc(size_t size)
{
	void *block = __libc_malloc(size);

	memprof_pool_alloc(block, size, "own");
	return block;
}

int main(void)
{
	return !malloc(1) || dlerror();
}
END
finish
