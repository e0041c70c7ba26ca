# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What a microphone picks up with a voice: noise, a second talker, a whine, and its own faults.

Rows are levels, so all this is applied to them as powers, which costs a hundredth of what
running the front end again would.
"""

import numpy as np

from . import BANDS, Bytes, Floats, Random
from .banks import FLOOR, Bank, Material

RENDERED_DBFS = -26
ROUNDING_DBFS = -101  # the noise of rounding to 16 bits

# A byte of the logmel front end is FLOOR + 12 log2(1 + magnitude); this is its inverse, squared.
_POWER = np.roll((2 ** (np.arange(256) / 12) - 1) ** 2, FLOOR).astype(np.float32)
_SHAPES = np.cos(np.pi * np.outer(np.arange(1, 7), np.arange(BANDS) + 0.5) / BANDS)


def to_power(rows: Bytes) -> Floats:
    return _POWER.take(rows.view(np.uint8))


def to_rows(power: Floats) -> Bytes:
    levels = FLOOR + 12 * np.log2(1 + np.sqrt(power))
    return np.asarray(np.minimum(np.rint(levels), 127), np.int8)


def gain(decibels: np.typing.ArrayLike) -> Floats:
    return np.asarray(10 ** (np.asarray(decibels) / 10), np.float32)


def stretches(bank: Bank, shape: tuple[int, int], rng: Random) -> Floats:
    """The powers [n, rows, BANDS] of random places in a bank."""
    count, rows = shape
    items = bank.draw(count, rng)
    first = rng.integers(np.maximum(bank.length[items] - rows, 1))
    return to_power(bank.gather(items, first[:, None] + np.arange(rows)))


class Pickup:
    def __init__(self, material: Material) -> None:
        self.material = material
        self._phases = np.cos(np.random.default_rng(0).uniform(0, np.pi, 1 << 20), dtype="f4")

    def _add(self, one: Floats, other: Floats, rng: Random) -> Floats:
        """The power of two sounds together, which interfere at random."""
        at = rng.integers(len(self._phases) - one.size)
        phases = self._phases[at : at + one.size].reshape(one.shape)
        return np.asarray(one + other + np.sqrt(one * other) * phases)

    def record(self, voices: Floats, talked_over: Floats, rng: Random) -> Bytes:
        """Adds a background, then passes all through a microphone and a 16-bit converter.

        `talked_over` is each voice's chance of a second talker.
        """
        count, rows, _ = voices.shape

        def chance(probability: float | Floats) -> Floats:
            return np.asarray(rng.random(count) < probability, np.float32)[:, None, None]

        def drawn(bank: Bank) -> Floats:
            return stretches(bank, (count, rows), rng)

        def between(low: float, high: float) -> Floats:
            return rng.uniform(low, high, (count, 1, 1)).astype(np.float32)

        def response(spread: float) -> Floats:
            terms = rng.normal(0, spread, (count, 1, len(_SHAPES))) / np.sqrt(np.arange(1, 7))
            return gain(terms @ _SHAPES)

        talker = chance(talked_over)
        ratio = np.where(chance(0.55) > talker, between(2, 18), between(18, 50))
        rest = drawn(self.material.noise) * response(3)
        rest += drawn(self.material.noise) * chance(0.3) * between(0, 1)
        rest *= gain(-ratio) * chance(0.87)
        # Talk is rendered by its peaks. At -4 dB, its mean is about 10 dB below a word.
        distance = np.where(chance(0.7), between(2, 10), between(10, 28))
        rest += warp(drawn(self.material.talk), rng) * (talker * gain(-distance))
        rest += drawn(self.material.whines) * (chance(0.08) * gain(between(-14, 6)))
        power = self._add(warp(voices, rng), rest, rng)

        band = np.arange(BANDS)
        low_cut = chance(0.25) * np.maximum(between(0, 7) - band, 0) * between(1, 6)
        cut_off = np.where(chance(0.6), between(26, 30.5), between(30, BANDS))  # 30: 4 kHz
        high_cut = chance(0.2) * np.clip((band - cut_off) * between(8, 35), 0, between(35, 100))
        level = np.where(chance(0.5), between(-40, -14), between(-70, -4))
        power *= response(2.5) * gain(level - RENDERED_DBFS - low_cut - high_cut)

        # Rounding adds its noise only where there is something to round.
        rounding = drawn(self.material.hiss)
        rounding *= gain(ROUNDING_DBFS - RENDERED_DBFS)
        sounding = power.sum(axis=2, keepdims=True) > rounding.sum(axis=2, keepdims=True)
        dither = chance(0.4) * gain(between(0, 12))
        power = power * sounding + rounding * (sounding + dither)
        return _mask(to_rows(power * within_stream(voices, rng)), rng)


def within_stream(voices: Floats, rng: Random) -> Floats:
    """1 for the rows of a stream, which now and then starts or ends right beside the voice.

    libkws hears digital silence around a stream, so there the background stops too.
    """
    count, rows, _ = voices.shape
    level = voices.sum(axis=2)
    loud = level > level.max(axis=1, keepdims=True) / 300
    edge = rng.random(count)
    first = np.where(edge < 0.08, loud.argmax(axis=1) - rng.integers(0, 8, count), 0)
    last = rows - loud[:, ::-1].argmax(axis=1) + rng.integers(0, 8, count)
    last = np.where((edge > 0.04) & (edge < 0.11), last, rows)
    row = np.arange(rows)
    return np.asarray((row >= first[:, None]) & (row < last[:, None]), np.float32)[..., None]


def warp(voices: Floats, rng: Random) -> Floats:
    """Moves half of the voices' formants by about a band, each its own way, as mouths differ."""
    count, band = len(voices), np.arange(BANDS)
    moves = rng.normal(0, 0.4, (count, 4)) @ _SHAPES[:4] * (rng.random((count, 1)) < 0.5)
    sources = np.clip(band + moves * np.minimum(band / 6, 1), 0, BANDS - 1)
    shares = np.maximum(1 - np.abs(sources[:, None] - band[:, None]), 0, dtype=np.float32)
    return np.asarray(voices @ shares)


def _mask(rows: Bytes, rng: Random) -> Bytes:
    """Flattens a few bands, or repeats a row, so that no single cue is relied on."""
    for example in rows:
        if rng.random() < 0.4:
            low = rng.integers(BANDS - 1)
            bands = example[:, low : low + rng.integers(1, 6)]
            bands[:] = bands.mean()
        if rng.random() < 0.3:
            first = rng.integers(len(example) - 4)
            example[first : first + rng.integers(2, 5)] = example[first]
    return rows
