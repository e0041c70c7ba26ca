/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The layout of APUM 1.0, which can hold only the APU model. */
#ifndef APU_APUM_H
#define APU_APUM_H

#include "check.h"

#define APUM_OPERATORS 12
#define APUM_OPERATORS_AT 0x40
#define APUM_OPERATOR_BYTES 64
#define APUM_TENSORS 13
#define APUM_TENSORS_AT 0x340
#define APUM_TENSOR_BYTES 32
#define APUM_PARAMETERS_AT 0x500
#define APUM_PARAMETER_BYTES 29072

/* An operator's record holds the offsets of its weights, biases, multipliers and shifts. */
#define APUM_ARRAYS 4
#define APUM_ARRAYS_AT 8

enum apum_opcode {
	APUM_CONVOLUTION = 1,
	APUM_DEPTHWISE,
	APUM_AVERAGE_POOL,
	APUM_FULLY_CONNECTED,
	APUM_SOFTMAX,
};

/* Room for the fields of any one record. */
struct apum_record {
	struct apu_field fields[24];
};

/* What the one valid image holds, for the validator and the packer. The CRC and the offsets of
 * arrays are left out, since they follow from the rest.
 */
extern const struct apu_field apum_header[];
void apum_describe_tensor(u32 index, struct apum_record *record);
void apum_describe_operator(u32 index, struct apum_record *record);
/* The size of one of an operator's arrays: 0 if it has none. */
u32 apum_array_bytes(u32 index, u32 array);

#endif
