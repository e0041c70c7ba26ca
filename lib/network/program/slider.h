/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Runs a program on windows that overlap, and gives the same bytes as an instance would.
 *
 * The leading convolutions that pad no rows give the same rows for the same sound, wherever it lies
 * in the window. So if an input is an earlier one that has moved up, only their newest rows are
 * computed. Any other input is computed in full.
 */
#ifndef KWS_PROGRAM_SLIDER_H
#define KWS_PROGRAM_SLIDER_H

#include "network/program/program.h"

struct kws_slider;

/* From one window to the next, the input is expected to move up by @rows. */
struct kws_slider *kws_slider_new(const struct kws_program *program, int rows,
				  struct kws_error *error);
void kws_slider_free(struct kws_slider *slider);

/* As kws_instance_run(). */
const void *kws_slider_run(struct kws_slider *slider, const void *input);

DEFINE_CLEANUP(struct kws_slider *, kws_slider_free)

#endif
