// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include "symbols/image.h"
#include "util/io.h"
#include "util/vec.h"

/* The start of a file has its headers, which give every part's size, and its build id. */
#define FINGERPRINT_SIZE 4096UL

static struct sigaction previous_action;
static size_t page_size;
/* Only a thread that has read an image can fault on one. */
static __thread bool reads_images __attribute__((tls_model("initial-exec")));

static void on_bus_error(int signal, siginfo_t *info, void *context)
{
	char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;
	void *zeros = MAP_FAILED;
	int saved = errno;

	if (reads_images && info->si_code == BUS_ADRERR)
		zeros = mmap(page, page_size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	if (zeros != page) {
		sigaction(SIGBUS, &previous_action, NULL);
		raise(SIGBUS);
	}
	errno = saved;
}

static void set_up(void)
{
	struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };

	page_size = getpagesize();
	sigaction(SIGBUS, &action, &previous_action);
	elf_version(EV_CURRENT);
}

static u64 fingerprint(const struct image *image)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, set_up);
	reads_images = true;
	return XXH64(image->bytes, min(image->size, FINGERPRINT_SIZE), 0);
}

int open_regular(int folder, const char *path, int flags, struct stat *status)
{
	int handle = openat(folder, path, O_PATH | O_CLOEXEC | flags), fd = -1, cause = ENOEXEC;
	char link[32];

	if (handle < 0)
		return -1;
	if (!fstat(handle, status) && S_ISREG(status->st_mode)) {
		snprintf(link, sizeof(link), "/proc/self/fd/%d", handle);
		fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		if (fd < 0 && errno == ENOENT)	/* /proc is not mounted */
			fd = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | flags);
		cause = errno;
	}
	close(handle);
	errno = cause;
	return fd;
}

/* Writable, though private, because libelf edits the header of a section that it decompresses. */
static bool map(struct image *image, int fd, size_t size, int flags)
{
	void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE | flags,
			   fd, 0);

	if (bytes == MAP_FAILED)
		return false;
	image->bytes = bytes;
	image->size = size;
	return true;
}

bool image_map(struct image *image, int fd, size_t size)
{
	char magic[SELFMAG];

	if (pread_all(fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG)) {
		errno = ENOEXEC;
		return false;
	}
	if (!map(image, fd, size, 0))
		return false;
	image->fingerprint = fingerprint(image);
	return true;
}

bool image_map_path(struct image *image, const char *path)
{
	struct stat status;
	int fd = open_regular(AT_FDCWD, path, 0, &status);
	bool mapped;

	if (fd < 0)
		return false;
	mapped = image_map(image, fd, status.st_size);
	close(fd);
	return mapped;
}

bool image_copy_vdso(struct image *image)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	/* The section headers come last. */
	if (!header || header->e_ident[EI_CLASS] != ELFCLASS64 ||
	    !map(image, -1, header->e_shoff + header->e_shnum * header->e_shentsize, MAP_ANONYMOUS))
		return false;
	memcpy(image->bytes, header, image->size);
	image->fingerprint = fingerprint(image);
	return true;
}

void image_unmap(struct image *image)
{
	if (image->bytes)
		munmap(image->bytes, image->size);
	*image = (struct image){};
}

bool image_changed(const struct image *image)
{
	return image->bytes && fingerprint(image) != image->fingerprint;
}

Elf *image_elf(const struct image *image)
{
	return image->bytes && !image_changed(image) ? elf_memory(image->bytes, image->size) : NULL;
}

struct build_id build_id_from(const void *bytes, ssize_t size)
{
	struct build_id id = {};

	if (size > 0) {
		id.size = min_t(ssize_t, size, sizeof(id.bytes));
		memcpy(id.bytes, bytes, id.size);
	}
	return id;
}

struct build_id image_build_id(const struct image *image)
{
	Elf *elf = image_elf(image);
	const void *bytes = NULL;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
	struct build_id id = build_id_from(bytes, size);

	elf_end(elf);
	return id;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	/* Old perf.data files pad every id with zeros to 20 bytes, so the sizes do not count. */
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

char *build_id_text(const struct build_id *id)
{
	char *text = xcalloc(2 * id->size + 1, 1);

	for (u32 i = 0; i < id->size; i++)
		sprintf(text + 2 * i, "%02x", id->bytes[i]);
	return text;
}
