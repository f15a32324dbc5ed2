/* SPDX-License-Identifier: GPL-2.0 */
/* Carries steps out on a live process, which identity_check() has just passed. */
#ifndef APPLY_ACT_H
#define APPLY_ACT_H

#include "apply/steps.h"

/* Returns what was done, for the caller to free; or NULL. */
char *step_act(const struct step *step, struct error *error);

#endif
