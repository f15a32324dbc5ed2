/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the perf.data importer share. Those that return int fill intake->error. */
#ifndef IMPORT_PERF_STATE_H
#define IMPORT_PERF_STATE_H

#include "import/intake.h"
#include "import/perf_format.h"
#include "import/topology.h"

struct perf_kind {
	struct perf_event_attr attr;
	bool ibs;
};

/* How many of the samples that were kept have each thing. */
struct perf_census {
	u64 time, cpu, addr, phys, level, latency, kernel;
};

struct perf_state {
	struct intake *intake;
	const char *path;
	u64 offset;			/* of the record in hand, for messages */

	DECLARE_VEC(struct perf_kind, kinds);
	struct hashmap kind_by_id;
	bool has_memory_kind;
	u64 nr_ids;
	u64 features_read;
	bool described;
	u32 ibs_type;			/* of the ibs_op PMU, if there is one */
	u64 midr;			/* of an Arm processor */
	bool intel;
	struct topology topology;

	bool spe, foreign_aux;
	struct perf_time_conv time_conv;
	u64 spe_bad_bytes, spe_untimed;

	bool unordered;			/* rounds promise nothing */
	u64 newest, round_end;
	struct hashmap throttles;	/* by stream: an index into throttle_times, plus one */
	DECLARE_VEC(u64, throttle_times);
	u64 lost_in_rings, lost_by_count;
	u64 left_out, guests, strays;
	struct perf_census census;
	u64 fields;			/* that any sample had */
	bool kernel_sought;
};

/* perf.c */
int perf_damaged(struct perf_state *perf, const char *format, ...) __printf(2, 3);

/* perf_stream.c: passes each record of the part of a file to perf_record(). */
int perf_read_records(struct perf_state *perf, struct input *input, bool may_be_cut);

/* perf_header.c */
int perf_add_kind(struct perf_state *perf, const u8 *attr, size_t size);
int perf_add_ids(struct perf_state *perf, struct byte_source ids);
bool perf_wants_feature(u64 feature);
int perf_feature(struct perf_state *perf, u64 feature, struct byte_source in);
bool perf_build_id(struct perf_state *perf, u16 misc, struct byte_source in);
/* Works out what follows from the kinds of event and the features so far. */
void perf_describe(struct perf_state *perf);
/* Uses the symbols of the running kernel, if it is the one that had @symbol at @address. */
void perf_match_kernel(struct perf_state *perf, const char *symbol, u64 address);

/* perf_record.c */
int perf_record(struct perf_state *perf, struct perf_event_header header, struct byte_source in);

/* perf_sample.c */
bool perf_kind_has_memory(const struct perf_kind *kind);
int perf_sample(struct perf_state *perf, struct perf_kind *kind, u16 misc, struct byte_source in);
/* Finds the sample's node, counts what it has, and passes it on. */
void perf_keep(struct perf_state *perf, struct trace_sample *sample);

/* perf_spe.c */
int perf_read_spe(struct perf_state *perf, const struct perf_auxtrace *aux, struct input *input);

/* perf_notes.c */
void perf_write_notes(struct perf_state *perf);

#endif
