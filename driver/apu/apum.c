// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The validator of APUM, the model image. */
#include "apum.h"

#define PARAMETERS_END (APUM_PARAMETERS_AT + APUM_PARAMETER_BYTES)
#define PARAMETERS_SHA256 "0e4eb210d247a45747049ef9602bbd7e90868e9cb1c04fb2a02f128db44e241e"
#define IMAGE_SHA256 "87861b5f866182969e34917b4bf57cab61cd2245c3ab9b933797209322e3ce63"

const struct apu_field apum_header[] = {
	{ 0x00, 4, APUM_MAGIC, "wrong magic" },
	{ 0x04, 4, 0x10000, "wrong ABI version" },
	{ 0x08, 4, APUM_BYTES, "wrong total size in the header" },
	{ 0x0c, 4, 1, "wrong operator set" },
	{ 0x10, 2, 49, "wrong number of rows" },
	{ 0x12, 2, 10, "wrong number of coefficients" },
	{ 0x14, 2, 12, "wrong number of classes" },
	{ 0x16, 2, APUM_OPERATORS, "wrong number of operators" },
	{ 0x18, 4, APUM_PARAMETER_BYTES, "wrong parameter size" },
	{ 0x1c, 4, 32768, "wrong scratch size" },
	{ 0x20, 4, 1, "wrong quantisation profile" },
	{ 0x28, 4, 0x6843eaae, "wrong model id" },
	{ 0x2c, 4, 0xce4f7000, "wrong model id" },
	{ 0x30, 1, 128, "wrong threshold" },
	{ 0x31, 1, 3, "wrong debounce" },
	{ 0x32, 2, 0, "reserved header field is not zero" },
	{ 0x34, 4, APUM_TENSORS, "wrong number of tensors" },
	{ 0x38, 4, 1, "wrong scratch layout" },
	{ 0x3c, 4, 0, "reserved header field is not zero" },
	{ 0 },
};

static const struct frozen_tensor {
	u8 height, width, channels;
	u16 scratch;
	u32 scale;
	s32 zero_point;
} tensors[APUM_TENSORS] = {
	[0] = { 49, 10, 1, 0x4000, 0x3f15af17, 83 },
	[1] = { 25, 5, 64, 0x0000, 0x3da13ac8, -128 },
	[2] = { 25, 5, 64, 0x2000, 0x3da99aea, -128 },
	[3] = { 25, 5, 64, 0x0000, 0x3d75dd81, -128 },
	[4] = { 25, 5, 64, 0x2000, 0x3d808854, -128 },
	[5] = { 25, 5, 64, 0x0000, 0x3d19329e, -128 },
	[6] = { 25, 5, 64, 0x2000, 0x3d3c02c1, -128 },
	[7] = { 25, 5, 64, 0x0000, 0x3d070c5a, -128 },
	[8] = { 25, 5, 64, 0x2000, 0x3d3fdf8a, -128 },
	[9] = { 25, 5, 64, 0x0000, 0x3da452db, -128 },
	[10] = { 1, 1, 64, 0x2000, 0x3da452db, -128 },
	[11] = { 1, 1, 12, 0x0000, 0x3e142a46, 14 },
	[12] = { 1, 1, 12, 0x2000, 0x3b800000, -128 },
};

static const struct frozen_operator {
	u8 opcode;
	bool relu;
	u8 kernel[2], stride[2], padding[4];
	u16 weight_bytes;
} operators[APUM_OPERATORS] = {
	{ APUM_CONVOLUTION, true, { 10, 4 }, { 2, 2 }, { 4, 5, 1, 1 }, 2560 },
	{ APUM_DEPTHWISE, true, { 3, 3 }, { 1, 1 }, { 1, 1, 1, 1 }, 576 },
	{ APUM_CONVOLUTION, true, { 1, 1 }, { 1, 1 }, { 0 }, 4096 },
	{ APUM_DEPTHWISE, true, { 3, 3 }, { 1, 1 }, { 1, 1, 1, 1 }, 576 },
	{ APUM_CONVOLUTION, true, { 1, 1 }, { 1, 1 }, { 0 }, 4096 },
	{ APUM_DEPTHWISE, true, { 3, 3 }, { 1, 1 }, { 1, 1, 1, 1 }, 576 },
	{ APUM_CONVOLUTION, true, { 1, 1 }, { 1, 1 }, { 0 }, 4096 },
	{ APUM_DEPTHWISE, true, { 3, 3 }, { 1, 1 }, { 1, 1, 1, 1 }, 576 },
	{ APUM_CONVOLUTION, true, { 1, 1 }, { 1, 1 }, { 0 }, 4096 },
	{ APUM_AVERAGE_POOL, false, { 25, 5 }, { 25, 5 }, { 0 }, 0 },
	{ APUM_FULLY_CONNECTED, false, { 1, 1 }, { 1, 1 }, { 0 }, 768 },
	{ APUM_SOFTMAX, false, { 1, 1 }, { 1, 1 }, { 0 }, 0 },
};

void apum_describe_tensor(u32 index, struct apum_record *record)
{
	const struct frozen_tensor *t = &tensors[index];

	*record = (struct apum_record){ {
		{ 0, 2, 1, "wrong tensor shape" },
		{ 2, 2, t->height, "wrong tensor shape" },
		{ 4, 2, t->width, "wrong tensor shape" },
		{ 6, 2, t->channels, "wrong tensor shape" },
		{ 8, 4, t->scratch, "wrong tensor scratch offset" },
		{ 12, 4, t->height * t->width * t->channels, "wrong tensor byte count" },
		{ 16, 4, 1, "wrong tensor element type" },
		{ 20, 4, t->scale, "wrong tensor scale" },
		{ 24, 4, t->zero_point, "wrong tensor zero point" },
		{ 28, 4, 0, "reserved tensor field is not zero" },
	} };
}

void apum_describe_operator(u32 index, struct apum_record *record)
{
	const struct frozen_operator *op = &operators[index];

	*record = (struct apum_record){ {
		{ 0, 2, op->opcode, "wrong operator opcode" },
		{ 2, 2, op->relu, "wrong operator flags" },
		{ 4, 2, index, "wrong operator input tensor" },
		{ 6, 2, index + 1, "wrong operator output tensor" },
		{ 24, 4, op->weight_bytes, "wrong operator weight size" },
		{ 28, 4, tensors[index + 1].channels, "wrong operator channel count" },
		{ 32, 2, op->kernel[0], "wrong operator kernel" },
		{ 34, 2, op->kernel[1], "wrong operator kernel" },
		{ 36, 2, op->stride[0], "wrong operator stride" },
		{ 38, 2, op->stride[1], "wrong operator stride" },
		{ 40, 4, apu_le32(op->padding), "wrong operator padding" },
		{ 44, 4, tensors[index].zero_point, "wrong operator input zero point" },
		{ 48, 4, tensors[index + 1].zero_point, "wrong operator output zero point" },
		{ 52, 4, -128, "wrong operator clamp" },
		{ 56, 4, 127, "wrong operator clamp" },
		{ 60, 4, 0, "reserved operator field is not zero" },
	} };
}

u32 apum_array_bytes(u32 index, u32 array)
{
	u32 weight_bytes = operators[index].weight_bytes;

	return array && weight_bytes ? 4 * tensors[index + 1].channels : weight_bytes;
}

static bool check_records(const struct apu_check *check)
{
	struct apum_record record;

	for (u32 i = 0; i < APUM_TENSORS; i++) {
		apum_describe_tensor(i, &record);
		if (!apu_expect_fields(check, APUM_TENSORS_AT + i * APUM_TENSOR_BYTES,
				       record.fields))
			return false;
	}
	for (u32 i = 0; i < APUM_OPERATORS; i++) {
		apum_describe_operator(i, &record);
		if (!apu_expect_fields(check, APUM_OPERATORS_AT + i * APUM_OPERATOR_BYTES,
				       record.fields))
			return false;
	}
	return true;
}

/* @at holds the offset of an array of @bytes that belongs at @place. */
static bool check_array(const struct apu_check *check, u32 at, u32 bytes, u32 place)
{
	u32 offset = apu_le32(check->image + at);
	const char *reason = "parameter arrays leave a gap or overlap";

	if (!bytes)
		return apu_expect(check, at, 4, 0, "an operator without parameters has an offset");
	if (offset % 16)
		reason = "a parameter array is not aligned";
	else if (offset < APUM_PARAMETERS_AT || offset > PARAMETERS_END - bytes)
		reason = "a parameter array is out of range";
	return apu_expect(check, at, 4, place, reason);
}

static bool check_tiling(const struct apu_check *check)
{
	u32 place = APUM_PARAMETERS_AT;

	for (u32 i = 0; i < APUM_OPERATORS; i++) {
		u32 at = APUM_OPERATORS_AT + i * APUM_OPERATOR_BYTES + APUM_ARRAYS_AT;

		for (u32 array = 0; array < APUM_ARRAYS; array++) {
			u32 bytes = apum_array_bytes(i, array);

			if (!check_array(check, at + 4 * array, bytes, place))
				return false;
			place += bytes;
		}
	}
	return true;
}

bool apu_check_model(const u8 *image, size_t size, const struct apu_digests *digests,
		     struct apu_refusal *refusal)
{
	const struct apu_check check = { image, size, digests, refusal };
	const u32 records_end = APUM_TENSORS_AT + APUM_TENSORS * APUM_TENSOR_BYTES;

	return apu_expect_size(&check, APUM_BYTES, APUM_BYTES) &&
	       apu_expect_fields(&check, 0, apum_header) && apu_expect_crc(&check, APUM_CRC_AT) &&
	       apu_expect(&check, APUM_CRC_AT, 4, APUM_CRC, "the CRC is not the APU model's") &&
	       apu_expect_padding(&check, records_end, APUM_PARAMETERS_AT) &&
	       apu_expect_padding(&check, PARAMETERS_END, APUM_BYTES) && check_records(&check) &&
	       check_tiling(&check) &&
	       apu_expect_sha256(&check, APUM_PARAMETERS_AT, APUM_PARAMETER_BYTES,
				 PARAMETERS_SHA256, "wrong SHA-256 of the parameters") &&
	       apu_expect_sha256(&check, 0, APUM_BYTES, IMAGE_SHA256, "wrong SHA-256 of the image");
}
