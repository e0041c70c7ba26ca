# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What scenes are made of: utterances with their phonemes, and stretches of noise."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .. import RATE, Bytes, Floats, Random, Samples, acoustics, progress
from ..files import save_arrays
from ..libkws import Frontend, from_pcm, to_pcm
from ..music import Band
from ..recordings import Clip
from ..store import map_store
from .lexicon import transcribe

_frontend = functools.cache(Frontend)


def rows_of(audio: Floats) -> Bytes:
    return _frontend("logmel").rows(audio)


class Utterance(NamedTuple):
    corpus: str
    words: list[tuple[int, ...]]
    samples: Samples

    def rows(self) -> Bytes:
        return rows_of(from_pcm(self.samples))


def read_speech(store: Path) -> list[Utterance]:
    return [
        Utterance(store.name, words, samples)
        for label, _, samples in map_store(store)
        if (words := transcribe(label))
    ]


def write_noise(
    output: Path,
    beds: Sequence[Clip],
    sounds: Sequence[Clip],
    music: Sequence[Clip],
    talk: Sequence[Clip],
    count: int,
    rng: Random,
) -> None:
    """Stretches of equal length and level: beds, short sounds, music, crowds and made-up noise."""
    band, samples = Band(), acoustics.NOISE_SAMPLES
    noises = []
    for _ in progress("noise", range(count)):
        kind = rng.random()
        if kind < 0.58:
            clips = beds if kind < 0.22 else sounds if kind < 0.37 or not music else music
            recorded = acoustics.excerpt(clips, 2 * samples, rng)
            noise = acoustics.at_speed(recorded, rng.uniform(0.7, 1.4))[:samples]
        elif kind < 0.67:
            noise = band.play(samples + RATE, rng)[:samples]
        elif kind < 0.83:
            noise = acoustics.crowd(talk, int(rng.integers(5, 14)), rng)
        elif kind < 0.86:
            noise = acoustics.buzz(rng)
        else:
            noise = acoustics.generated_noise(talk, rng)
        noises.append(to_pcm(acoustics.at_noise_level(noise)))
    save_arrays(output, {"samples": np.stack(noises)})
