/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a trace as a stream, in bounded memory. It never seeks, so a pipe will do.
 *
 * Four streams must each come in time order: samples; allocations and frees; first touches; the
 * other events. They need not be interleaved with each other. A record that comes late is kept,
 * and takes the time of the one before it in its stream.
 *
 * The writer copies what it is given. After a failed write it drops everything, and
 * trace_writer_flush() and trace_writer_close() say why. One thread at a time may use it.
 */
#ifndef TRACE_WRITER_H
#define TRACE_WRITER_H

#include "trace/records.h"
#include "util/error.h"

struct trace_writer;

struct trace_writer_stats {
	u64 bytes;		/* written out so far */
	u64 samples, allocations;
	u64 late;		/* records whose time was moved */
};

/* @fd stays the caller's, to create with mode 0600 and to close. @name is for messages. */
struct trace_writer *trace_writer_open(int fd, const char *name,
				       const struct trace_machine *machine, struct error *error);
/* From now on @write takes the place of write_all(), for a caller that must not block in it. */
void trace_writer_divert(struct trace_writer *writer,
			 int (*write)(void *context, int fd, const void *bytes, size_t size),
			 void *context);

void trace_write_sample(struct trace_writer *writer, const struct trace_sample *sample);
void trace_write_event(struct trace_writer *writer, const struct trace_event *event);
void trace_write_module(struct trace_writer *writer, const struct trace_module *module);
void trace_write_symbol(struct trace_writer *writer, const struct trace_symbol *symbol);
void trace_write_line(struct trace_writer *writer, const struct trace_line *line);
/* A note that is repeated is read back once. */
void trace_write_note(struct trace_writer *writer, const char *lack, const char *remedy);
/*
 * Call it at any time, and best before each flush. The writer also adds up the samples and the
 * TRACE_LOST and TRACE_THROTTLE events itself; of each count, the larger is kept.
 */
void trace_write_totals(struct trace_writer *writer, const struct trace_totals *totals);

/* Writes out all that is buffered, so that it survives if the caller is killed. */
int trace_writer_flush(struct trace_writer *writer, struct error *error);
const struct trace_writer_stats *trace_writer_stats(const struct trace_writer *writer);
/* Flushes, writes the index and frees the writer, even on failure. @stats may be NULL. */
int trace_writer_close(struct trace_writer *writer, struct trace_writer_stats *stats,
		       struct error *error);

#endif
