/* SPDX-License-Identifier: GPL-2.0 */
/* What an IBS sample must not hold. Both functions name the offending field, or return "". */
#ifndef SELFTESTS_VALIDITY_H
#define SELFTESTS_VALIDITY_H

#include <linux/memprof.h>

const char *privileged_field(const struct memprof_record_sample *s);
const char *stale_field(const struct memprof_record_sample *s, const struct memprof_info *info);

#endif
