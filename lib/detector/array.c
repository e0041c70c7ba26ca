// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Audio is worked on in blocks, so that nothing depends on the caller's buffers. An "ear" is a
 * stream with its canceller; before each block, the channels are dealt out to the ears.
 */
#include "detector/array.h"

#include <math.h>
#include <string.h>

#include "audio/channels.h"
#include "audio/echo.h"
#include "detector/queue.h"
#include "detector/words.h"
#include "util/error.h"

#define BLOCK KWS_ECHO_BLOCK
/* An ear that has had nothing of its own for this long can be in no word, and is let go. */
#define IDLE_SAMPLES (3 * KWS_SAMPLE_RATE)
/* A new ear first hears at least this much of the past, so that it has all of a word. */
#define PRIMING_SAMPLES KWS_WINDOW_SAMPLES

struct ear {
	struct kws_array *array;
	struct kws_stream *stream;
	struct kws_echo *echo; /* NULL without a reference */

	bool running, priming;
	unsigned int channel; /* the first that it listens to, from 0 */
	int64_t origin;	      /* the position at which its stream started */
	int64_t sound_until;  /* from here on, its past is silence too */
	/* The earlier ear whose samples it has had for a while, or NULL for zeros. */
	struct ear *twin;
	int64_t twin_samples;
	int16_t cleaned[BLOCK];
};

struct channel {
	struct ear *ear; /* NULL while it is silent */
	int16_t block[BLOCK];
};

struct kws_array {
	struct kws_setup *setup;
	kws_event_fn on_event;
	void *userdata;
	struct kws_queue queue;	 /* of the microphones' events */
	struct kws_words played; /* the reference's */
	kws_channels_fn on_audio;
	void *audio_userdata;

	unsigned int count;
	struct channel *channels, *reference;
	/* They are made when first needed. With a reference, the second listens to that. */
	struct ear *ears[KWS_MAX_CHANNELS];
	unsigned int ear_count;
	size_t kept; /* by every ear, at least */

	int64_t position; /* of the block that is being gathered */
	size_t gathered;
	int64_t played_until; /* the reference can give no event after this */
};

static const int16_t zeros[BLOCK];

DEFINE_CLEANUP(struct kws_array *, kws_array_free)

static bool is_same(const int16_t *a, const int16_t *b)
{
	return memcmp(a, b, BLOCK * sizeof(*a)) == 0;
}

static bool hears_room(const struct ear *ear)
{
	return ear->running && &ear->array->channels[ear->channel] != ear->array->reference;
}

/* Of the channels that fire at one moment, the surest comes first, and so gives the event. */
static unsigned int rank(const struct kws_event *event)
{
	return (1 - event->confidence) * UINT16_MAX;
}

static void take_event(const struct kws_event *in_stream, void *userdata)
{
	struct ear *ear = userdata;
	struct kws_array *array = ear->array;
	struct kws_event event = *in_stream;

	event.sample += ear->origin;
	event.start += ear->origin;
	event.channel = ear->channel + 1;
	if (array->count == 1)
		array->on_event(&event, array->userdata);
	else if (!hears_room(ear))
		kws_words_add(&array->played, &event);
	else if (!ear->priming)
		kws_queue_add(&array->queue, &event, rank(&event));
}

static void veto_or_pass_on(const struct kws_event *event, void *userdata)
{
	struct kws_array *array = userdata;

	if (!kws_words_are_echoed(&array->played, event))
		array->on_event(event, array->userdata);
}

static void free_ear(struct ear *ear)
{
	kws_stream_free(ear->stream);
	kws_echo_free(ear->echo);
	free(ear);
}

DEFINE_CLEANUP(struct ear *, free_ear)

static int add_ear(struct kws_array *array, struct kws_error *error)
{
	CLEANUP(free_ear) struct ear *ear = kws_alloc(1, sizeof(*ear), error);
	int r = 0;

	if (!ear)
		return -ENOMEM;
	ear->array = array;
	ear->stream = kws_stream_new(array->setup, take_event, ear, error);
	if (!ear->stream)
		return -ENOMEM;
	for (unsigned int i = 0; i < array->setup->model_count && r == 0; i++)
		r = kws_stream_add_lane(ear->stream, error);
	r = r ?: kws_history_reserve(kws_stream_get_history(ear->stream), array->kept, error);
	if (r == 0)
		array->ears[array->ear_count++] = TAKE(ear);
	return r;
}

/* Before any audio, all microphones are the same. */
static void start(struct kws_array *array)
{
	struct ear *first = array->ears[0];

	array->position = array->played_until = 0;
	array->played.count = 0;
	for (unsigned int i = 0; i < array->count; i++)
		array->channels[i].ear = first;
	first->running = true;
	first->channel = array->reference == array->channels;
	if (array->reference) {
		struct ear *second = array->ears[1];

		array->reference->ear = second;
		second->running = true;
		second->channel = array->reference - array->channels;
	}
}

static int add_canceller(struct ear *ear, struct kws_error *error)
{
	ear->echo = ear->echo ?: kws_echo_new(error);
	return ear->echo ? 0 : -ENOMEM;
}

static void stop_ear(struct ear *ear)
{
	kws_stream_finish(ear->stream);
	if (ear->echo)
		kws_echo_reset(ear->echo);
	ear->running = false;
	ear->origin = ear->sound_until = ear->twin_samples = 0;
}

int kws_array_set_channels(struct kws_array *array, unsigned int count, unsigned int reference,
			   struct kws_error *error)
{
	int r = kws_check_channels(count, 0, reference, error);
	unsigned int needed = reference ? 2 : 1;
	struct channel *channels;

	while (r == 0 && array->ear_count < needed)
		r = add_ear(array, error);
	if (r == 0 && reference)
		r = add_canceller(array->ears[0], error);
	if (r == 0 && count > 1)
		r = kws_array_keep_history(array, PRIMING_SAMPLES + KWS_STEP_SAMPLES, error);
	if (r < 0)
		return r;
	channels = kws_alloc(count, sizeof(*channels), error);
	if (!channels)
		return -ENOMEM;

	while (array->ear_count > needed)
		free_ear(array->ears[--array->ear_count]);
	for (unsigned int i = 0; i < needed; i++)
		stop_ear(array->ears[i]);
	free(array->channels);
	array->channels = channels;
	array->count = count;
	array->reference = reference ? &channels[reference - 1] : NULL;
	start(array);
	return 0;
}

struct kws_array *kws_array_new(struct kws_setup *setup, kws_event_fn on_event, void *userdata,
				struct kws_error *error)
{
	CLEANUP(kws_array_free) struct kws_array *array = kws_alloc(1, sizeof(*array), error);

	if (!array)
		return NULL;
	array->setup = setup;
	array->on_event = on_event;
	array->userdata = userdata;
	array->queue.on_event = veto_or_pass_on;
	array->queue.userdata = array;
	return kws_array_set_channels(array, 1, 0, error) < 0 ? NULL : TAKE(array);
}

void kws_array_free(struct kws_array *array)
{
	if (!array)
		return;
	while (array->ear_count)
		free_ear(array->ears[--array->ear_count]);
	free(array->channels);
	free(array);
}

void kws_array_set_observer(struct kws_array *array, kws_channels_fn on_audio, void *userdata)
{
	array->on_audio = on_audio;
	array->audio_userdata = userdata;
}

struct kws_stream *kws_array_get_first_stream(struct kws_array *array)
{
	return array->ears[0]->stream;
}

int kws_array_add_lane(struct kws_array *array, struct kws_error *error)
{
	for (unsigned int i = 0; i < array->ear_count; i++) {
		int r = kws_stream_add_lane(array->ears[i]->stream, error);

		if (r == 0)
			continue;
		while (i--)
			kws_stream_remove_last_lane(array->ears[i]->stream);
		return r;
	}
	return 0;
}

int kws_array_add_keyword(struct kws_array *array, struct kws_keyword *keyword,
			  struct kws_error *error)
{
	for (unsigned int i = 0; i < array->ear_count; i++) {
		int r = kws_stream_add_keyword(array->ears[i]->stream, keyword, error);

		if (r == 0)
			continue;
		while (i--)
			kws_stream_remove_keyword(array->ears[i]->stream, keyword);
		return r;
	}
	return 0;
}

void kws_array_remove_keyword(struct kws_array *array, const struct kws_keyword *keyword)
{
	for (unsigned int i = 0; i < array->ear_count; i++)
		kws_stream_remove_keyword(array->ears[i]->stream, keyword);
	kws_queue_drop(&array->queue, keyword->name);
}

int kws_array_keep_history(struct kws_array *array, size_t count, struct kws_error *error)
{
	int r = 0;

	array->kept = MAX(array->kept, count);
	for (unsigned int i = 0; i < array->ear_count && r == 0; i++)
		r = kws_history_reserve(kws_stream_get_history(array->ears[i]->stream), count,
					error);
	return r;
}

size_t kws_array_get_audio(const struct kws_array *array, unsigned int channel, int64_t start,
			   int64_t end, size_t most, const int16_t **samples)
{
	const struct ear *ear = array->channels[channel - 1].ear;
	const struct kws_history *history;

	if (!ear)
		return 0;
	history = kws_stream_get_history(ear->stream);
	end = MIN(end - ear->origin, MIN(history->position, history->end));
	start = MAX(start - ear->origin, end - (int64_t)most);
	start = MAX(start, MAX(history->position - (int64_t)history->kept, 0));
	if (start >= end)
		return 0;
	*samples = kws_history_get(history, start);
	return end - start;
}

/* NULL if there is no memory for one. */
static struct ear *find_idle_ear(struct kws_array *array)
{
	unsigned int i = 0;

	while (i < array->ear_count && array->ears[i]->running)
		i++;
	if (i == array->ear_count && add_ear(array, NULL) < 0)
		return NULL;
	return array->reference && add_canceller(array->ears[i], NULL) < 0 ? NULL : array->ears[i];
}

/* Start @ear with the past of @parent, or of silence. Its windows end where the others' do. */
static void start_ear(struct ear *ear, struct ear *parent)
{
	const struct kws_array *array = ear->array;
	int64_t origin = MAX(array->position - PRIMING_SAMPLES, parent ? parent->origin : 0);
	const int16_t *past = NULL;

	ear->origin = origin - origin % KWS_STEP_SAMPLES;
	ear->sound_until = parent ? parent->sound_until : 0;
	if (parent)
		past = kws_history_get(kws_stream_get_history(parent->stream),
				       ear->origin - parent->origin);

	/* The parent gives the events of that past. */
	ear->running = ear->priming = true;
	kws_stream_feed(ear->stream, past, array->position - ear->origin);
	ear->priming = false;
}

static int64_t get_energy(const int16_t *block)
{
	int64_t energy = 0;

	for (size_t i = 0; i < BLOCK; i++)
		energy += block[i] * block[i];
	return energy;
}

static void move_channels(struct kws_array *array, struct ear *from, const int16_t *block,
			  struct ear *to)
{
	for (unsigned int i = 0; i < array->count; i++) {
		struct channel *channel = &array->channels[i];

		if (channel->ear != from || (block && !is_same(channel->block, block)))
			continue;
		channel->ear = to;
		if (to)
			to->channel = MIN(to->channel, i);
	}
}

/* The louder of two that part keeps the ear, so that the APU does not go to a dead input. */
static void part_channels(struct kws_array *array)
{
	for (unsigned int i = 0; i < array->count; i++) {
		struct ear *ear = array->channels[i].ear;
		const int16_t *leaving = array->channels[i].block;
		const int16_t *staying = ear ? array->channels[ear->channel].block : zeros;
		struct ear *next = NULL;
		bool louder;

		if (is_same(leaving, staying))
			continue;
		louder = ear && get_energy(leaving) > get_energy(staying);
		if (louder)
			leaving = staying;
		if (!is_same(leaving, zeros) || (ear && array->position < ear->sound_until)) {
			next = find_idle_ear(array);
			if (!next)
				continue;
			next->channel = louder ? ear->channel : i;
			start_ear(next, ear);
		}
		if (louder)
			ear->channel = i;
		move_channels(array, ear, leaving, next);
	}
}

static void join_channels(struct kws_array *array)
{
	for (unsigned int i = 1; i < array->ear_count; i++) {
		struct ear *ear = array->ears[i], *twin = NULL;
		const int16_t *block = array->channels[ear->channel].block;

		if (!hears_room(ear))
			continue;
		for (unsigned int j = 0; j < i && !twin; j++) {
			struct ear *other = array->ears[j];

			if (hears_room(other) &&
			    is_same(block, array->channels[other->channel].block))
				twin = other;
		}
		if (twin != ear->twin || (!twin && !is_same(block, zeros)))
			ear->twin_samples = 0;
		ear->twin = twin;
		ear->twin_samples += BLOCK;
		if (ear->twin_samples > IDLE_SAMPLES) {
			stop_ear(ear);
			move_channels(array, ear, NULL, twin);
		}
	}
}

static void clean(struct kws_array *array, struct ear *ear)
{
	const struct channel *channel = &array->channels[ear->channel];
	bool sounds = !is_same(channel->block, zeros);

	if (sounds)
		ear->sound_until = array->position + IDLE_SAMPLES;
	/* To a muted microphone, the canceller would add the echo that it expects. */
	if (array->reference && channel != array->reference && sounds)
		kws_echo_cancel(ear->echo, array->reference->block, channel->block, ear->cleaned);
	else
		memcpy(ear->cleaned, channel->block, sizeof(ear->cleaned));
}

static void release_events(struct kws_array *array)
{
	int64_t horizon = INT64_MAX;

	for (unsigned int i = 0; i < array->ear_count && array->queue.count; i++) {
		const struct ear *ear = array->ears[i];
		int64_t earliest = ear->running ? kws_stream_get_horizon(ear->stream) : INT64_MAX;

		if (earliest == INT64_MAX)
			continue;
		earliest += ear->origin;
		if (!hears_room(ear) && earliest <= array->played_until)
			earliest -= KWS_VETO_WAIT;
		horizon = MIN(horizon, earliest);
	}
	kws_queue_release(&array->queue, horizon);
}

static void process_block(struct kws_array *array)
{
	const int16_t *cleaned[KWS_MAX_CHANNELS];
	size_t count = array->gathered;

	for (unsigned int i = 0; i < array->count; i++)
		memset(array->channels[i].block + count, 0, (BLOCK - count) * sizeof(int16_t));
	if (array->reference && kws_echo_is_playing(array->reference->block))
		array->played_until = array->position + KWS_WINDOW_SAMPLES;
	part_channels(array);
	join_channels(array);

	for (unsigned int i = 0; i < array->ear_count; i++) {
		if (array->ears[i]->running)
			clean(array, array->ears[i]);
	}
	for (unsigned int i = 0; i < array->count; i++) {
		const struct channel *channel = &array->channels[i];

		cleaned[i] =
			channel->ear && channel != array->reference ? channel->ear->cleaned : NULL;
	}
	if (array->on_audio)
		array->on_audio(cleaned, array->count, count, array->audio_userdata);

	for (unsigned int i = 0; i < array->ear_count; i++) {
		if (array->ears[i]->running)
			kws_stream_feed(array->ears[i]->stream, array->ears[i]->cleaned, count);
	}
	array->position += count;
	array->gathered = 0;
	release_events(array);
}

void kws_array_feed(struct kws_array *array, const int16_t *frames, size_t count)
{
	if (array->count == 1) {
		if (array->on_audio && count)
			array->on_audio(&frames, 1, count, array->audio_userdata);
		array->position += count;
		kws_stream_feed(array->ears[0]->stream, frames, count);
		return;
	}

	while (count) {
		size_t taken = MIN(count, BLOCK - array->gathered), stride = array->count;

		for (size_t i = 0; i < stride; i++) {
			int16_t *block = array->channels[i].block + array->gathered;

			for (size_t at = 0; at < taken; at++)
				block[at] = frames[at * stride + i];
		}
		frames += taken * stride;
		count -= taken;
		array->gathered += taken;
		if (array->gathered == BLOCK)
			process_block(array);
	}
}

void kws_array_advance(struct kws_array *array)
{
	for (unsigned int i = 0; i < array->ear_count; i++) {
		if (array->ears[i]->running)
			kws_stream_advance(array->ears[i]->stream);
	}
	release_events(array);
}

uint64_t kws_array_finish(struct kws_array *array)
{
	uint64_t length;

	if (array->gathered)
		process_block(array);
	for (unsigned int i = 0; i < array->ear_count; i++)
		kws_stream_end(array->ears[i]->stream);
	kws_queue_release(&array->queue, INT64_MAX);
	for (unsigned int i = 0; i < array->ear_count; i++)
		stop_ear(array->ears[i]);
	length = array->position;
	start(array);
	return length;
}

double kws_array_get_echo_reduction(const struct kws_array *array)
{
	double most = NAN;

	for (unsigned int i = 0; array->reference && i < array->ear_count; i++) {
		if (hears_room(array->ears[i]))
			most = fmax(most, kws_echo_get_reduction(array->ears[i]->echo));
	}
	return most;
}
