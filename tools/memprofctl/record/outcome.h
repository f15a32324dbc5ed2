/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording lacks and what it cost, told to the user and noted in the trace. */
#ifndef RECORD_OUTCOME_H
#define RECORD_OUTCOME_H

#include "record/recorder.h"

/* What is known as sampling starts. It goes in early, so that a cut trace has it too. */
void outcome_begin(struct recorder *recorder);
/* Tells of trouble with the heap tracker at once, so that nobody records for an hour in vain. */
void outcome_watch_heap(struct recorder *recorder);
/* What turned out later. The writer must still be open. */
void outcome_note_gaps(struct recorder *recorder);
/* The closing lines, once the trace is whole. */
void outcome_print(const struct recorder *recorder, const char *path);

#endif
