// SPDX-License-Identifier: GPL-2.0
#include "html/plot.h"

#include "cli/plural.h"
#include "html/assets.h"
#include "html/markup.h"
#include "table/spelling.h"
#include "verdict/describe.h"

#define LEFT		70
#define WIDTH		960
#define HEIGHT		170
#define INSET		6
#define LANE		16
#define MAX_LANES	16
#define TIME_TICKS	4
/* Points are drawn in layers that each have every colour, so that no thread hides the others. */
#define LAYERS		8

enum { UNPLACED, LOCAL, REMOTE, NR_PLACES };

static const char *const place_names[] = { "unplaced", "local", "remote" };

struct plot {
	FILE *out;
	const struct points *points;
	u64 first, last, low, high;
	u32 threads[THREAD_COLOURS], nr_threads;
	bool more_threads;
	u16 nodes[MAX_LANES];
	u32 nr_nodes;
	u8 classes[MAX_POINTS];		/* colour, place and direction as one number */
};

#define NR_CLASSES ((THREAD_COLOURS + 1) * NR_PLACES * 2)

/* The busiest threads get the colours. */
static void choose_threads(struct plot *plot)
{
	struct hashmap counts = {};

	for (u32 i = 0; i < plot->points->count; i++) {
		u32 thread = plot->points->items[i].thread;

		hashmap_set(&counts, thread, 0, hashmap_get(&counts, thread, 0) + 1);
	}
	while (counts.count && plot->nr_threads < THREAD_COLOURS) {
		struct hashmap_entry busiest = {};
		u32 place = plot->nr_threads++;

		hashmap_for_each(entry, &counts)
			if (entry->value > busiest.value)
				busiest = *entry;
		hashmap_remove(&counts, busiest.key, 0);
		/* In order of id, so that a thread tends to keep its colour from plot to plot. */
		for (; place && plot->threads[place - 1] > busiest.key; place--)
			plot->threads[place] = plot->threads[place - 1];
		plot->threads[place] = busiest.key;
	}
	plot->more_threads = counts.count;
	hashmap_free(&counts);
}

static void measure(struct plot *plot)
{
	bool used[TRACE_MAX_NODES] = {};

	plot->first = U64_MAX;
	plot->low = U64_MAX;
	for (u32 i = 0; i < plot->points->count; i++) {
		const struct point *point = &plot->points->items[i];
		u32 colour = 0, place = point->local ? LOCAL : point->remote ? REMOTE : UNPLACED;

		plot->first = min(plot->first, point->time);
		plot->last = max(plot->last, point->time);
		plot->low = min(plot->low, point->offset);
		plot->high = max(plot->high, point->offset);
		if (point->node < TRACE_MAX_NODES)
			used[point->node] = true;
		while (colour < plot->nr_threads && plot->threads[colour] != point->thread)
			colour++;
		plot->classes[i] = (colour * NR_PLACES + place) * 2 + point->store;
	}
	/* Whole lines, so that false sharing shows as rows within one. */
	plot->low = plot->low < plot->high / 8 ? 0 : plot->low & -(u64)LINE_SIZE;
	plot->high |= LINE_SIZE - 1;
	for (u32 node = 0; node < TRACE_MAX_NODES && plot->nr_nodes < MAX_LANES; node++)
		if (used[node])
			plot->nodes[plot->nr_nodes++] = node;
}

static int scale(u64 value, u64 low, u64 high, int room)
{
	return INSET + (double)(value - low) / ((high - low) ?: 1) * (room - 2 * INSET);
}

static int lane_top(u32 lane)
{
	return HEIGHT + INSET + lane * LANE;
}

static void draw_point(const struct plot *plot, const struct point *point, bool in_lane)
{
	int x = LEFT + scale(point->time, plot->first, plot->last, WIDTH);
	int y = HEIGHT - scale(point->offset, plot->low, plot->high, HEIGHT);

	if (!in_lane && point->store)
		fprintf(plot->out, "M%d %dh6m-3-3v6", x - 3, y);
	else if (!in_lane)
		fprintf(plot->out, "M%d %dh0", x, y);
	for (u32 lane = 0; in_lane && lane < plot->nr_nodes; lane++)
		if (plot->nodes[lane] == point->node)
			fprintf(plot->out, "M%d %dv%d", x, lane_top(lane), LANE - 4);
}

static void draw_layer(const struct plot *plot, u32 layer, u32 class, bool in_lane)
{
	bool begun = false;

	for (u32 i = layer; i < plot->points->count; i += LAYERS) {
		if (plot->classes[i] != class)
			continue;
		if (!begun)
			fprintf(plot->out, "<path class=\"t%u %s %s\" d=\"", class / 2 / NR_PLACES,
				place_names[class / 2 % NR_PLACES],
				in_lane ? "lane" : class % 2 ? "store" : "load");
		begun = true;
		draw_point(plot, &plot->points->items[i], in_lane);
	}
	if (begun)
		fputs("\"/>\n", plot->out);
}

static void draw_label(FILE *out, const char *class, int x, int y, const char *text)
{
	fprintf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">%s</text>\n", class, x, y, text);
}

static void draw_frame(const struct plot *plot, u64 origin)
{
	static const char box[] = "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n";
	/* The ends of a narrow range would round to one size. */
	struct cell (*offset)(uint64_t) = plot->low ? cell_address : cell_bytes;
	double span = plot->last - plot->first;
	int decimals = 1;
	char text[64];

	fprintf(plot->out, box, LEFT, 0, WIDTH, HEIGHT);
	draw_label(plot->out, "end", LEFT - INSET, 12, READABLE(offset(plot->high + 1)));
	draw_label(plot->out, "end", LEFT - INSET, HEIGHT / 2, "offset");
	draw_label(plot->out, "end", LEFT - INSET, HEIGHT - 3, READABLE(offset(plot->low)));
	for (u32 lane = 0; lane < plot->nr_nodes; lane++) {
		fprintf(plot->out, box, LEFT, lane_top(lane), WIDTH, LANE - 4);
		snprintf(text, sizeof(text), "node %u", plot->nodes[lane]);
		draw_label(plot->out, "end", LEFT - INSET, lane_top(lane) + 10, text);
	}
	for (double unit = 1e10; unit > span && decimals < 9; unit /= 10)
		decimals++;
	for (int tick = 0; tick <= TIME_TICKS; tick++) {
		snprintf(text, sizeof(text), "%.*f s", decimals,
			 (plot->first - origin + span * tick / TIME_TICKS) / 1e9);
		draw_label(plot->out, tick == TIME_TICKS ? "end" : tick ? "middle" : "start",
			   LEFT + scale(tick, 0, TIME_TICKS, WIDTH),
			   lane_top(plot->nr_nodes) + 10, text);
	}
}

static void draw_key(FILE *out, const char *group, const char *class, const char *text)
{
	fprintf(out, "<span class=%s><i class=%s>&#9632;</i> ", group, class);
	html_text(out, text);
	fputs("</span>\n", out);
}

static void draw_legend(const struct plot *plot, const struct replay *replay)
{
	fputs("<p class=\"legend note\">", plot->out);
	for (u32 i = 0; i < plot->nr_threads + plot->more_threads; i++) {
		char *name = i < plot->nr_threads ? describe_task(replay, plot->threads[i]) : NULL;
		char class[] = { 't', '0' + i, '\0' };

		draw_key(plot->out, "threads", class, name ?: "other threads");
		free(name);
	}
	draw_key(plot->out, "places", "local", "local page");
	draw_key(plot->out, "places", "remote", "remote page");
	fprintf(plot->out, "<span>&bull; load</span><span>+ store</span>\n");
	fprintf(plot->out, "<span>%u of %s</span></p>\n", plot->points->count,
		COUNTED(plot->points->seen, "sample", "samples"));
}

void html_plot(FILE *out, const struct finding *finding, const struct points *points)
{
	const struct query *query = finding->study->query;
	struct plot plot = { .out = out, .points = points };

	choose_threads(&plot);
	measure(&plot);
	fprintf(out, "<svg viewBox=\"0 0 %d %d\" role=img aria-label=\"Address against time\">\n",
		LEFT + WIDTH, lane_top(plot.nr_nodes) + LANE);
	draw_frame(&plot, query->info->first_time);
	for (u32 layer = 0; layer < LAYERS; layer++) {
		for (u32 i = 0; i < NR_CLASSES; i++) {
			u32 class = layer % 2 ? i : NR_CLASSES - 1 - i;

			draw_layer(&plot, layer, class, false);
			draw_layer(&plot, layer, class, true);
		}
	}
	fputs("</svg>\n", out);
	draw_legend(&plot, query->replay);
}
