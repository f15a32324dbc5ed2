// SPDX-License-Identifier: GPL-2.0
/* A ring set's memory and its descriptor: create, map, poll, close. */

#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/poll.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "context.h"
#include "members.h"
#include "ringset.h"

#define MIN_RING_SIZE		SZ_16K
#define MAX_RING_SIZE		SZ_256M
#define DEFAULT_WAKEUP_PERCENT	25
#define RING_GFP		(GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN)

static int plan_layout(struct memprof_rings *layout)
{
	size_t inputs = offsetof(struct memprof_rings, flags);
	int kind;

	if (layout->wakeup_percent > 100 ||
	    memchr_inv((char *)layout + inputs, 0, sizeof(*layout) - inputs))
		return -EINVAL;

	for (kind = 0; kind < MEMPROF_MAX_RING_KINDS; kind++) {
		u32 size = layout->size[kind];

		if (!size)
			continue;
		if (kind >= MEMPROF_NR_RING_KINDS || !is_power_of_2(size) ||
		    size < MIN_RING_SIZE || size > MAX_RING_SIZE)
			return -EINVAL;
		layout->offset[kind] = layout->cpu_stride;
		layout->cpu_stride += size;
	}
	layout->wakeup_percent = layout->wakeup_percent ?: DEFAULT_WAKEUP_PERCENT;
	layout->nr_cpus = nr_cpu_ids;
	layout->nr_kinds = MEMPROF_NR_RING_KINDS;
	layout->control_size = PAGE_ALIGN(sizeof(struct memprof_ring_control) *
					  MEMPROF_NR_RING_KINDS * nr_cpu_ids);
	layout->data_offset = layout->control_size;
	return 0;
}

static void wake_readers(struct irq_work *work)
{
	wake_up_all(&container_of(work, struct memprof_cpu_rings, wakeup)->set->readers);
}

static int alloc_cpu_rings(struct memprof_ringset *set, int cpu)
{
	int node = cpu_to_node(cpu), kind;
	struct memprof_cpu_rings *rings = kmalloc_node(sizeof(*rings), RING_GFP, node);

	if (!rings)
		return -ENOMEM;
	set->cpus[cpu] = rings;
	rings->set = set;
	init_irq_work(&rings->wakeup, wake_readers);

	for (kind = 0; kind < MEMPROF_NR_RING_KINDS; kind++) {
		struct memprof_ring *ring = &rings->ring[kind];
		u32 size = set->layout.size[kind];

		if (!size)
			continue;
		ring->data = __vmalloc_node(size, PAGE_SIZE, RING_GFP, node,
					    __builtin_return_address(0));
		if (!ring->data)
			return -ENOMEM;
		ring->control = &set->controls[cpu * MEMPROF_NR_RING_KINDS + kind];
		ring->size = size;
		ring->cpu = cpu;
		/* A ring is seldom full to the byte, so stay clear of that. */
		ring->watermark = min_t(u64, (u64)size * set->layout.wakeup_percent / 100,
					size - MIN_RING_SIZE / 2);
	}
	return 0;
}

static void free_ringset(struct memprof_ringset *set)
{
	int cpu, kind;

	for_each_possible_cpu(cpu) {
		struct memprof_cpu_rings *rings = set->cpus[cpu];

		if (!rings)
			continue;
		irq_work_sync(&rings->wakeup);
		for (kind = 0; kind < MEMPROF_NR_RING_KINDS; kind++)
			vfree(rings->ring[kind].data);
		if (rings->global)
			memprof_context_put(rings->global);
		kfree(rings);
	}
	vfree(set->controls);
	put_pid_ns(set->pid_ns);
	kvfree(set);
}

static int ringset_release(struct inode *inode, struct file *file)
{
	struct memprof_ringset *set = file->private_data;

	scoped_guard(mutex, &memprof_mutex)
		memprof_stop_members(set);
	/* For the event hooks. Freeing later would let a loop of closes outrun the limit. */
	synchronize_rcu();
	memprof_memlock_refund(&set->memlock);
	free_ringset(set);
	return 0;
}

static __poll_t ringset_poll(struct file *file, poll_table *wait)
{
	struct memprof_ringset *set = file->private_data;
	__poll_t events;
	int cpu, kind;

	poll_wait(file, &set->readers, wait);
	events = READ_ONCE(set->hung_up) ? EPOLLHUP : 0;
	for_each_possible_cpu(cpu) {
		for (kind = 0; kind < MEMPROF_NR_RING_KINDS; kind++) {
			struct memprof_ring *ring = &set->cpus[cpu]->ring[kind];

			if (ring->data && memprof_ring_ready(ring))
				return events | EPOLLIN | EPOLLRDNORM;
		}
	}
	return events;
}

/* What is at this offset of the descriptor: NULL in an impossible CPU's rings. */
static void *address_at(struct memprof_ringset *set, u64 offset)
{
	const struct memprof_rings *layout = &set->layout;
	struct memprof_cpu_rings *rings;
	int kind = 0;

	if (offset < layout->control_size)
		return (void *)set->controls + offset;

	offset -= layout->data_offset;
	rings = set->cpus[offset / layout->cpu_stride];
	offset %= layout->cpu_stride;
	while (offset >= layout->size[kind])
		offset -= layout->size[kind++];
	return rings ? rings->ring[kind].data + offset : NULL;
}

static int ringset_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct memprof_ringset *set = file->private_data;
	const struct memprof_rings *layout = &set->layout;
	bool control = vma->vm_pgoff < PHYS_PFN(layout->control_size);
	unsigned long i, end = PHYS_PFN(layout->control_size);
	int err;

	if (!control)
		end = PHYS_PFN(layout->data_offset + layout->cpu_stride * layout->nr_cpus);
	err = memprof_prepare_mapping(vma, end, control);

	for (i = 0; !err && i < vma_pages(vma); i++) {
		void *address = address_at(set, PFN_PHYS(vma->vm_pgoff + i));

		if (address)
			err = vm_insert_page(vma, vma->vm_start + i * PAGE_SIZE,
					     vmalloc_to_page(address));
		cond_resched();
	}
	return err;
}

static const struct file_operations ringset_operations = {
	.release = ringset_release,
	.poll = ringset_poll,
	.mmap = ringset_mmap,
};

struct memprof_ringset *memprof_ringset_of(struct file *file)
{
	return file && file->f_op == &ringset_operations ? file->private_data : NULL;
}

static struct file *populate(struct memprof_ringset *set)
{
	int cpu;

	set->controls = __vmalloc(set->layout.control_size, RING_GFP);
	if (!set->controls)
		return ERR_PTR(-ENOMEM);
	for_each_possible_cpu(cpu) {
		if (alloc_cpu_rings(set, cpu))
			return ERR_PTR(-ENOMEM);
	}
	return anon_inode_getfile("[memprof-rings]", &ringset_operations, set, O_RDWR);
}

/* Completes @layout, and returns a file that is not installed yet. */
struct file *memprof_ringset_create(struct memprof_rings *layout)
{
	struct memprof_rights rights;
	struct memprof_ringset *set;
	struct file *file;
	int err;

	err = memprof_get_rights(&rights) ?: plan_layout(layout);
	if (err)
		return ERR_PTR(err);
	layout->flags = rights.privileged ? MEMPROF_RINGS_PRIVILEGED : 0;

	set = kvzalloc(struct_size(set, cpus, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	if (!set)
		return ERR_PTR(-ENOMEM);
	set->layout = *layout;
	set->rights = rights;
	set->pid_ns = get_pid_ns(task_active_pid_ns(current));
	init_waitqueue_head(&set->readers);
	INIT_LIST_HEAD(&set->members);
	set->global_watch.set = set;

	err = memprof_memlock_charge(&set->memlock, PHYS_PFN(layout->control_size +
				     layout->cpu_stride * num_possible_cpus()));
	file = err ? ERR_PTR(err) : populate(set);
	if (IS_ERR(file)) {
		if (!err)
			memprof_memlock_refund(&set->memlock);
		free_ringset(set);
	}
	return file;
}
