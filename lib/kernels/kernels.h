/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Tuned kernels. Each integer one gives the same bytes as the plain code in dsp/ and network/.
 *
 * The algorithms are in generic/, written once over a few primitives. An instruction set's file
 * defines those primitives and includes the algorithms.
 */
#ifndef KWS_KERNELS_H
#define KWS_KERNELS_H

#include "frontend/dsp/mel.h"
#include "frontend/dsp/mfcc.h"
#include "frontend/dsp/micro.h"
#include "frontend/dsp/spectrum.h"
#include "kernels/float/kernels.h"
#include "kernels/product.h"
#include "network/graph.h"

/* Names the set to use in place of the fastest one. For tests and measurements. */
#define KWS_KERNELS_VARIABLE "KWS_KERNELS"

struct kws_frontend_kernels {
	/* kws_spectrum_compute() and kws_mel_compute() on @count frames, a hop apart. */
	void (*bands)(const struct kws_spectrum *spectrum, const struct kws_mel *mel,
		      const int16_t *samples, unsigned int count, uint32_t (*rows)[KWS_BANDS]);
	/* kws_mfcc_compute() on a row that bands() wrote. */
	void (*cepstrum)(const struct kws_mfcc *mfcc, const uint32_t row[KWS_BANDS], int peak,
			 int8_t features[KWS_MFCC_COLUMNS]);
	/* kws_micro_spectrum(). */
	int (*micro_spectrum)(const int16_t frame[KWS_FRAME_SAMPLES], uint32_t energies[KWS_BINS]);
};

#define KWS_MAX_GROUP 4
/* A stage is written this many elements at a time, so its scratch has as many to spare. */
#define KWS_STAGE_CHUNK 32
/* Layers that would take a network's packed weights past this stay plain. */
#define KWS_MAX_PACKED_BYTES (64 << 20)

/* One run of one node. */
struct kws_step {
	const struct kws_node *node;
	/* An activation has slack, as arena.h says. A constant has none. */
	const void *const *inputs;
	void *output;
	const void *prepared; /* by kws_tune(), such as packed weights */
	void *scratch;	      /* aligned, and the kernel's while it runs */
};

typedef void kws_tuned_kernel(const struct kws_step *step);

/* layer.h explains the words. */
struct kws_network_kernels {
	int block; /* output channels that are computed together */
	int group; /* taps in a lane */
	int lane_bytes, element_bytes;
	int stage_offset; /* added to each input byte as it is staged */
	int gather_bytes; /* if convolve() gathers its lanes, the scratch that takes for a step */
	void (*pack)(const int8_t weights[KWS_MAX_GROUP], void *lane);
	kws_tuned_kernel *convolve, *thin, *depthwise, *narrow, *add, *average, *max_pool;
};

struct kws_kernels {
	const char *name;
	bool (*runs_here)(void); /* NULL if it runs on every CPU of the architecture */
	const struct kws_frontend_kernels *frontend;
	const struct kws_network_kernels *network; /* NULL in the plain set */
	const struct kws_float_kernels *floats;
	const struct kws_product_kernels *product;
};

/* The sets that this CPU runs, fastest first; NULL past the last, which is "plain". */
const struct kws_kernels *kws_kernels_get(unsigned int index);

/* The fastest set, unless KWS_KERNELS_VARIABLE names another. */
const struct kws_kernels *kws_kernels_choose(struct kws_error *error);

/* kws_mfcc_log() of each band. Every tuned set shares it. */
void kws_take_logs(const struct kws_mfcc *mfcc, const uint32_t row[KWS_BANDS], int peak,
		   int32_t logs[KWS_BANDS]);

extern const struct kws_frontend_kernels kws_frontend_avx2, kws_frontend_neon, kws_frontend_scalar,
	kws_frontend_plain;
extern const struct kws_network_kernels kws_network_avx512, kws_network_avx512_vnni,
	kws_network_avx2, kws_network_neon_dot, kws_network_neon, kws_network_scalar;

#endif
