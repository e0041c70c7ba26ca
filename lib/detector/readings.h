/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The texts between which a confirmer chooses, as struct kws_candidate describes them. */
#ifndef KWS_DETECTOR_READINGS_H
#define KWS_DETECTOR_READINGS_H

#include "keyword/keywords.h"

void kws_readings_list(char readings[KWS_MAX_READINGS_SIZE], const struct kws_keyword *keyword,
		       const struct kws_keywords *keywords);

#endif
