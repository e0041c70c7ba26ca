// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/stream.h"

#include <math.h>

#include "decoder/decoder.h"
#include "decoder/opening.h"
#include "detector/queue.h"
#include "detector/recognizers.h"
#include "scorer/windowed.h"
#include "util/error.h"

/* A model decides up to this long after a word, so this much silence follows a stream. */
#define TAIL_SAMPLES (KWS_SAMPLE_RATE / 2)
/* A phrase is decided after its end. Its level is measured from up to this far back. */
#define LOOK_BACK (KWS_SAMPLE_RATE * 3 / 2)

struct lane {
	struct kws_scorer *scorer;
	struct kws_decoder *decoder;
	unsigned int keyword_count;
};

struct kws_stream {
	struct kws_setup *setup;
	struct kws_features *features;
	struct kws_history *history;
	struct lane lanes[KWS_MAX_MODELS];
	unsigned int lane_count;
	/* Of the scores that are being decoded. */
	enum kws_backend backend;
	int64_t scored;
	int64_t phrase_end; /* of the latest phrase that was heard, or 0 */
	struct kws_queue queue;
	struct kws_recognizers recognizers;
};

static const struct {
	const struct kws_scorer_kind *scorer;
	const struct kws_decoder_kind *decoder;
	size_t delay; /* how far a hit may lie behind the scores that give it */
} lane_kinds[] = {
	[KWS_DECODER_DEBOUNCE] = { &kws_windowed_scorer, &kws_debounce_decoder, 0 },
	[KWS_DECODER_AVERAGE] = { &kws_streaming_scorer, &kws_average_decoder,
				  (size_t)(KWS_OPENING_WAIT_STEPS + 1) * KWS_STEP_SAMPLES },
	[KWS_DECODER_SEARCH] = { &kws_streaming_scorer, &kws_search_decoder, LOOK_BACK },
	[KWS_DECODER_TRIGGER] = { &kws_head_scorer, &kws_trigger_decoder, 0 },
};

static void on_hit(const struct kws_hit *hit, void *userdata);

struct kws_stream *kws_stream_new(struct kws_setup *setup, kws_finding_fn on_finding,
				  void *userdata, struct kws_error *error)
{
	CLEANUP(free) struct kws_stream *stream = kws_alloc(1, sizeof(*stream), error);

	if (!stream)
		return NULL;
	stream->setup = setup;
	stream->queue.on_finding = on_finding;
	stream->queue.userdata = userdata;
	stream->recognizers = (struct kws_recognizers){ .on_hit = on_hit, .userdata = stream };
	stream->features = kws_features_new(error);
	if (!stream->features)
		return NULL;
	stream->history = kws_features_get_history(stream->features);
	return TAKE(stream);
}

static void clear_lane(struct lane *lane)
{
	if (lane->scorer)
		lane->scorer->kind->destroy(lane->scorer);
	if (lane->decoder)
		lane->decoder->kind->destroy(lane->decoder);
}

void kws_stream_remove_last_lane(struct kws_stream *stream)
{
	clear_lane(&stream->lanes[--stream->lane_count]);
}

void kws_stream_free(struct kws_stream *stream)
{
	if (!stream)
		return;
	while (stream->lane_count)
		kws_stream_remove_last_lane(stream);
	kws_recognizers_remove(&stream->recognizers, NULL);
	kws_features_free(stream->features);
	free(stream);
}

static void on_hit(const struct kws_hit *hit, void *userdata)
{
	struct kws_stream *stream = userdata;
	const struct kws_history *history = stream->history;
	int64_t end = CLAMP(hit->end, 0, history->end);
	/* Bounded by the scores, since what the history still holds varies with the buffers. */
	int64_t measured = CLAMP(hit->end, stream->scored - LOOK_BACK, stream->scored);
	const struct kws_event event = {
		.keyword = hit->keyword->name,
		.confidence = hit->confidence,
		.sample = end,
		.level = history->position ? kws_history_get_level(history, measured) : NAN,
		.backend = stream->backend,
		.model = stream->setup->pairs[hit->keyword->model].model->name,
		.start = CLAMP(hit->start, 0, end),
	};
	const struct kws_finding finding = { event, hit->keyword, hit->is_near_miss,
					     hit->pause_before, .utterance = hit->utterance };

	if (kws_keyword_is_searched(hit->keyword) && !hit->is_near_miss &&
	    hit->confidence >= hit->keyword->threshold)
		stream->phrase_end = end;
	kws_recognizers_wake(&stream->recognizers, hit);
	kws_queue_add(&stream->queue, &finding, hit->keyword->model);
}

static int add_to_lane(struct kws_stream *stream, struct lane *lane, struct kws_keyword *keyword,
		       struct kws_error *error)
{
	const struct kws_card *card = &stream->setup->pairs[keyword->model].model->card;
	int r;

	if (keyword->sentences)
		r = kws_recognizers_add(&stream->recognizers, keyword->sentences, card, error);
	else
		r = lane->decoder->kind->add_keyword(lane->decoder, keyword, error);
	lane->keyword_count += r == 0;
	return r;
}

static int open_lane(struct kws_stream *stream, struct lane *lane, struct kws_error *error)
{
	struct kws_setup *setup = stream->setup;
	const struct kws_pair *pair = &setup->pairs[stream->lane_count];
	enum kws_decoder_id id = pair->model->card.decoder;
	size_t kept = KWS_WINDOW_SAMPLES + KWS_STEP_SAMPLES + lane_kinds[id].delay;
	int r = kws_history_reserve(stream->history, kept, error);

	if (r < 0)
		return r;
	lane->scorer = lane_kinds[id].scorer->create(pair->model, pair->verifier, stream->features,
						     &setup->scoring, error);
	if (lane->scorer)
		lane->decoder =
			lane_kinds[id].decoder->create(pair->verifier ?: pair->model, error);
	if (!lane->decoder)
		return -error->code;

	lane->decoder->on_hit = on_hit;
	lane->decoder->userdata = stream;
	lane->decoder->history = stream->history;
	lane->decoder->features = stream->features;
	for (unsigned int i = 0; i < setup->keywords.count && r == 0; i++) {
		struct kws_keyword *keyword = setup->keywords.entries[i];

		if (keyword->model == stream->lane_count)
			r = add_to_lane(stream, lane, keyword, error);
	}
	for (unsigned int i = 0; i < setup->sentences.count && r == 0; i++) {
		struct kws_keyword *keyword = &setup->sentences.all[i]->keyword;

		if (keyword->model == stream->lane_count)
			r = add_to_lane(stream, lane, keyword, error);
	}
	return r;
}

int kws_stream_add_lane(struct kws_stream *stream, struct kws_error *error)
{
	struct lane lane = { 0 };
	struct kws_error failure;

	if (open_lane(stream, &lane, &failure) < 0) {
		clear_lane(&lane);
		return kws_fail(error, failure.code, "%s", failure.message);
	}
	stream->lanes[stream->lane_count++] = lane;
	return 0;
}

struct kws_scorer *kws_stream_get_scorer(struct kws_stream *stream, unsigned int model)
{
	return stream->lanes[model].scorer;
}

int kws_stream_add_keyword(struct kws_stream *stream, struct kws_keyword *keyword,
			   struct kws_error *error)
{
	struct lane *lane = &stream->lanes[keyword->model];

	if (!lane->keyword_count)
		lane->scorer->kind->restart(lane->scorer);
	return add_to_lane(stream, lane, keyword, error);
}

void kws_stream_remove_keyword(struct kws_stream *stream, const struct kws_keyword *keyword)
{
	struct lane *lane = &stream->lanes[keyword->model];

	if (keyword->sentences)
		kws_recognizers_remove(&stream->recognizers, keyword->sentences);
	else
		lane->decoder->kind->remove_keyword(lane->decoder, keyword);
	lane->keyword_count--;
	kws_queue_drop(&stream->queue, keyword);
}

struct kws_history *kws_stream_get_history(struct kws_stream *stream)
{
	return stream->history;
}

static void decode(struct kws_stream *stream, const struct kws_scores *scores, bool is_resting)
{
	struct kws_decoder *decoder = stream->lanes[scores->model].decoder;

	stream->backend = scores->backend;
	stream->scored = scores->position;
	decoder->is_resting = is_resting;
	decoder->kind->take(decoder, scores);
	kws_recognizers_take(&stream->recognizers, scores, stream->history);
}

int64_t kws_stream_get_horizon(const struct kws_stream *stream)
{
	int64_t horizon = INT64_MAX;

	for (unsigned int i = 0; i < stream->lane_count; i++) {
		const struct kws_scorer *scorer = stream->lanes[i].scorer;
		const struct kws_decoder *decoder = stream->lanes[i].decoder;

		if (!stream->lanes[i].keyword_count || scorer->is_resting)
			continue;
		horizon = MIN(horizon, scorer->kind->get_horizon(scorer));
		horizon = MIN(horizon, kws_recognizers_get_horizon(&stream->recognizers, i));
		if (decoder->kind->get_horizon)
			horizon = MIN(horizon, decoder->kind->get_horizon(decoder));
	}
	return horizon;
}

static void silence_phrases(struct kws_stream *stream)
{
	for (unsigned int i = 0; i < stream->lane_count; i++) {
		if (stream->setup->pairs[i].starts_after_phrases)
			kws_cpu_silence_until(
				kws_windowed_get_schedule(stream->lanes[i].scorer)->cpu,
				stream->phrase_end);
	}
}

void kws_stream_advance(struct kws_stream *stream)
{
	const struct kws_setup *setup = stream->setup;
	struct kws_scores scores;

	for (unsigned int i = 0; i < stream->lane_count; i++) {
		struct kws_scorer *scorer = stream->lanes[i].scorer;

		if (!stream->lanes[i].keyword_count)
			continue;
		while (scorer->kind->next(scorer, &scores)) {
			scores.model = i;
			decode(stream, &scores, scorer->is_resting);
			if (setup->on_scores)
				setup->on_scores(&scores, setup->scores_userdata);
		}
	}
	/* Only between steps, so that no window depends on how the audio was cut into buffers. */
	if (stream->history->position % KWS_STEP_SAMPLES == 0)
		silence_phrases(stream);
	kws_queue_release(&stream->queue, kws_stream_get_horizon(stream));
}

/* With @samples NULL, it feeds silence. */
void kws_stream_feed(struct kws_stream *stream, const int16_t *samples, size_t count)
{
	for (size_t fed = 0, piece; fed < count; fed += piece) {
		piece = KWS_STEP_SAMPLES - stream->history->position % KWS_STEP_SAMPLES;
		piece = MIN(piece, count - fed);
		kws_features_append(stream->features, samples ? samples + fed : NULL, piece);
		kws_stream_advance(stream);
	}
}

void kws_stream_end(struct kws_stream *stream)
{
	int64_t length = stream->history->position;

	if (!length || stream->history->end != KWS_NO_END)
		return;

	stream->history->end = length;
	kws_stream_feed(stream, NULL, TAIL_SAMPLES);
	stream->scored = stream->history->position;
	for (unsigned int i = 0; i < stream->lane_count; i++)
		stream->lanes[i].decoder->kind->finish(stream->lanes[i].decoder);
	kws_recognizers_finish(&stream->recognizers);
	kws_queue_release(&stream->queue, INT64_MAX);
}

void kws_stream_finish(struct kws_stream *stream)
{
	if (!stream->history->position)
		return;

	kws_stream_end(stream);
	stream->phrase_end = 0;
	silence_phrases(stream);
	kws_features_restart(stream->features);
	for (unsigned int i = 0; i < stream->lane_count; i++)
		stream->lanes[i].scorer->kind->restart(stream->lanes[i].scorer);
}

void kws_stream_replay(struct kws_stream *stream, unsigned int model, const uint64_t *positions,
		       const int8_t *values, size_t count)
{
	const struct kws_pair *pair = &stream->setup->pairs[model];
	struct kws_decoder *decoder = stream->lanes[model].decoder;
	struct kws_scores scores = {
		.model = model,
		.count = kws_model_get_score_count(pair->verifier ?: pair->model),
		.backend = KWS_BACKEND_CPU,
	};

	for (size_t i = 0; i < count; i++) {
		scores.position = positions[i];
		scores.values = values + i * scores.count;
		decode(stream, &scores, false);
	}
	decoder->kind->finish(decoder);
	kws_recognizers_finish(&stream->recognizers);
	kws_queue_release(&stream->queue, INT64_MAX);
}
