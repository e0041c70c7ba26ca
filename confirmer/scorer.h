/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A candidate's score: the log-probability that Whisper's transcript starts with the phrase, less
 * the same for digital silence. The difference makes rare and common phrases comparable.
 */
#ifndef CONFIRMER_SCORER_H
#define CONFIRMER_SCORER_H

#include "confirmer/whisper/model.h"

struct scorer;

/* Runs the model once, and fails if that gives no number. */
struct scorer *scorer_open(const char *folder, struct kws_error *error);
void scorer_free(struct scorer *scorer);
DEFINE_CLEANUP(struct scorer *, scorer_free)

const struct whisper *scorer_get_model(const struct scorer *scorer);

/* @count is at most CONFIRMER_MAX_SAMPLES. */
int scorer_score(struct scorer *scorer, const char *phrase, const int16_t *samples, size_t count,
		 double *score, struct kws_error *error);

#endif
