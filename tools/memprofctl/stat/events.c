// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>
/* Or libpfm4 would declare the kernel's structures a second time. */
#define __PERFMON_PERF_EVENT_H__
#include <perfmon/pfmlib_perf_event.h>

#include "cli/message.h"
#include "stat/events.h"

static int encode(struct event *event)
{
	pfm_perf_encode_arg_t encoding = { .attr = event->attr, .size = sizeof(encoding) };
	int result = pfm_initialize();

	if (result != PFM_SUCCESS)
		return msg_error("libpfm4 knows no events on this machine: %s; leave out -e",
				 pfm_strerror(result));
	result = pfm_get_os_event_encoding(event->name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
					   &encoding);
	if (result != PFM_SUCCESS)
		return msg_usage("-e %s: %s; use libpfm4's names for this processor, or generic ones such as cycles and page-faults",
				 event->name, pfm_strerror(result));
	event->attr->size = sizeof(*event->attr);
	/* Some processors refuse these bits, and nobody asked for them. */
	event->attr->exclude_guest = 0;
	event->attr->exclude_hv = 0;
	return 0;
}

static int add_event(struct events *events, const char *name, int length, unsigned int group)
{
	struct event event = {
		.name = xasprintf("%.*s", length, name),
		.group = group,
		.attr = xcalloc(1, sizeof(*event.attr)),
	};

	vec_push(&events->list, event);
	if (events->list.count > MAX_EVENTS)
		return msg_usage("-e: at most %d events can be counted", MAX_EVENTS);
	for (size_t i = 0; i + 1 < events->list.count; i++) {
		if (!strcmp(events->list.items[i].name, event.name))
			return msg_usage("-e %s: the event is named twice", event.name);
	}
	return encode(&event);
}

static int parse_word(struct events *events, const char *word)
{
	unsigned int group = 0;
	bool braced = false, new_group = true;

	for (const char *at = word;; at++) {
		size_t length;
		int status;

		if (*at == '{' && !braced) {
			braced = true;
			new_group = true;
			at++;
		}
		length = strcspn(at, ",{}");
		if (!length)
			break;
		if (new_group && events->list.count)
			group = events->list.items[events->list.count - 1].group + 1;
		status = add_event(events, at, length, group);
		if (status)
			return status;
		at += length;
		new_group = *at == '}' && braced;
		if (new_group) {
			braced = false;
			at++;
		}
		if (!*at && !braced)
			return 0;
		if (*at != ',')
			break;
	}
	return msg_usage("-e %s: expected events as in a,b or groups as in {a,b},{c,d}", word);
}

int events_parse(struct events *events, const struct text_list *words)
{
	int status = 0;

	for (size_t i = 0; i < words->count && !status; i++)
		status = parse_word(events, words->items[i]);
	return status;
}

void events_free(struct events *events)
{
	vec_for_each(event, &events->list) {
		free(event->name);
		free(event->attr);
	}
	vec_free(&events->list);
}
