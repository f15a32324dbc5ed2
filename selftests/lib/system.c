// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <linux/capability.h>
#include <linux/const.h>
#include <linux/perf_event.h>

#include "system.h"

#define PATIENCE_NS	(300 * 1000000000ULL)
#define MSR_IBS_OP_CTL	0xc0011033
#define IBS_OP_ENABLE	_BITULL(17)

static struct changes *tracked;

long checked(long result, const char *text, const char *file, int line)
{
	if (result >= 0)
		return result;
	fprintf(stderr, "# %s:%d: failed with %ld (errno: %m): %s\n", file, line, result, text);
	_exit(1);
}

__u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_RAW, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

void keep_waiting(__u64 since, const char *file, int line)
{
	if (now() - since > PATIENCE_NS)
		checked(-ETIMEDOUT, "the condition never held", file, line);
}

void nap(void)
{
	usleep(1000);
}

int write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY), err = 0;

	if (fd < 0)
		return -errno;
	if (dprintf(fd, "%s\n", text) < 0)
		err = -errno;
	close(fd);
	return err;
}

const char *read_text(const char *path)
{
	static __thread char text[256];
	int fd = checked(open(path, O_RDONLY), path, __FILE__, __LINE__);

	text[must(read(fd, text, sizeof(text) - 1))] = '\0';
	text[strcspn(text, "\n")] = '\0';
	close(fd);
	return text;
}

long read_number(const char *path)
{
	return strtol(read_text(path), NULL, 10);
}

void track_changes(struct changes *changes)
{
	tracked = changes;
}

void set(const char *path, const char *value)
{
	unsigned int i = 0;

	while (i < tracked->count && strcmp(tracked->old[i].path, path))
		i++;
	if (i == tracked->count) {
		require(i < MAX_CHANGES);
		snprintf(tracked->old[i].path, sizeof(tracked->old[i].path), "%s", path);
		snprintf(tracked->old[i].value, sizeof(tracked->old[i].value), "%.63s",
			 read_text(path));
		tracked->count++;
	}
	checked(write_text(path, value), path, __FILE__, __LINE__);
}

void undo_changes(struct changes *changes)
{
	while (changes->count--)
		must(write_text(changes->old[changes->count].path,
				changes->old[changes->count].value));
}

int pin(int cpu)
{
	unsigned int node;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus));
	must(getcpu(NULL, &node));
	return node;
}

void unpin(void)
{
	cpu_set_t cpus;

	memset(&cpus, 0xff, sizeof(cpus));
	must(sched_setaffinity(0, sizeof(cpus), &cpus));
}

void enter_private_mount(const char *type)
{
	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/dev/shm", NULL, MS_PRIVATE, NULL));
	must(mount("none", "/dev/shm", type, 0, NULL));
	must(chdir("/dev/shm"));
}

int make_cgroups(void)
{
	enter_private_mount("cgroup2");
	must(mkdir("memprof-test", 0755));
	must(mkdir("memprof-test/inner", 0755));
	return must(open("memprof-test/inner", O_RDONLY));
}

static bool inner_cgroup_is_gone(void)
{
	int fd = must(open("memprof-test/cgroup.stat", O_RDONLY));
	char text[1024] = "";

	must(read(fd, text, sizeof(text) - 1));
	close(fd);
	return strstr(text, "nr_dying_descendants 0\n");
}

void remove_cgroups(void)
{
	must(rmdir("memprof-test/inner"));
	until(inner_cgroup_is_gone())
		nap();
	must(rmdir("memprof-test"));
}

static void set_effective(__u64 capabilities)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2];

	must(syscall(SYS_capget, &header, data));
	data[0].effective = data[0].permitted & capabilities;
	data[1].effective = data[1].permitted & (capabilities >> 32);
	must(syscall(SYS_capset, &header, data));
}

/* The saved id stays root's, which keeps the way back open. libc would change every thread. */
void act_as(uid_t user, __u64 capabilities)
{
	set_effective(~0ULL);
	must(syscall(SYS_setresgid, user, user, 0));
	must(syscall(SYS_setresuid, user, user, 0));
	set_effective(capabilities);
}

void act_as_root(void)
{
	act_as(0, ~0ULL);
}

long become(long user)
{
	act_as_root();
	must(setresgid(user, user, user));
	must(setresuid(user, user, user));
	return must(prctl(PR_SET_DUMPABLE, 1));
}

int open_perf_ibs(void)
{
	struct perf_event_attr attr = {
		.type = read_number("/sys/bus/event_source/devices/ibs_op/type"),
		.size = sizeof(attr),
		.sample_period = 0x80000,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

bool ibs_enabled(int cpu)
{
	char path[32];
	__u64 value;
	int fd;

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	fd = must(open(path, O_RDONLY));
	must(pread(fd, &value, sizeof(value), MSR_IBS_OP_CTL));
	close(fd);
	return value & IBS_OP_ENABLE;
}
