// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/output.h"

#define MAX_LINKS	40
#define MAX_NAME_TRIES	1000

/* A path being resolved one name at a time, so that no link is followed unseen. */
struct walk {
	const char *path;
	int folder;
	char *rest;
	unsigned int links;
	struct stat status;	/* of the last name; st_mode is 0 if it does not exist */
};

static struct output *unfinished;
static pid_t unfinished_owner;

static int cannot_write(const char *path)
{
	return msg_error("cannot write %s: %m", path);
}

static void remove_unfinished(void)
{
	/* A forked child has the list, but not the files. */
	if (getpid() != unfinished_owner)
		return;
	for (struct output *output = unfinished; output; output = output->next_unfinished)
		unlinkat(output->folder, output->temporary_name, 0);
}

static void die_of_signal(int number)
{
	remove_unfinished();
	signal(number, SIG_DFL);
	raise(number);
}

static void list_unfinished(struct output *output)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ };
	struct sigaction old;

	if (!unfinished_owner) {
		atexit(remove_unfinished);
		for (size_t i = 0; i < sizeof(fatal) / sizeof(*fatal); i++)
			if (!sigaction(fatal[i], NULL, &old) && old.sa_handler == SIG_DFL)
				signal(fatal[i], die_of_signal);
	}
	unfinished_owner = getpid();
	output->next_unfinished = unfinished;
	unfinished = output;
}

static void unlist_unfinished(struct output *output)
{
	struct output **link = &unfinished;

	while (*link != output)
		link = &(*link)->next_unfinished;
	*link = output->next_unfinished;
	free(output->temporary);
	output->temporary = NULL;
	output->temporary_name = NULL;
}

static int enter(struct walk *walk, const char *name, int flags)
{
	int folder = openat(walk->folder, name, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);

	if (folder < 0)
		return cannot_write(walk->path);
	if (walk->folder >= 0)
		close(walk->folder);
	walk->folder = folder;
	return 0;
}

static void set_rest(struct walk *walk, char *rest)
{
	free(walk->rest);
	walk->rest = rest;
}

static bool is_another_users(const struct stat *status)
{
	return status->st_uid != geteuid() && status->st_uid != 0;
}

static int follow_link(struct walk *walk, int link, const char *name, const char *after)
{
	char target[PATH_MAX] = "";

	if (is_another_users(&walk->status))
		return msg_error("cannot write %s: '%s' is a symbolic link of another user (uid %u); name the real file instead",
				 walk->path, name, walk->status.st_uid);
	errno = ELOOP;
	if (++walk->links > MAX_LINKS || readlinkat(link, "", target, sizeof(target) - 1) < 0)
		return cannot_write(walk->path);
	set_rest(walk, xasprintf("%s%s", target, after));
	return 0;
}

/* The links of /proc, where /dev/stdout leads, are the kernel's own and have no usable text. */
static bool in_proc(int fd)
{
	struct statfs status;

	return !fstatfs(fd, &status) && status.f_type == PROC_SUPER_MAGIC;
}

/* Resolves the first name of walk->rest, and sets *@last if there is no other. */
static int step(struct walk *walk, bool *last)
{
	const char *start = walk->rest + strspn(walk->rest, "/");
	const char *after = strchrnul(start, '/');
	char *name = alloc_checked(after > start ? strndup(start, after - start) : strdup("."));
	int fd = openat(walk->folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	int status = 0;

	walk->status.st_mode = 0;
	if (fd < 0 ? errno != ENOENT : fstat(fd, &walk->status)) {
		status = cannot_write(walk->path);
	} else if (S_ISLNK(walk->status.st_mode) && !in_proc(fd)) {
		status = follow_link(walk, fd, name, after);
	} else if (*after) {
		status = enter(walk, name, S_ISLNK(walk->status.st_mode) ? 0 : O_NOFOLLOW);
		set_rest(walk, xstrdup(after + strspn(after, "/")));
	} else {
		set_rest(walk, xstrdup(name));
		*last = true;
	}
	if (fd >= 0)
		close(fd);
	free(name);
	return status;
}

/* Leaves the last name in walk->rest, and its folder open, whether or not it succeeds. */
static int resolve(struct walk *walk, const char *path)
{
	bool last = false;
	int status = 0;

	*walk = (struct walk){ .path = path, .folder = AT_FDCWD, .rest = xstrdup(path) };
	while (!status && !last) {
		if (walk->rest[0] == '/' || walk->folder == AT_FDCWD)
			status = enter(walk, walk->rest[0] == '/' ? "/" : ".", 0);
		if (!status)
			status = step(walk, &last);
	}
	return status;
}

static int create_temporary(struct output *output, const struct stat *replaced)
{
	mode_t mode = output->flags & OUTPUT_PRIVATE ? 0600 : 0666;
	static unsigned int serial;

	/* A file that was kept from others stays so. */
	if (replaced->st_mode)
		mode &= replaced->st_mode | 0600;
	for (int i = 0; i < MAX_NAME_TRIES; i++) {
		char *path = xasprintf("/proc/self/fd/%d/.memprof-%d-%u.part", output->folder,
					 getpid(), serial++);
		char *name = strrchr(path, '/') + 1;
		int fd = openat(output->folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);

		if (fd >= 0) {
			output->temporary = path;
			output->temporary_name = name;
			list_unfinished(output);
			return fd;
		}
		free(path);
		if (errno != EEXIST)
			break;
	}
	return -1;
}

static int open_file(struct output *output, const struct stat *existing)
{
	int link_rule = S_ISLNK(existing->st_mode) ? O_APPEND : O_NOFOLLOW;

	if (S_ISFIFO(existing->st_mode) && is_another_users(existing))
		return msg_error("cannot write %s: it is a pipe of another user (uid %u)",
				 output->path, existing->st_uid);
	if (!existing->st_mode || S_ISREG(existing->st_mode))
		output->fd = create_temporary(output, existing);
	else
		output->fd = openat(output->folder, output->name, O_WRONLY | O_CLOEXEC | link_rule);
	if (output->fd < 0)
		return cannot_write(output->path);
	output->stream = alloc_checked(fdopen(output->fd, "w"));
	return 0;
}

int output_open(struct output *output, const char *path, unsigned int flags)
{
	struct walk walk;
	int status;

	*output = (struct output){ .path = path, .flags = flags, .folder = -1 };
	if (!path || !strcmp(path, "-")) {
		output->path = "standard output";
		output->stream = stdout;
		output->fd = STDOUT_FILENO;
		return 0;
	}
	status = resolve(&walk, path);
	output->folder = walk.folder;
	output->name = walk.rest;
	if (!status)
		status = open_file(output, &walk.status);
	if (status)
		output_discard(output);
	return status;
}

static int keep_old(const struct output *output)
{
	char *old = xasprintf("%s.old", output->name);
	struct stat existing;
	int status = 0;

	if (!fstatat(output->folder, output->name, &existing, AT_SYMLINK_NOFOLLOW) &&
	    existing.st_size && renameat(output->folder, output->name, output->folder, old))
		status = msg_error("cannot keep the previous %s as %s: %m", output->path, old);
	free(old);
	return status;
}

int output_publish(struct output *output)
{
	if (!output->temporary)
		return 0;
	if ((output->flags & OUTPUT_KEEP_OLD) && keep_old(output))
		return EXIT_FAILURE;
	if (renameat(output->folder, output->temporary_name, output->folder, output->name))
		return cannot_write(output->path);
	unlist_unfinished(output);
	return 0;
}

int output_close(struct output *output)
{
	int status;

	/* Some file systems report a full disk only when they are made to write. */
	if (fflush(output->stream) || ferror(output->stream) ||
	    (output->temporary && fdatasync(output->fd) && errno != EINVAL))
		status = cannot_write(output->path);
	else
		status = output_publish(output);
	output_discard(output);
	return status;
}

void output_discard(struct output *output)
{
	if (output->temporary) {
		unlinkat(output->folder, output->temporary_name, 0);
		unlist_unfinished(output);
	}
	if (output->stream && output->stream != stdout)
		fclose(output->stream);
	if (output->folder >= 0)
		close(output->folder);
	free(output->name);
	*output = (struct output){ .path = output->path, .fd = -1, .folder = -1 };
}

int output_make_folder(const char *path, unsigned int flags)
{
	char *trimmed = xstrdup(path);
	struct walk walk;
	int status;

	for (size_t length = strlen(trimmed); length > 1 && trimmed[length - 1] == '/'; length--)
		trimmed[length - 1] = '\0';
	status = resolve(&walk, trimmed);
	if (!status && !S_ISDIR(walk.status.st_mode) &&
	    mkdirat(walk.folder, walk.rest, flags & OUTPUT_PRIVATE ? 0700 : 0777))
		status = msg_error("cannot create the folder %s: %m", path);
	if (walk.folder >= 0)
		close(walk.folder);
	free(walk.rest);
	free(trimmed);
	return status;
}
