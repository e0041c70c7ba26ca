// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "apu/pack.h"

#include <sha2.h>
#include <string.h>

#include "driver/apu/apuc.h"
#include "driver/apu/apum.h"
#include "model/digests.h"
#include "frontend/dsp/tables.h"
#include "model/loader.h"
#include "model/model.h"
#include "util/error.h"
#include "util/file.h"

#define MLPERF_SHA256 "aeea436800704fce17b17292e4412630ad856e9d777c044c64ef748a880bd0ae"
#define SOFTMAX_ENTRIES 125

static void put(uint8_t *at, unsigned int bytes, uint64_t value)
{
	for (; bytes; bytes--, value >>= 8)
		*at++ = value;
}

static void put_fields(uint8_t *base, const struct apu_field *field)
{
	for (; field->bytes; field++)
		put(base + field->at, field->bytes, field->value);
}

/* Returns the end. */
static uint8_t *put_words(uint8_t *at, const int32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++, at += 4)
		put(at, 4, words[i]);
	return at;
}

static void put_crc(uint8_t *image, size_t size, size_t at)
{
	put(image + at, 4, kws_digests.crc32(image + APU_HEADER_BYTES, size - APU_HEADER_BYTES));
}

/* APUM derives every multiplier in doubles, where LiteRT takes a shortcut for this layer. */
static void put_exact_multipliers(uint8_t *at, const struct kws_node *node)
{
	double product = (double)node->inputs[0]->scale * node->weighted.scale;

	for (int32_t i = 0; i < kws_shape_last(&node->output->shape); i++)
		put(at + 4 * i, 4, kws_factor_from_real(product / node->output->scale).multiplier);
}

static uint8_t *put_parameters(uint8_t *image, uint8_t *record, uint8_t *at,
			       const struct kws_node *node)
{
	const struct kws_weighted *weighted = &node->weighted;
	const int32_t *per_channel[] = { weighted->biases, weighted->multipliers,
					 weighted->shifts };

	put(record + APUM_ARRAYS_AT, 4, at - image);
	at = mempcpy(at, weighted->weights, weighted->weight_count);
	for (size_t i = 0; i < ARRAY_SIZE(per_channel); i++) {
		put(record + APUM_ARRAYS_AT + 4 * (i + 1), 4, at - image);
		at = put_words(at, per_channel[i], kws_shape_last(&node->output->shape));
	}
	if (node->op == KWS_OP_FULLY_CONNECTED && weighted->scale)
		put_exact_multipliers(image + apu_le32(record + APUM_ARRAYS_AT + 8), node);
	return at;
}

/* @graph is known to be the APU model's, so only its parameters need reading. */
static void pack_graph(const struct kws_graph *graph, uint8_t *image)
{
	const struct kws_node *node = graph->nodes;
	uint8_t *parameters = image + APUM_PARAMETERS_AT;
	struct apum_record record;

	memset(image, 0, APUM_BYTES);
	put_fields(image, apum_header);
	for (unsigned int i = 0; i < APUM_TENSORS; i++) {
		apum_describe_tensor(i, &record);
		put_fields(image + APUM_TENSORS_AT + i * APUM_TENSOR_BYTES, record.fields);
	}
	for (unsigned int i = 0; i < APUM_OPERATORS; i++) {
		uint8_t *at = image + APUM_OPERATORS_AT + i * APUM_OPERATOR_BYTES;

		apum_describe_operator(i, &record);
		put_fields(at, record.fields);
		if (!apum_array_bytes(i, 0))
			continue;
		while (!kws_node_is_weighted(node))
			node++;
		parameters = put_parameters(image, at, parameters, node++);
	}
	put_crc(image, APUM_BYTES, APUM_CRC_AT);
}

int kws_pack_model(const char *path, uint8_t image[APUM_BYTES], struct kws_error *error)
{
	__attribute__((cleanup(kws_graph_clear))) struct kws_graph graph = { 0 };
	CLEANUP(free) uint8_t *data = NULL;
	char digest[SHA256_DIGEST_STRING_LENGTH];
	enum kws_file_format format;
	struct apu_refusal refusal;
	size_t size;
	int r;

	r = kws_file_read(path, KWS_MAX_MODEL_BYTES, &data, &size, error);
	if (r < 0)
		return r;
	r = kws_graph_load(&graph, &format, data, size, error);
	if (r < 0) {
		kws_error_prefix(error, "%s", path);
		return r;
	}
	if (format != KWS_FILE_APUM && strcmp(SHA256Data(data, size, digest), MLPERF_SHA256) != 0)
		return kws_fail(
			error, ENOEXEC,
			"%s: APUM holds only the APU model, kws_ref_model.tflite (SHA-256 %s); other models run on the CPU as they are",
			path, MLPERF_SHA256);

	pack_graph(&graph, image);
	if (!apu_check_model(image, APUM_BYTES, &kws_digests, &refusal))
		return kws_fail(error, EILSEQ, "%s: packed wrongly: %s", path, refusal.reason);
	return 0;
}

static uint8_t *table_at(uint8_t *image, unsigned int word)
{
	return image + APU_HEADER_BYTES + 4 * word;
}

static void put_frontend_tables(uint8_t *image)
{
	int32_t table[KWS_LOG_STEPS + 1], dct[KWS_MFCC_COLUMNS][KWS_BANDS];

	kws_table_hann(table);
	put_words(table_at(image, APUC_HANN), table, KWS_FRAME_SAMPLES);
	kws_table_decimator(3, table);
	put_words(table_at(image, APUC_FIR3), table, KWS_DECIMATOR_TAPS);
	kws_table_decimator(6, table);
	put_words(table_at(image, APUC_FIR6), table, KWS_DECIMATOR_TAPS);

	kws_table_twiddles(table, table + KWS_TWIDDLES);
	put_words(table_at(image, APUC_TWIDDLE_REAL), table, KWS_TWIDDLES);
	put_words(table_at(image, APUC_TWIDDLE_IMAGINARY), table + KWS_TWIDDLES, KWS_TWIDDLES);

	kws_table_log(table);
	for (unsigned int i = 0; i <= KWS_LOG_STEPS; i++)
		put(table_at(image, (i % 2 ? APUC_LOG_ODD : APUC_LOG_EVEN) + i / 2), 4, table[i]);

	kws_table_dct(dct);
	for (unsigned int j = 0; j < KWS_MFCC_COLUMNS; j++)
		put_words(table_at(image, APUC_DCT + j * KWS_BANDS), dct[j], KWS_BANDS);

	for (unsigned int band = 0; band < KWS_BANDS; band++) {
		kws_table_mel((struct kws_mel_range)KWS_MFCC_RANGE, band, table);
		put_words(table_at(image, APUC_MEL + band * KWS_BINS), table, KWS_BINS);
	}
}

int kws_pack_coefficients(const uint8_t model[APUM_BYTES], uint8_t image[APUC_BYTES],
			  struct kws_error *error)
{
	__attribute__((cleanup(kws_graph_clear))) struct kws_graph graph = { 0 };
	enum kws_file_format format;
	struct apu_refusal refusal;
	uint8_t *at;
	int r = kws_graph_load(&graph, &format, model, APUM_BYTES, error);

	if (r < 0)
		return r;

	memset(image, 0, APUC_BYTES);
	put_fields(image, apuc_header);
	put_frontend_tables(image);

	at = mempcpy(table_at(image, APUC_MODEL), model, APUM_PARAMETERS_AT);
	for (const struct kws_node *node = graph.nodes; node < graph.nodes + graph.node_count;
	     node++) {
		size_t channels = kws_shape_last(&node->output->shape);

		if (kws_node_is_weighted(node)) {
			at = put_words(at, node->weighted.multipliers, channels);
			at = put_words(at, node->weighted.shifts, channels);
		} else if (node->op == KWS_OP_SOFTMAX) {
			put_words(table_at(image, APUC_SOFTMAX), node->softmax.exponentials,
				  SOFTMAX_ENTRIES);
		}
	}
	put_crc(image, APUC_BYTES, APUC_CRC_AT);

	/* The tables come from libm, and one that rounds badly would show here. */
	if (!apu_check_coefficients(image, APUC_BYTES, &kws_digests, &refusal))
		return kws_fail(error, EILSEQ, "the coefficients came out wrong: %s",
				refusal.reason);
	return 0;
}

void kws_pack_stub_microcode(uint8_t image[KWS_STUB_MICROCODE_BYTES])
{
	enum {
		PROGRAM_AT = APU_HEADER_BYTES,
		ENTRIES_AT = 96,
		ENTRY_BYTES = 32,
		FORMATS = 3
	};
	const int32_t header[] = {
		APUMC_MAGIC, 0x10000, KWS_STUB_MICROCODE_BYTES, 1, PROGRAM_AT, 0, 0,
		ENTRIES_AT,  FORMATS,
	};
	const int32_t end_instruction[] = { 0, 0x01000000 };

	memset(image, 0, KWS_STUB_MICROCODE_BYTES);
	put_words(image, header, ARRAY_SIZE(header));
	put_words(image + PROGRAM_AT, end_instruction, ARRAY_SIZE(end_instruction));
	for (int32_t format = 0; format < FORMATS; format++) {
		const int32_t entry[] = { format, 0, 0, 0, 1, 1 };

		put_words(image + ENTRIES_AT + format * ENTRY_BYTES, entry, ARRAY_SIZE(entry));
	}
	put_crc(image, KWS_STUB_MICROCODE_BYTES, APUMC_CRC_AT);
}
