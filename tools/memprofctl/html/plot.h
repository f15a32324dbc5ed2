/* SPDX-License-Identifier: GPL-2.0 */
/* Draws a finding's samples as SVG: address against time, over a lane for each node. */
#ifndef HTML_PLOT_H
#define HTML_PLOT_H

#include <stdio.h>

#include "html/points.h"

void html_plot(FILE *out, const struct finding *finding, const struct points *points);

#endif
