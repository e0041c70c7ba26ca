/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The loaders, which turn a model file into a finished graph, and what they share.
 *
 * Unless it borrows them, a graph keeps nothing of the file's bytes. After a failure it still needs
 * clearing. The helpers here return false or NULL once they have filled in the loader's error.
 */
#ifndef KWS_MODEL_LOADER_H
#define KWS_MODEL_LOADER_H

#include "model/flatbuffer.h"
#include "network/graph.h"
#include "util/error.h"

#define KWS_MAX_FILE_OPERATORS 16384 /* before constants are folded */
#define KWS_MAX_FILE_TENSORS 32768

struct kws_loader {
	struct kws_graph *graph;
	struct kws_flat_file file;
	struct kws_error *error;
};

bool kws_load_apum(struct kws_loader *loader);
bool kws_load_tflite(struct kws_loader *loader);
bool kws_load_tosa(struct kws_loader *loader);

/* openWakeWord's TFLite files. These use the loader's graph only for memory. */
struct kws_embedding_weights;
struct kws_head;
bool kws_takes_embeddings(struct kws_loader *loader);
bool kws_load_head(struct kws_loader *loader, struct kws_head *head);
bool kws_load_embedding(struct kws_loader *loader, struct kws_embedding_weights *layers);

/* Whether the file has these four bytes @at that place. */
bool kws_loader_has_mark(const struct kws_loader *loader, size_t at, const char mark[4]);
/* The result of a loader that has returned @loaded: 0, or a negative errno with its error. */
int kws_loader_conclude(struct kws_loader *loader, bool loaded);

#define kws_refuse(loader, ...) (kws_error_set((loader)->error, EINVAL, __VA_ARGS__), false)

/* Puts "KIND INDEX (NAME): " before the error. NAME is text from the file. */
void kws_loader_blame(struct kws_loader *loader, const char *kind, int64_t index,
		      struct kws_flat_vector name);

/* Checks the numbers of a file's operators, inputs and outputs. */
bool kws_loader_check_counts(struct kws_loader *loader, uint32_t operators, uint32_t inputs,
			     uint32_t outputs);

/* A name from one string in which each ends with a NUL, so that the list needs no relocations. */
const char *kws_name_at(const char *names, int64_t index);

void *kws_loader_allocate(struct kws_loader *loader, size_t count, size_t size);
struct kws_tensor *kws_loader_tensor(struct kws_loader *loader, enum kws_type type,
				     struct kws_shape shape);
/* A tensor whose dimensions are a vector in the file. */
struct kws_tensor *kws_loader_shaped(struct kws_loader *loader, enum kws_type type,
				     struct kws_flat_vector dims);
/* Makes a tensor a constant, from the file's little-endian bytes, which may end in padding. */
bool kws_loader_fill(struct kws_loader *loader, struct kws_tensor *tensor, const uint8_t *bytes,
		     size_t size);
/* Makes a node an INT8 table lookup, and returns its 256 entries, from -128 up, to be filled in. */
int8_t *kws_loader_table(struct kws_loader *loader, struct kws_node *node);
bool kws_loader_add(struct kws_loader *loader, const struct kws_node *node);
bool kws_loader_prepend(struct kws_loader *loader, const struct kws_node *node);
struct kws_tensor *kws_loader_variable(struct kws_loader *loader, const struct kws_tensor *start);
bool kws_loader_assign(struct kws_loader *loader, const struct kws_tensor *variable,
		       const struct kws_tensor *next);
bool kws_loader_finish(struct kws_loader *loader, struct kws_tensor *output);

/* A real factor as TFLite quantises it. One that is negative, too large or no number is invalid. */
struct kws_factor kws_factor_from_real(double real);

/* zero_point + round(real / scale), saturated to INT8. */
int32_t kws_quantise(float real, float scale, int32_t zero_point);

/* Makes a node a softmax of logits whose step, times beta, is `scale`. */
bool kws_loader_softmax(struct kws_loader *loader, struct kws_node *node, double scale,
			int32_t newton_gain);

#endif
