// SPDX-License-Identifier: GPL-2.0
/*
 * host STATUS-FILE SECONDS QEMU [ARGUMENT...]
 *
 * Runs QEMU with the guest's port on descriptor 3 and its QMP monitor on 4,
 * relays the command's streams, and wakes a guest that suspends. The command's
 * exit status goes to STATUS-FILE; this program's own is an enum outcome.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/io.h"
#include "vm/link/frame.h"

#define QEMU_LINK_FD	3
#define QEMU_MONITOR_FD	4

enum outcome {
	COMMAND_ENDED,
	LINK_FAILED,
	GUEST_STOPPED,
	TIMED_OUT,
};

/* However the parent ends, it leaves no process behind. */
static pid_t fork_dependent(void)
{
	pid_t parent = getpid(), child = fork();

	if (child < 0)
		err(LINK_FAILED, "fork");
	if (!child && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent))
		_exit(LINK_FAILED);
	return child;
}

static pid_t start_qemu(char **argv, int *link, int *monitor)
{
	int links[2], monitors[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, links) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, monitors))
		err(LINK_FAILED, "socketpair");
	child = fork_dependent();
	if (!child) {
		/* By way of higher numbers, since either may be 3 or 4 already. */
		int link_copy = fcntl(links[1], F_DUPFD_CLOEXEC, QEMU_MONITOR_FD + 1);
		int monitor_copy = fcntl(monitors[1], F_DUPFD_CLOEXEC, QEMU_MONITOR_FD + 1);

		dup2(link_copy, QEMU_LINK_FD);
		dup2(monitor_copy, QEMU_MONITOR_FD);
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		dup2(STDERR_FILENO, STDOUT_FILENO);
		execv(argv[0], argv);
		err(LINK_FAILED, "%s", argv[0]);
	}
	close(links[1]);
	close(monitors[1]);
	*link = links[0];
	*monitor = monitors[0];
	return child;
}

/* A process of its own, so that a command that does not read cannot block its output. */
static pid_t start_input(int link)
{
	pid_t child = fork_dependent();
	struct frame frame;

	if (child)
		return child;
	/* In the background, a terminal then reads as empty and does not stop the run. */
	signal(SIGTTIN, SIG_IGN);
	do
		frame_fill(&frame, CHANNEL_STDIN, STDIN_FILENO);
	while (frame_send(link, &frame) && frame.size);
	_exit(0);
}

static void send_command(int monitor, const char *command)
{
	dprintf(monitor, "{\"execute\": \"%s\"}\n", command);
}

/* Byte by byte, so that poll() knows of every line that is not yet read. */
static bool serve_monitor(int monitor)
{
	char line[256] = "", byte = 0;
	size_t length = 0;

	while (byte != '\n') {
		if (read(monitor, &byte, 1) != 1)
			return false;
		if (length < sizeof(line) - 1)
			line[length++] = byte;
	}
	if (strstr(line, "\"QMP\""))
		send_command(monitor, "qmp_capabilities");
	else if (strstr(line, "\"SUSPEND\""))
		send_command(monitor, "system_wakeup");
	return true;
}

static void save_status(const char *path, int status)
{
	FILE *file = fopen(path, "w");

	if (!file || fprintf(file, "%d\n", status) < 0 || fclose(file))
		err(LINK_FAILED, "%s", path);
}

static enum outcome relay(int link, int monitor, const char *status_path)
{
	struct pollfd fds[] = { { link, POLLIN }, { monitor, POLLIN } };
	struct frame frame;

	for (;;) {
		if (poll(fds, ARRAY_SIZE(fds), -1) < 0)
			err(LINK_FAILED, "poll");
		if (fds[1].revents && !serve_monitor(monitor))
			fds[1].fd = -1;
		if (!fds[0].revents)
			continue;
		if (!frame_receive(link, &frame))
			return GUEST_STOPPED;
		if (frame.channel == CHANNEL_STATUS) {
			save_status(status_path, frame.data[0]);
			return COMMAND_ENDED;
		}
		if (write_all(frame.channel == CHANNEL_STDOUT ? STDOUT_FILENO : STDERR_FILENO,
			      frame.data, frame.size) < 0)
			err(LINK_FAILED, "cannot write the command's output");
	}
}

static void end_child(pid_t child)
{
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

static void time_out(int number)
{
	_exit(TIMED_OUT);
}

int main(int argc, char **argv)
{
	enum outcome outcome;
	int link, monitor;
	pid_t qemu, input;

	if (argc < 4)
		errx(LINK_FAILED, "usage: host STATUS-FILE SECONDS QEMU [ARGUMENT...]");
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	qemu = start_qemu(argv + 3, &link, &monitor);
	input = start_input(link);
	signal(SIGALRM, time_out);
	alarm(strtoul(argv[2], NULL, 10));
	outcome = relay(link, monitor, argv[1]);
	end_child(input);
	end_child(qemu);
	return outcome;
}
