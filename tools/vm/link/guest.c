// SPDX-License-Identifier: GPL-2.0
/*
 * guest PORT DIRECTORY pipes|ROWSxCOLUMNS COMMAND [ARGUMENT...]
 *
 * The guest's process 1. It runs the command on pipes or on a terminal, relays
 * its streams through the port, and reports its exit status. It wakes only for
 * that work, so that it does not disturb a measurement.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

#include "util/io.h"
#include "vm/link/frame.h"

#define NR_STREAMS		3
#define RECONNECT_WAIT_US	10000
/* More than a pipe holds by default, and a bound on a writer that outlives the command. */
#define FRAMES_TO_DRAIN		64

struct streams {
	int ours[NR_STREAMS];	/* -1 if there is none */
	int theirs[NR_STREAMS];
	bool terminal;
};

static void open_pipes(struct streams *streams)
{
	for (int i = 0; i < NR_STREAMS; i++) {
		int ends[2];

		/* Any user may open /dev/stdout again. */
		if (pipe2(ends, O_CLOEXEC) || fchmod(ends[0], 0666))
			err(1, "pipe");
		streams->ours[i] = ends[i == STDIN_FILENO];
		streams->theirs[i] = ends[i != STDIN_FILENO];
	}
}

static void open_terminal(struct streams *streams, const struct winsize *size)
{
	int master, slave;

	if (openpty(&master, &slave, NULL, NULL, size))
		err(1, "openpty");
	fcntl(master, F_SETFD, FD_CLOEXEC);
	*streams = (struct streams){
		.ours = { master, fcntl(master, F_DUPFD_CLOEXEC, 0), -1 },
		.theirs = { slave, -1, -1 },
		.terminal = true,
	};
}

static pid_t start_command(struct streams *streams, const char *directory, char **argv)
{
	pid_t child = fork();
	sigset_t none;

	if (child < 0)
		err(1, "fork");
	if (child) {
		for (int i = 0; i < NR_STREAMS; i++)
			close(streams->theirs[i]);
		return child;
	}
	if (streams->terminal) {
		login_tty(streams->theirs[0]);
	} else {
		setsid();
		for (int i = 0; i < NR_STREAMS; i++)
			dup2(streams->theirs[i], i);
	}
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (chdir(directory))
		err(126, "%s", directory);
	execvp(argv[0], argv);
	err(errno == ENOENT ? 127 : 126, "%s", argv[0]);
}

static void start_input(int port, int input)
{
	struct frame frame;

	if (fork()) {
		close(input);
		return;
	}
	for (;;) {
		/* The port reads as empty until the host connects, and again after a suspend. */
		if (!frame_receive(port, &frame))
			usleep(RECONNECT_WAIT_US);
		else if (!frame.size || write_all(input, frame.data, frame.size) < 0)
			_exit(0);
	}
}

static bool forward(int port, enum channel channel, int fd)
{
	struct frame frame;

	return frame_fill(&frame, channel, fd) && frame_send(port, &frame);
}

/* Reaps orphans too. Returns the command's status as a shell gives it, or -1 while it runs. */
static int reap(int signals, pid_t command)
{
	struct signalfd_siginfo info;
	int status;
	pid_t child;

	if (read(signals, &info, sizeof(info)) < 0)
		err(1, "signalfd");
	while ((child = waitpid(-1, &status, WNOHANG)) > 0)
		if (child == command)
			return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return -1;
}

static int relay(int port, const struct streams *streams, int signals, pid_t command)
{
	struct pollfd fds[NR_STREAMS] = {
		{ signals, POLLIN },
		[CHANNEL_STDOUT] = { streams->ours[STDOUT_FILENO], POLLIN },
		[CHANNEL_STDERR] = { streams->ours[STDERR_FILENO], POLLIN },
	};
	int status = -1;

	while (status < 0) {
		if (poll(fds, NR_STREAMS, -1) < 0)
			continue;
		for (int i = CHANNEL_STDOUT; i <= CHANNEL_STDERR; i++)
			if (fds[i].revents && !forward(port, i, fds[i].fd))
				fds[i].fd = -1;
		if (fds[0].revents)
			status = reap(signals, command);
	}
	for (int i = CHANNEL_STDOUT; i <= CHANNEL_STDERR; i++) {
		fcntl(fds[i].fd, F_SETFL, O_NONBLOCK);
		for (int left = FRAMES_TO_DRAIN; left && forward(port, i, fds[i].fd); left--)
			;
	}
	return status;
}

/* Reading this file takes the console's lock, and so waits for a CPU that is printing. */
static void flush_kernel_log(void)
{
	int fd = open("/proc/consoles", O_RDONLY | O_CLOEXEC);
	char byte;

	read_all(fd, &byte, sizeof(byte));
	close(fd);
}

int main(int argc, char **argv)
{
	struct frame last = { .channel = CHANNEL_STATUS, .size = 1 };
	struct streams streams = {};
	struct winsize size = {};
	int port, signals;
	sigset_t child_ends;
	pid_t command;

	if (argc < 5)
		errx(1, "usage: guest PORT DIRECTORY pipes|ROWSxCOLUMNS COMMAND [ARGUMENT...]");
	port = open(argv[1], O_RDWR | O_CLOEXEC);
	if (port < 0)
		err(1, "%s", argv[1]);
	sigemptyset(&child_ends);
	sigaddset(&child_ends, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_ends, NULL);
	signals = signalfd(-1, &child_ends, SFD_CLOEXEC);
	if (signals < 0)
		err(1, "signalfd");

	if (sscanf(argv[3], "%hux%hu", &size.ws_row, &size.ws_col) == 2)
		open_terminal(&streams, &size);
	else
		open_pipes(&streams);
	command = start_command(&streams, argv[2], argv + 4);
	start_input(port, streams.ours[STDIN_FILENO]);
	last.data[0] = relay(port, &streams, signals, command);

	/* The host ends the machine as soon as it has the status. */
	sync();
	flush_kernel_log();
	frame_send(port, &last);
	for (;;)
		pause();
}
