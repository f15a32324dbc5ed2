/* SPDX-License-Identifier: GPL-2.0 */
/* Threads and child processes that do nothing until they are told to, and then say so. */
#ifndef SELFTESTS_PUPPET_H
#define SELFTESTS_PUPPET_H

#include <pthread.h>
#include <stdbool.h>
#include <linux/types.h>

struct puppet {
	int tid;
	int socket;
	bool is_thread;
	pthread_t thread;
};

/* What the "target" programs write when they have run their loop. */
struct target_report {
	__u64 access;
	__u64 end;
	__u64 loop_return;
	__u64 nest_return;
};

#define TARGET_SAMPLES	300
#define TARGET_DEPTH	3

struct puppet fork_puppet(void);
struct puppet thread_puppet(void);
/* A process of this user's. */
struct puppet user_puppet(int user);

/* tell() has the puppet call the function, answer() awaits the result, and ask() does both. */
void tell(const struct puppet *p, long (*function)(long), long argument);
long answer(const struct puppet *p);
long ask(const struct puppet *p, long (*function)(long), long argument);
/* Returns when the puppet has gone from the system. */
void dismiss(const struct puppet *p);

/* Opens a program that lies beside the running one. */
int open_program(const char *name);
/* The process executes this "target" program, which lives on until it is dismissed. */
struct target_report exec_target(const struct puppet *p, int program);
/* Likewise, from a new thread of the process. */
struct target_report exec_target_in_thread(const struct puppet *p, int program);

/* Things to ask for. */
long move_to_cpu(long cpu);
/* Runs the loads until stop_working(). */
long keep_working(long unused);
void stop_working(void);

#endif
