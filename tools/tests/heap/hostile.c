// SPDX-License-Identifier: GPL-2.0
/* Programs that are hard on their own recorder. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <memprof/pool.h>

#include "tests/heap/work.h"
#include "tracker/arena.h"
#include "util/random.h"

#define MAX_BROOD 64

static struct arena *find_arena(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512];

	while (maps && fgets(line, sizeof(line), maps))
		if (strstr(line, "memfd:memprof-heap"))
			return (struct arena *)strtoul(line, NULL, 16);
	errx(1, "no arena");
}

static struct arena_address find_recorder(void)
{
	struct arena_address to;

	if (sscanf(getenv(ARENA_VARIABLE) ?: "", ARENA_ADDRESS_FORMAT, &to.name, &to.password,
		   &to.key, &to.pid, &to.fd) != 5)
		errx(1, "no recorder");
	return to;
}

/* Overwrites the tracker's memory, as a wild pointer would, and goes on allocating. */
void work_scribble(void)
{
	struct arena *arena = find_arena();
	u64 seed = atol(arguments[0]);

	for (int i = atoi(arguments[1]); i > 0; i--) {
		struct {
			void *start;
			size_t words;
		} parts[] = {
			{ arena->claimed, 4 }, { arena->buckets, ARENA_BUCKETS },
			{ arena->sites, 400 }, { &arena->nr_sites, 1 },
			{ &arena->blocks[random_below(&seed, 64)], 4 },
			{ arena->blocks, 64 * sizeof(*arena->blocks) / 4 },
		}, *part = &parts[i % ARRAY_SIZE(parts)];

		((u32 *)part->start)[random_below(&seed, part->words)] =
			random_next(&seed) >> random_below(&seed, 64);
		free(malloc(24));
	}
}

/* Two events are odd but possible, and 261 are not. */
void work_lie(void)
{
	static const struct arena_event events[] = {
		{ .time = 1, .addr = 4096, .size = 7001, .type = HEAP_ALLOC },
		{ .addr = 65536, .size = 7002, .site = 999, .cpu = 60000, .type = HEAP_POOL_ALLOC },
		{ .addr = 4096, .type = HEAP_ALLOC, .time = UINT64_MAX },
		{ .addr = 4096, .type = HEAP_ALLOC, .size = UINT64_MAX },
		{ .addr = 4096, .type = HEAP_ALLOC, .site = ARENA_SITES },
		{ .addr = 4096, .type = HEAP_POOL_FREE + 1 },
		{ .addr = 0, .type = HEAP_FREE },
	};
	struct arena *arena = find_arena();
	struct arena_block *blocks = &arena->blocks[64];

	memset(&arena->sites[999], 'x', sizeof(*arena->sites));
	blocks[0] = (struct arena_block){ getpid(), getpid(), ARRAY_SIZE(events) };
	memcpy(blocks[0].events, events, sizeof(events));
	blocks[1] = (struct arena_block){ UINT32_MAX, getpid(), 1, .events = { events[0] } };
	blocks[2] = (struct arena_block){ getpid(), getpid(), UINT32_MAX };
	arena->lost = UINT64_MAX;
	store_release(&arena->claimed[1], 7);
}

/* Reading beyond the end of a file that was cut would kill the recorder. */
void work_cut(void)
{
	struct arena_address recorder = find_recorder();
	char path[48];
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/fd/%u", recorder.pid, recorder.fd);
	fd = open(path, O_RDWR);
	if (fd < 0 || fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
				offsetof(struct arena, lost), sizeof(struct arena)))
		err(1, "%s", path);
	if (!ftruncate(fd, 0) || !ftruncate(fd, 2 * sizeof(struct arena)) ||
	    !fcntl(fd, F_ADD_SEALS, F_SEAL_FUTURE_WRITE))
		errx(1, "the arena is not sealed");
	sign(7001);
}

/* Asks until the recorder takes no more, reads no reply, and ends; a child keeps the socket. */
void work_deaf(void)
{
	struct arena_address recorder = find_recorder();
	struct arena_request request = { recorder.password, ARENA_VERSION };
	int sock = socket(AF_UNIX, SOCK_DGRAM, 0);
	struct sockaddr_un to, any = { AF_UNIX };
	socklen_t length = arena_socket_name(&to, recorder.name);

	if (bind(sock, (struct sockaddr *)&any, sizeof(any.sun_family)))
		err(1, "bind");
	for (int refusals = 0; refusals < 20;) {
		if (sendto(sock, &request, sizeof(request), MSG_DONTWAIT, (struct sockaddr *)&to,
			   length) < 0) {
			refusals++;
			usleep(5000);
		}
	}
	if (!fork())
		while (!kill(recorder.pid, 0))
			usleep(10000);
}

void work_sites(void)
{
	char name[16];

	for (int i = 0; i < ARENA_SITES; i++) {
		snprintf(name, sizeof(name), "%d", i);
		memprof_pool_alloc(name, 1, name);
	}
}

/*
 * Forks without end, in a process group of its own, whose id it prints at every 100th birth. Each
 * descendant tries for two children and exits. Only a limit on processes holds it in.
 */
void work_breed(void)
{
	long *births = mmap(NULL, sizeof(*births), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t first = getpid();
	struct rlimit limit;

	if (!getuid() || getrlimit(RLIMIT_NPROC, &limit) || limit.rlim_max > MAX_BROOD)
		errx(2, "breed needs an ordinary user with at most %d processes", MAX_BROOD);
	if (births == MAP_FAILED || setpgid(0, 0) || prctl(PR_SET_CHILD_SUBREAPER, 1))
		err(1, "breed");
	signal(SIGCHLD, SIG_IGN);
	for (int tries = 0; getpid() == first || tries < 2; tries++) {
		if (fork())
			continue;
		tries = -1;
		free(malloc(7001));
		if (add_relaxed(births, 1) % 100 == 99)
			dprintf(STDOUT_FILENO, "%d\n", first);
	}
	_exit(0);
}
