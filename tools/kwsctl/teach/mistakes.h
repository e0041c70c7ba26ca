/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finds the part of a recording that fires a word, so that the rest is not taken for its rival. */
#ifndef KWSCTL_TEACH_MISTAKES_H
#define KWSCTL_TEACH_MISTAKES_H

#include "lesson.h"

/*
 * Replace @words, which are all that was said in @sound, by the places where the lesson's word
 * fires or nearly does, whether taught or typed. If there are none, @words stay.
 */
int narrow_to_mistakes(const struct lesson *lesson, const struct sound *sound, struct spans *words,
		       struct kws_error *error);

#endif
