// SPDX-License-Identifier: GPL-2.0
/*
 * A recorder that needs no driver: symbol-probe [OPTION...] TRACE COMMAND...
 *
 * Each line "IP ADDR" from the command becomes a sample, after the mappings that it has by then.
 * No symbol is read before the command has gone.
 *
 *	-l		even the mappings are looked at only then
 *	-i		as an importer would; and with it,
 *	-b PATH=ID	the build id that this file had
 *	-f FOLDER	where copies of the binaries are
 *	-k FILE		the kernel's symbols
 */
#include <err.h>
#include <fcntl.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>

#include "symbols/watch.h"
#include "tests/lib/memtrace.h"
#include "util/clock.h"
#include "util/strtab.h"

struct record {
	struct trace_event event;	/* if it has a type */
	struct trace_sample sample;
};

static DECLARE_VEC(struct record, records);
static struct strtab paths;

static void add_mappings(pid_t pid)
{
	struct trace_event event = { clock_ns(CLOCK_MONOTONIC), TRACE_MAP, pid, pid };
	struct trace_map *map = &event.map;
	char line[8192], mode[5];
	unsigned int major, minor;
	FILE *maps;
	int name;

	snprintf(line, sizeof(line), "/proc/%d/maps", pid);
	maps = fopen(line, "r");
	while (fgets(line, sizeof(line), maps) &&
	       sscanf(line, "%llx-%llx %4s %llx %x:%x %llu %n", &map->start, &map->size, mode,
		      &map->offset, &major, &minor, &map->inode, &name) == 7) {
		line[strcspn(line, "\n")] = '\0';
		map->size -= map->start;
		map->device = makedev(major, minor);
		map->flags = TRACE_MAP_READ | (mode[2] == 'x' ? TRACE_MAP_EXEC : 0);
		map->path = line[name] ? strtab_keep(&paths, line + name) : NULL;
		vec_add(&records)->event = event;
	}
	fclose(maps);
}

static void pass_on(struct symbol_watch *watch, struct trace_writer *writer)
{
	vec_for_each(record, &records) {
		if (record->event.type) {
			symbol_watch_event(watch, &record->event);
			trace_write_event(writer, &record->event);
		} else {
			symbol_watch_sample(watch, &record->sample);
			trace_write_sample(writer, &record->sample);
		}
	}
	records.count = 0;
}

static void follow(char **command, bool late, struct symbol_watch *watch,
		   struct trace_writer *writer)
{
	struct trace_sample sample = { .op = TRACE_OP_LOAD };
	int lines[2], answers[2], status;
	FILE *input;
	pid_t pid;

	if (pipe2(lines, O_CLOEXEC) || pipe2(answers, O_CLOEXEC))
		err(1, "pipe");
	pid = fork();
	if (!pid) {
		dup2(answers[0], STDIN_FILENO);
		dup2(lines[1], STDOUT_FILENO);
		execvp(*command, command);
		err(127, "%s", *command);
	}
	close(lines[1]);
	input = fdopen(lines[0], "r");
	while (fscanf(input, "%llx %llx", &sample.ip, &sample.addr) == 2) {
		add_mappings(pid);
		sample.time = clock_ns(CLOCK_MONOTONIC);
		sample.pid = pid;
		sample.tid = pid;
		vec_add(&records)->sample = sample;
		if (!late)
			pass_on(watch, writer);
		dprintf(answers[1], "\n");
	}
	if (waitpid(pid, &status, 0) < 0 || status)
		errx(1, "%s failed", *command);
	printf("%d\n", pid);
	pass_on(watch, writer);
}

static void expect(struct symbol_watch *watch, char *text)
{
	const char *path = strsep(&text, "=");
	u8 id[TRACE_MAX_BUILD_ID];
	u32 size = 0;

	while (size < sizeof(id) && sscanf(text + 2 * size, "%2hhx", &id[size]) == 1)
		size++;
	symbol_watch_expect(watch, path, id, size);
}

int main(int argc, char **argv)
{
	struct symbol_options options = { .live = true, .clock = CLOCK_MONOTONIC };
	struct trace_writer *writer;
	struct symbol_watch *watch;
	char *build_id = NULL;
	bool late = false;
	int option;

	while ((option = getopt(argc, argv, "+lib:f:k:")) > 0) {
		late |= option == 'l' || option == 'i';
		options.live &= option != 'i';
		build_id = option == 'b' ? optarg : build_id;
		options.folder = option == 'f' ? optarg : options.folder;
		options.kallsyms = option == 'k' ? optarg : options.kallsyms;
	}
	if (argc - optind < 2)
		errx(2, "usage: symbol-probe [OPTION...] TRACE COMMAND...");
	writer = trace_writer_open(creat(argv[optind], 0600), argv[optind], test_machine(), &error);
	need(writer);
	watch = symbol_watch_new(writer, &options);
	if (build_id)
		expect(watch, build_id);
	follow(argv + optind + 1, late, watch, writer);
	symbol_watch_write(watch);
	symbol_watch_close(watch);
	need(!trace_writer_close(writer, NULL, &error));
	return 0;
}
