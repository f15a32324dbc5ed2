/* SPDX-License-Identifier: GPL-2.0 */
/* The machine around a case: settings that are put back, CPUs, users and perf. */
#ifndef SELFTESTS_SYSTEM_H
#define SELFTESTS_SYSTEM_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

#define SETTING(name)	"/sys/kernel/memprof/" name
#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define CPU1_ONLINE	"/sys/devices/system/cpu/cpu1/online"

#define PAGE		4096UL
#define KIB		1024UL
#define MIB		(1024 * KIB)

#define ALICE		60001
#define BOB		60002
#define CAP(name)	(1ULL << CAP_##name)

/* For steps that only set the scene. They end the case, from any thread. */
#define must(result)	checked(result, #result, __FILE__, __LINE__)
#define require(truth)	checked((truth) ? 0 : -1, #truth, __FILE__, __LINE__)
long checked(long result, const char *text, const char *file, int line);

/* Repeats its statement until the condition holds, and ends the case after minutes. */
#define until(condition) \
	for (__u64 since = now(); !(condition); keep_waiting(since, __FILE__, __LINE__))
void keep_waiting(__u64 since, const char *file, int line);
__u64 now(void);
void nap(void);

#define MAX_CHANGES	12

/* What a case has changed. It lives in memory that the harness's parent shares. */
struct changes {
	unsigned int count;
	struct {
		char path[96];
		char value[64];
	} old[MAX_CHANGES];
};

void track_changes(struct changes *changes);
void undo_changes(struct changes *changes);
void set(const char *path, const char *value);
/* Returns a negative errno, and is not undone. */
int write_text(const char *path, const char *text);
/* The file's first line, valid until the next call. */
const char *read_text(const char *path);
long read_number(const char *path);

/* Both act on the calling thread. pin() returns the CPU's node. */
int pin(int cpu);
void unpin(void);
/* Mounts this file system where only the case sees it, and enters it. */
void enter_private_mount(const char *type);

/*
 * Makes the cgroups memprof-test and memprof-test/inner in such a mount, and opens the inner one.
 * Removing them waits until the kernel has dropped every reference to that.
 */
int make_cgroups(void);
void remove_cgroups(void);

/* The calling thread runs as this user with these capabilities, and can change again. */
void act_as(uid_t user, __u64 capabilities);
void act_as_root(void);
/* For good, and traceable by that user. */
long become(long user);

/* Opens an ibs_op event of perf's on the caller. Returns it, or a negative errno. */
int open_perf_ibs(void);
/* Whether the op unit's enable bit is set on this CPU. */
bool ibs_enabled(int cpu);

#endif
