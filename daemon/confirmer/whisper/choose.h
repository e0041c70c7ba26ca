/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which of the library's float kernels the confirmer gets. */
#ifndef WHISPER_CHOOSE_H
#define WHISPER_CHOOSE_H

#include "kernels/kernels.h"

/* The fastest for this CPU, unless KWSD_CONFIRMER_KERNELS names others. */
const struct kws_kernels *kernels_choose(struct kws_error *error);

#endif
