// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "table/spelling.h"

#define BAR_WIDTH 24

/* A dump spells tens of numbers for each sample, and printf() would take most of its time. */
static inline char *spell_digits(uint64_t number, unsigned int base, struct spelling *room)
{
	char *start = room->text + sizeof(room->text) - 1;

	*start = '\0';
	do {
		*--start = "0123456789abcdef"[number % base];
		number /= base;
	} while (number);
	return start;
}

static const char *spell_real(double value, struct spelling *room)
{
	snprintf(room->text, sizeof(room->text), "%.10g", value);
	return room->text;
}

const char *cell_spell_exact(struct cell cell, struct spelling *room)
{
	switch (cell.type) {
	case CELL_BOOL:
		return cell.number ? "true" : "false";
	case CELL_COUNT:
	case CELL_BYTES:
	case CELL_TIME:
		return spell_digits(cell.number, 10, room);
	case CELL_ADDRESS:
		return memcpy(spell_digits(cell.number, 16, room) - 2, "0x", 2);
	case CELL_REAL:
	case CELL_PERCENT:
	case CELL_BAR:
		return spell_real(cell.real, room);
	default:
		return "";
	}
}

static void spell_bytes(uint64_t bytes, struct spelling *room)
{
	const char *prefix = "KMGTPE";
	double scaled = bytes / 1024.0;

	for (; scaled >= 1023.95; scaled /= 1024)
		prefix++;
	if (bytes < 1024)
		sprintf(room->text, "%" PRIu64 " B", bytes);
	else
		sprintf(room->text, "%.1f %ciB", scaled, *prefix);
}

/* Rounding never turns some into none, nor most into all. */
static void spell_percent(double percent, struct spelling *room)
{
	if (percent > 0 && percent < 0.05)
		snprintf(room->text, sizeof(room->text), "<0.1%%");
	else if (percent >= 99.95 && percent < 100)
		snprintf(room->text, sizeof(room->text), ">99.9%%");
	else
		snprintf(room->text, sizeof(room->text), "%.1f%%", percent);
}

static void spell_bar(double share, struct spelling *room)
{
	int length = share >= 1 ? BAR_WIDTH : share > 0 ? 1 + share * (BAR_WIDTH - 1) : 0;

	memset(room->text, '#', length);
	room->text[length] = '\0';
}

const char *cell_spell_readable(struct cell cell, struct spelling *room)
{
	switch (cell.type) {
	case CELL_UNKNOWN:
		return "-";
	case CELL_BOOL:
		return cell.number ? "yes" : "no";
	case CELL_BYTES:
		spell_bytes(cell.number, room);
		break;
	case CELL_TIME:
		sprintf(room->text, "%" PRIu64 ".%06" PRIu64 "s", cell.number / 1000000000,
			cell.number % 1000000000 / 1000);
		break;
	case CELL_REAL:
		snprintf(room->text, sizeof(room->text), "%.1f", cell.real);
		break;
	case CELL_PERCENT:
		spell_percent(cell.real, room);
		break;
	case CELL_BAR:
		spell_bar(cell.real, room);
		break;
	default:
		return cell_spell_exact(cell, room);
	}
	return room->text;
}

char *list_join(const char *const *list, const char *separator)
{
	size_t size = 1;
	char *joined, *end;

	for (size_t i = 0; list[i]; i++)
		size += strlen(list[i]) + strlen(separator);
	joined = xcalloc(size, 1);
	end = joined;
	for (size_t i = 0; list[i]; i++)
		end = stpcpy(stpcpy(end, i ? separator : ""), list[i]);
	return joined;
}
