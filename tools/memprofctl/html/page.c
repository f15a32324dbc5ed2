// SPDX-License-Identifier: GPL-2.0
#include "html/page.h"

#include "analysis/matrix.h"
#include "analysis/ranking.h"
#include "analysis/verdict_rows.h"
#include "cli/plural.h"
#include "html/assets.h"
#include "html/markup.h"
#include "html/plot.h"
#include "table/spelling.h"
#include "verdict/story.h"

#define MAX_FINDINGS	10
/* With fewer findings than this, the busiest other objects are shown too. */
#define MIN_PLOTS	4
#define MAX_MAP_NODES	64
#define MAX_NOTES	32
#define DEFAULT_ROWS	50

static void print_and_free(FILE *out, const char *tag, char *text)
{
	html_element(out, tag, text);
	free(text);
}

static void print_head(FILE *out, const struct study *study)
{
	fputs("<!doctype html>\n<html lang=en><head><meta charset=utf-8>\n"
	      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
	      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n", out);
	print_and_free(out, "title", xasprintf("memprof: %s", study->query->info->name));
	fprintf(out, "<style>\n%s</style></head><body>\n", html_style);
	print_and_free(out, "h1", story_run(study));
	html_element(out, "p class=note", study->query->info->machine.command);
	print_and_free(out, "p", story_remote(study));
	print_and_free(out, "p", story_coverage(study));
}

static void print_notes(FILE *out, const struct study *study)
{
	struct document document = {};

	study_describe(study, &document);
	query_describe(study->query, &document);
	for (size_t i = 0; i < document.note_count && i < MAX_NOTES; i++)
		html_element(out, !i && study->doubt ? "p class=warning" : "p class=note",
			     document.notes[i]);
	document_free(&document);
}

static void print_node(FILE *out, const char *lead, u16 node)
{
	if (node == TRACE_NO_NODE)
		fprintf(out, "<th>%s unknown</th>", lead);
	else
		fprintf(out, "<th>%s node %u</th>", lead, node);
}

static u64 heat_of(const struct study *study, u16 from, u16 to, enum matrix_measure measure)
{
	return matrix_count(matrix_get(&study->matrix, from, to), measure);
}

static void print_heat_map(FILE *out, const struct study *study, enum matrix_measure measure)
{
	u64 whole = matrix_count(&study->query->totals.tally, measure);
	struct matrix_axes axes;
	size_t rows, columns;
	u64 hottest = 1;

	if (!whole)
		return;
	matrix_get_axes(&study->matrix, &study->query->info->machine, &axes);
	rows = min_t(size_t, axes.nr_cpu_nodes, MAX_MAP_NODES);
	columns = min_t(size_t, axes.nr_mem_nodes, MAX_MAP_NODES);
	for (size_t i = 0; i < rows * columns; i++)
		hottest = max(hottest, heat_of(study, axes.cpu_nodes[i / columns],
					       axes.mem_nodes[i % columns], measure));

	fprintf(out, "<div class=wide><table class=heat><caption>%s (%llu)%s</caption>\n",
		measure == MATRIX_PAGES ? "Samples, cache hits included" : "DRAM traffic", whole,
		rows * columns < axes.nr_cpu_nodes * axes.nr_mem_nodes ? ", first nodes only" : "");
	fputs("<tr><th></th>", out);
	for (size_t column = 0; column < columns; column++)
		print_node(out, "to", axes.mem_nodes[column]);
	for (size_t row = 0; row < rows; row++) {
		fputs("</tr>\n<tr>", out);
		print_node(out, "from", axes.cpu_nodes[row]);
		for (size_t column = 0; column < columns; column++) {
			u16 from = axes.cpu_nodes[row], to = axes.mem_nodes[column];
			u64 count = heat_of(study, from, to, measure);

			fprintf(out, "<td class=%s style=\"--heat:%.0f%%\" title=\"%s\">",
				max(from, to) == TRACE_NO_NODE ? "unplaced" :
				from == to ? "local" : "remote", 70.0 * count / hottest,
				COUNTED(count, "sample", "samples"));
			fprintf(out, "%s</td>", PERCENT(count, whole));
		}
	}
	fputs("</tr></table></div>\n", out);
}

static void print_fact(FILE *out, const char *term, const char *tag, const char *text)
{
	html_element(out, "dt", text ? term : NULL);
	html_element(out, tag, text);
}

static void print_finding(FILE *out, const struct finding *finding, const struct points *points,
			  bool matters)
{
	struct story story;

	story_of(&story, finding);
	fputs(matters ? "<article class=fault>\n" : "<article>\n", out);
	html_element(out, "h3", story.title);
	fputs("<dl>\n", out);
	print_fact(out, "Object", "dd", story.origin);
	print_fact(out, "First touch", "dd", story.touch ?: "not recorded");
	print_fact(out, "Lives", "dd", story.place);
	if (matters) {
		print_fact(out, "At stake", "dd", story.cost);
		print_fact(out, "Fix", "dd class=fix", story.fix);
		print_fact(out, "Predicted", "dd", story.effect);
	}
	fputs("</dl>\n", out);
	html_plot(out, finding, points);
	fputs("</article>\n", out);
	story_free(&story);
}

static void add_busiest(struct finding_list *findings, const struct study *study)
{
	struct ranking ranking = {};
	struct usage room = {};
	size_t faults = findings->count;

	for (u32 object = 1; object < study->sketches.count; object++)
		if (study->sketches.items[object].samples >= MIN_SAMPLES)
			ranking_add(&ranking, object, &study_usage(study, object, &room)->tally,
				    ORDER_SAMPLES);
	ranking_finish(&ranking, U64_MAX);
	for (size_t i = 0; i < ranking.ranks.count && findings->count < MIN_PLOTS; i++) {
		u32 object = ranking.ranks.items[i].id;
		u32 site = replay_object(study->query->replay, object)->site;
		enum pattern pattern = object_pattern(study, object, &room);
		bool shown = false;

		for (size_t j = 0; j < faults; j++)
			shown |= findings->items[j].site == site &&
				 findings->items[j].patterns & BIT(pattern);
		if (!shown)
			finding_of_object(vec_add(findings), study, object);
	}
	vec_free(&ranking.ranks);
	usage_free(&room);
}

static int print_verdicts(FILE *out, const struct study *study)
{
	struct finding_list findings;
	struct points *points;
	size_t found, faults;
	bool healthy;
	int status;

	findings_that_matter(&findings, study);
	found = findings.count;
	while (findings.count > MAX_FINDINGS)
		finding_free(&findings.items[--findings.count]);
	faults = findings.count;
	add_busiest(&findings, study);
	points = xcalloc(findings.count + 1, sizeof(*points));
	status = points_gather(points, study, &findings);

	html_element(out, "h2", "Verdicts");
	if (!faults) {
		char *text = story_no_findings(study, &healthy);

		print_and_free(out, healthy ? "p class=healthy" : "p class=warning", text);
	}
	if (faults < found)
		fprintf(out, "<p class=note>The worst %zu of %zu findings.</p>\n", faults, found);
	if (findings.count)
		fputs("Colour the plots by <input type=radio name=colour id=by-thread checked><label for=by-thread>thread</label> <input type=radio name=colour id=by-place><label for=by-place>locality</label>\n",
		      out);
	for (size_t i = 0; i < findings.count && !status; i++) {
		if (i == faults)
			html_element(out, "h2", "Other busy objects");
		print_finding(out, &findings.items[i], &points[i], i < faults);
	}
	free(points);
	finding_list_free(&findings);
	return status;
}

static int print_study(FILE *out, const struct report_request *request)
{
	struct table objects = {}, sites = {};
	struct study study;
	int status;

	if (study_run(&study, request->query, STUDY_SITES | STUDY_MATRIX))
		return EXIT_FAILURE;
	study_add_objects(&study, request, &objects);
	study_add_sites(&study, request, &sites);
	print_head(out, &study);
	print_notes(out, &study);
	fputs("<div class=maps>\n", out);
	print_heat_map(out, &study, MATRIX_PAGES);
	print_heat_map(out, &study, MATRIX_DRAM);
	fputs("</div>\n", out);
	status = print_verdicts(out, &study);
	html_element(out, "h2", "By object");
	html_table(out, &objects);
	html_element(out, "h2", "By site");
	html_table(out, &sites);
	table_free(&objects);
	table_free(&sites);
	study_free(&study);
	return status;
}

static int print_report(FILE *out, const struct report_request *request,
			const struct report *report)
{
	struct document document = {};
	int status = report_build(report, request, &document);

	if (!status) {
		fprintf(out, "<h2>By %s</h2>\n", report->key);
		html_table(out, document_find_table(&document, MAIN_TABLE));
	}
	document_free(&document);
	return status;
}

int html_write_page(FILE *out, const struct report_request *request, const struct report *extra)
{
	static const char *const always[] = {
		DEFAULT_REPORT, "object", "site", "function", "thread"
	};
	struct report_request rows = *request;

	rows.limit = request->limit_given ? min_t(u64, request->limit, HTML_MAX_ROWS) :
					    DEFAULT_ROWS;
	for (size_t i = 0; i < ARRAY_SIZE(always); i++)
		if (extra == report_find(always[i]))
			extra = NULL;
	if (print_study(out, &rows) || (extra && print_report(out, &rows, extra)) ||
	    print_report(out, &rows, report_find("function")) ||
	    print_report(out, &rows, report_find("thread")))
		return EXIT_FAILURE;
	fprintf(out, "<script>\n%s</script></body></html>\n", html_script);
	return 0;
}
