// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernel/regions_counter.h"

const struct perf_event_mmap_page *region_counter_open(u32 type, u64 config)
{
	/* Pinned, since a count over a short region cannot be scaled. */
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.pinned = 1,
		.exclude_kernel = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	const struct perf_event_mmap_page *page;

	if (fd < 0)
		return NULL;
	/* The mapping keeps the event alive. */
	page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	close(fd);
	if (page == MAP_FAILED)
		return NULL;
	if (page->cap_user_rdpmc)
		return page;
	region_counter_close(page);
	return NULL;
}

void region_counter_close(const struct perf_event_mmap_page *page)
{
	if (page)
		munmap((void *)page, getpagesize());
}

bool region_counter_read(const struct perf_event_mmap_page *page, u64 *value)
{
#if __has_builtin(__builtin_ia32_rdpmc)
	u32 sequence, index, unused;

	/* The kernel rewrites the page only while this thread is interrupted. */
	do {
		sequence = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		index = page->index;
		if (!page->cap_user_rdpmc || !index)
			return false;
		/* The counter is narrower than 64 bits, and signed. */
		unused = 64 - page->pmc_width;
		*value = (s64)(__builtin_ia32_rdpmc(index - 1) << unused) >> unused;
		*value += page->offset;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
	} while (sequence != __atomic_load_n(&page->lock, __ATOMIC_RELAXED));
	return true;
#else
	return false;
#endif
}
