/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Finds the utterances in one stream's frames of phoneme scores, and reads each by one grammar.
 *
 * An utterance begins after a pause, or where a wake word ends. It ends with a pause, which must be
 * longer if the sentence could go on. A wake word is known only after its end, so the latest
 * frames are kept. Nothing else is done with them while nobody may speak.
 *
 * Sound that is much fainter than an utterance counts as a pause. What came before it is known to
 * be that only later, and is then read again.
 */
#ifndef KWS_DECODER_RECOGNIZER_H
#define KWS_DECODER_RECOGNIZER_H

#include "decoder/utterance.h"
#include "frontend/history.h"

/* How long after a wake word an utterance may begin. */
#define KWS_TURN_SAMPLES (5 * KWS_SAMPLE_RATE)
#define KWS_LONGEST_UTTERANCE (KWS_MAX_UTTERANCE_FRAMES * KWS_PHONEME_FRAME_SAMPLES)

/* It was said from the position @start to @end. Sound that is no sentence may have no reading. */
typedef void (*kws_utterance_fn)(const struct kws_utterance *utterance, int64_t start, int64_t end,
				 void *userdata);

struct kws_recognizer;

/* @grammar and @card must outlive it. With @needs_waking, it reads one utterance after each. */
struct kws_recognizer *kws_recognizer_new(const struct kws_sentences *grammar,
					  const struct kws_card *card, bool needs_waking,
					  kws_utterance_fn on_utterance, void *userdata,
					  struct kws_error *error);
void kws_recognizer_free(struct kws_recognizer *recognizer);

/*
 * A wake word has ended between the positions @earliest and @latest. Unless it @is_sure, it does
 * not break into an utterance.
 */
void kws_recognizer_wake(struct kws_recognizer *recognizer, int64_t earliest, int64_t latest,
			 bool is_sure);

/* These are as those of a decoder. */
void kws_recognizer_take(struct kws_recognizer *recognizer, const struct kws_scores *scores,
			 const struct kws_history *history);
void kws_recognizer_finish(struct kws_recognizer *recognizer);
int64_t kws_recognizer_get_horizon(const struct kws_recognizer *recognizer);

#endif
