# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Log-mel rows of each utterance as other speakers in other rooms, and rows of noise.

Speed and rooms are applied to the samples here, once. What batches.py adds later is done on rows,
which is many times cheaper.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .. import RATE, Bytes, Floats, Random, acoustics, progress
from ..files import save_arrays
from ..libkws import Frontend
from ..music import Band
from ..recordings import Clip, at_speech_level
from ..store import read_store
from .lexicon import transcribe

VERSIONS = 5  # the first is the recording as it is


class Utterance(NamedTuple):
    corpus: str
    words: list[tuple[int, ...]]
    speeds: Floats
    versions: list[Bytes]


def _version(audio: Floats, speed: float, rooms: Sequence[Clip], rng: Random) -> Floats:
    audio = acoustics.at_speed(audio, speed)
    place = rng.random()
    if place < 0.42:
        audio = acoustics.in_measured_room(audio, rooms, rng)[: len(audio)]
    elif place < 0.68:
        audio = acoustics.in_room(audio, rng)[: len(audio)]
    if rng.random() < 0.04:
        limit = np.abs(audio).max() * rng.uniform(0.2, 0.7)
        audio = np.clip(audio, -limit, limit)
    return at_speech_level(audio)


def write_speech(store: Path, output: Path, rooms: Sequence[Clip], rng: Random) -> None:
    frontend = Frontend("logmel")
    texts, speeds, versions = [], [], []
    for clip in read_store(store):
        if not transcribe(clip.label):
            continue
        texts.append(clip.label)
        speeds.append(1.0)
        versions.append(frontend.rows(clip.audio))
        for _ in range(VERSIONS - 1):
            childlike = rng.random() < 0.12
            speed = round(50 * (rng.uniform(1.15, 1.36) if childlike else rng.uniform(0.86, 1.15)))
            speeds.append(speed / 50)
            versions.append(frontend.rows(_version(clip.audio, speed / 50, rooms, rng)))
    rows, ends = np.concatenate(versions), np.cumsum([len(version) for version in versions])
    save_arrays(
        output, {"texts": texts, "speeds": np.array(speeds, np.float32), "rows": rows, "ends": ends}
    )


def read_speech(path: Path) -> list[Utterance]:
    with np.load(path) as arrays:
        versions = np.split(arrays["rows"], arrays["ends"][:-1])
        speeds = arrays["speeds"].reshape(-1, VERSIONS)
        return [
            Utterance(
                path.stem, transcribe(text), speeds[n], versions[n * VERSIONS : (n + 1) * VERSIONS]
            )
            for n, text in enumerate(arrays["texts"])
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
    frontend, band, samples = Frontend("logmel"), Band(), acoustics.NOISE_SAMPLES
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
        noises.append(frontend.rows(acoustics.at_noise_level(noise)))
    save_arrays(output, {"rows": np.stack(noises)})
