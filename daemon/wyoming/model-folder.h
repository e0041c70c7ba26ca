/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* --custom-model-dir */
#ifndef WYOMING_MODEL_FOLDER_H
#define WYOMING_MODEL_FOLDER_H

#include "runtime/flags.h"

/*
 * As --model for each model in @folder, in the order of their names. A folder that served another
 * program may hold models that cannot run here. Those are passed over, with a warning.
 */
int model_folder_add(struct kws_flags *flags, const char *folder, struct kws_error *error);

#endif
