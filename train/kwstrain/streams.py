# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Lays clips into noise, and counts what a model heard of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from . import RATE, Floats, Random, amplitude
from .acoustics import at_noise_level
from .libkws import Event
from .recordings import Clip, at_speech_level, word_bounds


class Spoken(NamedTuple):
    label: str
    start: float  # of the clip, in seconds
    end: float
    word_end: float


@dataclass(frozen=True)
class Outcome:
    missed: float  # percent; every word counts alike, however few clips it has
    wrong: float  # events for 100 clips
    delay: float  # median, in seconds
    missed_by_word: dict[str, float]


def lay_out(
    clips: Sequence[Clip], beds: Sequence[Clip], snr: float, rng: Random
) -> tuple[Floats, list[Spoken]]:
    """The clips in random order, at one level, 1.2 to 1.8 s apart, over the noise."""
    pieces, truth, at = [], [], 0
    for n in rng.permutation(len(clips)):
        clip, lead = clips[n], int(rng.integers(RATE // 5, RATE * 4 // 5))
        marks = at + lead + np.array([0, len(clip.audio), word_bounds(clip.audio, clip.label)[1]])
        truth.append(Spoken(clip.label, *(marks / RATE)))
        pieces.append(np.pad(at_speech_level(clip.audio), (lead, RATE)))
        at += len(pieces[-1])
    noise = np.concatenate([at_noise_level(bed.audio) for bed in beds])
    return np.concatenate(pieces) + np.resize(noise * np.float32(amplitude(-snr)), at), truth


def judge(events: Iterable[Event], truth: Sequence[Spoken], keywords: Sequence[str]) -> Outcome:
    """A keyword is heard by the first event that names it, up to a second after its clip."""
    starts = np.array([spoken.start for spoken in truth])
    delays: dict[int, float] = {}
    wrong = 0
    for event in events:
        n = int(np.searchsorted(starts, event.time, side="right")) - 1
        fits = n >= 0 and truth[n].label == event.keyword and event.time <= truth[n].end + 1
        if fits and n not in delays:
            delays[n] = event.time - truth[n].word_end
        else:
            wrong += 1
    missed = {
        word: [n not in delays for n, spoken in enumerate(truth) if spoken.label == word]
        for word in keywords
    }
    by_word = {word: 100 * float(np.mean(row)) for word, row in missed.items() if row}
    return Outcome(
        missed=float(np.mean(list(by_word.values()))),
        wrong=100 * wrong / len(truth),
        delay=float(np.median(list(delays.values()))) if delays else 0.0,
        missed_by_word=by_word,
    )
