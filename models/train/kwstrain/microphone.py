# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What is cheaper to do to rows than to samples: another mouth, and a microphone's faults.

Each function takes examples [n, rows, BANDS], and treats each one in its own way.
"""

import numpy as np

from . import BANDS, Bytes, Floats, Random
from .levels import BAND_HERTZ, gain

_RIPPLES = np.cos(np.pi * np.outer(np.arange(1, 7), np.arange(BANDS) + 0.5) / BANDS)
MASKED_ROWS = 200
ROWS_A_REPEAT = 130


def colours(count: int, decibels: float, rng: Random) -> Floats:
    """Smooth responses [count, 1, BANDS], for powers."""
    terms = rng.normal(0, decibels, (count, 1, len(_RIPPLES))) / np.arange(1, 7) ** 0.6
    return gain(terms @ _RIPPLES)


def responses(count: int, rng: Random) -> Floats:
    """Those of microphones. Some lack the lowest or the highest notes, and a telephone both."""

    def between(low: float, high: float) -> Floats:
        return rng.uniform(low, high, (count, 1, 1)).astype(np.float32)

    telephone = between(0, 1) < 0.09
    low_cut = (between(120, 400) / BAND_HERTZ) ** between(4, 14)
    highest = np.where(telephone, between(3200, 3900), between(3000, 7000))
    high_cut = (BAND_HERTZ / highest) ** between(20, 80)
    loss = 1 + low_cut * (telephone | (between(0, 1) < 0.15))
    loss *= 1 + high_cut * (telephone | (between(0, 1) < 0.08))
    return np.asarray(colours(count, 3, rng) / loss, np.float32)


def warp(powers: Floats, stretch: float, rng: Random) -> Floats:
    """Moves the formants of some: all by up to `stretch` of their pitch, and each by a band."""
    count, band = len(powers), np.arange(BANDS)
    stretched = BAND_HERTZ * np.exp(rng.uniform(-stretch, stretch, (count, 1)))
    moves = rng.normal(0, 0.4, (count, 4)) @ _RIPPLES[:4] * np.minimum(band / 6, 1)
    sources = np.clip(np.interp(stretched, BAND_HERTZ, band) + moves, 0, BANDS - 1)
    sources = np.where(rng.random((count, 1)) < 0.4, sources, band)
    shares = np.maximum(1 - np.abs(sources[:, None] - band[:, None]), 0, dtype=np.float32)
    return np.asarray(powers @ shares)


def mask(rows: Bytes, share: float, rng: Random) -> Bytes:
    """Flattens a few bands and repeats a few rows in a `share`, so that no one cue is relied on."""
    for n in np.flatnonzero(rng.random(len(rows)) < share):
        example = rows[n]
        last, low = rng.integers(1, len(example) + MASKED_ROWS), rng.integers(BANDS - 1)
        patch = example[max(last - MASKED_ROWS, 0) : last, low : low + rng.integers(1, 6)]
        patch[:] = patch.mean(axis=0)
        for row in rng.integers(len(example) - 4, size=rng.poisson(len(example) / ROWS_A_REPEAT)):
            example[row : row + rng.integers(1, 5)] = example[row]
    return rows
