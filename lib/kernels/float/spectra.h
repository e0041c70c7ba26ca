/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Power spectra, with a frame in each lane. A part of set.h.
 *
 * The frames are real, so each pair of samples is taken as one complex number. A transform of half
 * the length then holds the spectra of the even and the odd samples, which are joined at the end.
 */

#define PAIRS (KWS_FFT_POINTS / 2)

/* In place, by decimation in frequency, which leaves the bins in bit-reversed order. */
INLINE void transform_pairs(kws_frames (*pairs)[2], const struct kws_twiddle *twiddles)
{
	for (size_t span = PAIRS / 2; span; span /= 2) {
		for (size_t k = 0; k < span; k++) {
			struct kws_twiddle turn = twiddles[k * (PAIRS / span)];

			for (size_t i = k; i < PAIRS; i += 2 * span) {
				kws_frames *a = pairs[i], *b = pairs[i + span];
				kws_frames real = a[0] - b[0], imaginary = a[1] - b[1];

				a[0] += b[0];
				a[1] += b[1];
				b[0] = real * turn.real - imaginary * turn.imaginary;
				b[1] = real * turn.imaginary + imaginary * turn.real;
			}
		}
	}
}

INLINE size_t reverse_bits(size_t bin)
{
	_Static_assert(PAIRS == 256, "a bin's number has 8 bits");
	bin = (bin & 0x0f) << 4 | (bin & 0xf0) >> 4;
	bin = (bin & 0x33) << 2 | (bin & 0xcc) >> 2;
	return (bin & 0x55) << 1 | (bin & 0xaa) >> 1;
}

KERNEL void power_spectra(kws_frames *power, size_t bins, kws_frames frames[KWS_FFT_POINTS],
			  const struct kws_twiddle *twiddles)
{
	kws_frames(*pairs)[2] = (kws_frames(*)[2])frames;

	transform_pairs(pairs, twiddles);
	for (size_t bin = 0; bin < bins; bin++) {
		const kws_frames *own = pairs[reverse_bits(bin)];
		const kws_frames *mirror = pairs[reverse_bits((PAIRS - bin) % PAIRS)];
		struct kws_twiddle turn = twiddles[bin];
		/* All of these are twice their true size. */
		kws_frames odd_real = own[1] + mirror[1], odd_imaginary = mirror[0] - own[0];
		kws_frames real =
			own[0] + mirror[0] + odd_real * turn.real - odd_imaginary * turn.imaginary;
		kws_frames imaginary =
			own[1] - mirror[1] + odd_real * turn.imaginary + odd_imaginary * turn.real;

		power[bin] = 0.25f * (real * real + imaginary * imaginary);
	}
}
