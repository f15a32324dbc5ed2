/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the MemProf importer share. Those that return int fill intake.error. */
#ifndef IMPORT_MEMPROF_STATE_H
#define IMPORT_MEMPROF_STATE_H

#include "exchange/memprof_layout.h"
#include "import/intake.h"
#include "import/topology.h"

struct mp_file {
	const char *path;
	struct input input;	/* unpacked; its fd is -1 if the file is missing */
};

struct mp_state {
	struct intake intake;
	const char *folder;
	struct topology topology;
	u64 first_sample;	/* its offset */
	bool sorted;
	/* Mappings have no protection: code is told by the addresses that ran or were called. */
	struct hashmap code_pages;
	u64 allocations, oversized;
};

/* memprof.c */
/* Opens @name in the folder, or @name.lzo. It is no error if both are missing. */
int mp_open(struct mp_state *mp, const char *name, struct mp_file *file);
void mp_close(struct mp_file *file);
int mp_damaged(struct mp_state *mp, const struct mp_file *file, const char *format, ...)
	__printf(3, 4);
u64 mp_time(const struct mp_state *mp, u64 ticks);
void mp_saw_code(struct mp_state *mp, u64 ip);

/* In the order in which they are called. */
int mp_read_machine(struct mp_state *mp, struct mp_file *samples);
int mp_survey_samples(struct mp_state *mp, struct mp_file *samples);
int mp_read_allocations(struct mp_state *mp);
int mp_read_events(struct mp_state *mp);
int mp_read_samples(struct mp_state *mp, struct mp_file *samples);

/* Copies the next record, which need not be aligned. */
static inline bool mp_take(struct mp_file *file, void *record, size_t size)
{
	const u8 *bytes = input_take(&file->input, size);

	if (bytes)
		memcpy(record, bytes, size);
	return bytes;
}

#endif
