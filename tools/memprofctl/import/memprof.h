/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a MemProf recording: a file of samples, and whichever other files lie beside it. */
#ifndef IMPORT_MEMPROF_H
#define IMPORT_MEMPROF_H

#include "import/import.h"

int import_memprof(const struct import_request *request, const char *samples_path,
		   struct trace_writer_stats *stats, struct error *error);

#endif
