// SPDX-License-Identifier: GPL-2.0
/* /sys/kernel/memprof: how to find the system call, and the limits on its use. */

#include <linux/kobject.h>
#include <linux/sysfs.h>
#include <asm/unistd.h>

#include "cpu.h"
#include "settings.h"

unsigned int memprof_min_period = 16384;
unsigned int memprof_min_timer_period = 100000;
unsigned int memprof_max_cpu_percent = 25;
struct cpumask memprof_forbidden;

struct number_setting {
	struct kobj_attribute attr;
	unsigned int *value;
	unsigned int min, max, step;
};

static ssize_t number_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	struct number_setting *setting = container_of(attr, struct number_setting, attr);

	return sysfs_emit(buf, "%u\n", READ_ONCE(*setting->value));
}

static ssize_t number_store(struct kobject *kobj, struct kobj_attribute *attr,
			    const char *buf, size_t count)
{
	struct number_setting *setting = container_of(attr, struct number_setting, attr);
	unsigned int value;
	int err = kstrtouint(buf, 0, &value);

	if (err)
		return err;
	if (value < setting->min || value > setting->max || value % setting->step)
		return -EINVAL;

	guard(mutex)(&memprof_mutex);
	WRITE_ONCE(*setting->value, value);
	memprof_set_throttle();
	return count;
}

static struct number_setting min_period = {
	__ATTR(min_period, 0644, number_show, number_store),
	&memprof_min_period, 1024, 0xffff0, 16
};

static struct number_setting min_timer_period = {
	__ATTR(min_timer_period, 0644, number_show, number_store),
	&memprof_min_timer_period, 10000, MEMPROF_MAX_TIMER_PERIOD, 1
};

static struct number_setting max_cpu_percent = {
	__ATTR(max_cpu_percent, 0644, number_show, number_store),
	&memprof_max_cpu_percent, 0, 100, 1
};

static ssize_t cpus_forbidden_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(&memprof_forbidden));
}

static ssize_t cpus_forbidden_store(struct kobject *kobj, struct kobj_attribute *attr,
				    const char *buf, size_t count)
{
	cpumask_var_t mask;
	int err;

	if (!alloc_cpumask_var(&mask, GFP_KERNEL))
		return -ENOMEM;
	err = cpulist_parse(buf, mask);
	if (!err && !cpumask_subset(mask, cpu_possible_mask))
		err = -ERANGE;
	if (!err) {
		guard(mutex)(&memprof_mutex);
		cpumask_copy(&memprof_forbidden, mask);
		memprof_reload_cpus();
	}
	free_cpumask_var(mask);
	return err ?: count;
}

static ssize_t syscall_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", __NR_memprof);
}

static ssize_t abi_version_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", MEMPROF_ABI_VERSION);
}

static struct kobj_attribute cpus_forbidden_attr = __ATTR_RW(cpus_forbidden);
static struct kobj_attribute syscall_attr = __ATTR_RO(syscall);
static struct kobj_attribute abi_version_attr = __ATTR_RO(abi_version);

static struct attribute *attributes[] = {
	&syscall_attr.attr,
	&abi_version_attr.attr,
	&min_period.attr.attr,
	&min_timer_period.attr.attr,
	&max_cpu_percent.attr.attr,
	&cpus_forbidden_attr.attr,
	NULL
};

static const struct attribute_group group = {
	.name = "memprof",
	.attrs = attributes,
};

int __init memprof_settings_init(void)
{
	return sysfs_create_group(kernel_kobj, &group);
}
