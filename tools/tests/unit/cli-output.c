// SPDX-License-Identifier: GPL-2.0
/* Output files: replaced only once whole, and never reached through another user's link. */
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/output.h"
#include "tests/lib/tap.h"

#define OTHER_USER 54321

static bool be_another_user;

/* Takes the C library's place, so that an ordinary user's links can seem to be someone else's. */
uid_t geteuid(void)
{
	return be_another_user ? OTHER_USER + 1 : syscall(SYS_geteuid);
}

static bool holds(const char *path, const char *expected)
{
	int fd = open(path, O_RDONLY);
	char text[64] = "";
	bool same = read(fd, text, sizeof(text) - 1) >= 0 && !strcmp(text, expected);

	close(fd);
	return same;
}

static bool put(const char *path, unsigned int flags, const char *text)
{
	struct output output;

	if (output_open(&output, path, flags))
		return false;
	fputs(text, output.stream);
	return !output_close(&output);
}

static unsigned int mode_of(const char *path)
{
	struct stat status;

	return lstat(path, &status) ? 0 : status.st_mode;
}

static bool is_tidy(void)
{
	DIR *folder = opendir(".");
	struct dirent *entry;
	bool tidy = true;

	while ((entry = readdir(folder)))
		tidy &= !strstr(entry->d_name, ".part");
	closedir(folder);
	return tidy;
}

static void test_replacing(void)
{
	struct output output;

	check(put("a", 0, "one") && mode_of("a") == (S_IFREG | 0644), "a new file obeys the umask");
	output_open(&output, "a", 0);
	fputs("half", output.stream);
	fflush(output.stream);
	check(holds("a", "one") && holds(output.temporary, "half"), "it stays until it is replaced");
	output_discard(&output);
	check(holds("a", "one") && is_tidy(), "discarding leaves no trace");
	check(put("a", OUTPUT_PRIVATE | OUTPUT_KEEP_OLD, "two") && holds("a", "two") &&
	      holds("a.old", "one"), "the previous file can be kept");
	equal("a trace is private", S_IFREG | 0600, mode_of("a"));
	check(put("a", 0, "three") && mode_of("a") == (S_IFREG | 0600), "a private file stays so");
	output_open(&output, "early", 0);
	fputs("soon", output.stream);
	check(!output_publish(&output) && holds("early", ""), "a file can take its name early");
	output_discard(&output);
	check(holds("early", "soon"), "and then outlives a failure");
}

static int status_of_child(void (*work)(void))
{
	int status = 0;

	if (!fork()) {
		work();
		exit(0);
	}
	wait(&status);
	return status;
}

static void be_terminated(void)
{
	struct output output;

	signal(SIGTERM, SIG_DFL);
	output_open(&output, "interrupted", 0);
	raise(SIGTERM);
}

static void run_out_of_room(void)
{
	close(STDERR_FILENO);
	open("/dev/null", O_WRONLY);
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 2, 2 });
	exit(put("a", OUTPUT_KEEP_OLD, "too long"));
}

static void test_links(void)
{
	int ends[2], fifo;
	char *path;

	check(!output_make_folder("real/", 0) && !output_make_folder("real", 0) &&
	      !symlink("real", "folder") && !symlink("../folder/b", "real/link") &&
	      !symlink("loop", "loop"), "folders and links are made");
	check(put("folder/link", 0, "mine") && holds("real/b", "mine") &&
	      S_ISLNK(mode_of("real/link")), "one's own links are followed, and stay links");
	check(!put("loop", 0, "") && !put("real", 0, "") && !put("none/a", 0, "") &&
	      !put("a/", 0, ""), "a loop, a folder and a missing folder are refused");

	fifo = mkfifo("fifo", 0666) ?: open("fifo", O_RDONLY | O_NONBLOCK);
	check(fifo >= 0 && put("fifo", 0, "x"), "one's own named pipe is written");
	check(geteuid() || (!lchown("folder", OTHER_USER, -1) && !chown("fifo", OTHER_USER, -1) &&
			    !lchown("real/link", OTHER_USER, -1)), "the links change hands");
	be_another_user = true;
	check(!put("real/link", 0, "x"), "another user's link to a file is refused");
	check(!put("folder/b", 0, "x") && output_make_folder("folder/c", 0), "and to a folder");
	check(!put("fifo", 0, "x"), "so is their named pipe");
	be_another_user = false;
	close(fifo);
	check(holds("real/b", "mine"), "their target is untouched");

	check(!pipe2(ends, O_NONBLOCK) && asprintf(&path, "/proc/self/fd/%d", ends[1]) > 0 &&
	      put(path, 0, "x") && read(ends[0], path, 2) == 1, "a pipe is written directly");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

int main(void)
{
	char folder[] = "/tmp/memprof-test-XXXXXX";

	if (!mkdtemp(folder) || chdir(folder))
		return EXIT_FAILURE;
	umask(022);
	check(WTERMSIG(status_of_child(be_terminated)) == SIGTERM && is_tidy() &&
	      !mode_of("interrupted"), "a fatal signal leaves no trace");
	test_replacing();
	check(!status_of_child(run_out_of_room) && holds("a", "three") && holds("a.old", "one") &&
	      is_tidy(), "a write that fails keeps both earlier files");
	test_links();
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	return finish();
}
