// SPDX-License-Identifier: GPL-2.0
/* The MemProf export: a folder of three files, none of which is replaced before all are whole. */
#include "cli/message.h"
#include "export/export.h"
#include "export/memprof.h"

static const struct {
	const char *name;
	int (*write)(struct query *query, FILE *out);
} files[] = {
	{ MP_SAMPLES_FILE, mp_write_samples },
	{ MP_EVENTS_FILE, mp_write_events },
	{ MP_ALLOCATIONS_FILE, mp_write_allocations },
};

int export_memprof(struct query *query, const char *path)
{
	struct output outputs[ARRAY_SIZE(files)];
	char *paths[ARRAY_SIZE(files)] = {};
	int status = output_make_folder(path, OUTPUT_PRIVATE);
	size_t opened = 0;

	while (!status && opened < ARRAY_SIZE(files)) {
		paths[opened] = xasprintf("%s/%s", path, files[opened].name);
		status = output_open(&outputs[opened], paths[opened], OUTPUT_PRIVATE);
		opened += !status;
	}
	for (size_t i = 0; i < opened && !status; i++) {
		status = files[i].write(query, outputs[i].stream);
		if (!status && (fflush(outputs[i].stream) || ferror(outputs[i].stream)))
			status = msg_error("cannot write %s: %m", paths[i]);
	}
	for (size_t i = 0; i < opened; i++) {
		if (status)
			output_discard(&outputs[i]);
		else
			status = output_close(&outputs[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		free(paths[i]);
	if (!status)
		msg_note("MemProf's format has no room for %s",
			 "frees, unmappings, first touches, call chains of samples, symbols or lost counts");
	return status;
}
