# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Log-mel bytes as powers, in which sounds can be added and filtered."""

import numpy as np

from . import BANDS, Bytes, Floats

FLOOR = 64  # what the front end adds to each band
POWER_OF_BYTE = ((FLOOR * (2 ** (np.arange(256) / 12) - 1)) ** 2).astype(np.float32)
# A band sums magnitudes, so the wide ones overstate their share of the power.
BAND_WIDTHS = (1.7 * 10.6 ** np.linspace(0, 1, BANDS)).astype(np.float32)
# A band rises from one edge to the next, and falls to the one after.
EDGE_HERTZ = np.geomspace(760, 8300, BANDS + 2, dtype=np.float32) - 700
BAND_HERTZ = EDGE_HERTZ[1:-1]


def to_power(rows: Bytes) -> Floats:
    return np.asarray(POWER_OF_BYTE.take(rows.view(np.uint8) ^ 0x80))


def to_rows(powers: Floats) -> Bytes:
    """The inverse of to_power()."""
    levels = 12 * np.log2(np.sqrt(powers) / FLOOR + 1) - 128
    return np.asarray(np.minimum(np.rint(levels), 127), np.int8)


def loudness(powers: Floats) -> float:
    """Of the loudest 300 ms."""
    return float(np.convolve(powers @ (1 / BAND_WIDTHS), np.full(15, 1 / 15)).max()) + 1


def gain(decibels: np.typing.ArrayLike) -> Floats:
    return np.asarray(10 ** (np.asarray(decibels) / 10), np.float32)
