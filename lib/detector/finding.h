/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* An event on its way to the caller. It is dropped when its keyword is removed. */
#ifndef KWS_DETECTOR_FINDING_H
#define KWS_DETECTOR_FINDING_H

#include "keyword/keywords.h"

struct kws_finding {
	struct kws_event event;
	const struct kws_keyword *keyword;
	/* As in struct kws_hit. */
	bool is_near_miss;
	unsigned int pause_before;
	uint64_t utterance;
	bool stands_out; /* as in struct kws_candidate; set only where a confirmer runs */
};

typedef void (*kws_finding_fn)(const struct kws_finding *finding, void *userdata);

#endif
