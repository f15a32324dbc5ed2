// SPDX-License-Identifier: GPL-2.0
#include "verdict/turns.h"

/* Switches over switches by chance is about the share of samples in which the parties overlap. */
#define MAX_OVERLAP		0.25

/*
 * An emulator's CPUs are themselves time-sliced by the host, so that threads which run at once
 * seem to take turns. There, turns must be few or longer than a time slice.
 */
#define EMULATED_FEW_SWITCHES	12
#define EMULATED_MIN_TURN_NS	10000000

/* The mean of Wald and Wolfowitz's runs test. */
double switches_by_chance(const u64 *counts, size_t parties)
{
	double total = 0, squares = 0;

	for (size_t i = 0; i < parties; i++) {
		total += counts[i];
		squares += (double)counts[i] * counts[i];
	}
	return total ? total - squares / total : 0;
}

bool switches_are_rare(u64 switches, double by_chance)
{
	return switches <= MAX_OVERLAP * by_chance;
}

bool turns_are_taken(const struct turns *turns, double by_chance, bool emulated)
{
	if (!switches_are_rare(turns->switches, by_chance))
		return false;
	return !emulated || turns->switches <= EMULATED_FEW_SWITCHES ||
	       turns->busy / (turns->switches + 1) >= EMULATED_MIN_TURN_NS;
}
