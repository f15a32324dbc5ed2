/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One run of sampling, as record, stat and top share it: it starts on what the options name, and
 * yields the records of all rings in time order.
 *
 *	session_open(&config, &session);	a command is forked, and waits before its exec
 *	session_start(session);
 *	do {
 *		more = session_wait(session, 100, -1);
 *		while ((record = session_next(session))) ...
 *	} while (more);
 *	return session_close(session);
 *
 * What fails prints the cause and the next step, and returns an exit status.
 */
#ifndef SESSION_SESSION_H
#define SESSION_SESSION_H

#include <memprof/memprof.h>

#include "convert/records.h"
#include "session/options.h"
#include "util/types.h"

struct session;

struct session_config {
	char **command;		/* ended by NULL; NULL or empty if there is none */
	char **environment;	/* the command's; NULL for our own */
	bool output_taken;	/* the command's standard output goes to standard error */
	bool samples;		/* without them, the totals still count */
	bool touches;
	bool callers;
	/* Optional: sees each event as it leaves its ring, unsorted, before session_next() does. */
	void (*preview)(const struct memprof_record *record, void *context);
	void *context;
};

enum session_mode {
	SESSION_COMMAND,	/* the command and all that it starts */
	SESSION_ATTACHED,	/* -p, -t; here and below, a command only sets the duration */
	SESSION_GLOBAL,		/* -a, -C, -G */
};

/* What the options came to on this machine. */
struct session_setup {
	enum session_mode mode;
	struct memprof_info info;
	struct memprof_control control;
	struct memprof_cpu_mask *cpus;	/* global mode: those that are sampled */
	int cgroup;			/* the directory of -G, or -1 */
	u64 ring_size;			/* of each CPU's ring of samples */
	pid_t command;			/* or 0 */
	u64 start_time;			/* as memprof_now(); set by session_start() */
	u64 stop_time;			/* 0 until sampling has stopped */
};

/* Says what session_options and @command ask for. Returns 0 or EXIT_USAGE. */
int session_check(char **command, enum session_mode *mode);

/*
 * Returns 0 and sets *@session. Blocks SIGINT, SIGTERM, SIGHUP and SIGCHLD and ignores SIGPIPE and
 * SIGXFSZ, so any older thread must block the first four itself.
 */
int session_open(const struct session_config *config, struct session **session);
const struct session_setup *session_setup(const struct session *session);
/* Returns 0; or 1, or 126 or 127 if the command cannot be run. Close the session either way. */
int session_start(struct session *session);

/*
 * Begins a round: sleeps until a ring fills up, @wake_fd (or -1) can be read, a signal handler
 * runs or @timeout_ms pass, and empties the rings. Returns false once sampling has stopped, which
 * the end of the command, the targets or --duration, a signal or session_stop() brings about. That
 * round is the last.
 */
bool session_wait(struct session *session, unsigned int timeout_ms, int wake_fd);
/*
 * The round's next record, or NULL. It lasts until the next call. A LOST record is given as
 * struct session_record_lost. A record that reached its ring after its round is given late.
 */
const struct memprof_record *session_next(struct session *session);
/* The time up to which this round goes: some 50 ms ago, and U64_MAX in the last round. */
u64 session_horizon(const struct session *session);

/* Stops sampling. With @end_command the command gets SIGTERM; without, it runs to its end. */
void session_stop(struct session *session, bool end_command);

/*
 * As write_all(), but signals and --duration take effect while a pipe is full. After a signal, a
 * pipe that stays full fails with ECANCELED. An ordinary write would outwait the blocked signals.
 */
int session_write(struct session *session, int fd, const void *bytes, size_t size);

/* Fresh totals. The second returns -1 with errno for a CPU that is not ours. */
void session_sum(struct session *session, struct memprof_sum *sum);
int session_cpu_sum(struct session *session, unsigned int cpu, struct memprof_sum *sum);
/* The timer's ticks in user mode, among these totals. 0 with another engine. */
u64 session_user_ticks(const struct session *session, const struct memprof_sum *sum);
/* The processes that were let go because an exec gave them privileges. */
u64 session_detached(const struct session *session);
/* The records that the rings of one kind have dropped. */
u64 session_lost(const struct session *session, enum memprof_ring_kind kind);

/*
 * Waits for the command, frees the session and returns the command's status: 128 plus the number
 * of a signal that killed it; 0 if there is none, or if --duration or session_stop() ended it.
 */
int session_close(struct session *session);

#endif
