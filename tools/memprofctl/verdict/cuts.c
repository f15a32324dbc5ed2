// SPDX-License-Identifier: GPL-2.0
#include "verdict/cuts.h"

#include "verdict/study.h"

static bool is_kept(const struct study *study, u32 object)
{
	return object < study->sketches.count && study->sketches.items[object].samples;
}

void cuts_settle(struct study *study)
{
	const struct replay *replay = study->query->replay;
	struct cuts *cuts = &study->cuts;
	DECLARE_VEC(bool, kept_processes) = {};

	if (!cuts->objects.count)
		return;
	/* The kernel's objects are those of process 0. What processes share tells of none. */
	for (u32 id = 1; id < study->sketches.count; id++) {
		const struct replay_object *object = replay_object(replay, id);

		if (is_kept(study, id) && object->kind != REPLAY_SHARED &&
		    object->kind != REPLAY_FILE)
			*vec_at(&kept_processes, object->process) = true;
	}
	for (u32 id = 1; id < cuts->objects.count; id++) {
		const struct replay_object *object = replay_object(replay, id);

		if (!is_kept(study, id) && !*vec_at(&kept_processes, object->process))
			continue;
		*vec_at(&cuts->sites, object->site) += cuts->objects.items[id];
		cuts->total += cuts->objects.items[id];
	}
	vec_free(&kept_processes);
}

void cuts_free(struct cuts *cuts)
{
	vec_free(&cuts->objects);
	vec_free(&cuts->sites);
}

static bool spoils(u64 cut, u64 kept)
{
	return cut > MAX_CUT * (cut + kept);
}

bool cuts_spoil_object(const struct cuts *cuts, u32 object, u64 kept)
{
	return object < cuts->objects.count && spoils(cuts->objects.items[object], kept);
}

bool cuts_spoil_site(const struct cuts *cuts, u32 site, u64 kept)
{
	return site < cuts->sites.count && spoils(cuts->sites.items[site], kept);
}

bool cuts_spoil_run(const struct cuts *cuts, u64 kept)
{
	return spoils(cuts->total, kept);
}
