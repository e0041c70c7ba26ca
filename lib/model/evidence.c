// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/evidence.h"

#include <math.h>
#include <string.h>

#include "model/look-alikes.h"
#include "util/macros.h"

#define EVEN_ODDS (1 << 16)

/* Chosen on validation recordings. Each is the weight of a log-probability or of an entropy. */
#define NEIGHBOUR 0.75
#define DOUBT 0.3
#define VOICE 2.0
#define SURPRISE 3.0
#define DOUBT_OF_SURPRISE 0.5
/* In nats, where the model is sure of it. */
#define OPENING 12.0
#define CLOSING 10.0
#define NO_VOICE 6.0
/* A log-probability down to this is no surprise. */
#define EXPECTED (-2.5)
/* However sure the model is, a gate or a louder sound may have hidden a voice. */
#define LEAST_VOICE 0.003
#define LEAST_EDGE 0.02
/* In nats. With such a lead over each half, the blank is likelier than all of them together. */
#define SURE_BLANK 4.7

/* One softmax of a frame, whose first output is the blank. */
struct answer {
	double blank; /* its probability */
	/* Among the other outputs. */
	int highest;
	double log_of_highest, entropy;
};

static int to_score(double nats)
{
	return lround(nats * KWS_SCORE_OF_A_NAT);
}

void kws_weighing_init(struct kws_weighing *weighing, const struct kws_card *card)
{
	weighing->card = card;
	weighing->scale = card->output.scale;
	weighing->nat = lround(MIN(1 / weighing->scale, UINT8_MAX));
	for (size_t i = 0; i < ARRAY_SIZE(weighing->odds); i++)
		weighing->odds[i] = lround(EVEN_ODDS * exp(-weighing->scale * i));
}

static int find_highest(const int8_t *logits, unsigned int count)
{
	int8_t highest = INT8_MIN;

	for (unsigned int i = 0; i < count; i++)
		highest = MAX(highest, logits[i]);
	return highest;
}

static struct answer read_answer(const struct kws_weighing *weighing, const int8_t *logits,
				 unsigned int count)
{
	struct answer answer = { .highest = find_highest(logits + 1, count - 1) };
	uint32_t sum = 0, moment = 0;
	double others;

	for (unsigned int i = 1; i < count; i++) {
		unsigned int under = answer.highest - logits[i];

		sum += weighing->odds[under];
		moment += weighing->odds[under] * under;
	}
	others = (double)sum / EVEN_ODDS;
	answer.log_of_highest = -log(others);
	answer.entropy = weighing->scale * moment / sum - answer.log_of_highest;
	answer.blank = 1 / (1 + others * exp(weighing->scale * (answer.highest - logits[0])));
	return answer;
}

/* From the order of the model's classes to that of the symbols. */
static void sort_symbols(const struct kws_card *card, const int8_t *logits,
			 int8_t sorted[KWS_SYMBOLS])
{
	for (int symbol = 0; symbol < KWS_SYMBOLS; symbol++)
		sorted[symbol] = logits[card->class_of_symbol[symbol]];
}

static void sort_halves(const struct kws_card *card, const int8_t *logits,
			int8_t sorted[KWS_HALVES])
{
	sorted[KWS_BLANK] = logits[KWS_BLANK];
	for (int symbol = 1; symbol < KWS_SYMBOLS; symbol++)
		memcpy(sorted + 2 * symbol - 1, logits + 2 * card->class_of_symbol[symbol] - 1, 2);
}

/* The @highest logit scores @nats, and each other @slope less for each step that it is lower. */
static void fill(int16_t *scores, const int8_t *logits, unsigned int count, int highest,
		 double nats, double slope)
{
	const int top = to_score(nats), step = to_score(256 * slope);

	for (unsigned int i = 0; i < count; i++)
		scores[i] = top - (highest - logits[i]) * step / 256;
}

/*
 * The model says blank for a neighbour also where there is no voice, so that share is taken out.
 * Returns the probability of a voice that has no neighbour on this side.
 */
static double weigh_neighbours(const struct kws_weighing *weighing, const int8_t *logits,
			       double voice, int16_t scores[KWS_SYMBOLS])
{
	const struct answer answer = read_answer(weighing, logits, weighing->card->class_count);
	const double alone = MAX(voice - (1 - answer.blank), LEAST_EDGE * answer.blank * voice);
	const double edge = CLAMP(alone / (alone + 1 - answer.blank), 1e-9, 1 - 1e-9);
	const double log_of_edge = log(edge), log_of_rest = log(1 - edge);
	const double entropy = (1 - edge) * (answer.entropy - log_of_rest) - edge * log_of_edge;
	int8_t sorted[KWS_SYMBOLS];

	sort_symbols(weighing->card, logits, sorted);
	kws_raise_foreign_symbols(sorted, weighing->nat);
	fill(scores, sorted, KWS_SYMBOLS, answer.highest,
	     NEIGHBOUR * (answer.log_of_highest + log_of_rest) + DOUBT * entropy,
	     NEIGHBOUR * weighing->scale);
	scores[KWS_BLANK] = to_score(NEIGHBOUR * log_of_edge + DOUBT * entropy);
	return edge * voice;
}

static void weigh_surprise(const struct kws_weighing *weighing, const struct answer *answer,
			   const int8_t halves[KWS_HALVES], int16_t scores[KWS_SYMBOLS])
{
	const double spare =
		answer->log_of_highest + DOUBT_OF_SURPRISE * answer->entropy - EXPECTED;
	int8_t wholes[KWS_SYMBOLS] = { 0 };

	for (int symbol = 1; symbol < KWS_SYMBOLS; symbol++)
		wholes[symbol] = MAX(halves[2 * symbol - 1], halves[2 * symbol]);
	fill(scores, wholes, KWS_SYMBOLS, answer->highest, SURPRISE * spare,
	     SURPRISE * weighing->scale);
	for (int symbol = 0; symbol < KWS_SYMBOLS; symbol++)
		scores[symbol] = MIN(scores[symbol], 0);
}

/* CTC gives a phoneme one frame and then blanks, which serve as its second half. */
static void weigh_ctc(const struct kws_weighing *weighing, const int8_t *logits,
		      struct kws_evidence *evidence)
{
	int16_t scores[KWS_SYMBOLS];
	int8_t sorted[KWS_SYMBOLS];

	sort_symbols(weighing->card, logits, sorted);
	fill(scores, sorted, KWS_SYMBOLS, find_highest(sorted, KWS_SYMBOLS), KWS_CLEAR_HALF,
	     KWS_CTC_WEIGHT * weighing->scale);
	*evidence = (struct kws_evidence){ .pause = scores[KWS_BLANK] - to_score(KWS_CLEAR_HALF) };
	evidence->is_speech = evidence->pause < 0;
	for (int symbol = 1; symbol < KWS_SYMBOLS; symbol++) {
		evidence->half[2 * symbol - 1] = scores[symbol];
		evidence->half[2 * symbol] = MAX(scores[symbol], scores[KWS_BLANK]);
	}
}

void kws_weigh(const struct kws_weighing *weighing, const int8_t *logits,
	       struct kws_evidence *evidence)
{
	const unsigned int classes = weighing->card->class_count, halves = 2 * classes - 1;
	const int8_t *before = logits + halves;
	int8_t sorted[KWS_HALVES];
	struct answer now;
	double voice;

	if (kws_card_is_ctc(weighing->card)) {
		weigh_ctc(weighing, logits, evidence);
		return;
	}

	now = read_answer(weighing, logits, halves);
	voice = MAX(1 - now.blank, 1e-9);
	sort_halves(weighing->card, logits, sorted);
	kws_raise_foreign_halves(sorted, weighing->nat);
	fill(evidence->half, sorted, KWS_HALVES, now.highest,
	     KWS_CLEAR_HALF + now.log_of_highest + VOICE * log(voice + LEAST_VOICE) -
		     NO_VOICE * now.blank,
	     weighing->scale);
	weigh_surprise(weighing, &now, sorted, evidence->surprise);
	evidence->opening =
		to_score(OPENING * weigh_neighbours(weighing, before, voice, evidence->before));
	evidence->closing = to_score(
		CLOSING * weigh_neighbours(weighing, before + classes, voice, evidence->after));
	evidence->pause = to_score(log(MAX(now.blank, 1e-9)));
	evidence->is_speech = voice > now.blank;
	evidence->is_faint = evidence->is_behind = false;
}

void kws_weigh_hidden(const struct kws_card *card, struct kws_evidence *evidence)
{
	/* The rarity tables of such a model know no opening. */
	if (kws_card_is_ctc(card))
		return;
	for (int half = 1; half < KWS_HALVES; half++)
		evidence->half[half] = MAX(evidence->half[half], 0);
	for (int symbol = 0; symbol < KWS_SYMBOLS; symbol++)
		evidence->after[symbol] = MAX(evidence->after[symbol], 0);
	memset(evidence->surprise, 0, sizeof(evidence->surprise));
	evidence->opening = to_score(OPENING);
}

bool kws_may_hold_voice(const struct kws_card *card, const int8_t *logits, unsigned int count)
{
	const unsigned int others = (card->class_count - 1) * (kws_card_is_ctc(card) ? 1 : 2);

	for (const int8_t *frame = logits; frame < logits + count; frame += card->frame_scores) {
		if (card->output.scale * (frame[KWS_BLANK] - find_highest(frame + 1, others)) <
		    SURE_BLANK)
			return true;
	}
	return false;
}
