/* SPDX-License-Identifier: GPL-2.0 */
/* The page's style sheet and script. The page reads without the script, which only sorts. */
#ifndef HTML_ASSETS_H
#define HTML_ASSETS_H

/* Classes t0 to t6 colour threads; the next is for all the others. */
#define THREAD_COLOURS 7

extern const char html_style[], html_script[];

#endif
