// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/loader.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "network/operator.h"

static bool pass_on_problem(struct kws_loader *loader)
{
	const char *problem = loader->graph->problem;

	kws_error_set(loader->error, kws_problem_code(problem), "%s", problem);
	return false;
}

bool kws_loader_has_mark(const struct kws_loader *loader, size_t at, const char mark[4])
{
	return loader->file.size >= at + 4 && memcmp(loader->file.data + at, mark, 4) == 0;
}

int kws_loader_conclude(struct kws_loader *loader, bool loaded)
{
	/* In a broken file the loader read defaults, so its own verdict means nothing. */
	if (loader->file.broken)
		return kws_fail(
			loader->error, EINVAL,
			"the file is truncated or corrupt: an offset or index points outside it");
	return loaded ? 0 : -EINVAL;
}

void kws_loader_blame(struct kws_loader *loader, const char *kind, int64_t index,
		      struct kws_flat_vector name)
{
	/* Converters build long paths of scopes, and the end says most. */
	uint32_t shown = MIN(name.count, 80);

	kws_error_prefix(loader->error, "%s %" PRId64 " (%s%.*s)", kind, index,
			 shown < name.count ? "..." : "", (int)shown,
			 (const char *)name.data + name.count - shown);
}

bool kws_loader_check_counts(struct kws_loader *loader, uint32_t operators, uint32_t inputs,
			     uint32_t outputs)
{
	if (operators > KWS_MAX_FILE_OPERATORS)
		return kws_refuse(loader, "the file passes the limit of %d operators",
				  KWS_MAX_FILE_OPERATORS);
	if (inputs != 1 || outputs != 1)
		return kws_refuse(
			loader,
			"the model has %u inputs and %u outputs; export it with one of each, and any state in resource variables",
			inputs, outputs);
	return true;
}

const char *kws_name_at(const char *names, int64_t index)
{
	for (; index > 0 && *names; index--)
		names += strlen(names) + 1;
	return index == 0 && *names ? names : "unknown";
}

void *kws_loader_allocate(struct kws_loader *loader, size_t count, size_t size)
{
	void *memory = kws_graph_allocate(loader->graph, count, size);

	if (!memory)
		pass_on_problem(loader);
	return memory;
}

struct kws_tensor *kws_loader_tensor(struct kws_loader *loader, enum kws_type type,
				     struct kws_shape shape)
{
	struct kws_tensor *tensor = kws_graph_add_tensor(loader->graph, type, shape);

	if (!tensor)
		pass_on_problem(loader);
	return tensor;
}

struct kws_tensor *kws_loader_shaped(struct kws_loader *loader, enum kws_type type,
				     struct kws_flat_vector dims)
{
	struct kws_shape shape = { 0 };

	if (dims.count > KWS_MAX_RANK) {
		kws_error_set(loader->error, EINVAL, "it passes the limit of %d dimensions",
			      KWS_MAX_RANK);
		return NULL;
	}
	for (; shape.rank < (int)dims.count; shape.rank++)
		shape.dims[shape.rank] = kws_flat_int_at(dims, shape.rank);
	return kws_loader_tensor(loader, type, shape);
}

bool kws_loader_fill(struct kws_loader *loader, struct kws_tensor *tensor, const uint8_t *bytes,
		     size_t size)
{
	size_t width = kws_type_size(tensor->type), needed = kws_tensor_bytes(tensor);

	if (size < needed || size > roundup(needed, 8))
		return kws_refuse(loader, "it has %zu bytes of data where its shape needs %zu",
				  size, needed);
	if (loader->graph->borrows_file && width == 1) {
		tensor->constant = bytes;
		return true;
	}

	void *data = kws_loader_allocate(loader, tensor->count, width);

	if (!data)
		return false;
	for (int32_t i = 0; i < tensor->count; i++)
		kws_element_set(tensor->type, data, i, kws_little_endian(bytes + i * width, width));
	tensor->constant = data;
	return true;
}

int8_t *kws_loader_table(struct kws_loader *loader, struct kws_node *node)
{
	struct kws_tensor *table =
		kws_loader_tensor(loader, KWS_INT8, (struct kws_shape){ 1, { 256 } });
	int8_t *entries = table ? kws_loader_allocate(loader, 256, 1) : NULL;

	if (entries) {
		table->constant = entries;
		node->op = KWS_OP_TABLE;
		node->table = table;
	}
	return entries;
}

bool kws_loader_add(struct kws_loader *loader, const struct kws_node *node)
{
	return kws_graph_add_node(loader->graph, node) || pass_on_problem(loader);
}

bool kws_loader_prepend(struct kws_loader *loader, const struct kws_node *node)
{
	return kws_graph_prepend_node(loader->graph, node) || pass_on_problem(loader);
}

struct kws_tensor *kws_loader_variable(struct kws_loader *loader, const struct kws_tensor *start)
{
	struct kws_tensor *variable = kws_graph_add_variable(loader->graph, start);

	if (!variable)
		pass_on_problem(loader);
	return variable;
}

bool kws_loader_assign(struct kws_loader *loader, const struct kws_tensor *variable,
		       const struct kws_tensor *next)
{
	return kws_graph_assign(loader->graph, variable, next) || pass_on_problem(loader);
}

bool kws_loader_finish(struct kws_loader *loader, struct kws_tensor *output)
{
	return kws_graph_finish(loader->graph, output) || pass_on_problem(loader);
}

struct kws_factor kws_factor_from_real(double real)
{
	int shift;

	if (!(real >= 0) || isinf(real))
		return (struct kws_factor){ -1, 0 };

	int64_t multiplier = llround(ldexp(frexp(real, &shift), 31));

	if (multiplier > INT32_MAX) {
		multiplier /= 2;
		shift++;
	}
	return shift < KWS_MIN_SHIFT ? (struct kws_factor){ 0, 0 } :
				       (struct kws_factor){ multiplier, shift };
}

int32_t kws_quantise(float real, float scale, int32_t zero_point)
{
	return fmaxf(INT8_MIN, fminf(INT8_MAX, zero_point + roundf(real / scale)));
}

bool kws_loader_softmax(struct kws_loader *loader, struct kws_node *node, double scale,
			int32_t newton_gain)
{
	int32_t *exponentials = kws_loader_allocate(loader, 256, sizeof(*exponentials));

	if (!exponentials)
		return false;
	if (!(scale > 0) || !kws_softmax_fill(exponentials, kws_factor_from_real(fmin(
								    ldexp(scale, 26), INT32_MAX))))
		return kws_refuse(loader, "its beta or input scale is out of range");
	node->op = KWS_OP_SOFTMAX;
	node->softmax =
		(struct kws_softmax){ .exponentials = exponentials, .newton_gain = newton_gain };
	return true;
}
