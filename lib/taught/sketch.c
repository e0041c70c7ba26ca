// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "taught/sketch.h"

#include <math.h>
#include <string.h>

/* Each part's share of a likeness, chosen on validation recordings. */
#define SHARE_OF_LOGITS 0.5
#define SHARE_OF_SHAPE 0.15
#define SHARE_OF_CHANGE 0.35

/* The first two cosines are the level and the tilt, which are the microphone's. */
#define FIRST_OF_SHAPE 2
#define MOST_WEIGHT 20
#define FRAMES (KWS_SKETCH_ROWS / KWS_ROWS_A_FRAME)
#define WAYS_TO_CHANGE (FRAMES - 1)

/* A frame has the blank and two halves of each class, and then each class before and after. */
static void choose_logits(struct kws_sketcher *sketcher, const struct kws_card *card)
{
	uint8_t *next = sketcher->sketched;

	for (int symbol = 0; symbol < KWS_ENGLISH_SYMBOLS; symbol++) {
		const int class = card->class_of_symbol[symbol];

		if (kws_card_is_ctc(card)) {
			*next++ = class;
			continue;
		}
		if (symbol != KWS_BLANK)
			*next++ = 2 * class - 1;
		*next++ = 2 * class;
		*next++ = 2 * card->class_count - 1 + class;
		*next++ = 3 * card->class_count - 1 + class;
	}
	sketcher->sketched_count = next - sketcher->sketched;
}

void kws_sketcher_init(struct kws_sketcher *sketcher, const struct kws_card *card)
{
	*sketcher = (struct kws_sketcher){ .logit_count = card->frame_scores };
	choose_logits(sketcher, card);
	for (int order = 0; order < KWS_CEPSTRA; order++) {
		for (int band = 0; band < KWS_BANDS; band++) {
			const double angle = M_PI * order * (2 * band + 1) / (2 * KWS_BANDS);
			const double cosine = 512 * (order ? cos(angle) : M_SQRT1_2);

			sketcher->cosines[order][band] =
				lround(cosine * MIN(order + 1, MOST_WEIGHT));
		}
	}
}

/* Write @count values whose squares add up to @share of KWS_SAME's, and return their end. */
static int16_t *put_part(int16_t *to, const int32_t *values, size_t count, double share)
{
	int64_t squares = 0;
	double gain;

	for (size_t i = 0; i < count; i++)
		squares += (int64_t)values[i] * values[i];
	gain = squares ? KWS_SAME * sqrt(share / squares) : 0;
	for (size_t i = 0; i < count; i++)
		to[i] = (int16_t)(values[i] * gain);
	return to + count;
}

static void transform(const int16_t cosines[KWS_CEPSTRA][KWS_BANDS], const int16_t bands[KWS_BANDS],
		      int32_t cepstra[KWS_CEPSTRA])
{
	for (int order = 0; order < KWS_CEPSTRA; order++) {
		int32_t sum = 0;

		for (int band = 0; band < KWS_BANDS; band++)
			sum += cosines[order][band] * bands[band];
		cepstra[order] = sum;
	}
}

void kws_sketch(const struct kws_sketcher *sketcher, const int8_t *logits,
		const int8_t rows[KWS_SKETCH_ROWS * KWS_BANDS], struct kws_sketch *sketch)
{
	const int count = sketcher->sketched_count;
	int16_t frames[FRAMES][KWS_BANDS] = {}, changes[WAYS_TO_CHANGE][KWS_BANDS];
	int32_t part[KWS_SKETCH_SIZE], sum = 0;
	int16_t *at = sketch->values;

	for (int row = 0; row < KWS_SKETCH_ROWS; row++) {
		for (int band = 0; band < KWS_BANDS; band++)
			frames[row / KWS_ROWS_A_FRAME][band] += rows[row * KWS_BANDS + band];
	}
	/* With the mean, which is left out, these three say all about four frames. */
	for (int band = 0; band < KWS_BANDS; band++) {
		changes[0][band] =
			frames[0][band] + frames[1][band] - frames[2][band] - frames[3][band];
		changes[1][band] =
			frames[0][band] - frames[1][band] - frames[2][band] + frames[3][band];
		changes[2][band] =
			frames[0][band] - frames[1][band] + frames[2][band] - frames[3][band];
	}

	transform(sketcher->cosines, frames[FRAMES - 1], part);
	memset(part, 0, FIRST_OF_SHAPE * sizeof(*part));
	at = put_part(at, part, KWS_CEPSTRA, SHARE_OF_SHAPE);
	for (int way = 0; way < WAYS_TO_CHANGE; way++)
		transform(sketcher->cosines, changes[way], part + way * KWS_CEPSTRA);
	at = put_part(at, part, WAYS_TO_CHANGE * KWS_CEPSTRA, SHARE_OF_CHANGE);

	for (int i = 0; i < count; i++)
		sum += logits[sketcher->sketched[i]];
	for (int i = 0; i < count; i++)
		part[i] = count * logits[sketcher->sketched[i]] - sum;
	at = put_part(at, part, count, SHARE_OF_LOGITS);
	memset(at, 0, (sketch->values + KWS_SKETCH_SIZE - at) * sizeof(*at));
}

void kws_sketch_of_sum(const int32_t sum[KWS_SKETCH_SIZE], struct kws_sketch *sketch)
{
	put_part(sketch->values, sum, KWS_SKETCH_SIZE, 1);
}

void kws_sketch_drop_spectrum(struct kws_sketch *sketch)
{
	int32_t logits[KWS_SKETCH_SIZE] = {};

	for (int i = (1 + WAYS_TO_CHANGE) * KWS_CEPSTRA; i < KWS_SKETCH_SIZE; i++)
		logits[i] = sketch->values[i];
	kws_sketch_of_sum(logits, sketch);
}

int kws_sketch_get_likeness(const struct kws_sketch *a, const struct kws_sketch *b)
{
	int32_t sum = 0;

	for (int i = 0; i < KWS_SKETCH_SIZE; i++)
		sum += a->values[i] * b->values[i];
	return sum / KWS_SAME;
}
