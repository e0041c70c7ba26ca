/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where kwsd-confirmer-download leaves the model. */
#ifndef KWS_CONFIRMER_PLACE_H
#define KWS_CONFIRMER_PLACE_H

#include <limits.h>
#include <stdbool.h>

#define CONFIRMER_NO_MODEL "no model is installed; see kwsd-confirmer(8)"

/* Find the first kwsd/confirmer in the XDG data folders, the user's before the system's. */
bool kws_confirmer_find_model(char folder[PATH_MAX]);

#endif
