/* SPDX-License-Identifier: GPL-2.0 */
/* The thread that hands the arena to each program that starts, and translates thread ids. */
#ifndef HEAP_SERVER_H
#define HEAP_SERVER_H

#include <pthread.h>
#include <stdbool.h>

#include "tracker/arena.h"

struct heap_server {
	struct arena_address address;
	int socket;
	bool stopping;
	bool met_other_version;	/* set by the thread */
	pthread_t thread;
};

/* @server is all zeros. Chooses its address. Returns 0, or -1 with errno. */
int heap_server_start(struct heap_server *server, int arena_fd);
void heap_server_stop(struct heap_server *server);

#endif
