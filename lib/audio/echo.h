/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Cancelling, in one microphone, the echo of what the device plays. */
#ifndef KWS_AUDIO_ECHO_H
#define KWS_AUDIO_ECHO_H

#include "kws.h"

/* 50 ms. Long blocks make a long filter cheap, and this size delays no window. */
#define KWS_ECHO_BLOCK 800

struct kws_echo;

struct kws_echo *kws_echo_new(struct kws_error *error);
void kws_echo_free(struct kws_echo *echo);
/* Forget the room and all audio. */
void kws_echo_reset(struct kws_echo *echo);
/* Forget the audio alone: what comes next does not follow it, but is from the same room. */
void kws_echo_interrupt(struct kws_echo *echo);

/*
 * Once the reference has been silent for longer than an echo lasts, @heard passes unchanged. While
 * a room is new, a block costs on average @pace times more, which makes learning that much faster.
 */
void kws_echo_cancel(struct kws_echo *echo, const int16_t reference[KWS_ECHO_BLOCK],
		     const int16_t heard[KWS_ECHO_BLOCK], int16_t cleaned[KWS_ECHO_BLOCK],
		     unsigned int pace);

/* By how many decibels the last seconds of playback were made quieter; NAN before there are any. */
double kws_echo_get_reduction(const struct kws_echo *echo);

/* Whether a block of the reference is loud enough to have an echo. */
bool kws_echo_is_playing(const int16_t reference[KWS_ECHO_BLOCK]);

#endif
