// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Well-known files that are no model that libkws can listen with. The usual advice, to quantise a
 * model or to write its card, would not help, so the refusal says what they are.
 */
#include "model/tflite/tflite.h"

#define ANY 0

struct foreign_model {
	int type;
	struct kws_shape input, output;
	const char *description;
};

static const struct foreign_model models[] = {
	{ TFLITE_FLOAT32,
	  { 3, { 1, 96, ANY } },
	  { 2, { 1, ANY } },
	  "an openWakeWord head whose input has been transposed; convert it again, and give onnx2tf the option -kat with the name of the input" },
	{ TFLITE_FLOAT32,
	  { 4, { 1, 76, 32, 1 } },
	  { 4, { 1, 1, 1, 96 } },
	  "openWakeWord's speech embedding, which has no word of its own; name a head that lies beside it" },
	{ TFLITE_FLOAT32,
	  { 2, { 1, ANY } },
	  { 4, { 1, 1, ANY, 32 } },
	  "openWakeWord's mel spectrogram, which kwsd does not need; name a head" },
	{ TFLITE_INT8,
	  { 4, { 1, 30, 1, 40 } },
	  { 2, { 1, 3 } },
	  "MLPerf Tiny's streaming wake-word model, which takes frames of 64 ms from a front end that kwsd lacks, so no card can make it work; MLPerf's kws_ref_model.tflite does run" },
};

const char *tflite_describe_foreign(struct tflite *tflite, int64_t input, int64_t output)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (tflite_tensor_is(tflite, input, models[i].type, models[i].input) &&
		    tflite_tensor_is(tflite, output, models[i].type, models[i].output))
			return models[i].description;
	return NULL;
}
