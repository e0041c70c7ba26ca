// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/ears.h"

#include <string.h>

#include "util/error.h"

/* An ear whose audio has been a copy or zeros for this long holds no word, and is stopped. */
#define IDLE_SAMPLES (3 * KWS_SAMPLE_RATE)
/* The cancellers share this, so that a large array does not fall behind while it learns a room. */
#define LEARNING_PACE 12

static const int16_t zeros[BLOCK];

static bool is_same(const int16_t *a, const int16_t *b)
{
	return memcmp(a, b, BLOCK * sizeof(*a)) == 0;
}

bool kws_ear_hears_room(const struct ear *ear)
{
	return ear->running && &ear->array->channels[ear->channel] != ear->array->reference;
}

/* Of the channels that fire at one moment, the surest comes first, and so gives the event. */
static unsigned int rank(const struct kws_event *event)
{
	return (1 - event->confidence) * UINT16_MAX;
}

static void take_event(const struct kws_finding *in_stream, void *userdata)
{
	struct ear *ear = userdata;
	struct kws_array *array = ear->array;
	struct kws_finding finding = *in_stream;
	struct kws_event *event = &finding.event;

	event->sample += ear->origin;
	event->start += ear->origin;
	event->channel = ear->channel + 1;
	if (array->count == 1)
		array->on_finding(&finding, array->userdata);
	else if (!kws_ear_hears_room(ear))
		kws_words_add(&array->played, event);
	else if (!ear->priming && !kws_residue_explains(&ear->residue, event->start, event->sample))
		kws_queue_add(&array->queue, &finding, rank(event));
}

void kws_ear_free(struct ear *ear)
{
	kws_stream_free(ear->stream);
	kws_echo_free(ear->echo);
	free(ear);
}

DEFINE_CLEANUP(struct ear *, kws_ear_free)

int kws_ears_add(struct kws_array *array, struct kws_error *error)
{
	CLEANUP(kws_ear_free) struct ear *ear = kws_alloc(1, sizeof(*ear), error);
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

int kws_ear_add_canceller(struct ear *ear, struct kws_error *error)
{
	ear->echo = ear->echo ?: kws_echo_new(error);
	return ear->echo ? 0 : -ENOMEM;
}

void kws_ear_stop(struct ear *ear)
{
	kws_stream_finish(ear->stream);
	if (ear->echo)
		kws_echo_interrupt(ear->echo);
	memset(&ear->residue, 0, sizeof(ear->residue));
	ear->running = false;
	ear->origin = ear->sound_until = ear->twin_samples = 0;
}

/* NULL if there is no memory for one. */
static struct ear *find_idle_ear(struct kws_array *array)
{
	unsigned int i = 0;

	while (i < array->ear_count && array->ears[i]->running)
		i++;
	if (i == array->ear_count && kws_ears_add(array, NULL) < 0)
		return NULL;
	return array->reference && kws_ear_add_canceller(array->ears[i], NULL) < 0 ? NULL :
										     array->ears[i];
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

/* When two channels diverge, the louder keeps the ear, so the APU never gets a dead input. */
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

		if (!kws_ear_hears_room(ear))
			continue;
		for (unsigned int j = 0; j < i && !twin; j++) {
			struct ear *other = array->ears[j];

			if (kws_ear_hears_room(other) &&
			    is_same(block, array->channels[other->channel].block))
				twin = other;
		}
		if (twin != ear->twin || (!twin && !is_same(block, zeros)))
			ear->twin_samples = 0;
		ear->twin = twin;
		ear->twin_samples += BLOCK;
		if (ear->twin_samples > IDLE_SAMPLES) {
			kws_ear_stop(ear);
			move_channels(array, ear, NULL, twin);
		}
	}
}

void kws_ears_deal_channels(struct kws_array *array)
{
	part_channels(array);
	join_channels(array);
}

static void cancel_echo(const struct kws_array *array, struct ear *ear)
{
	/* One of the ears is the reference's. */
	unsigned int pace = MAX(LEARNING_PACE / (array->ear_count - 1), 1);

	if (ear->learnt_channel != ear->channel)
		kws_echo_reset(ear->echo);
	ear->learnt_channel = ear->channel;
	kws_echo_cancel(ear->echo, array->reference->block, array->channels[ear->channel].block,
			ear->cleaned, pace);
}

void kws_ear_clean(struct kws_array *array, struct ear *ear)
{
	const struct channel *channel = &array->channels[ear->channel];
	bool sounds = !is_same(channel->block, zeros);

	if (sounds)
		ear->sound_until = array->position + IDLE_SAMPLES;
	/* On a muted microphone, the canceller would create the echo that it expects to remove. */
	if (array->reference && channel != array->reference && sounds)
		cancel_echo(array, ear);
	else
		memcpy(ear->cleaned, channel->block, sizeof(ear->cleaned));
	if (array->reference)
		kws_residue_add(&ear->residue, array->position, channel->block, ear->cleaned);
}
