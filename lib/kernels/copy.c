// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "kernels/copy.h"

#include <string.h>

#include "network/operator.h"

size_t kws_copy_plan(struct kws_copy *copy, const struct kws_node *node)
{
	struct kws_stripes stripes;

	*copy = (struct kws_copy){ .rounds = 1, .piece_count = node->input_count };
	if (node->op == KWS_OP_CONCATENATE) {
		for (int axis = 0; axis < node->axis; axis++)
			copy->rounds *= node->output->shape.dims[axis];
		for (int i = 0; i < node->input_count; i++)
			copy->pieces[i].pitch = copy->pieces[i].bytes =
				kws_tensor_bytes(node->inputs[i]) / copy->rounds;
	} else if (kws_node_stripes(node, &stripes)) {
		copy->rounds = stripes.count;
		copy->pieces[0].start = stripes.start;
		copy->pieces[0].pitch = stripes.pitch;
		copy->pieces[0].bytes = stripes.bytes;
	} else {
		return 0;
	}
	return offsetof(struct kws_copy, pieces) + copy->piece_count * sizeof(copy->pieces[0]);
}

void kws_copy_run(const struct kws_step *step)
{
	const struct kws_copy *copy = step->prepared;
	void *to = step->output;

	for (size_t round = 0; round < copy->rounds; round++) {
		for (int i = 0; i < copy->piece_count; i++)
			to = mempcpy(to,
				     (const char *)step->inputs[i] + copy->pieces[i].start +
					     round * copy->pieces[i].pitch,
				     copy->pieces[i].bytes);
	}
}
