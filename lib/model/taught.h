/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A taught word, as it is stored: its name and its takes. It holds sound and nothing that a model
 * made of it, so it serves with any phoneme model. docs/models.md gives the layout.
 */
#ifndef KWS_MODEL_TAUGHT_H
#define KWS_MODEL_TAUGHT_H

#include "model/model.h"

#define KWS_TAUGHT_EXTENSION ".taught"
#define KWS_MAX_TAKES 32
/* In samples: the word in a take, and the sound that is kept on each side of it. */
#define KWS_SHORTEST_WORD (200 * KWS_SAMPLES_PER_MS)
#define KWS_LONGEST_WORD (3200 * KWS_SAMPLES_PER_MS)
#define KWS_TAKE_MARGIN (200 * KWS_SAMPLES_PER_MS)

/* The values are stored. */
enum kws_take_kind {
	KWS_TAKE_NEW_VOICE,
	KWS_TAKE_SAME_VOICE, /* as the take before it */
	KWS_TAKE_RIVAL,	     /* what must not fire */
};

struct kws_take {
	enum kws_take_kind kind;
	const int16_t *samples;
	uint32_t count;
	uint32_t start, end; /* of the word */
};

struct kws_taught {
	char name[KWS_MAX_LABEL_BYTES + 1];
	unsigned int count;
	struct kws_take takes[KWS_MAX_TAKES];
};

/* Whether a file is meant to be one. */
bool kws_is_taught(const uint8_t *data, size_t size);
int kws_taught_check_name(const char *name, struct kws_error *error);
unsigned int kws_taught_count_rivals(const struct kws_taught *taught);
/* False if it holds only what must not fire. */
bool kws_taught_has_voice(const struct kws_taught *taught);

/* The result holds its samples. Release it with free(). */
struct kws_taught *kws_taught_parse(const uint8_t *data, size_t size, struct kws_error *error);
/* The bytes of its file. Release them with free(). */
uint8_t *kws_taught_format(const struct kws_taught *taught, size_t *size, struct kws_error *error);

/* Give @model the word in @source, and a card that has it as its one class. */
int kws_model_load_taught(struct kws_model *model, const struct kws_model_source *source,
			  struct kws_error *error);

#endif
