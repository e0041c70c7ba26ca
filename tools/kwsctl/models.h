/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The models and phrases that a command listens with, from their names to a detector. */
#ifndef KWSCTL_MODELS_H
#define KWSCTL_MODELS_H

#include "common/command.h"
#include "kws.h"

/* Starts as zeros. The names are the caller's, and needed only until the models are open. */
struct models {
	const char *names[KWS_MAX_MODELS];
	unsigned int count;
	const char *verifier_name; /* for the first model; NULL, empty or "none" for none */
	const char *phrases[KWS_MAX_PHRASES];
	unsigned int phrase_count;
	struct kws_model *opened[KWS_MAX_MODELS], *verifier;
};

/* For --model and --keyword. They exit with a message for too many, or for a list of phrases. */
void models_add_name(struct models *models, const struct command *command, const char *name);
void models_add_phrase(struct models *models, const struct command *command, const char *phrase);

/* Without any name or phrase, it opens the default model. Even after a failure they need closing.
 */
int models_open(struct models *models, struct kws_error *error);
void models_close(struct models *models);
DEFINE_CLEANUP(struct models *, models_close)

struct kws_detector *models_new_detector(const struct models *models, kws_event_fn on_event,
					 void *userdata, struct kws_error *error);

#endif
