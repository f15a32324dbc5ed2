/* SPDX-License-Identifier: GPL-2.0 */
/* What passes between libFuzzer and a target; its own header is for C++ only. */
#ifndef TESTS_LIBFUZZER_H
#define TESTS_LIBFUZZER_H

#include "util/types.h"

size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room, unsigned int seed);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

#endif
