/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ELF file held by a mapping instead of a descriptor. The mapping keeps the file readable after
 * it has been deleted or its container has gone, and keeps its inode number from being reused.
 *
 * Somebody may overwrite the file in place. Reading past its new end then gives zeros, through a
 * handler of SIGBUS, and image_changed() says not to trust what was read.
 */
#ifndef SYMBOLS_IMAGE_H
#define SYMBOLS_IMAGE_H

#include <libelf.h>
#include <sys/stat.h>

#include "trace/records.h"

/* All zeros is no image. */
struct image {
	char *bytes;
	size_t size;
	u64 fingerprint;
};

struct build_id {
	u32 size;		/* 0 if there is none */
	u8 bytes[TRACE_MAX_BUILD_ID];
};

/* Opens @path to read, or returns -1. What is not a regular file is never opened: it may block. */
int open_regular(int folder, const char *path, int flags, struct stat *status);

/* False, with errno, if it cannot; ENOEXEC if the file is not ELF. @fd stays the caller's. */
bool image_map(struct image *image, int fd, size_t size);
bool image_map_path(struct image *image, const char *path);
/* A copy of this process's vDSO. */
bool image_copy_vdso(struct image *image);
void image_unmap(struct image *image);

bool image_changed(const struct image *image);
/* A new handle, for one thread to use and to elf_end(); or NULL. */
Elf *image_elf(const struct image *image);

struct build_id build_id_from(const void *bytes, ssize_t size);
struct build_id image_build_id(const struct image *image);
bool build_id_equal(const struct build_id *a, const struct build_id *b);
/* In hexadecimal, for the caller to free. */
char *build_id_text(const struct build_id *id);

#endif
