// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Audio is worked on in blocks, so that nothing depends on the caller's buffers. Each block goes to
 * the groups, and their events are put in order.
 */
#include "detector/array.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "audio/channels.h"
#include "detector/channel-groups.h"
#include "util/error.h"

DEFINE_CLEANUP(struct kws_array *, kws_array_free)

static void veto_or_pass_on(const struct kws_finding *finding, void *userdata)
{
	struct kws_array *array = userdata;

	if (!kws_recent_events_are_echoed(&array->played, &finding->event))
		array->on_finding(finding, array->userdata);
}

/* Before any audio, all microphones are the same. */
static void start(struct kws_array *array)
{
	struct channel_group *first = array->groups[0];

	array->position = array->played_until = 0;
	array->played.count = 0;
	for (unsigned int i = 0; i < array->count; i++)
		array->channels[i].group = first;
	first->running = true;
	first->channel = array->reference == array->channels;
	if (array->reference) {
		struct channel_group *second = array->groups[1];

		array->reference->group = second;
		second->running = true;
		second->channel = array->reference - array->channels;
	}
}

int kws_array_set_channels(struct kws_array *array, unsigned int count, unsigned int reference,
			   struct kws_error *error)
{
	int r = kws_check_channels(count, 0, reference, error);
	unsigned int needed = reference ? 2 : 1;
	struct channel *channels;

	while (r == 0 && array->group_count < needed)
		r = kws_group_add(array, error);
	if (r == 0 && reference)
		r = kws_group_add_canceller(array->groups[0], error);
	if (r == 0 && count > 1)
		r = kws_array_keep_history(array, PRIMING_SAMPLES + KWS_STEP_SAMPLES, error);
	if (r < 0)
		return r;
	channels = kws_alloc(count, sizeof(*channels), error);
	if (!channels)
		return -ENOMEM;

	while (array->group_count > needed)
		kws_group_free(array->groups[--array->group_count]);
	for (unsigned int i = 0; i < needed; i++) {
		kws_group_stop(array->groups[i]);
		if (array->groups[i]->echo)
			kws_echo_reset(array->groups[i]->echo);
	}
	free(array->channels);
	array->channels = channels;
	array->count = count;
	array->reference = reference ? &channels[reference - 1] : NULL;
	start(array);
	return 0;
}

struct kws_array *kws_array_new(struct kws_setup *setup, kws_finding_fn on_finding, void *userdata,
				struct kws_error *error)
{
	CLEANUP(kws_array_free) struct kws_array *array = kws_alloc(1, sizeof(*array), error);

	if (!array)
		return NULL;
	array->setup = setup;
	array->on_finding = on_finding;
	array->userdata = userdata;
	array->queue.on_finding = veto_or_pass_on;
	array->queue.userdata = array;
	return kws_array_set_channels(array, 1, 0, error) < 0 ? NULL : TAKE(array);
}

void kws_array_free(struct kws_array *array)
{
	if (!array)
		return;
	while (array->group_count)
		kws_group_free(array->groups[--array->group_count]);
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
	return array->groups[0]->stream;
}

int kws_array_add_lane(struct kws_array *array, struct kws_error *error)
{
	for (unsigned int i = 0; i < array->group_count; i++) {
		int r = kws_stream_add_lane(array->groups[i]->stream, error);

		if (r == 0)
			continue;
		while (i--)
			kws_stream_remove_last_lane(array->groups[i]->stream);
		return r;
	}
	return 0;
}

int kws_array_add_keyword(struct kws_array *array, struct kws_keyword *keyword,
			  struct kws_error *error)
{
	for (unsigned int i = 0; i < array->group_count; i++) {
		int r = kws_stream_add_keyword(array->groups[i]->stream, keyword, error);

		if (r == 0)
			continue;
		while (i--)
			kws_stream_remove_keyword(array->groups[i]->stream, keyword);
		return r;
	}
	return 0;
}

void kws_array_remove_keyword(struct kws_array *array, const struct kws_keyword *keyword)
{
	for (unsigned int i = 0; i < array->group_count; i++)
		kws_stream_remove_keyword(array->groups[i]->stream, keyword);
	kws_queue_drop(&array->queue, keyword);
}

int kws_array_keep_history(struct kws_array *array, size_t count, struct kws_error *error)
{
	int r = 0;

	array->kept = MAX(array->kept, count);
	for (unsigned int i = 0; i < array->group_count && r == 0; i++)
		r = kws_history_reserve(kws_stream_get_history(array->groups[i]->stream), count,
					error);
	return r;
}

size_t kws_array_get_audio(const struct kws_array *array, unsigned int channel, int64_t start,
			   int64_t end, size_t most, const int16_t **samples)
{
	const struct channel_group *group;
	const struct kws_history *history;

	assert(channel >= 1 && channel <= array->count);
	group = array->channels[channel - 1].group;
	if (!group)
		return 0;
	history = kws_stream_get_history(group->stream);
	end = MIN(end - group->origin, MIN(history->position, history->end));
	start = MAX(start - group->origin, end - (int64_t)most);
	start = MAX(start, MAX(history->position - (int64_t)history->kept, 0));
	if (start >= end)
		return 0;
	*samples = kws_history_get(history, start);
	return end - start;
}

static void release_events(struct kws_array *array)
{
	int64_t horizon = INT64_MAX;

	for (unsigned int i = 0; i < array->group_count && array->queue.count; i++) {
		const struct channel_group *group = array->groups[i];
		int64_t earliest =
			group->running ? kws_stream_get_horizon(group->stream) : INT64_MAX;

		if (earliest == INT64_MAX)
			continue;
		earliest += group->origin;
		if (!kws_group_hears_room(group) && earliest <= array->played_until)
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
	kws_groups_deal_channels(array);

	for (unsigned int i = 0; i < array->group_count; i++) {
		if (array->groups[i]->running)
			kws_group_clean(array, array->groups[i]);
	}
	for (unsigned int i = 0; i < array->count; i++) {
		const struct channel *channel = &array->channels[i];

		cleaned[i] = channel->group && channel != array->reference ?
				     channel->group->cleaned :
				     NULL;
	}
	if (array->on_audio)
		array->on_audio(cleaned, array->count, count, array->audio_userdata);

	for (unsigned int i = 0; i < array->group_count; i++) {
		if (array->groups[i]->running)
			kws_stream_feed(array->groups[i]->stream, array->groups[i]->cleaned, count);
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
		kws_stream_feed(array->groups[0]->stream, frames, count);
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
	for (unsigned int i = 0; i < array->group_count; i++) {
		if (array->groups[i]->running)
			kws_stream_advance(array->groups[i]->stream);
	}
	release_events(array);
}

uint64_t kws_array_finish(struct kws_array *array)
{
	uint64_t length;

	if (array->gathered)
		process_block(array);
	for (unsigned int i = 0; i < array->group_count; i++)
		kws_stream_end(array->groups[i]->stream);
	kws_queue_release(&array->queue, INT64_MAX);
	for (unsigned int i = 0; i < array->group_count; i++)
		kws_group_stop(array->groups[i]);
	length = array->position;
	start(array);
	return length;
}

double kws_array_get_echo_reduction(const struct kws_array *array)
{
	double most = NAN;

	for (unsigned int i = 0; array->reference && i < array->group_count; i++) {
		if (kws_group_hears_room(array->groups[i]))
			most = fmax(most, kws_echo_get_reduction(array->groups[i]->echo));
	}
	return most;
}
