/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The card: what a model file does not carry, as INI text beside it. See docs/models.md. */
#ifndef KWS_MODEL_CARD_H
#define KWS_MODEL_CARD_H

#include "frontend/frontend.h"
#include "phrase/rarity.h"

#define KWS_DEFAULT_THRESHOLD 0.5
#define KWS_MAX_LABEL_BYTES 127
#define KWS_MAX_LANGUAGES_BYTES 255
/* A word of half a second lies whole in five windows, so a longer run would miss most words. */
#define KWS_MAX_DEBOUNCE 5
#define KWS_MAX_RELEASE 255
#define KWS_MAX_AVERAGE 255
#define KWS_MAX_ROW_STEP_MS 30
/* A phoneme model gives its scores once for each frame. */
#define KWS_PHONEME_FRAME_SAMPLES (KWS_ROWS_A_FRAME * KWS_HOP_SAMPLES)
#define KWS_ROWS_A_FRAME 2
#define KWS_SAMPLES_PER_MS (KWS_SAMPLE_RATE / 1000)

/* In nats: what half a phoneme scores when it is clearly said, and how CTC's logits are scaled. */
#define KWS_CLEAR_HALF 4.0
#define KWS_CTC_WEIGHT 2.4

/* A model with a debounce is windowed, and any other is streaming. */
enum kws_decoder_id {
	KWS_DECODER_DEBOUNCE,
	KWS_DECODER_AVERAGE,
	KWS_DECODER_SEARCH,
	KWS_DECODER_TRIGGER, /* of openWakeWord's heads alone */
};

/* A byte b stands for (b - zero_point) * scale. A scale of 0 means that neither is known. */
struct kws_quantisation {
	float scale;
	int32_t zero_point;
};

struct kws_class {
	char *label;
	double threshold;
	bool is_keyword;
};

struct kws_card {
	const struct kws_frontend_kind *frontend;
	struct kws_class *classes;
	unsigned int class_count;
	bool names_background; /* so labels are not checked for misnamed ones */
	enum kws_decoder_id decoder;
	unsigned int debounce, release;
	unsigned int average; /* runs */
	unsigned int hop;     /* samples from one row to the next */
	unsigned int lead_in; /* samples of silence that a streaming model hears before a stream */
	unsigned int delay;   /* samples by which a phoneme model's scores follow their sound */
	struct kws_rarity_tables *rarity; /* for a phoneme model; else NULL */
	/*
	 * A phoneme model's classes are its symbols. For each frame it scores no phoneme and both
	 * halves of each, then the symbol before the present phoneme, and then the one after it.
	 * With format 2 it scores each symbol once, by CTC.
	 */
	unsigned int frame_scores;
	uint8_t class_of_symbol[KWS_SYMBOLS]; /* the nearest, for a symbol that it lacks */
	struct kws_quantisation input, output;
	char spelling[KWS_MAX_LABEL_BYTES +
		      1]; /* of the word in a manifest, with its capitals; or "" */
	char languages[KWS_MAX_LANGUAGES_BYTES +
		       1]; /* that it was trained on, with commas between */
};

static inline bool kws_card_is_ctc(const struct kws_card *card)
{
	return card->frame_scores == card->class_count;
}

/* Sets a zeroed card to the defaults, which for the APU model include its labels. */
int kws_card_init(struct kws_card *card, bool is_mlperf, struct kws_error *error);
void kws_card_clear(struct kws_card *card);

/* Applies a card's text over the defaults. @name is for messages. */
int kws_card_parse(struct kws_card *card, const char *name, const char *text, size_t size,
		   struct kws_error *error);

const char *kws_decoder_get_name(enum kws_decoder_id decoder);

/* "silence", "unknown", and whatever starts with '_'. */
bool kws_label_is_background(const char *label);

/* Appends a class with a copy of @label, and returns it. */
struct kws_class *kws_card_add_class(struct kws_card *card, const char *label,
				     struct kws_error *error);

/* Fails, with the cause, unless a keyword can fire with a debounce of so many @windows. */
int kws_check_debounce(long windows, struct kws_error *error);
int kws_parse_debounce(const char *value, unsigned int *windows, struct kws_error *error);

#endif
