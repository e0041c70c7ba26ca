// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reads the weights of openWakeWord's embedding, and refuses a file with any other network. */
#include "frontend/embedding/embedding.h"
#include "model/tflite/walk.h"

struct reader {
	struct tflite_walk *walk;
	uint32_t next;		/* operator */
	int64_t tensor;		/* that the latest operator wrote */
	struct kws_shape shape; /* that the next must write */
};

/* Opens the next operator, which must have this @code and go on from the one before. */
static bool expect(struct reader *reader, int64_t code, uint32_t operands)
{
	struct tflite_walk *walk = reader->walk;
	struct tflite *tflite = &walk->tflite;

	if (reader->next < walk->operators.count) {
		struct kws_flat_table op = kws_flat_table_at(walk->operators, reader->next);

		if (tflite_code_of(walk, op) == code && tflite_open_operator(tflite, op, 0) &&
		    tflite_check_arity(tflite, operands, 1) &&
		    kws_flat_int_at(tflite->operands, 0) == reader->tensor &&
		    tflite_tensor_is(tflite, kws_flat_int_at(tflite->results, 0), TFLITE_FLOAT32,
				     reader->shape)) {
			reader->tensor = kws_flat_int_at(tflite->results, 0);
			reader->next++;
			return true;
		}
	}
	return kws_refuse(tflite->loader,
			  "operator %u is not the %s that openWakeWord's embedding has there",
			  reader->next, tflite_operator_name(code));
}

static const float *read_operand(struct tflite *tflite, unsigned int operand, size_t count)
{
	float *values = kws_loader_allocate(tflite->loader, count, sizeof(*values));

	if (!values ||
	    !tflite_floats(tflite, kws_flat_int_at(tflite->operands, operand), values, count))
		return NULL;
	return values;
}

static bool read_convolution(struct reader *reader, const struct kws_embedding_layer *layer,
			     struct kws_embedding_weights *found)
{
	struct tflite *tflite = &reader->walk->tflite;
	int32_t *dims = reader->shape.dims;
	size_t depth = layer->kernel_rows * layer->kernel_bands * dims[KWS_AXIS_CHANNELS];

	dims[KWS_AXIS_ROWS] -= layer->kernel_rows - 1;
	dims[KWS_AXIS_CHANNELS] = layer->channels;
	if (!expect(reader, TFLITE_CONV_2D, 3))
		return false;
	found->weights = read_operand(tflite, 1, layer->channels * depth);
	found->biases = found->weights ? read_operand(tflite, 2, layer->channels) : NULL;
	return found->biases;
}

static bool check_activation(struct reader *reader)
{
	struct tflite *tflite = &reader->walk->tflite;
	float slope, least;

	if (!expect(reader, TFLITE_LEAKY_RELU, 1))
		return false;
	slope = kws_flat_float(tflite->options, 0);
	if (!expect(reader, TFLITE_MAXIMUM, 2) ||
	    !tflite_floats(tflite, kws_flat_int_at(tflite->operands, 1), &least, 1))
		return false;
	return (slope == KWS_EMBEDDING_SLOPE && least == KWS_EMBEDDING_FLOOR) ||
	       kws_refuse(tflite->loader, "operator %u ends another activation than openWakeWord's",
			  reader->next - 1);
}

static bool check_pool(struct reader *reader, const struct kws_embedding_layer *layer)
{
	reader->shape.dims[KWS_AXIS_ROWS] /= layer->pool_rows;
	reader->shape.dims[KWS_AXIS_COLUMNS] /= layer->pool_bands;
	return layer->pool_rows * layer->pool_bands == 1 || expect(reader, TFLITE_MAX_POOL_2D, 1);
}

bool kws_load_embedding(struct kws_loader *loader, struct kws_embedding_weights *layers)
{
	struct tflite_walk walk = { 0 };
	struct reader reader = { &walk, .shape = kws_image_shape(1, KWS_EMBEDDING_MEL_ROWS,
								 KWS_EMBEDDING_BANDS + 2, 1) };

	if (!tflite_walk_main(&walk, loader))
		return false;
	/* The first convolution alone has its padding as an operator. */
	reader.tensor = walk.input;
	if (!expect(&reader, TFLITE_PAD, 2))
		return false;
	reader.shape.dims[KWS_AXIS_COLUMNS] = KWS_EMBEDDING_BANDS;

	for (size_t i = 0; i < KWS_EMBEDDING_LAYERS; i++) {
		const struct kws_embedding_layer *layer = &kws_embedding_layers[i];

		if (!read_convolution(&reader, layer, &layers[i]))
			return false;
		if (i + 1 < KWS_EMBEDDING_LAYERS &&
		    (!check_activation(&reader) || !check_pool(&reader, layer)))
			return false;
	}
	return reader.tensor == walk.output ||
	       kws_refuse(loader, "it has more layers than openWakeWord's embedding");
}
