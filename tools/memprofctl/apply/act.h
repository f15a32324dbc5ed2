/* SPDX-License-Identifier: GPL-2.0 */
/* Carries steps out on a live process, once it is sure to be the recorded one. */
#ifndef APPLY_ACT_H
#define APPLY_ACT_H

#include "apply/steps.h"

/* Returns 0 if this is the recorded boot and the step's process is the recorded one; else -1. */
int step_check(const struct step *step, struct error *error);
/* Checks again, and acts. Returns what was done, for the caller to free; or NULL. */
char *step_act(const struct step *step, struct error *error);

#endif
