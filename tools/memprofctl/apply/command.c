// SPDX-License-Identifier: GPL-2.0
/* memprofctl apply: shows, and on request makes, the moves and pins that a trace suggests. */
#include "apply/act.h"
#include "apply/identity.h"
#include "cli/command.h"
#include "render/render.h"
#include "verdict/describe.h"

static struct {
	bool yes;
	int format;
} settings;

static const struct column columns[] = {
	{ "action", "Action" },
	{ "name", "For" },
	{ "pid", "PID" },
	{ "tid", "TID", COLUMN_OPTIONAL },
	{ "start", "Address", COLUMN_OPTIONAL },
	{ "size", "Size", COLUMN_OPTIONAL },
	{ "nodes", "To node" },
	{ "result", "Result", COLUMN_BELOW },
	{}
};

static void add_row(struct table *table, const struct step *step, char *result)
{
	static const char *const actions[] = { "move", "interleave", "pin" };
	const struct replay *replay = step->finding->study->query->replay;
	bool pin = step->action == ACTION_PIN;

	table_add(table, cell_text(actions[step->action]));
	table_add_phrase(table, describe_name(step->finding));
	table_add(table, cell_count(replay_process(replay, step->process)->pid));
	table_add(table, cell_if(pin, cell_count(replay_thread(replay, step->thread)->tid)));
	table_add(table, cell_if(!pin, cell_address(step->start)));
	table_add(table, cell_if(!pin, cell_bytes(step->end - step->start)));
	table_add_phrase(table, step->action == ACTION_INTERLEAVE ?
			 describe_node_ids(&step->finding->usage.users) :
			 xasprintf("%u", step->node));
	table_add_phrase(table, result);
}

static bool begins_process(const struct step_list *steps, const struct step *step)
{
	return step == steps->items || step->process != step[-1].process;
}

static int check_step(const struct step *step, const struct ending *ending, struct error *error)
{
	return identity_check(ending->query->info, ending_process(ending, step->process), error);
}

static int check_all(const struct step_list *steps, const struct ending *ending,
		     struct error *error)
{
	vec_for_each(step, steps)
		if (begins_process(steps, step) && check_step(step, ending, error))
			return -1;
	return 0;
}

/* Nothing is done unless every step passes the check. A step that fails does not stop the rest. */
static int carry_out(const struct step_list *steps, const struct ending *ending,
		     struct document *document)
{
	struct table *table = document_add_table(document, MAIN_TABLE, steps->count ? "" : NULL);
	struct error error;
	bool refused = check_all(steps, ending, &error), acting = settings.yes && !refused;
	int status = 0;

	if (refused && settings.yes)
		status = msg_error("%s; nothing was changed", error.text);
	else if (refused)
		document_add_note(document, "--yes would be refused: %s.", error.text);
	table_add_columns(table, columns);
	vec_for_each(step, steps) {
		char *result = NULL;

		/* Moving pages takes time, in which the next process may have been replaced. */
		if (acting && begins_process(steps, step))
			refused = check_step(step, ending, &error);
		if (acting && !refused)
			result = step_act(step, &error);
		if (acting && !result) {
			status = msg_error("%s", error.text);
			result = xstrdup("failed");
		}
		add_row(table, step, result);
	}
	if (!steps->count)
		document_add_paragraph(document, STYLE_PLAIN, "Nothing to apply.");
	else if (!settings.yes)
		document_add_paragraph(document, STYLE_BOLD,
				       "This is the plan; nothing was changed. Add --yes to act.");
	document_set(document, "acted", cell_bool(acting && steps->count));
	return status;
}

static int apply(const struct study *study)
{
	struct document document = {};
	struct finding_list findings;
	struct step_list steps = {};
	struct ending ending = {};
	int status;

	findings_that_matter(&findings, study);
	status = steps_plan(&steps, &ending, study, &findings, &document);
	if (!status) {
		status = carry_out(&steps, &ending, &document);
		study_describe(study, &document);
		query_describe(study->query, &document);
		render_document(stdout, settings.format, &document);
	}
	document_free(&document);
	vec_free(&steps);
	ending_free(&ending);
	finding_list_free(&findings);
	return status;
}

static int run(int count, char **operands)
{
	struct query query;
	struct study study;
	int status;

	if (query_open(&query, NULL))
		return EXIT_FAILURE;
	status = study_run(&study, &query, STUDY_SITES);
	if (!status) {
		status = apply(&study);
		study_free(&study);
	}
	query_close(&query);
	return status;
}

static const struct cli_option options[] = {
	{ 'y', "yes", NULL, "act on the plan", NULL, &settings.yes },
	{ 0, "format", FORMAT_CHOICES, "how to write the plan (default: text)",
	  NULL, &settings.format },
	{ .include = query_options },
	{}
};

COMMAND(apply) = {
	.name = "apply",
	.summary = "move the pages or pin the threads of a live process, as a trace suggests",
	.description = "Print the page moves and thread pins that a trace suggests. With --yes, make them, if the boot, each process and its program are the recorded ones.",
	.options = options,
	.run = run,
};
