// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Well-known wake-word models that need a front end which libkws lacks. The usual advice, to
 * quantise a model or to write its card, would not help, so the refusal says what they are.
 */
#include "model/tflite/tflite.h"

#define ANY 0

struct edge {
	int type;
	uint32_t rank;
	int32_t dims[4];
};

struct foreign_model {
	struct edge input, output;
	const char *description;
};

#define OPEN_WAKE_WORD_ADVICE \
	", which kwsd cannot run even if it is quantised; use a microWakeWord model of the word, or type it with --keyword"

static const struct foreign_model models[] = {
	{ { TFLITE_FLOAT32, 3, { 1, ANY, 96 } },
	  { TFLITE_FLOAT32, 2, { 1, ANY } },
	  "an openWakeWord model, the last of three floating-point networks" OPEN_WAKE_WORD_ADVICE },
	{ { TFLITE_FLOAT32, 4, { 1, 76, 32, 1 } },
	  { TFLITE_FLOAT32, 4, { 1, 1, 1, 96 } },
	  "openWakeWord's speech embedding, a part of its front end" OPEN_WAKE_WORD_ADVICE },
	{ { TFLITE_FLOAT32, 2, { 1, ANY } },
	  { TFLITE_FLOAT32, 4, { 1, 1, ANY, 32 } },
	  "openWakeWord's mel spectrogram, a part of its front end" OPEN_WAKE_WORD_ADVICE },
	{ { TFLITE_INT8, 4, { 1, 30, 1, 40 } },
	  { TFLITE_INT8, 2, { 1, 3 } },
	  "MLPerf Tiny's streaming wake-word model, which takes frames of 64 ms from a front end that kwsd lacks, so no card can make it work; MLPerf's kws_ref_model.tflite does run" },
};

static bool matches(struct tflite *tflite, int64_t index, const struct edge *edge)
{
	struct kws_flat_vector shape = tflite_tensor_shape(tflite, index);

	if (tflite_tensor_type(tflite, index) != edge->type || shape.count != edge->rank)
		return false;
	for (uint32_t axis = 0; axis < edge->rank; axis++)
		if (edge->dims[axis] != ANY && edge->dims[axis] != kws_flat_int_at(shape, axis))
			return false;
	return true;
}

const char *tflite_describe_foreign(struct tflite *tflite, int64_t input, int64_t output)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (matches(tflite, input, &models[i].input) &&
		    matches(tflite, output, &models[i].output))
			return models[i].description;
	return NULL;
}
