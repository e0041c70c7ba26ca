# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Random bands, played by FluidSynth. A drum or a plucked note can sound much like a short word."""

import ctypes
import weakref
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import soxr

from . import RATE, Floats, Random, TrainingError

SOUND_FONT = "/usr/share/sounds/sf2/FluidR3_GM.sf2"
SYNTH_RATE = 2 * RATE  # FluidSynth does not filter what it transposes
DRUMS = 9  # General MIDI's channel for them
DRUM_KITS = (0, 0, 8, 16, 24, 25, 32, 32, 40, 48)
KIT_KEYS = (35, 36, 37, 38, 39, 40, 42, 44, 46, 51)  # kicks, snares, claps and hi-hats
SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10), (0, 3, 5, 6, 7, 10, 12))


class Message(NamedTuple):
    time: float
    channel: int
    key: int
    velocity: int  # 0 ends the note


def _beats(seconds: float, rng: Random) -> Floats:
    """The times of half beats, straight or swung."""
    half = 30 / rng.uniform(60, 190)
    count = np.arange(int(seconds / half) + 1)
    return np.asarray(half * (count + count % 2 * rng.choice([0, 0, 0.33])), np.float32)


def _hits(beats: Floats, rng: Random) -> Floats:
    """When one player plays: a bar's pattern, repeated loosely."""
    bar = rng.random(8) < rng.uniform(0.1, 0.8)
    chosen = np.resize(bar, len(beats)) ^ (rng.random(len(beats)) < 0.12)
    return np.asarray(np.abs(beats + rng.normal(0, 0.008, len(beats)))[chosen], np.float32)


def _notes(
    channel: int, time: float, keys: list[int], length: float, loudness: float, rng: Random
) -> Iterator[Message]:
    velocity = int(np.clip(rng.normal(loudness, 15), 20, 127))
    for key in keys:
        yield Message(time, channel, key, velocity)
        yield Message(time + length, channel, key, 0)


def compose(seconds: float, rng: Random) -> tuple[dict[int, int], list[Message]]:
    """Each channel's instrument, and the notes in order of time."""
    beats, root, scale = _beats(seconds, rng), rng.integers(12), SCALES[rng.integers(len(SCALES))]
    programs, messages = {}, list[Message]()
    for channel in range(rng.choice(5, p=[0.1, 0.25, 0.25, 0.25, 0.15])):
        is_bass = channel == 1
        programs[channel] = int(rng.integers(32, 40) if is_bass else rng.integers(128))
        octave = 2 if is_bass else rng.integers(3, 7)
        chord = 2 * np.arange(1 if is_bass else rng.choice([1, 1, 3, 4]))
        length, loudness = 2 ** rng.uniform(-3.5, 0), rng.uniform(60, 115)
        for time in _hits(beats, rng):
            degrees = rng.integers(7) + chord
            keys = [int(12 * (octave + n // 7) + root + scale[n % 7]) for n in degrees]
            messages += _notes(channel, time, keys, length * rng.uniform(0.6, 1.6), loudness, rng)
    if not programs or rng.random() < 0.65:
        programs[DRUMS] = int(rng.choice(DRUM_KITS))
        for _ in range(rng.integers(1, 5)):
            key = int(rng.choice(KIT_KEYS) if rng.random() < 0.65 else rng.integers(27, 88))
            loudness = rng.uniform(55, 120)
            for time in _hits(beats, rng):
                messages += _notes(DRUMS, time, [key], 0.1, loudness, rng)
    return programs, sorted(messages)


class Band:
    def __init__(self) -> None:
        try:
            self._fluid = fluid = ctypes.CDLL("libfluidsynth.so.3")
        except OSError as error:
            raise TrainingError(f"{error}; run tools/scripts/install-packages train") from error
        fluid.new_fluid_settings.restype = fluid.new_fluid_synth.restype = ctypes.c_void_p
        settings = ctypes.c_void_p(fluid.new_fluid_settings())
        weakref.finalize(self, fluid.delete_fluid_settings, settings)
        fluid.fluid_settings_setnum(settings, b"synth.sample-rate", ctypes.c_double(SYNTH_RATE))
        fluid.fluid_settings_setint(settings, b"synth.lock-memory", 0)
        self._synth = ctypes.c_void_p(fluid.new_fluid_synth(settings))
        weakref.finalize(self, fluid.delete_fluid_synth, self._synth)
        if fluid.fluid_synth_sfload(self._synth, SOUND_FONT.encode(), 1) < 0:
            raise TrainingError(
                f"{SOUND_FONT}: cannot be read; run tools/scripts/install-packages train"
            )

    def _sound(self, samples: int) -> Floats:
        left, right = both = np.zeros((2, samples), np.float32)
        self._fluid.fluid_synth_write_float(
            self._synth, samples, left.ctypes, 0, 1, right.ctypes, 0, 1
        )
        return np.asarray(both.sum(axis=0))

    def play(self, samples: int, rng: Random) -> Floats:
        programs, messages = compose(samples / RATE, rng)
        self._fluid.fluid_synth_system_reset(self._synth)
        for channel, program in programs.items():
            self._fluid.fluid_synth_program_change(self._synth, channel, program)
            self._fluid.fluid_synth_cc(self._synth, channel, 91, int(rng.integers(100)))  # reverb
        pieces, at, end = [], 0, samples * SYNTH_RATE // RATE
        for time, channel, key, velocity in messages:
            due = min(int(time * SYNTH_RATE), end)
            pieces.append(self._sound(due - at))
            self._fluid.fluid_synth_noteon(self._synth, channel, key, velocity)
            at = due
        pieces.append(self._sound(end - at))
        return np.asarray(soxr.resample(np.concatenate(pieces), SYNTH_RATE, RATE))
