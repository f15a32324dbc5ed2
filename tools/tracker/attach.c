// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tracker/attach.h"
#include "util/timens.h"

/* A stopped recorder must not stop the program for ever. */
#define REPLY_SECONDS 30

struct arena *arena;
struct process *process;
int64_t clock_offset;

static struct arena_address address;

static bool receive(int sock, struct arena_reply *reply, int *fd)
{
	char control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(8)));
	struct iovec data = { reply, sizeof(*reply) };
	struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1 };
	struct cmsghdr *rights;

	if (fd) {
		message.msg_control = control;
		message.msg_controllen = sizeof(control);
	}
	if (TEMP_FAILURE_RETRY(recvmsg(sock, &message, MSG_CMSG_CLOEXEC)) != sizeof(*reply))
		return false;
	if (!fd)
		return true;
	rights = CMSG_FIRSTHDR(&message);
	if (!rights || rights->cmsg_type != SCM_RIGHTS)
		return false;
	memcpy(fd, CMSG_DATA(rights), sizeof(*fd));
	return true;
}

static bool ask(uint32_t tid, struct arena_reply *reply, int *fd)
{
	struct arena_request request = { address.password, ARENA_VERSION, !!fd, tid };
	int sock = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un recorder, any = { AF_UNIX };
	socklen_t length = arena_socket_name(&recorder, address.name);
	struct timeval limit = { REPLY_SECONDS };
	bool answered;

	if (sock < 0)
		return false;
	setsockopt(sock, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
	setsockopt(sock, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	answered = !bind(sock, (struct sockaddr *)&any, sizeof(any.sun_family)) &&
		   !connect(sock, (struct sockaddr *)&recorder, length) &&
		   TEMP_FAILURE_RETRY(send(sock, &request, sizeof(request), MSG_NOSIGNAL)) > 0 &&
		   receive(sock, reply, fd);
	close(sock);
	return answered;
}

/* The pid may be another process's by now, so look before opening. */
static int open_through_proc(void)
{
	struct stat status;
	char path[48];

	snprintf(path, sizeof(path), "/proc/%u/fd/%u", address.pid, address.fd);
	if (stat(path, &status) || status.st_size != sizeof(struct arena))
		return -1;
	return open(path, O_RDWR | O_CLOEXEC);
}

static struct arena *map_arena(void)
{
	struct arena *mapped = MAP_FAILED;
	struct arena_reply reply;
	struct stat status;
	int fd = -1;

	if (!ask(0, &reply, &fd))
		fd = open_through_proc();
	if (fd < 0)
		return NULL;
	if (!fstat(fd, &status) && status.st_size == sizeof(*mapped))
		mapped = mmap(NULL, sizeof(*mapped), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (mapped == MAP_FAILED)
		return NULL;
	if (mapped->key != address.key || mapped->version != ARENA_VERSION) {
		munmap(mapped, sizeof(*mapped));
		return NULL;
	}
	madvise(mapped, sizeof(*mapped), MADV_DONTDUMP);
	return mapped;
}

static uint64_t inode_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}

static void identify_process(void)
{
	static uint32_t generations;
	struct arena_reply ids;
	uint32_t none = 0;

	process->own_pid = getpid();
	process->pid = process->own_pid;
	if (inode_of("/proc/self/ns/pid") != arena->pid_namespace) {
		process->pid = ask(0, &ids, NULL) ? ids.pid : 0;
		process->ask_recorder = process->pid != process->own_pid;
	}
	/* /proc shows the children's namespace's offsets; after unshare() ours is as before. */
	if (inode_of("/proc/self/ns/time") == inode_of("/proc/self/ns/time_for_children"))
		clock_offset = timens_offset();
	__atomic_compare_exchange_n(&process->generation, &none, add_relaxed(&generations, 1) + 1,
				    false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

bool identify_thread(struct arena_reply *ids)
{
	int saved_errno = errno, cancel_state;

	/* malloc() is no cancellation point. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (!load_acquire(&process->generation))
		identify_process();
	/* What a child of vfork() allocates, it allocates in its parent. */
	*ids = (struct arena_reply){ process->pid, process->pid };
	if (process->pid && (uint32_t)getpid() == process->own_pid) {
		if (process->ask_recorder)
			ask(gettid(), ids, NULL);
		else
			ids->tid = gettid();
	}
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
	return ids->pid;
}

static void attach_to(const char *text)
{
	struct process *page;
	struct arena *mapped;

	if (sscanf(text, ARENA_ADDRESS_FORMAT, &address.name, &address.password, &address.key,
		   &address.pid, &address.fd) != 5)
		return;
	page = mmap(NULL, sizeof(*page), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0);
	if (page == MAP_FAILED)
		return;
	mapped = madvise(page, sizeof(*page), MADV_WIPEONFORK) ? NULL : map_arena();
	if (!mapped) {
		munmap(page, sizeof(*page));
		return;
	}
	/* Another library's constructor may have started threads, which look at the arena first. */
	process = page;
	store_release(&arena, mapped);
	identify_process();
	add_relaxed(&arena->images, 1);
}

void attach(void)
{
	const char *text = secure_getenv(ARENA_VARIABLE);
	int saved_errno = errno;

	if (text)
		attach_to(text);
	errno = saved_errno;
}
