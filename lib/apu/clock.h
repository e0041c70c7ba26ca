/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* An APU's clock as its driver knows it, and what follows from it. @fd is an open /dev/apuN. */
#ifndef KWS_APU_CLOCK_H
#define KWS_APU_CLOCK_H

#include "kws.h"

/* In Hz, or 0 if it is unknown. */
uint64_t kws_apu_read_clock(int fd);
double kws_apu_jobs_per_second(uint64_t hz);

/* Says why the driver refused to listen with EOPNOTSUPP, and returns -EOPNOTSUPP. */
int kws_apu_explain_slow_clock(int fd, unsigned int rate, unsigned int bits,
			       struct kws_error *error);

#endif
