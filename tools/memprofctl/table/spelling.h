/* SPDX-License-Identifier: GPL-2.0 */
/* How a cell is spelt, for people and for programs. */
#ifndef TABLE_SPELLING_H
#define TABLE_SPELLING_H

#include "table/table.h"

struct spelling {
	char text[48];
};

static inline bool cell_is_textual(struct cell cell)
{
	return cell.type == CELL_TEXT || cell.type == CELL_LIST;
}

/* These two take any cell but a textual one, and return text that lives in @room. */
const char *cell_spell_exact(struct cell cell, struct spelling *room);
const char *cell_spell_readable(struct cell cell, struct spelling *room);

/* For a sentence: READABLE(cell_bytes(size)) lasts until the end of the enclosing block. */
#define READABLE(cell) cell_spell_readable(cell, &(struct spelling){})
#define PERCENT(part, whole) READABLE(cell_percent(part, whole))

/* What every command says of the timer engine. It takes a share. */
#define UNRESOLVED_NOTE "%s of the timer's ticks in user mode gave no address"

/* The items of @list with @separator between them, for the caller to free. */
char *list_join(const char *const *list, const char *separator);

#endif
