/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Bringing an APU from reset to the point where it runs keyword jobs.
 *
 * Whoever may write the guarded registers calls apu_provision(): boot firmware
 * on the stock fabric, Linux on one without the guard. Anyone may call the
 * other functions, which only read.
 */
#ifndef APU_PROVISION_H
#define APU_PROVISION_H

#include "types.h"

/* In the order in which they must be loaded. */
enum apu_image_kind {
	APU_MICROCODE,
	APU_COEFFICIENTS,
	APU_MODEL,
	APU_IMAGE_KINDS
};

/* The caller's access to the hardware. Offsets are those of regs.h. */
struct apu_bus {
	void *context;
	u32 (*read)(void *context, u32 offset);
	void (*write)(void *context, u32 offset, u32 value);
	u32 (*read_slot)(void *context, u32 offset);
	void (*write_slot)(void *context, u32 offset, u32 value);
	void (*sleep_1ms)(void *context);
	/*
	 * Makes an image visible to DMA inside the plan's load window, and returns
	 * its address, a multiple of 64. The previous image is no longer needed.
	 */
	u32 (*stage)(void *context, const u8 *image, u32 size);
};

/* DMA addresses from base to limit, both included. */
struct apu_window {
	u32 base;
	u32 limit;
};

struct apu_plan {
	/* Images that passed the checks of image.h. Those not needed may be NULL. */
	const u8 *image[APU_IMAGE_KINDS];
	u32 size[APU_IMAGE_KINDS];
	/* The APU's DMA windows: one while it loads, and two from then on. */
	struct apu_window load;
	struct apu_window read;
	struct apu_window write;
};

/* Reads as a sentence: "the model" "is not loaded". */
struct apu_problem {
	const char *subject;
	const char *predicate;
	/* The register that shows it; for a refused image, ERROR_DETAIL. */
	u32 evidence;
};

/* Whether this build has a loader for the image, and has not locked one yet. */
bool apu_needs_image(const struct apu_bus *bus, enum apu_image_kind kind);

/*
 * Takes the APU, loads the images that it needs, sets the windows and gives it
 * to HP. It may be repeated, after success or failure. After a failure the APU
 * stays quiesced, and unless it is idle it may still read the load window.
 */
bool apu_provision(const struct apu_bus *bus, const struct apu_plan *plan,
		   struct apu_problem *problem);

/* Whether the APU is as apu_provision() leaves it, its windows aside. */
bool apu_is_provisioned(const struct apu_bus *bus, struct apu_problem *problem);

#endif
