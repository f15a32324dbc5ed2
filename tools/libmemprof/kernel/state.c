// SPDX-License-Identifier: GPL-2.0
/* Reads a context's totals from its state page. */

#include <memprof/memprof.h>
#include <sys/mman.h>

const struct memprof_state_page *memprof_state_map(int context)
{
	void *page;

	/* The first call reads a file, which memprof_state_read() promises not to do. */
	memprof_now();
	page = mmap(NULL, sizeof(struct memprof_state_page), PROT_READ, MAP_SHARED, context, 0);
	if (page == MAP_FAILED)
		return NULL;
	return page;
}

void memprof_state_unmap(const struct memprof_state_page *page)
{
	if (page)
		munmap((void *)page, sizeof(*page));
}

void memprof_state_read(const struct memprof_state_page *page, struct memprof_sum *sum)
{
	__u64 since, now;
	__u32 sequence;

	/* The clock is read inside the loop, so that time spent switched out is never added. */
	do {
		sequence = __atomic_load_n(&page->sequence, __ATOMIC_ACQUIRE);
		since = page->running_since;
		*sum = page->sum;
		now = since ? memprof_now() : 0;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while ((sequence & 1) || sequence != __atomic_load_n(&page->sequence, __ATOMIC_RELAXED));
	if (now > since)
		sum->run_ns += now - since;
}
