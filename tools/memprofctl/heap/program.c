// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "heap/program.h"
#include "util/alloc.h"

#define MAX_INTERPRETERS 4

static bool gains_privileges(const char *path, const struct stat *file)
{
	struct statvfs mount;

	if (!statvfs(path, &mount) && mount.f_flag & ST_NOSUID)
		return false;
	return (file->st_mode & S_ISUID && file->st_uid != getuid()) ||
	       (file->st_mode & S_ISGID && file->st_gid != getgid()) ||
	       (getuid() && getxattr(path, "security.capability", NULL, 0) > 0);
}

static enum heap_status inspect_elf(int fd, const Elf64_Ehdr *header)
{
	Elf64_Phdr part;

	if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64)
		return HEAP_FOREIGN;
	for (unsigned int i = 0; i < header->e_phnum; i++)
		if (pread(fd, &part, sizeof(part), header->e_phoff + i * sizeof(part)) !=
		    sizeof(part) || part.p_type == PT_INTERP)
			return HEAP_TRACKED;
	return HEAP_STATIC;
}

static enum heap_status inspect_file(const char *path, int interpreters)
{
	enum heap_status status = HEAP_TRACKED;
	union {
		Elf64_Ehdr elf;
		char text[256];
	} start = { .text = "" };
	struct stat file;
	bool is_script;
	int fd;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return status;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		if (read(fd, &start, sizeof(start) - 1) > 0 && !memcmp(start.text, ELFMAG, SELFMAG))
			status = inspect_elf(fd, &start.elf);
		close(fd);
	}
	is_script = !strncmp(start.text, "#!", 2);
	if (is_script && interpreters < MAX_INTERPRETERS) {
		char *interpreter = start.text + 2 + strspn(start.text + 2, " \t");

		interpreter[strcspn(interpreter, " \t\n")] = '\0';
		return inspect_file(interpreter, interpreters + 1);
	}
	return !is_script && gains_privileges(path, &file) ? HEAP_SETUID : status;
}

enum heap_status heap_inspect_command(const char *command)
{
	const char *folder = getenv("PATH") ?: "/bin:/usr/bin";

	if (strchr(command, '/'))
		return inspect_file(command, 0);
	do {
		int length = strcspn(folder, ":");
		char *path = xasprintf("%.*s%s%s", length, folder, length ? "/" : "", command);
		bool found = !access(path, X_OK);
		enum heap_status status = found ? inspect_file(path, 0) : HEAP_TRACKED;

		free(path);
		if (found)
			return status;
		folder += length;
	} while (*folder++);
	return HEAP_TRACKED;
}
