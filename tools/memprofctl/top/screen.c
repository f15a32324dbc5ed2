// SPDX-License-Identifier: GPL-2.0
#define NCURSES_NOMACROS
#include <curses.h>
#include <locale.h>
#include <unistd.h>

#include "cli/message.h"
#include "render/formats.h"
#include "table/spelling.h"
#include "top/screen.h"

/* The list keeps its title, its heading and some rows; all else makes way in a low window. */
#define MIN_LIST_LINES	5
#define CONTROL_L	'\f'
#define KEYS		"q quit  p/t/m view  s sort  n nodes  c cumulative  z zero  space pause"

static SCREEN *terminal;

int screen_open(void)
{
	setlocale(LC_CTYPE, "");
	terminal = newterm(NULL, stdout, stdin);
	if (!terminal)
		return msg_error("the terminal type '%s' is unknown; set TERM, to xterm for example",
				 getenv("TERM") ?: "");
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(25);
	curs_set(0);
	return 0;
}

void screen_close(void)
{
	endwin();
	delscreen(terminal);
}

/* Frees @text, which must be safe. Inserting cuts a line at the edge; adding would wrap it. */
static void put_line(int line, attr_t style, char *text)
{
	attrset(style);
	mvinsstr(line, 0, text);
	attrset(A_NORMAL);
	free(text);
}

/* The renderer makes names safe and fits the columns. Returns the line after the table. */
static int put_table(int line, const struct table *table)
{
	char *text, *rest, *row;
	size_t size;
	FILE *out = alloc_checked(open_memstream(&text, &size));

	text_render_table(out, table, COLS);
	fclose(out);
	for (rest = text; (row = strsep(&rest, "\n")) && rest; line++)
		put_line(line, row == text ? A_UNDERLINE : A_NORMAL, xstrdup(row));
	free(text);
	return line;
}

static char *headline(const struct screen_state *state, const struct frame *frame)
{
	const struct memprof_sum *sum = frame->sum;
	char unresolved[80] = "";

	if (!frame->span)
		return xstrdup("memprof top: waiting for samples");
	if (frame->user_ticks)
		snprintf(unresolved, sizeof(unresolved), ", %s without an address",
			 PERCENT(sum->unresolved, frame->user_ticks));
	return xasprintf("%s%s samples in %s %.1f s, %s lost%s%s%s%s (%s%s)",
			 state->paused ? "PAUSED  " : "",
			 READABLE(cell_count(frame->activity->total.samples)),
			 state->cumulative ? "all" : "the last", frame->span / 1e9,
			 READABLE(cell_count(sum->lost)), unresolved,
			 sum->throttles ? ", throttled" : "",
			 sum->forbidden_ns ? ", some CPUs forbidden" : "",
			 sum->missed_threads ? ", some threads missed" : "", frame->machine->engine,
			 frame->machine->flags & TRACE_EMULATED ? ", emulated" : "");
}

static char *shares(const struct tally *total)
{
	return xasprintf("Remote: %s of pages, %s of DRAM traffic",
			 PERCENT(total->remote, total->local + total->remote),
			 PERCENT(total->remote_dram, total->local_dram + total->remote_dram));
}

/* A matrix is shown whole or not at all. */
static int put_matrix(int line, int end, const struct frame *frame)
{
	struct document document = {};

	matrix_add_grid(&frame->activity->matrix, frame->machine, MATRIX_PAGES, &document);
	for (struct section *section = document.sections; section; section = section->next) {
		if (section->text || !section->table.row_count ||
		    line + (int)section->table.row_count + 3 > end)
			continue;
		put_line(line, A_BOLD, xstrdup(section->title));
		line = put_table(line + 1, &section->table) + 1;
	}
	document_free(&document);
	return line;
}

static void put_list(int line, int end, struct screen_state *state, const struct frame *frame)
{
	size_t count = frame->activity->views[state->view].rows.count;
	struct table table = {};

	if (end - line > 2)
		put_line(line++, A_BOLD, panel_title(state->view, state->order));
	state->page_rows = max(end - line - 1, 1);
	state->first_row = min(state->first_row, count - min(count, state->page_rows));
	panel_fill(&table, frame->activity, state->view, state->order, state->first_row,
		   state->page_rows);
	if (table.row_count)
		put_table(line, &table);
	else if (frame->span)
		put_line(line, A_NORMAL, xstrdup("No samples."));
	table_free(&table);
}

void screen_draw(struct screen_state *state, const struct frame *frame)
{
	int line = 0, end = LINES;

	erase();
	if (end > MIN_LIST_LINES || !frame->span)
		put_line(line++, A_BOLD, headline(state, frame));
	if (end - line > MIN_LIST_LINES)
		put_line(--end, A_REVERSE, xstrdup(KEYS));
	if (end - line > MIN_LIST_LINES + 1 && frame->span) {
		put_line(line, A_NORMAL, shares(&frame->activity->total));
		line += 2;
	}
	if (!state->hide_matrix && frame->activity->total.samples)
		line = put_matrix(line, end - MIN_LIST_LINES, frame);
	put_list(line, end, state, frame);
	refresh();
}

static void choose_view(struct screen_state *state, enum view view)
{
	state->view = view;
	state->first_row = 0;
}

static unsigned int take_key(struct screen_state *state, int key)
{
	switch (key) {
	case 'q':
		return SCREEN_QUIT;
	case 'z':
		return SCREEN_RESET | SCREEN_REDRAW;
	case 'p':
		choose_view(state, VIEW_PROCESSES);
		break;
	case 't':
		choose_view(state, VIEW_THREADS);
		break;
	case 'm':
		choose_view(state, VIEW_MAPPINGS);
		break;
	case '\t':
		choose_view(state, (state->view + 1) % NR_VIEWS);
		break;
	case 's':
		state->order = (state->order + 1) % NR_ORDERS;
		break;
	case 'n':
		state->hide_matrix = !state->hide_matrix;
		break;
	case 'c':
		state->cumulative = !state->cumulative;
		break;
	case ' ':
		state->paused = !state->paused;
		break;
	case KEY_DOWN:
	case KEY_NPAGE:
		state->first_row += key == KEY_DOWN ? 1 : state->page_rows;
		break;
	case KEY_UP:
	case KEY_PPAGE:
		state->first_row -= min(state->first_row, key == KEY_UP ? 1 : state->page_rows);
		break;
	case CONTROL_L:
	case KEY_RESIZE:
		clearok(stdscr, true);
		break;
	}
	return SCREEN_REDRAW;
}

unsigned int screen_take_keys(struct screen_state *state)
{
	unsigned int requests = 0;
	int key;

	/* A terminal that has hung up is always readable, and gives no key. */
	if (!isatty(STDIN_FILENO))
		return SCREEN_QUIT;
	while ((key = getch()) != ERR)
		requests |= take_key(state, key);
	return requests;
}
