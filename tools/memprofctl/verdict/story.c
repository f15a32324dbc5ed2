// SPDX-License-Identifier: GPL-2.0
#include "verdict/story.h"

#include "cli/plural.h"
#include "filter/label.h"
#include "table/spelling.h"
#include "verdict/advice.h"
#include "verdict/describe.h"

/* Cross-node traffic below these shares of the misses or of all accesses is no fault. */
#define HEALTHY_OF_MISSES	0.1
#define HEALTHY_OF_ACCESSES	0.002
/* Starting and meeting give any program a few such samples, which in a short run are more. */
#define HANDFUL_OF_ACCESSES	0.01

static char *tell_origin(const struct finding *finding)
{
	const struct replay *replay = finding->study->query->replay;
	const struct replay_object *object = replay_object(replay, finding->object);
	const struct replay_site *site = replay_site(replay, finding->site);
	char *text = NULL, *source = source_label(site->file, site->line);

	phrase_add(&text, "", "%s", replay_kind_name(object->kind) ?: "data");
	if (finding->size)
		phrase_add(&text, ", ", "%s", READABLE(cell_bytes(finding->size)));
	if (finding->blocks > 1)
		phrase_add(&text, " ", "in %llu sampled %s", finding->blocks,
			   site->function ? "blocks" : "instances");
	if (site->function)
		phrase_add(&text, ", ", "allocated %s %s", source ? "at" : "in",
			   source ?: site->function);
	else if (source)
		phrase_add(&text, ", ", "defined at %s", source);
	if (object->kind == REPLAY_ANON)
		phrase_add(&text, ", ", WHOLE_MAPPING);
	if (finding->blocks == 1 && site->allocations > 1)
		phrase_add(&text, " ", "(1 of %llu from there)", site->allocations);
	free(source);
	return text;
}

static char *tell_place(const struct finding *finding)
{
	char *homes = describe_nodes(&finding->usage.homes), *threads = describe_threads(finding);
	char *users = describe_nodes(&finding->usage.users), *text = NULL;

	phrase_add(&text, "", "on %s", homes ?: "an unknown node");
	if (finding_has_moved(finding))
		phrase_add(&text, ", ", "and pages moved");
	phrase_add(&text, "; ", "used from %s", users ?: "an unknown node");
	if (threads)
		phrase_add(&text, " ", "by %s", threads);
	free(homes);
	free(users);
	free(threads);
	return text;
}

static char *tell_cost(const struct finding *finding)
{
	const struct study *study = finding->study;
	const struct usage *usage = &finding->usage;
	u64 latency = study->query->totals.tally.latency;
	u64 inferred = finding_inferred_traffic(finding);
	char *text = NULL, *share;

	if (finding->pattern == PATTERN_FALSE_SHARING && !usage->stake) {
		share = describe_share(share_of(finding->falsely_shared,
						study->query->totals.tally.stores));
		phrase_add(&text, "", "%s of all stores", share);
	} else if (inferred) {
		share = describe_share(share_of(inferred, study->query->totals.accesses));
		phrase_add(&text, "", "%s of all accesses write lines that another node writes too; %s",
			   share, "the traffic is inferred, not measured");
	} else {
		share = describe_share(share_of(usage->crossings, study->crossings));
		phrase_add(&text, "", "%s of remote %s", share,
			   study->likely ? "samples" : "traffic");
	}
	if (usage->stake)
		phrase_add(&text, ", ", "%s of all latency",
			   PERCENT(usage->stake, latency));
	else if (!usage->tally.timed && !inferred)
		phrase_add(&text, "; ", "latency unknown");
	free(share);
	return text;
}

void story_of(struct story *story, const struct finding *finding)
{
	bool likely = finding->study->likely && pattern_is_fault(finding->pattern);
	struct advice advice;

	advise(&advice, finding);
	*story = (struct story){
		.title = describe_name(finding),
		.origin = tell_origin(finding),
		.touch = describe_first_touch(finding),
		.place = tell_place(finding),
		.cost = tell_cost(finding),
		.fix = advice.text,
		.effect = advice.effect,
	};
	phrase_add(&story->title, ": ", "%s%s", likely ? "likely " : "",
		   pattern_name(finding->pattern) ?: "pattern unknown");
	free(advice.call);
}

void story_free(struct story *story)
{
	free(story->title);
	free(story->origin);
	free(story->touch);
	free(story->place);
	free(story->cost);
	free(story->fix);
	free(story->effect);
}

char *story_run(const struct study *study)
{
	const struct query_totals *totals = &study->query->totals;
	const struct trace_info *info = study->query->info;

	return xasprintf("%s: %s over %.3f s (%s%s%s), 95%% intervals", info->name,
			 COUNTED(totals->tally.samples, "sample", "samples"),
			 (totals->last_time - totals->first_time) / 1e9,
			 info->machine.engine ?: "unknown engine",
			 study->emulated ? ", emulated" : "",
			 study->query->filtered ? ", filtered" : "");
}

char *story_remote(const struct study *study)
{
	const struct tally *run = &study->query->totals.tally;
	bool none = run->levelled && !run->local_dram && !run->remote_dram;
	char *pages = describe_share(share_of(run->remote, run->local + run->remote));
	char *dram = describe_share(share_of(run->remote_dram, run->local_dram + run->remote_dram));
	char *text = xasprintf("Remote pages: %s; remote DRAM traffic: %s", pages,
			       none ? "none" : dram);

	free(pages);
	free(dram);
	return text;
}

char *story_coverage(const struct study *study)
{
	const struct query *query = study->query;
	char *share = describe_share(share_of(query->totals.unattributed, query->totals.accesses));
	char *text = xasprintf("Unattributed: %s", share);

	if (study->kernel_unattributed)
		phrase_add(&text, ", ", "of which the kernel's %s",
			   PERCENT(study->kernel_unattributed, query->totals.unattributed));
	phrase_add(&text, "; ", "lost: %s", READABLE(study_lost_share(study)));
	free(share);
	return text;
}

static bool traffic_is_negligible(const struct study *study)
{
	u64 accesses = study->query->totals.accesses;

	return study->crossings <= HEALTHY_OF_ACCESSES * accesses ||
	       (study->crossings < MIN_COSTLY_SAMPLES &&
		share_of(study->crossings, accesses).low <= HANDFUL_OF_ACCESSES);
}

char *story_no_findings(const struct study *study, bool *healthy)
{
	const struct query_totals *totals = &study->query->totals;
	const char *likely = study->likely ? "likely " : "";
	char *share, *text;

	*healthy = false;
	if (study->doubt)
		return xstrdup("No advice can be given from these samples.");
	if (cuts_spoil_run(&study->cuts, totals->accesses))
		return xstrdup("No object that passes the filters whole stands out, but they may hide one that does.");
	*healthy = true;
	if (!study->crossings || share_of(study->crossings, study->misses).low <= HEALTHY_OF_MISSES)
		return xasprintf("Verdict: %snothing to fix. No object causes much remote traffic.",
				 likely);
	if (traffic_is_negligible(study))
		return xasprintf("Verdict: %snothing to fix. Only %llu of %llu sampled accesses cross nodes.",
				 likely, study->crossings, totals->accesses);
	*healthy = false;
	share = describe_share(share_of(study->crossings, study->misses));
	text = xasprintf("%s of the traffic is remote, but no object or site with enough samples stands out. Record for longer, or see --by mapping and --by function.",
			 share);
	free(share);
	return text;
}
