// SPDX-License-Identifier: GPL-2.0
/* The containers of libmemprof/util, against plain arrays. */
#include <errno.h>

#include "tests/lib/tap.h"
#include "util/bisect.h"
#include "util/error.h"
#include "util/random.h"
#include "util/strtab.h"

static void hashmap_agrees_with_an_array(void)
{
	static u32 model[40000];
	struct hashmap map = {};
	u64 seed = 1, wrong = 0, present = 0, listed = 0;

	for (u32 step = 1; step <= 400000; step++) {
		u32 key = random_below(&seed, ARRAY_SIZE(model));

		wrong += hashmap_get(&map, (u64)(key / 4) << 12, key % 4) != model[key];
		model[key] = random_below(&seed, 4) ? step : 0;
		if (model[key])
			hashmap_set(&map, (u64)(key / 4) << 12, key % 4, step);
		else
			hashmap_remove(&map, (u64)(key / 4) << 12, key % 4);
	}
	for (size_t i = 0; i < ARRAY_SIZE(model); i++)
		present += !!model[i];
	hashmap_for_each(entry, &map)
		listed += model[(entry->key >> 12) * 4 + entry->subkey] == entry->value;
	equal("a hash map agrees with an array through sets and removals", 0, wrong);
	equal("it counts its entries", present, map.count);
	equal("it lists each once", present, listed);
	hashmap_free(&map);
}

static void strings_are_kept_once(void)
{
	struct strtab table = {};
	const char *first = strtab_keep(&table, "first");
	char name[16];

	for (int i = 0; i < 20000; i++) {
		snprintf(name, sizeof(name), "%d", i % 10000);
		strtab_add(&table, name);
	}
	equal("equal strings have one id", 10001, table.entries.count);
	check(first == strtab_keep(&table, "first"), "a string does not move as the table grows");
	check(!strtab_keep(&table, NULL) && !*strtab_keep(&table, ""),
	      "NULL is not the empty string");
	strtab_free(&table);
}

static void vectors_grow_and_splice(void)
{
	static const int expected[] = { 1, 7, 0, 4 };
	DECLARE_VEC(int, numbers) = {};

	vec_push(&numbers, 1);
	*vec_at(&numbers, 4) = 4;
	*vec_splice(&numbers, 1, 2, 1) = 7;
	check(numbers.count == 4 && !memcmp(numbers.items, expected, sizeof(expected)),
	      "a vector fills gaps with zeros, and splices");
	vec_free(&numbers);
}

static void bisect_finds_the_first(void)
{
	static const int sorted[] = { 1, 3, 3, 3, 8 };

	equal("bisect finds the first of equal items", 1, bisect(i, 5, sorted[i] < 3));
	equal("the place of one that is absent", 4, bisect(i, 5, sorted[i] < 4));
	equal("the end", 5, bisect(i, 5, sorted[i] < 9));
	equal("and the only place among none", 0, bisect(i, 0, sorted[i] < 9));
}

static void errors_take_context(void)
{
	struct error error;

	errno = ENOSPC;
	error_errno(&error, "cannot write %s", "a");
	equal("an error keeps errno", ENOSPC, error.code);
	error_set(&error, "import: %s", error.text);
	check(!strcmp(error.text, "import: cannot write a: No space left on device"),
	      "its text can be wrapped");
}

int main(void)
{
	hashmap_agrees_with_an_array();
	strings_are_kept_once();
	vectors_grow_and_splice();
	bisect_finds_the_first();
	errors_take_context();
	return finish();
}
