/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whether a recording's last bytes show a cut, in the formats where FFmpeg passes over one. */
#ifndef TOOL_RECORDING_ENDING_H
#define TOOL_RECORDING_ENDING_H

#include "kws.h"

bool ending_cuts_ogg(const uint8_t *tail, size_t size);
/* A cut exactly between two frames does not show. */
bool ending_cuts_mp3(const uint8_t *tail, size_t size);

#endif
