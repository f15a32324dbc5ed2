// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <unistd.h>

#include "heap/server.h"

#define SEND_TRIES	500
#define SEND_PAUSE_US	10000

#ifndef NS_GET_PID_FROM_PIDNS
#define NS_GET_PID_FROM_PIDNS _IOR(NSIO, 0x6, int)
#endif

/* The thread is waiting for the answer, so it exists. Failing that, its process stands for it. */
static uint32_t translate_tid(pid_t pid, uint32_t tid)
{
	int namespace, ours;
	char path[48];

	snprintf(path, sizeof(path), "/proc/%d/ns/pid", pid);
	namespace = open(path, O_RDONLY | O_CLOEXEC);
	if (namespace < 0)
		return pid;
	ours = ioctl(namespace, NS_GET_PID_FROM_PIDNS, (unsigned long)tid);
	close(namespace);
	return ours > 0 ? ours : pid;
}

/*
 * Replies that are not yet read fill the buffer when hundreds of programs start at once. A program
 * that never reads its own must not hold up the end of the recording.
 */
static void send_reply(const struct heap_server *server, const struct msghdr *message)
{
	for (int tries = SEND_TRIES; tries; tries--) {
		if (sendmsg(server->socket, message, MSG_NOSIGNAL | MSG_DONTWAIT) >= 0 ||
		    errno != EAGAIN || load_acquire(&server->stopping))
			return;
		usleep(SEND_PAUSE_US);
	}
}

static void answer(const struct heap_server *server, const struct msghdr *question,
		   const struct arena_request *request, pid_t pid)
{
	char control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(8))) = {};
	struct arena_reply reply = { pid, request->tid ? translate_tid(pid, request->tid) : 0 };
	struct iovec data = { &reply, sizeof(reply) };
	struct msghdr message = { question->msg_name, question->msg_namelen, &data, 1 };

	if (request->want_arena) {
		struct cmsghdr *rights = (struct cmsghdr *)control;

		*rights = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
		memcpy(CMSG_DATA(rights), &server->address.fd, sizeof(int));
		message.msg_control = control;
		message.msg_controllen = sizeof(control);
	}
	send_reply(server, &message);
}

static void serve_one(struct heap_server *server)
{
	/* There is room for credentials alone, so the kernel drops descriptors that are sent. */
	char control[CMSG_LEN(sizeof(struct ucred))] __attribute__((aligned(8)));
	struct arena_request request;
	struct iovec data = { &request, sizeof(request) };
	struct sockaddr_un from;
	struct msghdr message = { &from, sizeof(from), &data, 1, control, sizeof(control) };
	ssize_t size = recvmsg(server->socket, &message, 0);
	struct cmsghdr *credentials;
	struct ucred sender;

	if (size < (ssize_t)offsetof(struct arena_request, want_arena) ||
	    request.password != server->address.password)
		return;
	if (request.version != ARENA_VERSION) {
		store_relaxed(&server->met_other_version, true);
		send_reply(server, &(struct msghdr){ &from, message.msg_namelen });
		return;
	}
	credentials = CMSG_FIRSTHDR(&message);
	if (size != sizeof(request) || !credentials || credentials->cmsg_type != SCM_CREDENTIALS)
		return;
	memcpy(&sender, CMSG_DATA(credentials), sizeof(sender));
	answer(server, &message, &request, sender.pid);
}

static void *serve(void *data)
{
	struct heap_server *server = data;

	while (!load_acquire(&server->stopping))
		serve_one(server);
	return NULL;
}

static int start_thread(struct heap_server *server)
{
	sigset_t all, old;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	error = pthread_create(&server->thread, NULL, serve, server);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	errno = error;
	return error;
}

int heap_server_start(struct heap_server *server, int arena_fd)
{
	struct arena_address *address = &server->address;
	struct sockaddr_un name;
	int on = 1;

	if (getrandom(address, sizeof(*address), 0) != sizeof(*address))
		return -1;
	address->pid = getpid();
	address->fd = arena_fd;
	server->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (server->socket < 0)
		return -1;
	if (setsockopt(server->socket, SOL_SOCKET, SO_PASSCRED, &on, sizeof(on)) ||
	    bind(server->socket, (struct sockaddr *)&name,
		 arena_socket_name(&name, address->name)) ||
	    start_thread(server)) {
		close(server->socket);
		return -1;
	}
	return 0;
}

void heap_server_stop(struct heap_server *server)
{
	/* New requests now fail at once. Those in the queue are answered, so that nobody waits. */
	shutdown(server->socket, SHUT_RD);
	store_release(&server->stopping, true);
	pthread_join(server->thread, NULL);
	for (int size; !ioctl(server->socket, FIONREAD, &size) && size;)
		serve_one(server);
	close(server->socket);
}
