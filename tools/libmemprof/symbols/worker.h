/* SPDX-License-Identifier: GPL-2.0 */
/* The thread that runs the resolvers, so that whoever drains the rings never waits for them. */
#ifndef SYMBOLS_WORKER_H
#define SYMBOLS_WORKER_H

#include "symbols/resolver.h"

struct symbol_worker;

struct symbol_request {
	struct resolver *resolver;
	u64 addr;
	bool data;		/* addr starts a block of data */
};

struct symbol_worker *symbol_worker_new(struct trace_writer *writer);
/* Takes no lock: the request waits for the next exchange. */
void symbol_worker_ask(struct symbol_worker *worker, struct symbol_request request);
/* Hands over the requests, and writes the findings that are ready. */
void symbol_worker_exchange(struct symbol_worker *worker);
/* Waits for every answer, writes it and frees the worker, but not the resolvers. */
void symbol_worker_close(struct symbol_worker *worker);

#endif
