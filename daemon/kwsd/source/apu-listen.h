/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What source_apu_listen needs before it is opened. */
#ifndef KWSD_APU_LISTEN_H
#define KWSD_APU_LISTEN_H

#include "source/source.h"

/*
 * Fill the empty table @keywords with the APU model's, in the order of its classes, and choose the
 * APU's @settings. It has one threshold, so it is given the lowest of the keywords'.
 */
int apu_listen_prepare(const struct kws_config *config, struct kws_keywords *keywords,
		       struct retrosoc_apu_listen *settings, struct kws_error *error);

#endif
