# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Decoded speech in the work folder: NAME.pcm holds the samples, and NAME.json the index."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from . import RATE, Floats, Samples
from .files import write_atomically
from .libkws import from_pcm, to_pcm
from .recordings import FRAME, Clip, at_speech_level, frame_power

MARGIN = RATE // 4


def _trimmed(audio: Floats) -> Floats:
    """Without the long silences that a crowd leaves around a sentence."""
    power = np.convolve(frame_power(audio), np.ones(5) / 5, "same")
    loud = np.flatnonzero(power >= power.max() / 10**3.2)
    return audio[max(loud[0] * FRAME - MARGIN, 0) : loud[-1] * FRAME + MARGIN]


def is_stored(path: Path) -> bool:
    return path.with_suffix(".json").exists()


def write_store(path: Path, clips: Iterable[Clip]) -> None:
    """The index is written last, so a store that has one is whole."""
    index = []
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".pcm").open("wb") as file:
        for clip in clips:
            if len(clip.audio) > MARGIN:
                samples = to_pcm(at_speech_level(_trimmed(clip.audio)))
                file.write(samples.tobytes())
                index.append((clip.label, clip.source, len(samples)))
    write_atomically(path.with_suffix(".json"), json.dumps(index).encode())


def map_store(path: Path) -> Iterator[tuple[str, str, Samples]]:
    """Each clip's label, source and samples, which stay on the disk until they are used."""
    if index := json.loads(path.with_suffix(".json").read_bytes()):
        samples = np.asarray(np.memmap(path.with_suffix(".pcm"), np.int16, "r"))
        for label, source, count in index:
            yield label, source, samples[:count]
            samples = samples[count:]


def read_store(path: Path) -> Iterator[Clip]:
    for label, source, samples in map_store(path):
        yield Clip(label, source, from_pcm(samples))
