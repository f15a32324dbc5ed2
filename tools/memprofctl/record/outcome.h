/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording lacks and what it cost, told to the user and noted in the trace. */
#ifndef RECORD_OUTCOME_H
#define RECORD_OUTCOME_H

#include "record/recorder.h"

/* What is known as sampling starts. It goes in early, so that a cut trace has it too. */
void outcome_begin(const struct recorder *recorder);
/* What turned out later. The writer must still be open. */
void outcome_note_gaps(const struct recorder *recorder, const struct heap_summary *heap);
/* The closing lines, once the trace is whole. */
void outcome_print(const struct recorder *recorder, const char *path);

#endif
