/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A model: a graph from the front end's bytes to INT8 scores, and its card. One of openWakeWord's
 * has a head and an embedding in place of the graph and the program, and a taught word its takes.
 */
#ifndef KWS_MODEL_MODEL_H
#define KWS_MODEL_MODEL_H

#include <sha2.h>

#include "model/card.h"
#include "network/program/slider.h"
#include "util/macros.h"

/* The shipped model that hears typed phrases. */
#define KWS_PHONEME_MODEL "phonemes"
#define KWS_MAX_MODEL_BYTES (32 << 20)
/* A score counts 256ths, from INT8_MIN. The APU's softmax never gives more than 249. */
#define KWS_CERTAIN 256
#define KWS_APU_TOP_CONFIDENCE 249

enum kws_file_format {
	KWS_FILE_APUM,
	KWS_FILE_TFLITE,
	KWS_FILE_TOSA,
	KWS_FILE_TAUGHT
};

struct kws_model {
	char *name;
	char *path; /* of its manifest, or else of its file; the name, for one that ships */
	uint8_t digest[SHA256_DIGEST_LENGTH]; /* of the file, the card and the embedding */
	enum kws_file_format format;
	bool is_mlperf; /* it has the weights of the APU model, in any format */
	struct kws_graph graph;
	size_t activation_bytes;
	struct kws_card card; /* without classes only from kws_model_inspect() */
	struct kws_program *program;
	struct kws_taught *taught;
	struct kws_memo *_Atomic memos;
	struct kws_head *head;
	struct kws_embedding *embedding; /* NULL for a head only from kws_model_inspect() */
	unsigned int rows;		 /* that one run takes */
	bool converts_input; /* the first node takes the front end's bytes to the file's input */
};

DEFINE_CLEANUP(struct kws_model *, kws_model_free)

/* For a model with a program. Its windows are expected a step apart. */
static inline struct kws_slider *kws_model_new_slider(const struct kws_model *model,
						      struct kws_error *error)
{
	return kws_slider_new(model->program, KWS_STEP_SAMPLES / KWS_HOP_SAMPLES, error);
}

struct kws_model_source {
	const char *name;
	const uint8_t *data;
	size_t size;
	const char *card_name;
	const char *card; /* NULL if there is none */
	size_t card_size;
	bool is_manifest; /* the card is a manifest */
	bool is_static;	  /* the data is never freed, so the model need not copy its weights */
	bool inspect;	  /* accept a model that lacks the card it needs; it must not be run */
	const char *path; /* of the data, if that is not @name */
	struct kws_embedding *embedding; /* for a head */
};

/* The model keeps nothing of the source but static data. Errors name the model or the card. */
struct kws_model *kws_model_load(const struct kws_model_source *source, struct kws_error *error);

/* As kws_model_open(), with `inspect` set. Its graph keeps the weights that were packed. */
struct kws_model *kws_model_inspect(const char *name, struct kws_error *error);

/* Whether the two have one name and came from the same bytes. */
bool kws_model_is_same(const struct kws_model *a, const struct kws_model *b);

/* Loads any of the formats, told by content, as it stands. The caller clears the graph. */
int kws_graph_load(struct kws_graph *graph, enum kws_file_format *format, const uint8_t *data,
		   size_t size, struct kws_error *error);

/* Checks that the card fits the graph, and joins the graph to the front end and to the scores. */
int kws_model_join_edges(struct kws_model *model, struct kws_error *error);

/* Whether the scores are known to be something else than probabilities in steps of 1/256. */
bool kws_model_lacks_probabilities(const struct kws_model *model);

/* The bytes that one run gives its decoder. */
unsigned int kws_model_get_score_count(const struct kws_model *model);

/* The highest confidence that its decoder can give. */
double kws_model_get_ceiling(const struct kws_model *model);

static inline double kws_confidence(int8_t score)
{
	return (double)(score - INT8_MIN) / KWS_CERTAIN;
}

/*
 * A head's probabilities need more than a byte. Its scores are a usual one for each class, and then
 * for each class the 256ths of a step that this one left out.
 */
#define KWS_FINE_SCORE_BYTES 2

static inline void kws_set_fine_score(int8_t *scores, unsigned int count, unsigned int class,
				      float probability)
{
	/* What is no number counts as 0. */
	int steps =
		probability > 0 ? (int)MIN(probability * KWS_CERTAIN * KWS_CERTAIN, UINT16_MAX) : 0;

	scores[class] = steps / KWS_CERTAIN + INT8_MIN;
	scores[count + class] = steps % KWS_CERTAIN + INT8_MIN;
}

static inline double kws_fine_confidence(const int8_t *scores, unsigned int count,
					 unsigned int class)
{
	return kws_confidence(scores[class]) + kws_confidence(scores[count + class]) / KWS_CERTAIN;
}

/* The lowest class with the highest score. */
unsigned int kws_find_winner(const int8_t *scores, unsigned int count);

#endif
