// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "puppet.h"
#include "system.h"
#include "work.h"

struct order {
	long (*function)(long argument);
	long argument;
};

static bool *stopping;

static void *obey(void *socket)
{
	long result = gettid(), fd = (long)socket;
	struct order order;

	while (write(fd, &result, sizeof(result)) == sizeof(result) &&
	       read(fd, &order, sizeof(order)) == sizeof(order))
		result = order.function(order.argument);
	return NULL;
}

static struct puppet spawn(bool is_thread)
{
	struct puppet p = { .is_thread = is_thread };
	int sockets[2], pid = 0;

	if (!stopping)
		stopping = map_anonymous(PAGE, MAP_SHARED);
	must(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets));
	p.socket = sockets[0];
	if (!is_thread)
		pid = must(fork());
	if (is_thread) {
		must(-pthread_create(&p.thread, NULL, obey, (void *)(long)sockets[1]));
	} else if (pid) {
		close(sockets[1]);
	} else {
		close(sockets[0]);
		/* That is where a program that it executes looks for the socket. */
		obey((void *)must(dup2(sockets[1], STDIN_FILENO)));
		_exit(0);
	}
	p.tid = answer(&p);
	/* A child in another pid namespace knows itself by another id. */
	if (pid)
		p.tid = pid;
	return p;
}

struct puppet fork_puppet(void)
{
	return spawn(false);
}

struct puppet thread_puppet(void)
{
	return spawn(true);
}

struct puppet user_puppet(int user)
{
	struct puppet p = fork_puppet();

	ask(&p, become, user);
	return p;
}

void tell(const struct puppet *p, long (*function)(long), long argument)
{
	struct order order = { function, argument };

	must(write(p->socket, &order, sizeof(order)));
}

long answer(const struct puppet *p)
{
	long result;

	require(read(p->socket, &result, sizeof(result)) == sizeof(result));
	return result;
}

long ask(const struct puppet *p, long (*function)(long), long argument)
{
	tell(p, function, argument);
	return answer(p);
}

void dismiss(const struct puppet *p)
{
	int status;

	/* Later children hold copies of the socket, so closing it would not do. */
	must(shutdown(p->socket, SHUT_WR));
	if (p->is_thread) {
		must(-pthread_join(p->thread, NULL));
		until(tgkill(getpid(), p->tid, 0))
			nap();
	} else {
		must(waitpid(p->tid, &status, 0));
		require(status == 0);
	}
	close(p->socket);
}

int open_program(const char *name)
{
	char self[PATH_MAX] = "", path[PATH_MAX + NAME_MAX];

	must(readlink("/proc/self/exe", self, sizeof(self) - 1));
	snprintf(path, sizeof(path), "%s/%s", dirname(self), name);
	return must(open(path, O_RDONLY | O_CLOEXEC));
}

static long execute(long program)
{
	static char * const arguments[] = { "target", NULL };

	return must(fexecve(program, arguments, arguments + 1));
}

static long execute_in_thread(long program)
{
	struct puppet thread = thread_puppet();

	return ask(&thread, execute, program);
}

static struct target_report await_report(const struct puppet *p)
{
	struct target_report report;

	require(read(p->socket, &report, sizeof(report)) == sizeof(report));
	return report;
}

struct target_report exec_target(const struct puppet *p, int program)
{
	tell(p, execute, program);
	return await_report(p);
}

struct target_report exec_target_in_thread(const struct puppet *p, int program)
{
	tell(p, execute_in_thread, program);
	return await_report(p);
}

long move_to_cpu(long cpu)
{
	return pin(cpu);
}

long keep_working(long unused)
{
	until(__atomic_load_n(stopping, __ATOMIC_RELAXED))
		work(&loads, 100);
	return 0;
}

void stop_working(void)
{
	__atomic_store_n(stopping, true, __ATOMIC_RELAXED);
}
