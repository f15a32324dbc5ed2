// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwfl.h>
#include <unistd.h>
#include <zlib.h>

#include "symbols/debugfile.h"
#include "util/vec.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* Keeps the image if it is the one wanted. */
static bool accept_image(const struct debug_query *query, struct image *image)
{
	struct build_id id = image_build_id(image);

	if (query->build_id.size ? build_id_equal(&id, &query->build_id) :
	    crc32_z(0, (const Bytef *)image->bytes, image->size) == query->crc)
		return true;
	image_unmap(image);
	return false;
}

/* Frees @path. */
static bool try_path(const struct debug_query *query, struct image *image, char *path)
{
	bool found = image_map_path(image, path) && accept_image(query, image);

	free(path);
	return found;
}

static bool try_build_id(const struct debug_query *query, struct image *image, const char *root)
{
	char *id, *path;

	if (!query->build_id.size)
		return false;
	id = build_id_text(&query->build_id);
	path = xasprintf("%s" DEBUG_FOLDER "/.build-id/%.2s/%s.debug", root, id, id + 2);
	free(id);
	return try_path(query, image, path);
}

static bool try_link(const struct debug_query *query, struct image *image, const char *root)
{
	const char *path = query->path, *link = query->link, *slash = strrchr(path, '/');
	int folder = slash ? slash + 1 - path : 0;

	if (!link)
		return false;
	if (link[0] == '/')
		return try_path(query, image, xasprintf("%s%s", root, link));
	/* A link that has the binary's own name does not mean the binary. */
	return (strcmp(path + folder, link) &&
		try_path(query, image, xasprintf("%s%.*s%s", root, folder, path, link))) ||
	       try_path(query, image, xasprintf("%s%.*s.debug/%s", root, folder, path, link)) ||
	       try_path(query, image,
			xasprintf("%s" DEBUG_FOLDER "%.*s%s", root, folder, path, link));
}

/* libdwfl loads the client, and libcurl with it, only now. */
static bool try_debuginfod(const struct debug_query *query, struct image *image)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = dwfl_build_id_find_elf,
		.find_debuginfo = dwfl_standard_find_debuginfo,
	};
	const struct build_id *id = &query->build_id;
	const char *urls = getenv("DEBUGINFOD_URLS");
	Dwfl_Module *module;
	struct stat status;
	char *name = NULL;
	bool found;
	int fd = -1;
	Dwfl *dwfl;

	if (!urls || !*urls || !id->size)
		return false;
	dwfl = dwfl_begin(&callbacks);
	if (!dwfl)
		return false;
	module = dwfl_report_module(dwfl, "", 0, 1);
	if (module && !dwfl_module_report_build_id(module, id->bytes, id->size, 0))
		fd = dwfl_standard_find_debuginfo(module, NULL, "", 0, NULL, NULL, 0, &name);
	found = fd >= 0 && !fstat(fd, &status) && image_map(image, fd, status.st_size) &&
		accept_image(query, image);
	if (fd >= 0)
		close(fd);
	free(name);
	dwfl_end(dwfl);
	return found;
}

static bool try_root(const struct debug_query *query, struct image *image, const char *root)
{
	return try_build_id(query, image, root) || try_link(query, image, root);
}

bool debug_file_find(const struct debug_query *query, struct image *image)
{
	return (*query->root && try_root(query, image, query->root)) ||
	       try_root(query, image, "") || try_debuginfod(query, image);
}
