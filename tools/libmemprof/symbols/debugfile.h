/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the file that holds a binary's debug information, and checks that it is the right one. */
#ifndef SYMBOLS_DEBUGFILE_H
#define SYMBOLS_DEBUGFILE_H

#include "symbols/image.h"

struct debug_query {
	const char *root;	/* a container's, searched before ours; or "" */
	const char *path;	/* of the binary */
	struct build_id build_id;
	const char *link;	/* the name that the binary gives for the file, or NULL */
	u32 crc;		/* of the file; checked where there is no build id */
};

/* Asks debuginfod last, and only if DEBUGINFOD_URLS is set. */
bool debug_file_find(const struct debug_query *query, struct image *image);

#endif
