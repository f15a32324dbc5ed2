/* SPDX-License-Identifier: GPL-2.0 */
/* The command that a session runs, and the signals that end a session. */
#ifndef SESSION_CHILD_H
#define SESSION_CHILD_H

#include <signal.h>

#include "session/session.h"
#include "util/error.h"

struct child {
	pid_t pid;		/* 0 if there is no command */
	const char *name;
	int channel;		/* to the child until its exec; then -1 */
	int signals;		/* a signalfd */
	bool ended;
	bool interrupted;	/* we have had a signal to stop */
	bool terminated;	/* by us */
	int status;		/* as from waitpid() */
};

/* Takes the signals over, and forks the command, if there is one, which then waits. */
int child_prepare(struct child *child, const struct session_config *config, struct error *error);
/* Lets it exec. Returns 0, or the status that a shell would give after saying why it failed. */
int child_release(struct child *child);
/* Reads child->signals, passing on what the command has not had. True means stop sampling. */
bool child_check(struct child *child);
void child_terminate(struct child *child);
/* Waits for the command, and returns the status to exit with. */
int child_finish(struct child *child);

#endif
