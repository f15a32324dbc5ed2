// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "filter/pattern.h"
#include "filter/settings.h"
#include "filter/sharing.h"
#include "util/vec.h"

#define SEVERAL U32_MAX

/* The four options that name parties. */
enum question { SHARED_THREADS, SHARED_PROCESSES, PRIVATE_THREAD, PRIVATE_PROCESS, NR_QUESTIONS };

static const struct text_list *const parties[NR_QUESTIONS] = {
	[SHARED_THREADS] = &filter_settings.shared_threads,
	[SHARED_PROCESSES] = &filter_settings.shared_processes,
	[PRIVATE_THREAD] = &filter_settings.private_thread,
	[PRIVATE_PROCESS] = &filter_settings.private_process,
};

/* A user is a thread's or process's id plus one, or SEVERAL; 0 until there is one. */
struct use {
	u32 thread, process;
	u32 named_thread, named_process;	/* among those that a shared- option names */
	u32 parties[NR_QUESTIONS];		/* a bit for each one that has used the object */
};

/* Which parties a thread is, for as long as it and its process keep their names. */
struct identity {
	bool known;
	const char *comm, *process_comm;
	u32 parties[NR_QUESTIONS];
};

struct sharing {
	const struct replay *replay;
	DECLARE_VEC(struct use, by_object);
	DECLARE_VEC(struct identity, by_thread);
};

struct sharing *sharing_new(const struct replay *replay)
{
	struct sharing *sharing = xcalloc(1, sizeof(*sharing));

	sharing->replay = replay;
	return sharing;
}

void sharing_free(struct sharing *sharing)
{
	if (!sharing)
		return;
	vec_free(&sharing->by_object);
	vec_free(&sharing->by_thread);
	free(sharing);
}

static u32 find_parties(const struct text_list *list, u32 id, const char *name, const char *path)
{
	char number[16];
	u32 found = 0;

	sprintf(number, "%u", id);
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i], number) || pattern_matches_comm(list->items[i], name) ||
		    pattern_matches(list->items[i], path))
			found |= BIT(i);
	return found;
}

static const struct identity *identify(struct sharing *sharing, const struct replay_sample *sample)
{
	const struct replay_process *process = replay_process(sharing->replay, sample->process);
	struct identity *who = vec_at(&sharing->by_thread, sample->thread);

	if (who->known && who->comm == sample->comm && who->process_comm == process->comm)
		return who;
	*who = (struct identity){ true, sample->comm, process->comm };
	for (int i = 0; i < NR_QUESTIONS; i++) {
		if (i == SHARED_THREADS || i == PRIVATE_THREAD)
			who->parties[i] =
				find_parties(parties[i], sample->raw.tid, who->comm, NULL);
		else
			who->parties[i] = find_parties(parties[i], sample->raw.pid, process->comm,
						       process->path);
	}
	return who;
}

static void add_user(u32 *user, u32 id)
{
	*user = !*user || *user == id + 1 ? id + 1 : SEVERAL;
}

void sharing_learn(struct sharing *sharing, const struct replay_sample *samples, size_t count)
{
	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		struct use *use = vec_at(&sharing->by_object, sample->object);
		const struct identity *who = identify(sharing, sample);

		add_user(&use->thread, sample->thread);
		add_user(&use->process, sample->process);
		if (who->parties[SHARED_THREADS])
			add_user(&use->named_thread, sample->thread);
		if (who->parties[SHARED_PROCESSES])
			add_user(&use->named_process, sample->process);
		for (int i = 0; i < NR_QUESTIONS; i++)
			use->parties[i] |= who->parties[i];
	}
}

/* A lone party shares with anyone; a name that many bear, like "worker*", may be that party. */
static bool is_shared(const struct use *use, enum question question, u32 named, u32 anyone)
{
	size_t count = parties[question]->count;

	return !count || (use->parties[question] == (1ULL << count) - 1 &&
			  (count == 1 ? anyone : named) == SEVERAL);
}

static bool is_private(const struct use *use, enum question question, u32 user)
{
	return !parties[question]->count || (use->parties[question] && user != SEVERAL);
}

bool sharing_accepts(const struct sharing *sharing, u32 object)
{
	const struct use *use;

	if (!object || object >= sharing->by_object.count)
		return false;
	use = &sharing->by_object.items[object];
	if (filter_settings.shared != filter_settings.private &&
	    (use->thread == SEVERAL ? filter_settings.private : filter_settings.shared))
		return false;
	return is_shared(use, SHARED_THREADS, use->named_thread, use->thread) &&
	       is_shared(use, SHARED_PROCESSES, use->named_process, use->process) &&
	       is_private(use, PRIVATE_THREAD, use->thread) &&
	       is_private(use, PRIVATE_PROCESS, use->process);
}
