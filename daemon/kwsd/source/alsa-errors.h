/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* alsa-lib prints its errors as often as they happen. This keeps them for kwsd's own messages. */
#ifndef KWSD_ALSA_ERRORS_H
#define KWSD_ALSA_ERRORS_H

/* Call before a thread's first use of alsa-lib, and before each step whose error matters. */
void alsa_errors_clear(void);
/* This thread's first message since then, or "". Later ones only follow from it. */
const char *alsa_errors_get(void);

#endif
