/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Has Whisper weigh the readings of a candidate, for the score of choice.h. */
#ifndef CONFIRMER_SCORER_H
#define CONFIRMER_SCORER_H

#include "confirmer/protocol.h"
#include "daemon/confirmer/whisper/model.h"

struct scorer;

/* Runs the model once, and fails if that gives no number. */
struct scorer *scorer_open(const char *folder, struct kws_error *error);
void scorer_free(struct scorer *scorer);
DEFINE_CLEANUP(struct scorer *, scorer_free)

const struct whisper *scorer_get_model(const struct scorer *scorer);

/* @request has @count samples. Its readings are cut up. */
int scorer_score(struct scorer *scorer, struct confirmer_request *request, size_t count,
		 double *score, struct kws_error *error);
/* The same for a request that is a choice. */
int scorer_choose(struct scorer *scorer, struct confirmer_request *request, size_t count,
		  struct confirmer_likelihoods *likelihoods, struct kws_error *error);

#endif
