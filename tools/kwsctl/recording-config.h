/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The settings of the commands that hear a recording as kwsd would. */
#ifndef KWSCTL_RECORDING_CONFIG_H
#define KWSCTL_RECORDING_CONFIG_H

#include "runtime/flags.h"

/* As kws_flags_load(), but no file is read by default, and the default model is always the same. */
struct kws_config *load_recording_config(const struct kws_flags *flags, struct kws_error *error);

#endif
