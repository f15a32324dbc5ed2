// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "symbols/locate.h"
#include "util/clock.h"
#include "util/vec.h"

struct search {
	const struct locate_query *query;
	struct located *found;
	struct error *error;
};

/*
 * On overlayfs and btrfs, stat() gives other numbers than the kernel gives for a mapping. Our own
 * mapping of the file shows the latter.
 */
static bool mapping_has_identity(const struct image *image, const struct trace_map *map)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	unsigned int major, minor;
	char *line = NULL;
	bool same = false;
	u64 start, inode;
	size_t room = 0;

	if (!maps)
		return false;
	while (getline(&line, &room, maps) > 0) {
		int got = sscanf(line, "%llx-%*x %*s %*x %x:%x %llu", &start, &major, &minor,
				 &inode);

		if (got == 4 && start == (uintptr_t)image->bytes) {
			same = makedev(major, minor) == map->device && inode == map->inode;
			break;
		}
	}
	free(line);
	fclose(maps);
	return same;
}

static bool has_our_clock(int fd)
{
	struct statfs system;

	if (fstatfs(fd, &system))
		return false;
	switch ((u32)system.f_type) {
	case NFS_SUPER_MAGIC:
	case V9FS_MAGIC:
	case CIFS_SUPER_MAGIC:
	case SMB2_SUPER_MAGIC:
	case CEPH_SUPER_MAGIC:
	case FUSE_SUPER_MAGIC:
		return false;
	}
	return true;
}

static bool is_since(struct timespec stamp, u64 time)
{
	u64 nanoseconds = stamp.tv_sec * NSEC_PER_SEC + stamp.tv_nsec;

	return nanoseconds > time && nanoseconds <= clock_ns(CLOCK_REALTIME);
}

/*
 * Inode numbers are reused, and a file can be overwritten, so its times count too. A new file can
 * be given an old modification time, but a file that is still mapped is not a new one, and its
 * change time also moves when it is only deleted.
 */
static bool is_mapped_file(const struct search *search, int fd, const struct stat *status,
			   bool still_mapped)
{
	const struct trace_map *map = search->query->map;
	struct timespec stamp = still_mapped ? status->st_mtim : status->st_ctim;

	if (map->inode && (status->st_dev != map->device || status->st_ino != map->inode) &&
	    !mapping_has_identity(&search->found->image, map))
		return false;
	return !is_since(stamp, search->query->mapped) || !has_our_clock(fd);
}

static int check_file(const struct search *search, int fd, const struct stat *status,
		      bool still_mapped)
{
	const struct locate_query *query = search->query;
	char *expected, *actual;
	struct build_id id;

	if (query->nr_pids && !is_mapped_file(search, fd, status, still_mapped))
		return error_set(search->error, "it was replaced after it had been mapped");
	if (!query->build_id)
		return 0;
	id = image_build_id(&search->found->image);
	if (build_id_equal(&id, query->build_id))
		return 0;
	expected = build_id_text(query->build_id);
	actual = build_id_text(&id);
	error_set(search->error, "its build id is %s, but %s was recorded",
		  *actual ? actual : "missing", expected);
	free(expected);
	free(actual);
	return -1;
}

/* A wrong file says more than a missing one, and a missing one less than any other failure. */
static void keep_cause(struct error *error, int code)
{
	if (error->code == ESTALE || (error->code && code == ENOENT))
		return;
	error_set(error, "%s", strerror(code));
	error->code = code;
}

/* Frees @name. */
static bool try_name(const struct search *search, char *name, bool still_mapped)
{
	struct image *image = &search->found->image;
	struct stat status;
	int fd = open_regular(AT_FDCWD, name, 0, &status);

	free(name);
	if (fd < 0) {
		/* Only the privileged may follow the links in map_files. */
		if (!still_mapped)
			keep_cause(search->error, errno);
		return false;
	}
	if (!image_map(image, fd, status.st_size)) {
		keep_cause(search->error, errno);
	} else if (check_file(search, fd, &status, still_mapped)) {
		search->error->code = ESTALE;
		image_unmap(image);
	}
	close(fd);
	return image->bytes;
}

/* Takes @root and @path, and leaves them in the result if the file is there. */
static bool try_place(const struct search *search, char *root, char *path)
{
	if (try_name(search, xasprintf("%s%s", root, path), false)) {
		search->found->root = root;
		search->found->path = path;
		return true;
	}
	free(root);
	free(path);
	return false;
}

static bool try_process(const struct search *search)
{
	const struct locate_query *query = search->query;
	const struct trace_map *map = query->map;
	u32 pid = query->pids[0];

	if (try_name(search, xasprintf("/proc/%u/map_files/%llx-%llx", pid, map->start,
				       map->start + map->size), true)) {
		search->found->root = xasprintf("/proc/%u/root", pid);
		search->found->path = xstrdup(query->path);
		return true;
	}
	for (u32 i = 0; i < query->nr_pids; i++) {
		if (try_place(search, xasprintf("/proc/%u/root", query->pids[i]),
			      xstrdup(query->path)))
			return true;
	}
	return false;
}

/* Anybody can reach a program of their own this way, even a deleted one. */
static bool try_program(const struct search *search)
{
	struct search quiet = { search->query, search->found, &(struct error){} };
	u32 pid = search->query->pids[0];

	if (!search->query->map->inode || !try_name(&quiet, xasprintf("/proc/%u/exe", pid), true))
		return false;
	search->found->root = xasprintf("/proc/%u/root", pid);
	search->found->path = xstrdup(search->query->path);
	return true;
}

static bool try_folder(const struct search *search)
{
	const char *folder = search->query->folder, *path = search->query->path;

	return try_place(search, xstrdup(folder), xstrdup(path)) ||
	       try_place(search, xstrdup(""), xasprintf("%s/%s", folder, basename(path)));
}

int locate_file(const struct locate_query *query, struct located *found, struct error *error)
{
	struct search search = { query, found, error };

	*found = (struct located){};
	error->code = 0;
	if (query->nr_pids && (try_process(&search) || try_program(&search)))
		return 0;
	if (query->folder && try_folder(&search))
		return 0;
	return try_place(&search, xstrdup(""), xstrdup(query->path)) ? 0 : -1;
}
