// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Writes the firmware fuzzer's seeds into the current folder: each image with every field right. */
#include <err.h>

#include "driver/apu/apuc.h"
#include "driver/apu/apum.h"
#include "apu/pack.h"
#include "util/file.h"
#include "util/macros.h"

static void put(uint8_t *image, u32 at, u32 bytes, uint64_t value)
{
	for (u32 i = 0; i < bytes; i++)
		image[at + i] = value >> 8 * i;
}

static void put_fields(uint8_t *image, u32 base, const struct apu_field *fields)
{
	for (; fields->bytes; fields++)
		put(image, base + fields->at, fields->bytes, fields->value);
}

static void put_records(uint8_t *image)
{
	u32 place = APUM_PARAMETERS_AT;
	struct apum_record record;

	for (u32 i = 0; i < APUM_TENSORS; i++) {
		apum_describe_tensor(i, &record);
		put_fields(image, APUM_TENSORS_AT + i * APUM_TENSOR_BYTES, record.fields);
	}
	for (u32 i = 0; i < APUM_OPERATORS; i++) {
		u32 at = APUM_OPERATORS_AT + i * APUM_OPERATOR_BYTES;

		apum_describe_operator(i, &record);
		put_fields(image, at, record.fields);
		for (u32 array = 0; array < APUM_ARRAYS && apum_array_bytes(i, array); array++) {
			put(image, at + APUM_ARRAYS_AT + 4 * array, 4, place);
			place += apum_array_bytes(i, array);
		}
	}
}

int main(void)
{
	static uint8_t model[APUM_BYTES], coefficients[APUC_BYTES], stub[KWS_STUB_MICROCODE_BYTES];
	struct kws_error error;

	put_fields(model, 0, apum_header);
	put(model, APUM_CRC_AT, 4, APUM_CRC);
	put_records(model);
	put_fields(coefficients, 0, apuc_header);
	put(coefficients, APUC_CRC_AT, 4, APUC_CRC);
	kws_pack_stub_microcode(stub);

	if (kws_file_write("apum", model, sizeof(model), &error) < 0 ||
	    kws_file_write("apuc", coefficients, sizeof(coefficients), &error) < 0 ||
	    kws_file_write("apumc", stub, sizeof(stub), &error) < 0)
		errx(EXIT_FAILURE, "%s", error.message);
	return EXIT_SUCCESS;
}
