/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * All that is known of a short piece of sound. It is heard twice: first just as kwsd would, for the
 * verdicts, and then with hardly any threshold, for the matches that were too faint to get one.
 * Positions count samples from the start of the piece.
 */
#ifndef KWSCTL_EXPLAIN_STUDY_H
#define KWSCTL_EXPLAIN_STUDY_H

#include "common/recording/headerless.h"
#include "keyword/keywords.h"
#include "model/evidence.h"

#define STUDY_SECONDS 30
#define STUDY_SAMPLES ((size_t)STUDY_SECONDS * KWS_SAMPLE_RATE)
#define FRAME_SAMPLES KWS_PHONEME_FRAME_SAMPLES
/* A model may decide in the silence that follows the piece. */
#define STUDY_FRAMES ((STUDY_SAMPLES + KWS_SAMPLE_RATE) / FRAME_SAMPLES)

/* A keyword that stays under this confidence has not come near. */
#define NEAR 0.3

struct match {
	const struct subject *subject;
	int64_t start, end;
	double confidence;
	double own_confidence, score; /* as in struct kws_verdict */
	unsigned int channel;
	bool fires;
};

struct matches {
	struct match *all;
	size_t count;
};

/* One keyword. */
struct subject {
	const struct kws_keyword *keyword;
	double threshold;
	/* Its confidence before any rival or confirmer; NAN in a frame without a score. */
	float trace[STUDY_FRAMES];
	bool has_fired, has_opposite, has_taught_rival;
	/* Around the peak of the trace. Its subject is NULL if nothing matched at all. */
	struct match best;
	double peak;
};

/* Starts as zeros. */
struct study {
	struct kws_runtime *runtime;
	struct kws_detector *detector;
	bool has_confirmer;

	uint64_t offset; /* of the piece in its recording */
	int16_t *channels;
	unsigned int channel_count, channel;
	const int16_t *samples; /* of the channel that is studied */
	size_t count;

	struct kws_evidence *frames;
	size_t frame_count;
	struct subject *subjects;
	unsigned int subject_count;
	struct matches verdicts, faint;
	bool lacks_memory;
};

/* It takes @config, even if it fails. Clear the study in either case. */
int study_open(struct study *study, struct kws_config *config, struct kws_error *error);
void study_clear(struct study *study);
DEFINE_CLEANUP(struct study *, study_clear)

/* Call one of these once. A @length of 0 takes the whole recording, if it is short enough. */
int study_recording(struct study *study, const char *path, const struct headerless *pcm,
		    uint64_t offset, size_t length, struct kws_error *error);
int study_samples(struct study *study, const int16_t *samples, size_t count,
		  struct kws_error *error);

/* The highest confidence of the trace around a match that ends at @position. */
double subject_get_peak_near(const struct subject *subject, int64_t position);
bool matches_overlap(const struct match *a, const struct match *b);
/* The time of a position in its recording. */
double study_get_seconds(const struct study *study, int64_t position);

#endif
