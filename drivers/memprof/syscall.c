// SPDX-License-Identifier: GPL-2.0
/* sys_memprof: copies arguments in and out, finds the descriptor, and delegates. */

#include <linux/file.h>
#include <linux/slab.h>
#include <linux/syscalls.h>
#include <linux/uaccess.h>
#include <asm/tsc.h>

#include "control.h"
#include "cpu.h"
#include "engine.h"
#include "global.h"
#include "marshal.h"
#include "members.h"
#include "settings.h"
#include "virtual.h"

/* The words are copied once, so user space cannot change them after a check. */
static int copy_in(const struct memprof_layout *layout, void *object,
		   struct memprof_buffer __user *buffer)
{
	u32 count, *words;
	int err;

	if (get_user(count, &buffer->rdsize))
		return -EFAULT;
	if (count > MEMPROF_MAX_WORDS)
		return -EPROTO;
	words = memdup_array_user(buffer->words, count, sizeof(*words));
	if (IS_ERR(words))
		return PTR_ERR(words);
	err = memprof_unmarshal(layout, object, words, count, false);
	kfree(words);
	return err;
}

static int copy_out(const struct memprof_layout *layout, const void *object,
		    struct memprof_buffer __user *buffer)
{
	u32 *words __free(kfree) = kmalloc_array(MEMPROF_MAX_WORDS, sizeof(u32), GFP_KERNEL);
	u32 room;
	int count;

	if (!words)
		return -ENOMEM;
	if (get_user(room, &buffer->wrsize))
		return -EFAULT;
	count = memprof_marshal(layout, object, words, min_t(u32, room, MEMPROF_MAX_WORDS));
	if (count < 0)
		return count;
	if (copy_to_user(buffer->words, words, count * sizeof(*words)))
		return -EFAULT;
	return put_user(count, &buffer->rdsize);
}

static int get_info(void __user *arg)
{
	struct memprof_info info = {
		.abi_version = MEMPROF_ABI_VERSION,
		.features = (IS_ENABLED(CONFIG_MEMPROF_VIRTUAL) ? MEMPROF_HAS_VIRTUAL : 0) |
			    (IS_ENABLED(CONFIG_MEMPROF_GLOBAL) ? MEMPROF_HAS_GLOBAL : 0),
		.cpu_family = boot_cpu_data.x86,
		.cpu_model = boot_cpu_data.x86_model,
		.cpu_khz = cpu_khz,
		.nr_cpus = nr_cpu_ids,
		.clock = CLOCK_MONOTONIC_RAW,
		.max_cpu_percent = READ_ONCE(memprof_max_cpu_percent),
	};

	memprof_describe_engines(&info);
	return copy_out(&memprof_info_layout, &info, arg);
}

static int get_cpus(const struct cpumask *cpus, struct memprof_cpu_mask __user *mask)
{
	u32 room, needed = DIV_ROUND_UP(nr_cpu_ids, 32);

	if (get_user(room, &mask->nrwords) || put_user(needed, &mask->nrwords))
		return -EFAULT;
	if (room < needed)
		return -EOVERFLOW;
	/* On x86 a bitmap of longs is also one of 32-bit words. */
	return copy_to_user(mask->mask, cpumask_bits(cpus), needed * sizeof(u32)) ? -EFAULT : 0;
}

static struct file *create_rings(void __user *arg)
{
	struct memprof_rings layout;
	struct file *file;
	int err = copy_in(&memprof_rings_layout, &layout, arg);

	if (err)
		return ERR_PTR(err);
	file = memprof_ringset_create(&layout);
	if (IS_ERR(file))
		return file;
	err = copy_out(&memprof_rings_layout, &layout, arg);
	if (err) {
		fput(file);
		return ERR_PTR(err);
	}
	return file;
}

static int new_descriptor(unsigned int cmd, int whom, void __user *arg)
{
	struct file *file = ERR_PTR(-EOPNOTSUPP);
	int fd = get_unused_fd_flags(O_CLOEXEC);

	if (fd < 0)
		return fd;
	if (cmd == MEMPROF_RINGS_CREATE)
		file = create_rings(arg);
	else if (IS_ENABLED(CONFIG_MEMPROF_VIRTUAL))
		file = memprof_virtual_open(whom, cmd == MEMPROF_CREAT);
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

static int set_control(struct memprof_handle *handle, void __user *arg)
{
	struct file *rings __free(fput) = NULL;
	struct memprof_control control;
	int err;

	err = copy_in(&memprof_control_layout, &control, arg) ?: memprof_check_control(&control);
	if (err)
		return err;
	if (control.flags & MEMPROF_F_CGROUP)
		return -EINVAL;
	if (control.flags & MEMPROF_F_RINGS) {
		rings = fget(control.rings_fd);
		if (!memprof_ringset_of(rings))
			return -EBADF;
	}

	guard(mutex)(&memprof_mutex);
	return memprof_virtual_control(handle, &control, memprof_ringset_of(rings));
}

static int read_control(struct memprof_context *ctx, void __user *arg)
{
	struct memprof_control control;

	scoped_guard(mutex, &memprof_mutex)
		control = ctx->control;
	return copy_out(&memprof_control_layout, &control, arg);
}

static int context_command(unsigned int cmd, struct file *file, void __user *arg)
{
	struct memprof_handle *handle = memprof_handle_of(file);

	if (!handle)
		return -EBADF;
	if (cmd == MEMPROF_CONTROL)
		return set_control(handle, arg);
	if (cmd == MEMPROF_READ_CONTROL)
		return read_control(handle->ctx, arg);

	guard(mutex)(&memprof_mutex);
	if (cmd == MEMPROF_IRESUME)
		return memprof_overflow_resume(handle->ctx);
	memprof_unlink(handle->ctx);
	return 0;
}

static int read_sum(struct file *file, void __user *arg)
{
	struct memprof_ringset *set = memprof_ringset_of(file);
	struct memprof_handle *handle = NULL;
	struct memprof_sum sum;

	if (IS_ENABLED(CONFIG_MEMPROF_VIRTUAL))
		handle = memprof_handle_of(file);
	if (!set && !handle)
		return -EBADF;

	scoped_guard(mutex, &memprof_mutex) {
		if (set)
			memprof_read_members(set, &sum);
		else
			memprof_read(handle->ctx, &sum);
	}
	return copy_out(&memprof_sum_layout, &sum, arg);
}

static int cpu_command(unsigned int cmd, struct memprof_ringset *set, void __user *arg)
{
	struct memprof_cpu_state state;
	int err = copy_in(&memprof_cpu_state_layout, &state, arg);

	if (err)
		return err;
	if (cmd == MEMPROF_GLOBAL_CONTROL)
		return memprof_global_control(set, &state);

	scoped_guard(mutex, &memprof_mutex)
		err = memprof_global_read(set, &state);
	return err ?: copy_out(&memprof_cpu_state_layout, &state, arg);
}

static int global_command(unsigned int cmd, struct file *file, void __user *arg)
{
	struct memprof_ringset *set = memprof_ringset_of(file);

	if (!set)
		return -EBADF;
	if (cmd == MEMPROF_GLOBAL_CONTROL || cmd == MEMPROF_GLOBAL_READ)
		return cpu_command(cmd, set, arg);

	guard(mutex)(&memprof_mutex);
	if (cmd == MEMPROF_GLOBAL_START)
		return memprof_global_start(set);
	memprof_global_stop(set);
	return 0;
}

static int stop_rings(struct file *file)
{
	struct memprof_ringset *set = memprof_ringset_of(file);

	if (!set)
		return -EBADF;
	guard(mutex)(&memprof_mutex);
	memprof_stop_members(set);
	return 0;
}

static int descriptor_command(unsigned int cmd, int whom, void __user *arg)
{
	CLASS(fd, descriptor)(whom);
	struct file *file = fd_file(descriptor);

	switch (cmd) {
	case MEMPROF_READ_SUM:
		return read_sum(file, arg);
	case MEMPROF_RINGS_STOP:
		return stop_rings(file);
	case MEMPROF_UNLINK:
	case MEMPROF_CONTROL:
	case MEMPROF_IRESUME:
	case MEMPROF_READ_CONTROL:
		return IS_ENABLED(CONFIG_MEMPROF_VIRTUAL) ? context_command(cmd, file, arg) :
							    -EOPNOTSUPP;
	case MEMPROF_GLOBAL_CONTROL:
	case MEMPROF_GLOBAL_READ:
	case MEMPROF_GLOBAL_STOP:
	case MEMPROF_GLOBAL_START:
		return IS_ENABLED(CONFIG_MEMPROF_GLOBAL) ? global_command(cmd, file, arg) :
							   -EOPNOTSUPP;
	default:
		return -EINVAL;
	}
}

/* So that they can get a meaning later. perfctr's first four commands ignore @whom. */
static bool has_stray_argument(unsigned int cmd, int whom, unsigned long arg)
{
	switch (cmd) {
	case MEMPROF_CREAT:
	case MEMPROF_OPEN:
	case MEMPROF_UNLINK:
	case MEMPROF_IRESUME:
	case MEMPROF_GLOBAL_STOP:
	case MEMPROF_GLOBAL_START:
	case MEMPROF_RINGS_STOP:
		return arg;
	case MEMPROF_RINGS_CREATE:
		return whom;
	default:
		return false;
	}
}

/**
 * sys_memprof - sample memory accesses
 * @cmd: a MEMPROF_* command
 * @whom: a thread id or a descriptor, by the command
 * @arg: a pointer, by the command
 *
 * Return: a descriptor, a number of CPUs or 0. The manual's page on the system
 * call lists each command's errors with their causes.
 */
SYSCALL_DEFINE3(memprof, unsigned int, cmd, int, whom, unsigned long, arg)
{
	void __user *pointer = (void __user *)arg;

	if (has_stray_argument(cmd, whom, arg))
		return -EINVAL;

	switch (cmd) {
	case MEMPROF_ABI:
		return put_user(MEMPROF_ABI_VERSION, (u32 __user *)pointer);
	case MEMPROF_INFO:
		return get_info(pointer);
	case MEMPROF_CPUS:
		return get_cpus(cpu_online_mask, pointer);
	case MEMPROF_CPUS_FORBIDDEN:
		return get_cpus(&memprof_forbidden, pointer);
	case MEMPROF_CREAT:
	case MEMPROF_OPEN:
	case MEMPROF_RINGS_CREATE:
		return new_descriptor(cmd, whom, pointer);
	default:
		return descriptor_command(cmd, whom, pointer);
	}
}
