// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"
#include "session/child.h"
#include "util/io.h"

#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNALLED	128
#define PATIENCE_MS	2000

/* A failed write must come back as an error, and a child's end must be reported. */
static const struct {
	int number;
	sighandler_t handler;
} dispositions[] = { { SIGPIPE, SIG_IGN }, { SIGXFSZ, SIG_IGN }, { SIGCHLD, SIG_DFL } };

/* What the command must start with: the same as if we were not there. */
struct inheritance {
	sigset_t mask;
	sighandler_t handlers[ARRAY_SIZE(dispositions)];
};

static int take_signals(struct inheritance *before)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	/* Under nohup it is to stay without effect. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, &before->mask);
	for (size_t i = 0; i < ARRAY_SIZE(dispositions); i++)
		before->handlers[i] = signal(dispositions[i].number, dispositions[i].handler);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

static void run_command(const struct session_config *config, const struct inheritance *before,
			int channel)
{
	int code;
	char go;

	if (read_all(channel, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	for (size_t i = 0; i < ARRAY_SIZE(dispositions); i++)
		signal(dispositions[i].number, before->handlers[i]);
	sigprocmask(SIG_SETMASK, &before->mask, NULL);
	if (config->output_taken)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvpe(config->command[0], config->command, config->environment ?: environ);
	code = errno;
	write_all(channel, &code, sizeof(code));
	_exit(code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static int cannot_prepare(struct error *error)
{
	return error_set(error, "cannot start: %m (%s); check 'ulimit -n' and 'ulimit -u'",
			 strerrorname_np(errno));
}

int child_prepare(struct child *child, const struct session_config *config, struct error *error)
{
	struct inheritance before;
	int ends[2];
	pid_t pid;

	*child = (struct child){ .channel = -1, .signals = take_signals(&before) };
	if (child->signals < 0)
		return cannot_prepare(error);
	if (!config->command || !config->command[0])
		return 0;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return cannot_prepare(error);
	pid = fork();
	if (!pid) {
		close(ends[0]);
		run_command(config, &before, ends[1]);
	}
	close(ends[1]);
	child->channel = ends[0];
	if (pid < 0)
		return cannot_prepare(error);
	child->pid = pid;
	child->name = config->command[0];
	return 0;
}

int child_release(struct child *child)
{
	int code = 0;

	if (!child->pid)
		return 0;
	if (!write_all(child->channel, "", 1))
		read_all(child->channel, &code, sizeof(code));
	close(child->channel);
	child->channel = -1;
	if (!code)
		return 0;
	msg_error("cannot run %s: %s; check its name, its mode and PATH", child->name,
		  strerror(code));
	return code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static bool is_running(struct child *child)
{
	if (child->pid && !child->ended)
		child->ended = waitpid(child->pid, &child->status, WNOHANG) != 0;
	return child->pid && !child->ended;
}

bool child_check(struct child *child)
{
	struct signalfd_siginfo info;
	bool stop = false;

	while (read(child->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		stop = true;
		child->interrupted = true;
		/* The terminal signals the whole process group. */
		if (is_running(child) &&
		    (info.ssi_code != SI_KERNEL || getpgid(child->pid) != getpgrp()))
			kill(child->pid, info.ssi_signo);
	}
	return stop || (child->pid && !is_running(child));
}

void child_terminate(struct child *child)
{
	if (is_running(child))
		child->terminated = !kill(child->pid, SIGTERM);
}

/* Returns false if the user would rather not wait. */
static bool await_end(struct child *child)
{
	struct pollfd signals = { .fd = child->signals, .events = POLLIN };
	int timeout = PATIENCE_MS;

	while (is_running(child)) {
		if (!poll(&signals, 1, timeout)) {
			msg_note("waiting for %s (pid %d) to end; interrupt to stop waiting",
				 child->name, child->pid);
			timeout = -1;
		} else if (child_check(child) && timeout < 0) {
			return !is_running(child);
		}
	}
	return true;
}

int child_finish(struct child *child)
{
	bool ended;

	/* A command that was never released exits when it sees this. */
	if (child->channel >= 0)
		close(child->channel);
	ended = await_end(child);
	if (child->signals >= 0)
		close(child->signals);
	if (!ended)
		return EXIT_SIGNALLED + SIGINT;
	if (!WIFSIGNALED(child->status))
		return WEXITSTATUS(child->status);
	if (child->terminated && WTERMSIG(child->status) == SIGTERM)
		return 0;
	return EXIT_SIGNALLED + WTERMSIG(child->status);
}
