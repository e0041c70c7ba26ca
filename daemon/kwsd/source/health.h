/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Measures the audio that arrives, in total and recently, for 'kwsctl status' to advise from. */
#ifndef KWSD_HEALTH_H
#define KWSD_HEALTH_H

#include "source/device.h"
#include "status.h"

struct health;

struct health *health_new(struct kws_error *error);
void health_free(struct health *health);

/* Forget the recent figures, after a change of device or settings. */
void health_note_open(struct health *health, const struct device_form *form, double gain_db);
void health_note_close(struct health *health);

/* For each read: first its conditioned samples, then its frames and the channel that was heard. */
void health_take_samples(struct health *health, const int16_t *samples, size_t count);
void health_take_frames(struct health *health, const struct device_audio *audio,
			unsigned int channel);

/* Returns the number of overruns so far. */
uint64_t health_note_overrun(struct health *health, uint64_t lost_samples);
void health_note_reopen(struct health *health);
void health_note_outage(struct health *health, uint64_t lost_samples);

/* The number of samples so far, and so the position in the stream. */
uint64_t health_get_position(const struct health *health);
/* For how many samples the audio has not changed at all. */
uint64_t health_get_silence(const struct health *health);
void health_get_counters(const struct health *health, struct audio_counters *counters);

#endif
