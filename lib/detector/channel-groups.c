// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A sound server often gives sixteen channels, of which most are copies or zeros. So streams are
 * run for groups of equal channels, and the groups are revised before every block.
 *
 * A channel leaves its group in the first block in which it differs. Its new group first hears the
 * last second of the old one, so no word is cut, and gives no events for that past. A group that
 * has equalled an earlier one, or zeros, for three seconds holds no word, and is stopped.
 *
 * All channels of a group have the samples of its first, and its canceller knows that one's room.
 * The first group never stops, since it may have the APU. The reference is always alone in the
 * second. A stopped group keeps its memory for the next channel that leaves.
 */
#include "detector/channel-groups.h"

#include <assert.h>
#include <string.h>

#include "util/error.h"

/* A group whose audio has been a copy or zeros for this long holds no word, and is stopped. */
#define IDLE_SAMPLES (3 * KWS_SAMPLE_RATE)
/* The cancellers share this, so that a large array does not fall behind while it learns a room. */
#define LEARNING_PACE 12

static const int16_t zeros[BLOCK];

static bool is_same(const int16_t *a, const int16_t *b)
{
	return memcmp(a, b, BLOCK * sizeof(*a)) == 0;
}

bool kws_group_hears_room(const struct channel_group *group)
{
	return group->running && &group->array->channels[group->channel] != group->array->reference;
}

/* Of the channels that fire at one moment, the surest comes first, and so gives the event. */
static unsigned int rank(const struct kws_event *event)
{
	return (1 - event->confidence) * UINT16_MAX;
}

static void take_event(const struct kws_finding *in_stream, void *userdata)
{
	struct channel_group *group = userdata;
	struct kws_array *array = group->array;
	struct kws_finding finding = *in_stream;
	struct kws_event *event = &finding.event;

	event->sample += group->origin;
	event->start += group->origin;
	event->channel = group->channel + 1;
	if (array->count == 1)
		array->on_finding(&finding, array->userdata);
	else if (!kws_group_hears_room(group))
		kws_recent_events_add(&array->played, event);
	else if (!group->priming &&
		 !kws_residue_explains(&group->residue, event->start, event->sample))
		kws_queue_add(&array->queue, &finding, rank(event));
}

void kws_group_free(struct channel_group *group)
{
	kws_stream_free(group->stream);
	kws_echo_free(group->echo);
	free(group);
}

DEFINE_CLEANUP(struct channel_group *, kws_group_free)

int kws_group_add(struct kws_array *array, struct kws_error *error)
{
	CLEANUP(kws_group_free) struct channel_group *group = kws_alloc(1, sizeof(*group), error);
	int r = 0;

	if (!group)
		return -ENOMEM;
	group->array = array;
	assert(array->group_count < ARRAY_SIZE(array->groups));
	group->stream = kws_stream_new(array->setup, take_event, group, error);
	if (!group->stream)
		return -ENOMEM;
	for (unsigned int i = 0; i < array->setup->model_count && r == 0; i++)
		r = kws_stream_add_lane(group->stream, error);
	if (r == 0)
		r = kws_history_reserve(kws_stream_get_history(group->stream), array->kept, error);
	if (r == 0)
		array->groups[array->group_count++] = TAKE(group);
	return r;
}

int kws_group_add_canceller(struct channel_group *group, struct kws_error *error)
{
	group->echo = group->echo ?: kws_echo_new(error);
	return group->echo ? 0 : -ENOMEM;
}

void kws_group_stop(struct channel_group *group)
{
	kws_stream_finish(group->stream);
	if (group->echo)
		kws_echo_interrupt(group->echo);
	memset(&group->residue, 0, sizeof(group->residue));
	group->running = false;
	group->origin = group->sound_until = group->twin_samples = 0;
}

/* NULL if there is no memory for one. */
static struct channel_group *find_idle_group(struct kws_array *array)
{
	unsigned int i = 0;

	while (i < array->group_count && array->groups[i]->running)
		i++;
	if (i == array->group_count && kws_group_add(array, NULL) < 0)
		return NULL;
	return array->reference && kws_group_add_canceller(array->groups[i], NULL) < 0 ?
		       NULL :
		       array->groups[i];
}

/* Start @group with the past of @parent, or of silence. Its windows end where the others' do. */
static void start_group(struct channel_group *group, struct channel_group *parent)
{
	const struct kws_array *array = group->array;
	int64_t origin = MAX(array->position - PRIMING_SAMPLES, parent ? parent->origin : 0);
	const int16_t *past = NULL;

	group->origin = origin - origin % KWS_STEP_SAMPLES;
	group->sound_until = parent ? parent->sound_until : 0;
	if (parent)
		past = kws_history_get(kws_stream_get_history(parent->stream),
				       group->origin - parent->origin);

	/* The parent gives the events of that past. */
	group->running = group->priming = true;
	kws_stream_feed(group->stream, past, array->position - group->origin);
	group->priming = false;
}

static int64_t get_energy(const int16_t *block)
{
	int64_t energy = 0;

	for (size_t i = 0; i < BLOCK; i++)
		energy += block[i] * block[i];
	return energy;
}

static void move_channels(struct kws_array *array, struct channel_group *from, const int16_t *block,
			  struct channel_group *to)
{
	for (unsigned int i = 0; i < array->count; i++) {
		struct channel *channel = &array->channels[i];

		if (channel->group != from || (block && !is_same(channel->block, block)))
			continue;
		channel->group = to;
		if (to)
			to->channel = MIN(to->channel, i);
	}
}

/* When two channels diverge, the louder keeps the group, so the APU never gets a dead input. */
static void part_channels(struct kws_array *array)
{
	for (unsigned int i = 0; i < array->count; i++) {
		struct channel_group *group = array->channels[i].group;
		const int16_t *leaving = array->channels[i].block;
		const int16_t *staying = group ? array->channels[group->channel].block : zeros;
		struct channel_group *next = NULL;
		bool louder;

		if (is_same(leaving, staying))
			continue;
		louder = group && get_energy(leaving) > get_energy(staying);
		if (louder)
			leaving = staying;
		if (!is_same(leaving, zeros) || (group && array->position < group->sound_until)) {
			next = find_idle_group(array);
			if (!next)
				continue;
			next->channel = louder ? group->channel : i;
			start_group(next, group);
		}
		if (louder)
			group->channel = i;
		move_channels(array, group, leaving, next);
	}
}

static void join_channels(struct kws_array *array)
{
	for (unsigned int i = 1; i < array->group_count; i++) {
		struct channel_group *group = array->groups[i], *twin = NULL;
		const int16_t *block = array->channels[group->channel].block;

		if (!kws_group_hears_room(group))
			continue;
		for (unsigned int j = 0; j < i && !twin; j++) {
			struct channel_group *other = array->groups[j];

			if (kws_group_hears_room(other) &&
			    is_same(block, array->channels[other->channel].block))
				twin = other;
		}
		if (twin != group->twin || (!twin && !is_same(block, zeros)))
			group->twin_samples = 0;
		group->twin = twin;
		group->twin_samples += BLOCK;
		if (group->twin_samples > IDLE_SAMPLES) {
			kws_group_stop(group);
			move_channels(array, group, NULL, twin);
		}
	}
}

void kws_groups_deal_channels(struct kws_array *array)
{
	part_channels(array);
	join_channels(array);
}

static void cancel_echo(const struct kws_array *array, struct channel_group *group)
{
	/* One of the groups is the reference's. */
	unsigned int pace = MAX(LEARNING_PACE / (array->group_count - 1), 1);

	if (group->learnt_channel != group->channel)
		kws_echo_reset(group->echo);
	group->learnt_channel = group->channel;
	kws_echo_cancel(group->echo, array->reference->block, array->channels[group->channel].block,
			group->cleaned, pace);
}

void kws_group_clean(struct kws_array *array, struct channel_group *group)
{
	const struct channel *channel = &array->channels[group->channel];
	bool sounds = !is_same(channel->block, zeros);

	if (sounds)
		group->sound_until = array->position + IDLE_SAMPLES;
	/* On a muted microphone, the canceller would create the echo that it expects to remove. */
	if (array->reference && channel != array->reference && sounds)
		cancel_echo(array, group);
	else
		memcpy(group->cleaned, channel->block, sizeof(group->cleaned));
	if (array->reference)
		kws_residue_add(&group->residue, array->position, channel->block, group->cleaned);
}
