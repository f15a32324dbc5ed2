// SPDX-License-Identifier: GPL-2.0
#include "analysis/matrix.h"
#include "analysis/report.h"

static int count_batch(void *matrix, const struct replay_sample *samples, size_t count)
{
	matrix_add(matrix, samples, count);
	return 0;
}

/* A matrix with rows left out would mislead, so there is no limit. */
static int build(const struct report_request *request, struct document *document)
{
	const struct trace_machine *machine = &request->query->info->machine;
	const struct tally *whole = &request->query->totals.tally;
	struct node_matrix matrix = {};
	int status = query_run(request->query, REPORT_WANTS, count_batch, &matrix);

	matrix_add_pairs(&matrix, machine, whole, document_add_table(document, MAIN_TABLE, NULL));
	if (whole->samples)
		matrix_add_grid(&matrix, machine, MATRIX_PAGES, document);
	if (whole->local_dram + whole->remote_dram)
		matrix_add_grid(&matrix, machine, MATRIX_DRAM, document);
	matrix_free(&matrix);
	return status;
}

REPORT(node) = {
	.key = "node",
	.summary = "the matrix of the CPU's node by the page's node",
	.build = build,
};
