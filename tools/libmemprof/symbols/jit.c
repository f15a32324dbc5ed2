// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "symbols/image.h"
#include "symbols/jit.h"
#include "util/clock.h"

/* Covers file systems that keep times to the second. */
#define TIME_SLACK (2 * NSEC_PER_SEC)
#define MAX_MAP_SIZE (1024LL * 1024 * 1024)

struct jit {
	struct resolver resolver;
	u32 pid;
	uid_t owner;
	u64 born;
	int folder;		/* held in a struct jit_folders, or AT_FDCWD */
	char *path;		/* from that folder */
	struct names names;
	off_t read_to;		/* the end of the last whole line */
	u32 lines;
	DECLARE_VEC(u64, unnamed);
	bool foreign;		/* the map is somebody else's */
};

/* A line is "START SIZE NAME". Code at an address that is used again takes the latest name. */
static void add_line(struct jit *jit, const char *line)
{
	struct named_range entry = { .rank = ++jit->lines };
	char *size, *name;

	entry.start = strtoull(line, &size, 16);
	entry.end = range_end(entry.start, strtoull(size, &name, 16));
	if (*name != ' ' && *name != '\t')
		return;
	name += strspn(name, " \t");
	names_add(&jit->names, entry, name, strcspn(name, "\r\n"));
}

static bool has_news(struct jit *jit, const struct stat *status)
{
	/* Anybody can put a file in /tmp. */
	jit->foreign = status->st_uid && status->st_uid != jit->owner &&
		       status->st_uid != geteuid();
	return !jit->foreign && status->st_size > jit->read_to && status->st_size <= MAX_MAP_SIZE &&
	       status->st_mtim.tv_sec * NSEC_PER_SEC + TIME_SLACK >= jit->born;
}

static void read_more(struct jit *jit, bool last)
{
	char line[TRACE_MAX_NAME];
	bool at_start = true;
	struct stat status;
	FILE *file;
	int fd;

	fd = open_regular(jit->folder, jit->path, O_NOFOLLOW, &status);
	if (fd < 0)
		return;
	file = has_news(jit, &status) ? fdopen(fd, "r") : NULL;
	if (!file) {
		close(fd);
		return;
	}
	fseeko(file, jit->read_to, SEEK_SET);
	while (fgets(line, sizeof(line), file)) {
		/* The JIT may be in the middle of writing the last line. */
		if (feof(file) && !last)
			break;
		if (at_start)
			add_line(jit, line);
		at_start = strchr(line, '\n');
		if (at_start)
			jit->read_to = ftello(file);
	}
	fclose(file);
	names_sort(&jit->names);
}

static void name_code(struct resolver *resolver, u64 addr, struct findings *findings)
{
	vec_push(&((struct jit *)resolver)->unnamed, addr);
}

static void retry(struct resolver *resolver, bool last, struct findings *findings)
{
	struct trace_symbol like = { resolver->module, TRACE_SYMBOL_FUNCTION };
	struct jit *jit = (struct jit *)resolver;
	size_t left = 0;

	if (!jit->unnamed.count)
		return;
	read_more(jit, last);
	vec_for_each(addr, &jit->unnamed) {
		struct named_range *entry = names_find(&jit->names, *addr, range_end(*addr, 1));

		if (!entry) {
			jit->unnamed.items[left++] = *addr;
		} else if (!entry->written) {
			entry->written = true;
			like.start = entry->start;
			like.size = entry->end - entry->start;
			like.name = names_text(&jit->names, entry);
			findings_add_symbol(findings, like);
		}
	}
	jit->unnamed.count = left;
	if (last && jit->foreign)
		findings_add_note(findings, "remove that file, and record again",
				  "%s was ignored: it is not owned by the user of process %u",
				  basename(jit->path), jit->pid);
}

static void free_jit(struct resolver *resolver)
{
	struct jit *jit = (struct jit *)resolver;

	names_free(&jit->names);
	vec_free(&jit->unnamed);
	free(jit->path);
	free(jit);
}

/* Sets the owner, and returns the pid that the process knows itself by. */
static u32 read_status(struct jit *jit)
{
	char *path = xasprintf("/proc/%u/status", jit->pid), *line = NULL;
	FILE *file = fopen(path, "re");
	u32 own_pid = jit->pid;
	size_t room = 0;

	while (file && getline(&line, &room, file) > 0) {
		/* The last of each is the file system's uid, and the innermost namespace's pid. */
		const char *last = strrchr(line, '\t');

		if (last && !strncmp(line, "Uid:", 4))
			jit->owner = strtoul(last, NULL, 10);
		else if (last && !strncmp(line, "NSpid:", 6))
			own_pid = strtoul(last, NULL, 10);
	}
	if (file)
		fclose(file);
	free(line);
	free(path);
	return own_pid;
}

static int hold_folder(struct jit_folders *folders, const char *path, const struct stat *status)
{
	int fd;

	for (unsigned int i = 0; i < folders->count; i++) {
		if (folders->held[i].device == status->st_dev &&
		    folders->held[i].inode == status->st_ino)
			return folders->held[i].fd;
	}
	fd = folders->count < JIT_MAX_FOLDERS ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	if (fd < 0)
		return AT_FDCWD;
	folders->held[folders->count].fd = fd;
	folders->held[folders->count].device = status->st_dev;
	folders->held[folders->count++].inode = status->st_ino;
	return fd;
}

static void locate_map(struct jit *jit, struct jit_folders *folders)
{
	char *theirs = xasprintf("/proc/%u/root/tmp/", jit->pid);
	u32 own_pid = folders ? read_status(jit) : jit->pid;
	const char *prefix = "/tmp/";
	struct stat status, ours;

	jit->folder = AT_FDCWD;
	if (folders && !stat(theirs, &status) &&
	    (stat("/tmp", &ours) || ours.st_dev != status.st_dev || ours.st_ino != status.st_ino)) {
		jit->folder = hold_folder(folders, theirs, &status);
		prefix = jit->folder == AT_FDCWD ? theirs : "";
	}
	jit->path = xasprintf("%sperf-%u.map", prefix, own_pid);
	free(theirs);
}

struct resolver *jit_resolver(u32 module, u32 pid, u64 born, struct jit_folders *folders)
{
	static const struct resolver_ops ops = {
		.name_code = name_code,
		.retry = retry,
		.free = free_jit,
	};
	struct jit *jit = xcalloc(1, sizeof(*jit));

	jit->resolver = (struct resolver){ &ops, module };
	jit->pid = pid;
	jit->born = born;
	locate_map(jit, folders);
	return &jit->resolver;
}

void jit_folders_close(struct jit_folders *folders)
{
	while (folders->count)
		close(folders->held[--folders->count].fd);
}
