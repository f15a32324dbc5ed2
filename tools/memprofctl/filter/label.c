// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cli/message.h"
#include "filter/label.h"

char *object_label(const struct replay *replay, u32 object)
{
	const struct replay_object *found = replay_object(replay, object);
	const char *name = found->name ?: UNKNOWN_NAME;

	if (!object)
		return NULL;
	if (found->kind == REPLAY_HEAP)
		return xasprintf("%s#%llu", name, found->serial);
	return xstrdup(name);
}

char *source_label(const char *file, u32 line)
{
	if (!file)
		return NULL;
	return line ? xasprintf("%s:%u", basename(file), line) : xstrdup(basename(file));
}
