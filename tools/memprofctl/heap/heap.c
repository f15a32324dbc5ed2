// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "heap/drain.h"
#include "heap/program.h"
#include "heap/server.h"
#include "util/vec.h"

#define TRACKER_FILE "libmemprof-heap.so"

struct heap {
	enum heap_status expected;
	struct arena *arena;	/* NULL when nothing is preloaded; the rest is then unused */
	int arena_fd;
	struct heap_server server;
	struct heap_drain *drain;
	DECLARE_VEC(char *, environment);
	uint64_t events;
};

/* Beside memprofctl's own folder, wherever the two have been put. */
static char *find_tracker(void)
{
	static const char *const folders[] = { "lib", "lib/memprof", "lib/x86_64-linux-gnu",
					       "lib64" };
	char *program = realpath("/proc/self/exe", NULL), *found = NULL;

	if (!program)
		return NULL;
	*strrchr(program, '/') = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(folders) && !found; i++) {
		char *path = xasprintf("%s/../%s/" TRACKER_FILE, program, folders[i]);

		found = realpath(path, NULL);
		free(path);
	}
	free(program);
	/* Both separate the entries of LD_PRELOAD, which has no quoting. */
	if (found && strpbrk(found, " :")) {
		free(found);
		return NULL;
	}
	return found;
}

static bool sets(const char *entry, const char *variable)
{
	return !strncmp(entry, variable, strlen(variable)) && entry[strlen(variable)] == '=';
}

static void build_environment(struct heap *heap, const char *tracker)
{
	const struct arena_address *address = &heap->server.address;
	const char *others = getenv("LD_PRELOAD") ?: "";

	for (char **entry = environ; *entry; entry++)
		if (!sets(*entry, "LD_PRELOAD") && !sets(*entry, ARENA_VARIABLE))
			vec_push(&heap->environment, xstrdup(*entry));
	vec_push(&heap->environment,
		 xasprintf("LD_PRELOAD=%s%s%s", tracker, *others ? ":" : "", others));
	vec_push(&heap->environment,
		 xasprintf(ARENA_VARIABLE "=" ARENA_ADDRESS_FORMAT, address->name,
			   address->password, address->key, address->pid, address->fd));
	vec_push(&heap->environment, NULL);
}

/* The seals keep a program from cutting the file, which would kill us with SIGBUS. */
static struct arena *map_new_arena(int fd)
{
	struct arena *arena;

	if (fchmod(fd, 0600) || ftruncate(fd, sizeof(*arena)) ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		return NULL;
	arena = mmap(NULL, sizeof(*arena), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (arena == MAP_FAILED)
		return NULL;
	return arena;
}

static int share_arena(struct heap *heap, uint64_t min_size)
{
	struct stat namespace = {};

	heap->arena_fd = memfd_create("memprof-heap", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (heap->arena_fd < 0)
		return -1;
	heap->arena = map_new_arena(heap->arena_fd);
	if (!heap->arena || heap_server_start(&heap->server, heap->arena_fd)) {
		if (heap->arena)
			munmap(heap->arena, sizeof(*heap->arena));
		close(heap->arena_fd);
		return -1;
	}
	stat("/proc/self/ns/pid", &namespace);
	heap->arena->key = heap->server.address.key;
	heap->arena->version = ARENA_VERSION;
	heap->arena->min_size = min_size;
	heap->arena->pid_namespace = namespace.st_ino;
	heap->drain = heap_drain_new(heap->arena);
	return 0;
}

struct heap *heap_open(const char *command, uint64_t min_size)
{
	struct heap *heap = xcalloc(1, sizeof(*heap));
	char *tracker = find_tracker();

	heap->expected = tracker ? heap_inspect_command(command) : HEAP_NO_LIBRARY;
	/* A static program may start others; a foreign one would complain of the library. */
	if (tracker && heap->expected != HEAP_FOREIGN) {
		if (!share_arena(heap, min_size)) {
			build_environment(heap, tracker);
		} else {
			free(heap);
			heap = NULL;
		}
	}
	free(tracker);
	return heap;
}

char **heap_environ(const struct heap *heap)
{
	return heap->arena ? heap->environment.items : environ;
}

bool heap_next(struct heap *heap, uint64_t until, struct heap_event *event)
{
	if (!heap->arena || !heap_drain_next(heap->drain, until, event))
		return false;
	heap->events++;
	return true;
}

uint64_t heap_lost(const struct heap *heap)
{
	return heap->arena ? heap_drain_lost(heap->drain) : 0;
}

enum heap_status heap_status(const struct heap *heap)
{
	if (heap->expected != HEAP_TRACKED)
		return heap->expected;
	if (load_relaxed(&heap->server.met_other_version))
		return HEAP_OTHER_VERSION;
	return load_relaxed(&heap->arena->own_allocator) ? HEAP_OWN_ALLOCATOR : HEAP_TRACKED;
}

const char *heap_explain(enum heap_status status)
{
	switch (status) {
	case HEAP_NO_LIBRARY:
		return TRACKER_FILE " must be in ../lib from memprofctl, on a path without spaces or colons; "
		       "install it there";
	case HEAP_STATIC:
		return "the command is linked statically, so its heap shows as mappings, not blocks;"
		       " link it dynamically";
	case HEAP_SETUID:
		return "the command gains privileges, so the allocation tracker is not loaded into it; "
		       "record it as the user that it becomes";
	case HEAP_FOREIGN:
		return "the command is not a 64-bit x86 program, so its heap shows as mappings, not blocks; "
		       "build it for x86-64";
	case HEAP_OWN_ALLOCATOR:
		return "a program has its own malloc(), whose memory shows as mappings, not blocks; "
		       "link the allocator dynamically, or name ranges with <memprof/pool.h>";
	case HEAP_OTHER_VERSION:
		return TRACKER_FILE " is not from the same release as memprofctl " MEMPROF_VERSION
		       ", so heaps show as mappings, not blocks; install the two together";
	case HEAP_NOT_LOADED:
		return "no program loaded the allocation tracker, so heaps show as mappings, not blocks; "
		       "check that the command uses glibc 2.35 or later and may read "
		       TRACKER_FILE;
	default:
		return NULL;
	}
}

static void stop_sharing(struct heap *heap)
{
	store_relaxed(&heap->arena->closed, 1);
	heap_server_stop(&heap->server);
	heap_drain_free(heap->drain);
	munmap(heap->arena, sizeof(*heap->arena));
	close(heap->arena_fd);
	vec_for_each(entry, &heap->environment)
		free(*entry);
	vec_free(&heap->environment);
}

void heap_close(struct heap *heap, struct heap_summary *summary)
{
	*summary = (struct heap_summary){ heap_status(heap), heap->events, heap_lost(heap) };
	if (heap->arena) {
		summary->images = load_relaxed(&heap->arena->images);
		if (summary->status == HEAP_TRACKED && !summary->images)
			summary->status = HEAP_NOT_LOADED;
		summary->out_of_sites = load_relaxed(&heap->arena->nr_sites) >= ARENA_DEEP_SITES;
		stop_sharing(heap);
	}
	free(heap);
}
