# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What is cheaper to do to rows than to samples: another mouth, and a microphone's faults.

Each function takes examples [n, rows, BANDS], and treats each one in its own way.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import BANDS, Bytes, Floats, Indices, Random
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


class Masks(NamedTuple):
    """A few bands are flattened for a time, and a few rows repeated, so no one cue is relied on."""

    sources: Indices  # [n, rows, 1]: the row that each one shows
    during: NDArray[np.bool]  # [n, rows, 1]
    bands: NDArray[np.bool]  # [n, 1, BANDS]


def masks(count: int, rows: int, share: float, rng: Random) -> Masks:
    """For a `share` of the examples."""
    row, band, shape = np.arange(rows)[:, None], np.arange(BANDS), (count, 1, 1)
    masked = rng.random(shape) < share
    last, low = rng.integers(1, rows + MASKED_ROWS, shape), rng.integers(BANDS - 1, size=shape)
    repeats = masked & (rng.random((count, rows, 1), np.float32) < 1 / ROWS_A_REPEAT)
    held = np.maximum.accumulate(row * repeats, axis=1)
    return Masks(
        np.where((held > 0) & (row - held < rng.integers(2, 5, shape)), held, row),
        masked & (row >= last - MASKED_ROWS) & (row < last),
        (band >= low) & (band < low + rng.integers(1, 6, shape)),
    )


def mask(rows: Bytes, share: float, rng: Random) -> Bytes:
    sources, during, bands = masks(len(rows), rows.shape[1], share, rng)
    means = (rows * during).sum(axis=1, keepdims=True) // during.sum(1, keepdims=True).clip(1)
    return np.take_along_axis(np.where(during & bands, means.astype(np.int8), rows), sources, 1)
