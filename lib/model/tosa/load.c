// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Walks a TOSA file's one block. Constants are read where they are used. */
#include <inttypes.h>

#include "model/tosa/tosa.h"

enum {
	GRAPH_VERSION,
	GRAPH_REGIONS
};
enum {
	VERSION_MAJOR,
	VERSION_MINOR
};
enum {
	REGION_BLOCKS = 1
};
enum {
	BLOCK_OPERATORS = 1,
	BLOCK_TENSORS,
	BLOCK_INPUTS,
	BLOCK_OUTPUTS,
	BLOCK_SHAPES
};
enum {
	OPERATOR_CODE,
	OPERATOR_ATTRIBUTE_TAG,
	OPERATOR_ATTRIBUTE,
	OPERATOR_INPUTS,
	OPERATOR_OUTPUTS
};

#define VERSIONS "TOSA 0.80 to 1.x"
#define EARLY_DRAFT "if the file is from an early draft of TOSA 1.0, " TOSA_CONVERT_AGAIN

static bool load_version(struct tosa *tosa, struct kws_flat_table version)
{
	/* Before 0.70 a field that held the writer's own number was left out. */
	int64_t major = kws_flat_int(version, VERSION_MAJOR, 4, 0);
	int64_t minor = kws_flat_int(version, VERSION_MINOR, 4, -1);

	if (major == 1)
		return true;
	if (major > 1)
		return kws_refuse(tosa->loader,
				  "TOSA %" PRId64 ".%" PRId64
				  " needs a newer kwsd; this one reads " VERSIONS,
				  major, minor);
	if (major < 0 || minor < 0)
		return kws_refuse(
			tosa->loader,
			"the file gives no version, like those of TOSA 0.60 and older; kwsd reads " VERSIONS
			", so " TOSA_CONVERT_AGAIN);
	if (minor != 80 && minor != 90 && minor != 100)
		return kws_refuse(tosa->loader,
				  "TOSA 0.%" PRId64 " is not supported; kwsd reads " VERSIONS
				  ", so " TOSA_CONVERT_AGAIN,
				  minor);
	tosa->schema = minor == 100 ? TOSA_SCHEMA_DRAFT : TOSA_SCHEMA_0_80;
	return true;
}

/*
 * Drafts called 1.0 and 1.1 kept 0.80's codes until January 2025. Since then an attribute's tag is
 * its operator's code, which it never was before.
 */
static bool has_early_codes(struct kws_flat_vector operators)
{
	for (uint32_t i = 0; i < operators.count; i++) {
		struct kws_flat_table op = kws_flat_table_at(operators, i);
		int64_t code = kws_flat_int(op, OPERATOR_CODE, 4, 0);
		uint8_t tag = kws_flat_int(op, OPERATOR_ATTRIBUTE_TAG, 1, 0);

		if (tag)
			return tag != code;
		if (!kws_flat_vector(op, OPERATOR_INPUTS, 4).count)
			return tosa_is_early_constant(code);
	}
	return false;
}

/* The graph has no unsigned types, so such a tensor may only be moved about until a RESCALE. */
static bool check_signs(struct tosa *tosa, enum kws_op op)
{
	bool moves = op == KWS_OP_RESHAPE || op == KWS_OP_SLICE || op == KWS_OP_TRANSPOSE;
	bool input = tosa_is_unsigned(tosa, kws_flat_string_at(tosa->operands, 0));
	bool output = tosa_is_unsigned(tosa, tosa->result);
	bool allowed = op == KWS_OP_RESCALE || (moves ? input == output : !input && !output);

	for (uint32_t i = 1; allowed && i < tosa->operands.count; i++)
		allowed = !tosa_is_unsigned(tosa, kws_flat_string_at(tosa->operands, i));
	return allowed ||
	       kws_refuse(tosa->loader,
			  "it has an unsigned tensor; only RESCALE converts to and from those");
}

static bool translate(struct tosa *tosa, const struct tosa_operator *kind)
{
	struct kws_node node = { .op = kind->op,
				 .input_count = kind->activations ?: (int)tosa->operands.count };

	for (int i = 0; i < node.input_count; i++) {
		node.inputs[i] = tosa_tensor(tosa, kws_flat_string_at(tosa->operands, i));
		if (!node.inputs[i])
			return false;
	}
	node.output = tosa_tensor(tosa, tosa->result);
	if (!node.output)
		return false;
	node.min = kws_type_min(node.output->type);
	node.max = kws_type_max(node.output->type);
	if (node.op == KWS_OP_INTEGER)
		node.integer.op = kind->integer_op;
	return (!kind->translate || kind->translate(tosa, &node)) &&
	       kws_loader_add(tosa->loader, &node);
}

static bool has_own_attribute(struct tosa *tosa, int64_t code)
{
	if (tosa_is_early(tosa))
		return tosa_early_attribute(tosa, code);
	return tosa->tag == code || (!tosa->tag && !tosa->attribute.at);
}

static bool has_own_operands(const struct tosa *tosa, const struct tosa_operator *kind)
{
	if (tosa_is_early(tosa))
		return tosa->operands.count && tosa_early_operands(tosa, kind);
	return kind->operands ? tosa->operands.count == (uint32_t)kind->operands :
				tosa->operands.count > 0;
}

/* As 1.x numbers it. */
static int64_t code_of(const struct tosa *tosa, struct kws_flat_table op)
{
	uint32_t code = kws_flat_int(op, OPERATOR_CODE, 4, 0);

	return tosa_is_early(tosa) ? tosa_early_code(code) : code;
}

static bool load_operator(struct tosa *tosa, struct kws_flat_table op, int64_t code)
{
	const struct tosa_operator *kind = tosa_find_operator(code);
	struct kws_flat_vector results = kws_flat_vector(op, OPERATOR_OUTPUTS, 4);
	const char *cure = tosa->schema == TOSA_SCHEMA_0_80 ? TOSA_CONVERT_AGAIN : EARLY_DRAFT;

	tosa->operands = kws_flat_vector(op, OPERATOR_INPUTS, 4);
	tosa->attribute = kws_flat_table(op, OPERATOR_ATTRIBUTE);
	tosa->tag = kws_flat_int(op, OPERATOR_ATTRIBUTE_TAG, 1, 0);
	if (!has_own_attribute(tosa, code))
		return kws_refuse(tosa->loader, "it has the attribute of another operator; %s",
				  cure);
	if ((code == TOSA_CONST || code == TOSA_CONST_SHAPE) && !tosa->operands.count)
		return true;
	if (!kind)
		return kws_refuse(
			tosa->loader,
			"operator code %" PRId64
			" is not supported; build the model from the operators that docs/models.md lists",
			kws_flat_int(op, OPERATOR_CODE, 4, 0));
	if (tosa->operands.count > KWS_MAX_NODE_INPUTS)
		return kws_refuse(tosa->loader, "it passes the limit of %d inputs",
				  KWS_MAX_NODE_INPUTS);
	if (results.count != 1 || !has_own_operands(tosa, kind))
		return kws_refuse(tosa->loader, "it has the wrong number of inputs or outputs; %s",
				  cure);
	tosa->result = kws_flat_string_at(results, 0);
	return check_signs(tosa, kind->op) && translate(tosa, kind);
}

static bool load_block(struct tosa *tosa, struct kws_flat_table block)
{
	struct kws_loader *loader = tosa->loader;
	struct kws_flat_vector operators = kws_flat_vector(block, BLOCK_OPERATORS, 4);
	struct kws_flat_vector inputs = kws_flat_vector(block, BLOCK_INPUTS, 4);
	struct kws_flat_vector outputs = kws_flat_vector(block, BLOCK_OUTPUTS, 4);

	if (!kws_loader_check_counts(loader, operators.count, inputs.count, outputs.count) ||
	    !tosa_index_values(tosa, kws_flat_vector(block, BLOCK_TENSORS, 4),
			       kws_flat_vector(block, BLOCK_SHAPES, 4)))
		return false;
	if (!tosa_is_early(tosa) && has_early_codes(operators))
		tosa->schema = TOSA_SCHEMA_DRAFT;
	loader->graph->input = tosa_tensor(tosa, kws_flat_string_at(inputs, 0));
	if (!loader->graph->input)
		return false;

	for (uint32_t i = 0; i < operators.count; i++) {
		struct kws_flat_table op = kws_flat_table_at(operators, i);
		int64_t code = code_of(tosa, op);

		if (!load_operator(tosa, op, code)) {
			kws_error_prefix(loader->error, "operator %u (%s)", i,
					 tosa_operator_name(code));
			return false;
		}
	}

	struct kws_tensor *output = tosa_tensor(tosa, kws_flat_string_at(outputs, 0));

	return output && kws_loader_finish(loader, output) && tosa_fuse(loader);
}

bool kws_load_tosa(struct kws_loader *loader)
{
	struct kws_flat_table root = kws_flat_root(&loader->file);
	struct tosa tosa = { .loader = loader };

	if (!load_version(&tosa, kws_flat_table(root, GRAPH_VERSION)))
		return false;

	struct kws_flat_vector regions = kws_flat_vector(root, GRAPH_REGIONS, 4);
	struct kws_flat_vector blocks =
		kws_flat_vector(kws_flat_table_at(regions, 0), REGION_BLOCKS, 4);

	if (regions.count != 1 || blocks.count != 1)
		return kws_refuse(
			loader,
			"the file has more than one block; export one function without control flow");

	bool loaded = load_block(&tosa, kws_flat_table_at(blocks, 0));

	free(tosa.values);
	return loaded;
}
