// SPDX-License-Identifier: GPL-2.0
/* The report that is made without --by: the verdicts, on one screen. */
#include "analysis/matrix.h"
#include "analysis/verdict_rows.h"
#include "verdict/describe.h"
#include "verdict/story.h"

#define SCREEN_LINES	23	/* and one for the prompt */
#define MAX_TOLD	3
#define MAX_LISTED	3

static void add_line(struct document *document, enum style style, const char *lead, char *text)
{
	if (text)
		document_add_paragraph(document, style, "%s%s", lead, text);
}

static void add_and_free(struct document *document, enum style style, char *text)
{
	add_line(document, style, "", text);
	free(text);
}

static void tell(struct document *document, const struct finding *finding, size_t number,
		 bool whole)
{
	struct story story;

	story_of(&story, finding);
	document_add_paragraph(document, whole ? STYLE_BAD : STYLE_PLAIN, "%zu. %s", number,
			       story.title);
	if (whole) {
		add_line(document, STYLE_PLAIN, "   ", story.origin);
		add_line(document, STYLE_PLAIN, "   First touch: ", story.touch ?: "not recorded");
		add_line(document, STYLE_PLAIN, "   Lives ", story.place);
		add_line(document, STYLE_PLAIN, "   At stake: ", story.cost);
		add_line(document, STYLE_GOOD, "   Fix: ", story.fix);
		add_line(document, STYLE_PLAIN, "   Predicted: ", story.effect);
	}
	story_free(&story);
}

/* Tells the first @told findings in full, and names a few more. */
static void add_text(struct document *document, const struct study *study,
		     const struct finding_list *findings, size_t told)
{
	const struct tally *run = &study->query->totals.tally;
	size_t named = min(findings->count, told + MAX_LISTED);
	bool healthy;

	add_and_free(document, STYLE_BOLD, story_run(study));
	add_and_free(document, STYLE_PLAIN, story_remote(study));
	add_and_free(document, STYLE_PLAIN, story_coverage(study));
	if (run->samples)
		matrix_add_grid(&study->matrix, &study->query->info->machine,
				run->local_dram + run->remote_dram >= MIN_SAMPLES ? MATRIX_DRAM :
				MATRIX_PAGES, document);
	for (size_t i = 0; i < named; i++)
		tell(document, &findings->items[i], i + 1, i < told);
	if (told < findings->count)
		document_add_paragraph(document, STYLE_DIM, "--limit 0 explains all %zu findings.",
				       findings->count);
	if (!findings->count) {
		char *text = story_no_findings(study, &healthy);

		add_and_free(document, healthy ? STYLE_GOOD : STYLE_WARNING, text);
	}
}

static bool fits_screen(const struct report_request *request, const struct study *study,
			const struct finding_list *findings, size_t told)
{
	struct document trial = {};
	size_t lines;

	add_text(&trial, study, findings, told);
	study_describe(study, &trial);
	query_describe(study->query, &trial);
	lines = request->count_lines(&trial);
	document_free(&trial);
	return lines <= SCREEN_LINES;
}

static void add_data(struct document *document, const struct study *study,
		     const struct finding_list *findings, u64 limit)
{
	struct table *table = document_add_table(document, MAIN_TABLE, NULL);
	bool healthy = false;

	finding_add_columns(table);
	for (size_t i = 0; i < findings->count && i < limit; i++) {
		char *name = describe_name(&findings->items[i]);

		finding_add_row(table, name, &findings->items[i], &findings->items[i]);
		free(name);
	}
	table->rows_left_out = findings->count - table->row_count;
	matrix_add_pairs(&study->matrix, &study->query->info->machine, &study->query->totals.tally,
			 document_add_table(document, "matrix", NULL));
	if (!findings->count)
		free(story_no_findings(study, &healthy));
	document_set(document, "verdict", cell_text(findings->count ? "findings" :
						    healthy ? "nothing-to-fix" :
						    study->doubt ? "withheld" : "inconclusive"));
}

static int build(const struct report_request *request, struct document *document)
{
	size_t told = request->limit_given ? min_t(u64, request->limit, U32_MAX) : MAX_TOLD;
	struct finding_list findings;
	struct study study;

	if (study_run(&study, request->query, STUDY_SITES | STUDY_MATRIX))
		return EXIT_FAILURE;
	findings_that_matter(&findings, &study);
	while (!request->limit_given && told > 1 && !fits_screen(request, &study, &findings, told))
		told--;
	add_text(document, &study, &findings, told);
	add_data(document, &study, &findings, request->limit);
	study_describe(&study, document);
	finding_list_free(&findings);
	study_free(&study);
	return 0;
}

REPORT(summary) = {
	.key = DEFAULT_REPORT,
	.summary = "the few objects that matter, and their fixes (the default)",
	.own_headline = true,
	.build = build,
};
