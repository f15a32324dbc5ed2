/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the very file that a process mapped, whatever has its path now, or says why it cannot. */
#ifndef SYMBOLS_LOCATE_H
#define SYMBOLS_LOCATE_H

#include "symbols/image.h"
#include "util/error.h"

#define LOCATE_MAX_PIDS 4

struct locate_query {
	const struct trace_map *map;
	const char *path;		/* the map's, without " (deleted)" */
	const struct build_id *build_id;	/* that it must have, or NULL */
	/* For a process of this machine, now: its pid, then some relatives who may outlive it. */
	u32 pids[LOCATE_MAX_PIDS];
	u32 nr_pids;
	u64 mapped;			/* when, in nanoseconds since 1970 */
	const char *folder;		/* for any other: where to look first, or NULL */
};

struct located {
	struct image image;
	char *root, *path;		/* where its debug file may be; for the caller to free */
};

/* The error's code is ENOEXEC if it is no ELF file, and ESTALE if only another file was found. */
int locate_file(const struct locate_query *query, struct located *found, struct error *error);

#endif
