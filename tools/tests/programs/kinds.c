// SPDX-License-Identifier: GPL-2.0
/* kinds [crash]: reads an object of each kind, each through a function that is named after it. */
#include <err.h>
#include <fcntl.h>
#include <memprof/pool.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZE	65536
#define LOADS	100000

#define READER(kind)								\
	static __attribute__((noipa)) void read_##kind(const volatile char *data)	\
	{									\
		for (int i = 0; i < LOADS; i++)					\
			data[i * 8 % SIZE];					\
	}

READER(heap)
READER(regrown)
READER(inherited)
READER(pool)
READER(static)
READER(stack)
READER(file)
READER(anon)
READER(shared)
READER(section)

static char lookup_table[SIZE];

/* Data that no symbol covers. */
asm(".pushsection .rodata; .Lnameless: .fill 65536, 1, 1; .popsection");

static void *checked(void *memory)
{
	if (!memory || memory == MAP_FAILED)
		err(1, "cannot allocate");
	return memory;
}

static __attribute__((noipa)) char *make_block(void)
{
	return memset(checked(malloc(SIZE)), 1, SIZE);
}

static __attribute__((noipa)) char *grow_block(char *block)
{
	return checked(realloc(block, 4 * SIZE));
}

static char *map(int flags, int fd)
{
	return checked(mmap(NULL, SIZE, PROT_READ | PROT_WRITE, flags, fd, 0));
}

static void *use_stack(void *unused)
{
	char buffer[SIZE];

	read_stack(memset(buffer, 1, SIZE));
	return NULL;
}

int main(int argc, char **argv)
{
	char *block = make_block(), *pool = map(MAP_PRIVATE | MAP_ANONYMOUS, -1), *nameless;
	int shared = memfd_create("board", 0);
	pthread_t thread;

	if (ftruncate(shared, SIZE))
		err(1, "cannot make shared memory");
	read_heap(block);
	if (!fork()) {
		read_inherited(block);
		read_shared(map(MAP_SHARED, shared));
		_exit(0);
	}
	wait(NULL);
	read_anon(map(MAP_PRIVATE | MAP_ANONYMOUS, -1));
	read_shared(map(MAP_SHARED, shared));
	read_regrown(grow_block(block));
	memprof_pool_alloc(pool, SIZE, "rows");
	read_pool(pool);
	read_static(lookup_table);
	read_file(map(MAP_PRIVATE, open("input", O_RDONLY)));
	asm("lea .Lnameless(%%rip), %0" : "=r" (nameless));
	read_section(nameless);
	pthread_create(&thread, NULL, use_stack, NULL);
	pthread_join(thread, NULL);
	if (argc > 1)
		raise(SIGKILL);
	return 0;
}
