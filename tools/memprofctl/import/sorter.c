// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "import/sorter.h"
#include "util/io.h"

#define MAX_HELD	(30U << 20)
#define MIN_RELEASE	(8U << 20)	/* less is held, and so sorted whatever was promised */
#define WRITE_SIZE	(1024U * 1024)

static int compare_entries(const void *left, const void *right)
{
	const struct sorter_entry *a = left, *b = right;

	return compare_u64(a->key, b->key) ?: compare_u64(a->offset, b->offset);
}

static void sort_entries(struct sorter *sorter)
{
	if (sorter->disordered)
		vec_sort(&sorter->entries, compare_entries);
	sorter->disordered = false;
}

static void write_spare(struct sorter *sorter, struct input *run)
{
	if (!sorter->failure && write_all(run->fd, sorter->spare.items, sorter->spare.count))
		sorter->failure = errno;
	run->end += sorter->spare.count;
	sorter->spare.count = 0;
}

/* The runs follow each other in one file. */
static void spill(struct sorter *sorter)
{
	struct sorter_run *run = vec_add(&sorter->runs);

	if (sorter->runs.count > 1) {
		run->input.fd = run[-1].input.fd;
		run->input.offset = run[-1].input.end;
		run->input.end = run[-1].input.end;
	} else {
		run->input.fd = create_nameless_file();
		if (run->input.fd < 0)
			sorter->failure = errno;
	}
	sort_entries(sorter);
	sorter->spare.count = 0;
	vec_for_each(entry, &sorter->entries) {
		bytes_put(&sorter->spare, entry, sizeof(*entry));
		bytes_put(&sorter->spare, sorter->items.items + entry->offset, entry->size);
		if (sorter->spare.count >= WRITE_SIZE)
			write_spare(sorter, &run->input);
	}
	write_spare(sorter, &run->input);
	sorter->entries.count = 0;
	sorter->items.count = 0;
}

void *sorter_add(struct sorter *sorter, u64 key, size_t size)
{
	size_t count = sorter->entries.count;

	size = 8 * DIV_ROUND_UP(size, 8);
	if (sorter->items.count + size > MAX_HELD)
		spill(sorter);
	else if (count && key < sorter->entries.items[count - 1].key)
		sorter->disordered = true;
	vec_push(&sorter->entries, (struct sorter_entry){ key, sorter->items.count, size });
	return vec_extend(&sorter->items, size);
}

static void emit_held(struct sorter *sorter, u64 last_key)
{
	struct bytes old = sorter->items;
	size_t kept = 0;

	sort_entries(sorter);
	sorter->items = sorter->spare;
	sorter->items.count = 0;
	vec_for_each(entry, &sorter->entries) {
		const u8 *item = old.items + entry->offset;

		if (entry->key <= last_key) {
			sorter->emit(sorter, item);
			continue;
		}
		entry->offset = sorter->items.count;
		bytes_put(&sorter->items, item, entry->size);
		sorter->entries.items[kept++] = *entry;
	}
	sorter->entries.count = kept;
	sorter->spare = old;
}

void sorter_release(struct sorter *sorter, u64 key)
{
	/* Each release costs a pass over all that is held, so enough must have come since. */
	if (!sorter->runs.count && sorter->items.count >= max(sorter->next_release, MIN_RELEASE)) {
		emit_held(sorter, key);
		sorter->next_release = 2 * sorter->items.count;
	}
}

static bool advance(struct sorter_run *run)
{
	const u8 *entry = input_take(&run->input, sizeof(run->next));

	if (entry)
		memcpy(&run->next, entry, sizeof(run->next));
	return entry;
}

static bool precedes(const struct sorter_run *a, const struct sorter_run *b)
{
	return a->next.key < b->next.key || (a->next.key == b->next.key && a < b);
}

static void sift_down(struct sorter_run **heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		struct sorter_run *parent = heap[at];

		child += child + 1 < count && precedes(heap[child + 1], heap[child]);
		if (!precedes(heap[child], parent))
			break;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

static void merge_runs(struct sorter *sorter)
{
	struct sorter_run **heap = xcalloc(sorter->runs.count, sizeof(*heap));
	size_t count = 0;

	vec_for_each(run, &sorter->runs) {
		if (advance(run))
			heap[count++] = run;
	}
	for (size_t i = count; i--;)
		sift_down(heap, count, i);
	while (count) {
		const u8 *item = input_take(&heap[0]->input, heap[0]->next.size);

		if (item)
			sorter->emit(sorter, item);
		if (!item || !advance(heap[0]))
			heap[0] = heap[--count];
		sift_down(heap, count, 0);
	}
	vec_for_each(run, &sorter->runs)
		sorter->failure = sorter->failure ?: run->input.failure;
	free(heap);
}

void sorter_finish(struct sorter *sorter)
{
	if (!sorter->runs.count) {
		emit_held(sorter, U64_MAX);
		return;
	}
	spill(sorter);
	if (!sorter->failure)
		merge_runs(sorter);
}

void sorter_free(struct sorter *sorter)
{
	if (sorter->runs.count && sorter->runs.items->input.fd >= 0)
		close(sorter->runs.items->input.fd);
	vec_for_each(run, &sorter->runs)
		input_free(&run->input);
	vec_free(&sorter->runs);
	vec_free(&sorter->entries);
	vec_free(&sorter->items);
	vec_free(&sorter->spare);
}
