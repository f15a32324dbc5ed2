/* SPDX-License-Identifier: GPL-2.0 */
/* JSON strings, for whoever writes JSON of another shape than a document's. */
#ifndef RENDER_JSON_H
#define RENDER_JSON_H

#include <stdio.h>

/* Valid UTF-8 reads back exactly. A stray byte reads back as the four characters \xNN. */
void json_print_string(FILE *out, const char *text);

#endif
