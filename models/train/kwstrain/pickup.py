# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What a microphone picks up with a voice: noise, a second talker, a whine, and its own faults.

Rows are levels, so all this is applied to them as powers, which costs a hundredth of what
running the front end again would.
"""

import numpy as np

from . import Bytes, Floats, Random, microphone
from .banks import Bank, Material
from .levels import gain, to_power, to_rows

RENDERED_DBFS = -26
ROUNDING_DBFS = -101  # the noise of rounding to 16 bits
STRETCH = 0.03  # of formants, beside what the renderings' speeds did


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

        def warp(powers: Floats) -> Floats:
            return microphone.warp(powers, STRETCH, rng)

        talker = chance(talked_over)
        ratio = np.where(chance(0.55) > talker, between(2, 18), between(18, 50))
        rest = drawn(self.material.noise) * microphone.colours(count, 3, rng)
        rest += drawn(self.material.noise) * chance(0.3) * between(0, 1)
        rest *= gain(-ratio) * chance(0.87)
        # Talk is rendered by its peaks. At -4 dB, its mean is about 10 dB below a word.
        distance = np.where(chance(0.7), between(2, 10), between(10, 28))
        rest += warp(drawn(self.material.talk)) * (talker * gain(-distance))
        rest += drawn(self.material.whines) * (chance(0.11) * gain(between(-14, 6)))
        power = self._add(warp(voices), rest, rng)

        level = np.where(chance(0.5), between(-40, -14), between(-70, -4))
        power *= microphone.responses(count, rng) * gain(level - RENDERED_DBFS)

        # Rounding adds its noise only where there is something to round.
        rounding = drawn(self.material.hiss)
        rounding *= gain(ROUNDING_DBFS - RENDERED_DBFS)
        sounding = power.sum(axis=2, keepdims=True) > rounding.sum(axis=2, keepdims=True)
        dither = chance(0.4) * gain(between(0, 12))
        power = power * sounding + rounding * (sounding + dither)
        return microphone.mask(to_rows(power * within_stream(voices, rng)), 0.5, rng)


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
