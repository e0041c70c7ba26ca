// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Any model is checked for what would make running it unsafe. A changed weight breaks no such
 * rule, so where config.json is a published one, the other files must be the published ones too.
 */
#include "daemon/confirmer/whisper/model.h"

#include <limits.h>
#include <string.h>
#include <zlib.h>

#include "daemon/confirmer/whisper/tensors.h"
#include "daemon/confirmer/whisper/weights.h"
#include "util/error.h"
#include "util/file.h"

#define MAX_JSON_SIZE (4 << 20)
#define MAX_WIDTH 1280
#define MAX_POSITIONS 4096
#define MAX_TOKENS 65536
/* A vocabulary ends with "transcribe", three other tokens, "no timestamps" and the timestamps. */
#define TIMESTAMP_TOKENS 1501
#define ENGLISH_ONLY_TOKENS 51864

enum file {
	CONFIG,
	VOCABULARY,
	WEIGHTS,
	FILE_COUNT,
};

/* CRC-32 finds damage in a tenth of the time of SHA-256, which the download checks. */
static const struct published {
	const char *name;
	uint32_t crcs[FILE_COUNT];
} published[] = {
	{ .name = "whisper-tiny", .crcs = { 0x9229edb8, 0xe1849882, 0x89d6a82b } },
	{ .name = "whisper-base", .crcs = { 0x1c853e25, 0xe1849882, 0x731f8e29 } },
};

struct loader {
	struct whisper *whisper;
	const struct published *published;
	size_t audio_positions, text_positions;
};

static int check_sum(struct loader *loader, enum file file, uint32_t crc, struct kws_error *error)
{
	for (size_t i = 0; file == CONFIG && i < ARRAY_SIZE(published); i++) {
		if (published[i].crcs[CONFIG] == crc)
			loader->published = &published[i];
	}
	if (loader->published && loader->published->crcs[file] != crc)
		return kws_fail(
			error, EBADMSG,
			"damaged: it differs from the published file of %s; download it again",
			loader->published->name);
	return 0;
}

static int read_sizes(struct loader *loader, const json_t *config, struct kws_error *error)
{
	struct whisper *whisper = loader->whisper;
	const struct {
		const char *key;
		size_t *value;
		int least, most;
	} sizes[] = {
		{ "d_model", &whisper->width, 1, MAX_WIDTH },
		{ "num_mel_bins", &whisper->bands, 1, MAX_BANDS },
		{ "vocab_size", &whisper->token_count, 1, MAX_TOKENS },
		{ "encoder_layers", &whisper->encoder.depth, 1, MAX_LAYERS },
		{ "decoder_layers", &whisper->decoder.depth, 1, MAX_LAYERS },
		{ "encoder_attention_heads", &whisper->encoder.heads, 1, MAX_WIDTH },
		{ "decoder_attention_heads", &whisper->decoder.heads, 1, MAX_WIDTH },
		{ "encoder_ffn_dim", &whisper->encoder.hidden, 1, 4 * MAX_WIDTH },
		{ "decoder_ffn_dim", &whisper->decoder.hidden, 1, 4 * MAX_WIDTH },
		{ "max_source_positions", &loader->audio_positions, AUDIO_POSITIONS,
		  MAX_POSITIONS },
		{ "max_target_positions", &loader->text_positions,
		  MAX_PROMPT_TOKENS + MAX_PHRASE_TOKENS, MAX_POSITIONS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		json_int_t value = json_integer_value(json_object_get(config, sizes[i].key));

		if (value < sizes[i].least || value > sizes[i].most)
			return kws_fail(error, EBADMSG,
					"not a Whisper model: %s must be from %d to %d",
					sizes[i].key, sizes[i].least, sizes[i].most);
		*sizes[i].value = value;
	}
	if (whisper->width % whisper->encoder.heads || whisper->width % whisper->decoder.heads)
		return kws_fail(error, EBADMSG, "the attention heads do not divide d_model");
	return 0;
}

static bool is_token(const struct whisper *whisper, const json_t *value)
{
	return json_is_integer(value) && (uint64_t)json_integer_value(value) < whisper->token_count;
}

/* For a config.json that leaves the prompt to others. English is the first of the languages. */
static int derive_prompt(struct whisper *whisper, const json_t *config, struct kws_error *error)
{
	json_int_t start = json_integer_value(json_object_get(config, "decoder_start_token_id"));
	json_int_t no_timestamps = (json_int_t)whisper->token_count - TIMESTAMP_TOKENS - 1;
	json_int_t transcribe = no_timestamps - 4;

	if (start <= 0 || start + 1 >= transcribe)
		return kws_fail(
			error, EBADMSG,
			"forced_decoder_ids must list the prompt, since the tokens are not laid out as Whisper's");
	whisper->prompt[whisper->prompt_length++] = start;
	if (whisper->token_count != ENGLISH_ONLY_TOKENS) {
		whisper->prompt[whisper->prompt_length++] = start + 1;
		whisper->prompt[whisper->prompt_length++] = transcribe;
	}
	whisper->prompt[whisper->prompt_length++] = no_timestamps;
	return 0;
}

static int read_prompt(struct whisper *whisper, const json_t *config, struct kws_error *error)
{
	const json_t *forced = json_object_get(config, "forced_decoder_ids");

	/* A first token of null leaves the language open. */
	if (!json_array_size(forced) || json_is_null(json_array_get(json_array_get(forced, 0), 1)))
		return derive_prompt(whisper, config, error);
	whisper->prompt_length = 1 + json_array_size(forced);
	if (whisper->prompt_length > MAX_PROMPT_TOKENS)
		return kws_fail(error, EBADMSG, "forced_decoder_ids must list 1 to %d tokens",
				MAX_PROMPT_TOKENS - 1);
	for (size_t i = 0; i < whisper->prompt_length; i++) {
		const json_t *token = i ? json_array_get(json_array_get(forced, i - 1), 1) :
					  json_object_get(config, "decoder_start_token_id");

		if (!is_token(whisper, token))
			return kws_fail(error, EBADMSG, "%s is not within vocab_size",
					i ? "forced_decoder_ids" : "decoder_start_token_id");
		whisper->prompt[i] = json_integer_value(token);
	}
	return 0;
}

static int take_config(struct loader *loader, json_t *config, struct kws_error *error)
{
	int r = read_sizes(loader, config, error);

	return r < 0 ? r : read_prompt(loader->whisper, config, error);
}

static int take_vocabulary(struct loader *loader, json_t *vocabulary, struct kws_error *error)
{
	const char *text;
	json_t *token;

	if (json_object_size(vocabulary) < 256)
		return kws_fail(error, EBADMSG, "has fewer tokens than there are bytes");
	loader->whisper->is_numeral = kws_alloc(loader->whisper->token_count, sizeof(bool), error);
	if (!loader->whisper->is_numeral)
		return -ENOMEM;
	json_object_foreach(vocabulary, text, token) {
		if (!is_token(loader->whisper, token))
			return kws_fail(error, EBADMSG, "'%s' is not within vocab_size", text);
		loader->whisper->is_numeral[json_integer_value(token)] =
			strpbrk(text, "0123456789");
	}
	loader->whisper->vocabulary = json_incref(vocabulary);
	return 0;
}

static int load_json(struct loader *loader, const char *folder, const char *name, enum file file,
		     int (*take)(struct loader *, json_t *, struct kws_error *),
		     struct kws_error *error)
{
	CLEANUP(free) uint8_t *data = NULL;
	json_auto_t *root = NULL;
	char path[PATH_MAX + 32];
	json_error_t why;
	size_t size;
	int r;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	r = kws_file_read(path, MAX_JSON_SIZE, &data, &size, error);
	if (r < 0)
		return r;

	root = json_loadb((const char *)data, size, 0, &why);
	if (!root)
		r = kws_fail(error, EBADMSG, "damaged at line %d: %s", why.line, why.text);
	else
		r = check_sum(loader, file, crc32_z(0, data, size), error);
	if (r == 0)
		r = take(loader, root, error);
	if (r < 0)
		kws_error_prefix(error, "%s", path);
	return r;
}

static int take_weights(struct loader *loader, const char *path, struct kws_error *error)
{
	CLEANUP(tensors_free) struct tensors *tensors = tensors_open(path, error);
	uint32_t crc;
	int r;

	if (!tensors)
		return -error->code;
	r = weights_load(loader->whisper, tensors, loader->audio_positions, loader->text_positions,
			 error);
	if (r < 0 || !loader->published)
		return r;
	r = tensors_get_crc(tensors, &crc, error);
	return r < 0 ? r : check_sum(loader, WEIGHTS, crc, error);
}

static bool load_weights(struct loader *loader, const char *folder, struct kws_error *error)
{
	char path[PATH_MAX + 32];

	snprintf(path, sizeof(path), "%s/model.safetensors", folder);
	if (take_weights(loader, path, error) == 0)
		return true;
	kws_error_prefix(error, "%s", path);
	return false;
}

struct whisper *whisper_open(const char *folder, const struct kws_kernels *kernels,
			     struct kws_error *error)
{
	CLEANUP(whisper_free) struct whisper *whisper = kws_alloc(1, sizeof(*whisper), error);
	struct loader loader = { .whisper = whisper };

	if (!whisper)
		return NULL;
	whisper->kernels = kernels;
	if (load_json(&loader, folder, "config.json", CONFIG, take_config, error) < 0 ||
	    load_json(&loader, folder, "vocab.json", VOCABULARY, take_vocabulary, error) < 0 ||
	    !load_weights(&loader, folder, error))
		return NULL;

	whisper->name = loader.published ? loader.published->name : "another Whisper model";
	return TAKE(whisper);
}

void whisper_free(struct whisper *whisper)
{
	if (!whisper)
		return;
	weights_free(whisper);
	json_decref(whisper->vocabulary);
	free(whisper->is_numeral);
	free(whisper);
}
