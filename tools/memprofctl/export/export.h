/* SPDX-License-Identifier: GPL-2.0 */
/* The exporters. Each writes the samples that pass the filters to @path, and returns the status. */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include "filter/query.h"

int export_memprof(struct query *query, const char *path);
int export_pprof(struct query *query, const char *path);
int export_sqlite(struct query *query, const char *path);

#endif
