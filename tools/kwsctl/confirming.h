/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The confirmer for recordings. Each candidate is waited for, so events do not depend on speed. */
#ifndef KWSCTL_CONFIRMING_H
#define KWSCTL_CONFIRMING_H

#include "kws.h"
#include "util/macros.h"

struct confirming;

/* @model is the value of --confirmer, or NULL. It fails for a model that cannot be loaded. */
struct confirming *confirming_new(struct kws_detector *detector, const char *model,
				  struct kws_error *error);
/* Free it after the detector's last use. */
void confirming_free(struct confirming *confirming);
DEFINE_CLEANUP(struct confirming *, confirming_free)

#endif
