// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "verdict/stats.h"

#define Z_95 1.959964

/* Wilson's score interval: unlike the normal one, it stays honest at 0% and 100%. */
static struct share wilson(u64 part, u64 whole, double z)
{
	double n = whole, p, centre, reach;

	if (!whole)
		return (struct share){ NAN, NAN, NAN };
	p = part / n;
	centre = (p + z * z / (2 * n)) / (1 + z * z / n);
	reach = z * sqrt(p * (1 - p) / n + z * z / (4 * n * n)) / (1 + z * z / n);
	return (struct share){ p, part ? centre - reach : 0, part < whole ? centre + reach : 1 };
}

struct share share_of(u64 part, u64 whole)
{
	return wilson(part, whole, Z_95);
}

/* The deviation that a normal variable exceeds, either way, with the given chance. */
static double normal_bound(double chance)
{
	double low = 0, high = 10;

	while (high - low > 0.000001) {
		double middle = (low + high) / 2;

		if (erfc(middle / M_SQRT2) > chance)
			low = middle;
		else
			high = middle;
	}
	return high;
}

/* Newcombe's interval, with Bonferroni's correction: of 100 unchanged rows, 5 would else alarm. */
struct share share_change(u64 part_a, u64 whole_a, u64 part_b, u64 whole_b,
			  u64 tests)
{
	double z = normal_bound(0.05 / (tests ?: 1));
	struct share a = wilson(part_a, whole_a, z), b = wilson(part_b, whole_b, z);
	double change = b.value - a.value;

	return (struct share){
		.value = change,
		.low = change - hypot(b.value - b.low, a.high - a.value),
		.high = change + hypot(b.high - b.value, a.value - a.low),
	};
}
