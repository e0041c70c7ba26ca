// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Placing the ring and the audio. The VM has no reserved memory, so only this covers that case. */
#include "driver/apu/layout.h"
#include "support.h"

#define NEEDED (APU_RING_BYTES + APU_AUDIO_BYTES)

static const struct apu_window everything = { 0, UINT32_MAX };

static bool holds(struct apu_window window, u64 address, u64 size)
{
	return address >= window.base && address + size - 1 <= window.limit;
}

static bool is_good(struct apu_window memory, struct apu_window read, struct apu_window write,
		    u64 ring, u64 audio)
{
	return ring % APU_DESC_SIZE == 0 && audio % APU_DESC_SIZE == 0 &&
	       holds(memory, ring, APU_RING_BYTES) && holds(read, ring, APU_RING_BYTES) &&
	       holds(write, ring, APU_RING_BYTES) && holds(memory, audio, APU_AUDIO_BYTES) &&
	       holds(read, audio, APU_AUDIO_BYTES) &&
	       (ring + APU_RING_BYTES <= audio || audio + APU_AUDIO_BYTES <= ring);
}

static void test_the_windows_of_upstream_s_demo(void **state)
{
	const struct apu_window read = { 0x3bc00000, 0x3bc67fff };
	const struct apu_window write = { 0x3bc40000, 0x3bc4ffff };
	struct apu_layout layout;

	assert_true(apu_find_layout(read, read, write, &layout));
	assert_true(is_good(read, read, write, layout.ring, layout.audio));
}

static void test_the_edges(void **state)
{
	const struct apu_window top = { UINT32_MAX - NEEDED + 1, UINT32_MAX };
	const struct apu_window short_by_one = { 0, NEEDED - 2 }, after_reset = { UINT32_MAX, 0 };
	struct apu_layout layout;

	assert_true(apu_find_layout(top, everything, everything, &layout));
	assert_true(is_good(top, everything, everything, layout.ring, layout.audio));
	assert_false(apu_find_layout(short_by_one, everything, everything, &layout));
	assert_false(apu_find_layout(everything, after_reset, everything, &layout));
	assert_false(apu_find_layout(everything, everything, after_reset, &layout));
}

static struct apu_window random_window(uint64_t *seed, int most)
{
	u32 base = random_between(seed, 0, NEEDED);

	return (struct apu_window){ base, base + random_between(seed, 0, most) };
}

/* If the audio fits anywhere, it fits right after the ring or right before it. */
static bool has_room(struct apu_window memory, struct apu_window read, struct apu_window write)
{
	for (u64 ring = 0; ring <= write.limit; ring += APU_DESC_SIZE) {
		if (is_good(memory, read, write, ring, ring + APU_RING_BYTES) ||
		    (ring >= APU_AUDIO_BYTES &&
		     is_good(memory, read, write, ring, ring - APU_AUDIO_BYTES)))
			return true;
	}
	return false;
}

static void test_a_place_is_found_whenever_there_is_one(void **state)
{
	unsigned int found = 0;
	uint64_t seed = 1;

	for (int i = 0; i < 2000; i++) {
		struct apu_window memory = random_window(&seed, 4 * NEEDED);
		struct apu_window read = random_window(&seed, 4 * NEEDED);
		struct apu_window write = random_window(&seed, 2 * NEEDED);
		struct apu_layout layout;
		bool fits = apu_find_layout(memory, read, write, &layout);

		assert_int_equal(fits, has_room(memory, read, write));
		assert_true(!fits || is_good(memory, read, write, layout.ring, layout.audio));
		found += fits;
	}
	assert_in_range(found, 200, 1800);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_the_windows_of_upstream_s_demo),
		cmocka_unit_test(test_the_edges),
		cmocka_unit_test(test_a_place_is_found_whenever_there_is_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
