/* SPDX-License-Identifier: GPL-2.0 */
/* Text and tables as HTML. Every name from a trace reaches the page through html_text(). */
#ifndef HTML_MARKUP_H
#define HTML_MARKUP_H

#include <stdio.h>

#include "table/table.h"

/* With the cut that html_text() makes, this keeps a page under 5 MB whatever the trace holds. */
#define HTML_MAX_ROWS 200

/* Safe in an element and in a quoted attribute. Long text loses its middle. */
void html_text(FILE *out, const char *text);
/* Prints nothing if @text is NULL. @tag may have attributes. */
void html_element(FILE *out, const char *tag, const char *text);
void html_table(FILE *out, const struct table *table);

#endif
