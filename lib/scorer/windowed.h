/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What only a windowed scorer has: the gate, and the APU. */
#ifndef KWS_SCORER_WINDOWED_H
#define KWS_SCORER_WINDOWED_H

#include "scorer/schedule.h"
#include "scorer/scorer.h"

/* Fails, with the cause, if @verifier would be deaf behind @gate. */
int kws_windowed_check_pair(const struct kws_model *gate, const struct kws_model *verifier,
			    struct kws_error *error);

/* After a change to the schedule, more scores may be ready. */
struct kws_schedule *kws_windowed_get_schedule(struct kws_scorer *scorer);

#endif
