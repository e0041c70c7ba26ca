// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "support.h"

#include <string.h>

#include "driver/apu/apuc.h"
#include "driver/apu/apum.h"
#include "model/digests.h"
#include "apu/pack.h"

typedef bool (*check_fn)(const u8 *, size_t, const struct apu_digests *, struct apu_refusal *);

static uint8_t model[APUM_BYTES + 1], coefficients[APUC_BYTES + 1];
static uint8_t stub[KWS_STUB_MICROCODE_BYTES];
static struct apu_refusal refusal;
static uint32_t forged_crc;

static uint32_t forge_crc(const u8 *data, size_t size)
{
	return forged_crc;
}

static void pack_fixed_images(void)
{
	const char *path = shared_path("reference/kws_ref_model.tflite");

	assert_int_equal(kws_pack_model(path, model, NULL), 0);
	assert_int_equal(kws_pack_coefficients(model, coefficients, NULL), 0);
}

static void repair_crc(uint8_t *image, size_t size, size_t at)
{
	uint32_t crc = kws_digests.crc32(image + APU_HEADER_BYTES, size - APU_HEADER_BYTES);

	for (int i = 0; i < 4; i++)
		image[at + i] = crc >> 8 * i;
}

static void assert_refused(check_fn check, const uint8_t *image, size_t size,
			   const struct apu_digests *digests, size_t offset, const char *reason)
{
	assert_false(check(image, size, digests, &refusal));
	assert_contains(refusal.reason, reason);
	assert_int_equal(refusal.offset, offset);
}

static void test_the_images_are_the_published_ones(void **state)
{
	pack_fixed_images();
	assert_sha256(model, APUM_BYTES,
		      "87861b5f866182969e34917b4bf57cab61cd2245c3ab9b933797209322e3ce63");
	assert_sha256(coefficients, APUC_BYTES,
		      "d670688442ea6efe1e638108157f55fc55c75218c8edbee931aaca3497567818");
	assert_sha256(coefficients + APU_HEADER_BYTES + 4 * APUC_SOFTMAX, 4 * (size_t)125,
		      "410f11dd7f10d5516b41efdec861afe6a7f2a34dd116163f7758ac5110b65ae7");

	assert_refused(apu_check_model, model, 100, &kws_digests, 100, "too short");
	assert_refused(apu_check_model, model, APUM_BYTES + 1, &kws_digests, APUM_BYTES,
		       "too long");
	assert_refused(apu_check_coefficients, coefficients, 0, &kws_digests, 0, "too short");
}

static void change_each_byte(check_fn check, uint8_t *image, size_t size, size_t step)
{
	uint64_t seed = 1;

	for (size_t at = 0; at < size; at += at < APU_HEADER_BYTES ? 1 : step) {
		uint8_t change = random_between(&seed, 1, 255);

		image[at] ^= change;
		assert_false(check(image, size, &kws_digests, &refusal));
		if (at < APU_HEADER_BYTES) {
			assert_int_equal(refusal.offset, at);
			image[at] ^= change;
			continue;
		}
		assert_contains(refusal.reason, "does not match the payload");

		repair_crc(image, size, APUM_CRC_AT);
		assert_false(check(image, size, &kws_digests, &refusal));
		assert_contains(refusal.reason, "the APU");
		image[at] ^= change;
		repair_crc(image, size, APUM_CRC_AT);
	}
	assert_true(check(image, size, &kws_digests, &refusal));
}

static void test_any_change_is_refused_even_with_its_crc_repaired(void **state)
{
	pack_fixed_images();
	change_each_byte(apu_check_model, model, APUM_BYTES, 1);
	change_each_byte(apu_check_coefficients, coefficients, APUC_BYTES, 61);
}

/* Four chosen bytes give any CRC, so the checks behind it must hold on their own. */
static void test_a_forged_crc_does_not_help(void **state)
{
	const struct apu_digests forging = { forge_crc, kws_digests.sha256 };

	pack_fixed_images();
	forged_crc = APUM_CRC;
	for (size_t at = APU_HEADER_BYTES; at < APUM_BYTES; at++) {
		bool parameter = at - APUM_PARAMETERS_AT < APUM_PARAMETER_BYTES;

		if (parameter && at % 97)
			continue;
		model[at] ^= 0x11;
		assert_refused(apu_check_model, model, APUM_BYTES, &forging,
			       parameter ? APUM_PARAMETERS_AT : at, parameter ? "SHA-256" : "");
		model[at] ^= 0x11;
	}

	model[0x48] = 1;
	assert_refused(apu_check_model, model, APUM_BYTES, &forging, 0x48, "not aligned");
	model[0x48] = 16;
	assert_refused(apu_check_model, model, APUM_BYTES, &forging, 0x48, "gap or overlap");
	model[0x4b] = 0xff;
	assert_refused(apu_check_model, model, APUM_BYTES, &forging, 0x48, "out of range");
	model[0x40] = 9;
	assert_refused(apu_check_model, model, APUM_BYTES, &forging, 0x40, "opcode");
	model[0x354] = 0;
	assert_refused(apu_check_model, model, APUM_BYTES, &forging, 0x354, "tensor scale");
	model[0x7fff] = 1;
	assert_refused(apu_check_model, model, APUM_BYTES, &forging, 0x7fff, "padding");

	forged_crc = APUC_CRC;
	coefficients[100] ^= 1;
	assert_refused(apu_check_coefficients, coefficients, APUC_BYTES, &forging, 0, "SHA-256");
	coefficients[APUC_BYTES - 1] = 1;
	assert_refused(apu_check_coefficients, coefficients, APUC_BYTES, &forging, APUC_BYTES - 1,
		       "padding");
	coefficients[4100] = 1;
	assert_refused(apu_check_coefficients, coefficients, APUC_BYTES, &forging, 4100, "padding");
}

static void test_microcode(void **state)
{
	static const struct {
		size_t at;
		const char *reason;
	} fields[] = { { 1, "magic" },
		       { 6, "ABI" },
		       { 8, "total size" },
		       { 0x2d, "CRC" },
		       { 0x3f, "reserved" } };

	kws_pack_stub_microcode(stub);
	assert_sha256(stub, sizeof(stub),
		      "424d145c924837d49c17a22b595ae8d717905e766fd820f7b7607761523cfb0e");
	assert_refused(apu_check_microcode, stub, 159, &kws_digests, 159, "too short");
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		stub[fields[i].at] ^= 4;
		assert_refused(apu_check_microcode, stub, sizeof(stub), &kws_digests, fields[i].at,
			       fields[i].reason);
		stub[fields[i].at] ^= 4;
	}

	/* A board's own bundle: the second ABI, a build id and another program. */
	stub[6] = 2;
	stub[0x30] = stub[0x40] = 7;
	assert_false(apu_check_microcode(stub, sizeof(stub), &kws_digests, &refusal));
	repair_crc(stub, sizeof(stub), APUMC_CRC_AT);
	assert_true(apu_check_microcode(stub, sizeof(stub), &kws_digests, &refusal));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_the_images_are_the_published_ones),
		cmocka_unit_test(test_any_change_is_refused_even_with_its_crc_repaired),
		cmocka_unit_test(test_a_forged_crc_does_not_help),
		cmocka_unit_test(test_microcode),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
