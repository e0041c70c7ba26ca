// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Vela's output is refused with a reason, or described with figures that agree with each other. */
#include "fuzz.h"

#include "kwsctl/model/vela/vela.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct vela_summary summary = {};
	struct kws_error error = {};
	int r = vela_describe(&summary, data, size, &error);

	if (r < 0) {
		require_explained(&error);
	} else if (r > 0) {
		REQUIRE(summary.npu.name[0] && summary.command_bytes);
		REQUIRE(!summary.is_tflite || summary.weight_bytes <= summary.constant_bytes);
	}
	vela_summary_clear(&summary);
	return 0;
}
