// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "replay/wrappers.h"

/* Patterns for a function's qualified name, less its return type and arguments. */
static const char *const functions[] = {
	"malloc", "calloc", "realloc", "reallocarray", "memalign", "posix_memalign",
	"aligned_alloc", "valloc", "pvalloc", "strdup", "strndup", "asprintf", "vasprintf",
	"__libc_*alloc*", "__libc_memalign", "__strdup", "__strndup", "__*asprintf*", "__GI_*",
	"mallocx", "rallocx", "je_*", "tc_*alloc*", "tc_new*", "mi_*alloc*", "mi_new*",
	/*
	 * Wrappers that check, count or align. Only known ones: by its name alone,
	 * load_with_malloc() is as likely to be the site as to be a wrapper.
	 */
	"[xz][mcz]alloc", "[xz]realloc*", "xmemalign", "xstrdup", "xstrndup", "xmemdup",
	"safe_[mc]alloc", "checked_[mc]alloc", "aligned_malloc", "_mm_malloc", "my_malloc",
	"g_malloc*", "g_realloc*", "g_strdup", "av_malloc*", "av_realloc*", "av_calloc",
	"CRYPTO_*alloc", "sqlite3*Malloc*", "sqlite3_malloc*", "pg_malloc*", "sb_memalign",
	"Perl_safesys*alloc", "_PyMem_Raw*alloc", "PyMem_*alloc", "ruby_x*alloc*",
	"_Zn[wa][jm]*", "std::*", "__gnu_cxx::*",
	"__rust_*alloc*", "__rdl_*", "alloc::*", "<alloc::*", "hashbrown::*",
};

static const char *const modules[] = {
	"libmemprof-*", "libjemalloc*", "libtcmalloc*", "libmimalloc*", "libstdc++*", "libc++.*",
};

/* Inlined code may have no more of a name than "allocate", and is known by its header. */
static const char *const files[] = {
	"*/include/c++/*", "*/library/alloc/src/*", "*/include/memprof/pool.h",
};

static bool matches(const char *text, const char *const *patterns, size_t count)
{
	for (size_t i = 0; text && i < count; i++)
		if (!fnmatch(patterns[i], text, 0))
			return true;
	return false;
}

/* "void std::vector<a b>::grow(int)" gives "std::vector<a b>::grow". */
static void bare_name(const char *function, char *name, size_t room)
{
	const char *start = function, *at;
	int depth = 0;

	for (at = function; *at && (depth || *at != '(' || at == start); at++) {
		depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
		if (*at == ' ' && !depth)
			start = at + 1;
	}
	snprintf(name, room, "%.*s", (int)(at - start), start);
}

bool is_allocator_frame(const struct replay_frame *frame)
{
	char name[128];

	if (!frame->function)
		return false;
	bare_name(frame->function, name, sizeof(name));
	return !strncmp(frame->function, "operator new", strlen("operator new")) ||
	       matches(name, functions, ARRAY_SIZE(functions)) ||
	       matches(frame->file, files, ARRAY_SIZE(files)) ||
	       (frame->module && matches(basename(frame->module), modules, ARRAY_SIZE(modules)));
}
