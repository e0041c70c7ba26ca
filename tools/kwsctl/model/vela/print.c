// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What `kwsctl model info` prints for Vela's output, for people and for programs. */
#include <inttypes.h>
#include <stdio.h>

#include "common/output.h"
#include "kwsctl/model/vela/vela.h"
#include "util/text.h"

#define WARNING "kwsd cannot run what Vela has compiled; use the .tflite that Vela was given"

static const char *const operation_names[VELA_OPERATIONS] = {
	[VELA_CONVOLUTION] = "convolution", [VELA_DEPTHWISE] = "depthwise", [VELA_POOL] = "pool",
	[VELA_ELEMENTWISE] = "elementwise", [VELA_RESIZE] = "resize",	    [VELA_DMA] = "dma",
};

static const char *format_name(const struct vela_summary *summary)
{
	return summary->is_tflite ? "TFLite" : "Ethos-U payload";
}

static void print_cpu_operators(const struct vela_summary *summary)
{
	char shown[400];

	printf("On the CPU:  %zu operator%s", summary->cpu_operator_count,
	       summary->cpu_operator_count == 1 ? "" : "s");
	for (size_t i = 0; i < summary->cpu_operator_count; i++)
		printf("%s %s", i ? "," : ":",
		       kws_text_escape(shown, sizeof(shown), summary->cpu_operators[i]));
	printf("\n");
}

void vela_print(const struct vela_summary *summary)
{
	printf("Format:      %s, compiled by Vela\n", format_name(summary));
	printf("NPU:         %s, architecture %s\n", summary->npu.name, summary->npu.architecture);
	printf("Commands:    %" PRIu64 " bytes of command stream, in %u COP%u payload%s\n",
	       summary->command_bytes, summary->payloads, summary->payload_version,
	       summary->payloads == 1 ? "" : "s");
	printf("Weights:     %" PRIu64 " bytes, encoded\n", summary->weight_bytes);
	if (summary->is_tflite) {
		printf("Constants:   %" PRIu64
		       " bytes: the weights, with biases, scales and tables\n",
		       summary->constant_bytes);
		printf("Scratch:     %" PRIu64 " bytes", summary->scratch_bytes);
		if (summary->fast_scratch_bytes)
			printf(", and %" PRIu64 " of fast scratch", summary->fast_scratch_bytes);
		printf("\n");
		print_cpu_operators(summary);
	}
	printf("Warning:     " WARNING "\n\n%-14s %8s\n", "NPU operation", "Count");
	for (int i = 0; i < VELA_OPERATIONS; i++)
		if (summary->operations[i])
			printf("%-14s %8u\n", operation_names[i], summary->operations[i]);
}

static json_t *container_json(const struct vela_summary *summary)
{
	json_t *names = json_array();

	for (size_t i = 0; i < summary->cpu_operator_count; i++)
		json_array_append_new(names, json_text(summary->cpu_operators[i]));
	return json_pack("{sI sI sI so}", "constant_bytes", (json_int_t)summary->constant_bytes,
			 "scratch_bytes", (json_int_t)summary->scratch_bytes, "fast_scratch_bytes",
			 (json_int_t)summary->fast_scratch_bytes, "cpu_operators", names);
}

void vela_print_json(const struct vela_summary *summary, const char *name)
{
	json_t *operations = json_object();

	for (int i = 0; i < VELA_OPERATIONS; i++)
		json_object_set_new(operations, operation_names[i],
				    json_integer(summary->operations[i]));

	json_t *info = json_pack(
		"{so ss sb ss ss ss si si sI sI so}", "model", json_text(name), "format",
		format_name(summary), "apu", false, "warning", WARNING, "npu", summary->npu.name,
		"architecture", summary->npu.architecture, "payloads", (int)summary->payloads,
		"payload_version", (int)summary->payload_version, "command_stream_bytes",
		(json_int_t)summary->command_bytes, "encoded_weight_bytes",
		(json_int_t)summary->weight_bytes, "npu_operations", operations);

	if (summary->is_tflite)
		json_object_update_new(info, container_json(summary));
	print_json(info);
}
