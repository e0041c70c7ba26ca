/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A subgraph's operators, as the loaders of integer graphs, heads and the embedding read them. */
#ifndef KWS_MODEL_TFLITE_WALK_H
#define KWS_MODEL_TFLITE_WALK_H

#include "model/tflite/tflite.h"

enum {
	TFLITE_FUSED_NONE,
	TFLITE_FUSED_RELU,
	TFLITE_FUSED_RELU_N1_TO_1,
	TFLITE_FUSED_RELU6
};

struct tflite_walk {
	struct tflite tflite;
	struct kws_flat_vector codes, operators, inputs, outputs;
	int64_t input, output; /* the tensors at the edges of the main subgraph */
};

/* Checks the file's version, and that its main subgraph has one input and one output. */
bool tflite_walk_main(struct tflite_walk *walk, struct kws_loader *loader);
/* Refuses an @index that is not of another subgraph than the main one. */
bool tflite_check_subgraph(struct kws_loader *loader, int64_t index);
bool tflite_walk_subgraph(struct tflite_walk *walk, struct kws_loader *loader, int64_t index);

int64_t tflite_code_of(struct tflite_walk *walk, struct kws_flat_table op);
struct kws_flat_vector tflite_custom_name(struct tflite_walk *walk, struct kws_flat_table op);
struct kws_flat_vector tflite_operands_of(struct kws_flat_table op);
struct kws_flat_vector tflite_results_of(struct kws_flat_table op);
/* Makes @op the operator being translated. */
bool tflite_open_operator(struct tflite *tflite, struct kws_flat_table op, int options_tag);

#endif
