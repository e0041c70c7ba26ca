# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Lays clips into noise, and counts what was heard of them: for tuning, and for tests/measure."""

import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import signal

from . import RATE, Floats, Random, amplitude
from .acoustics import at_noise_level
from .libkws import Event
from .recordings import SPEECH_RMS, Clip, at_speech_level, word_bounds

SLACK = 0.5  # seconds by which an event may lie outside the sentence that caused it


class Spoken(NamedTuple):
    label: str  # a word, or a transcript
    start: float  # of the clip, in seconds
    end: float
    word_end: float


@dataclass(frozen=True)
class Outcome:
    missed: float  # percent; every word counts alike, however few clips it has
    wrong: float  # events for 100 clips
    delay: float  # median, in seconds
    missed_by_word: dict[str, float]
    wrong_by_word: Counter[str] = field(default_factory=Counter)  # events


def at_test_level(audio: Floats) -> Floats:
    """As at_speech_level(), but the 300 ms may start at any sample, and an offset counts."""
    span = RATE * 3 // 10
    energy = np.cumsum(np.square(np.pad(audio, (1, span)), dtype=float))
    loudest = np.sqrt(np.max(energy[span:] - energy[:-span]) / span)
    return audio * np.float32(SPEECH_RMS / max(loudest, 1e-7))


class Style(NamedTuple):
    gaps: tuple[float, float]  # the fewest and the most seconds between clips
    level: Callable[[Floats], Floats]


# A change to the first moves the thresholds of models, and one to the second the manual's figures.
TUNING = Style((1.2, 1.8), at_speech_level)
TESTING = Style((1.5, 2.5), at_test_level)


def place(
    clips: Sequence[Clip],
    starts: Sequence[int],
    length: int,
    rooms: Sequence[Clip] = (),
    style: Style = TESTING,
) -> tuple[Floats, list[Spoken]]:
    """The clips at one level, in silence. Each first passes through the next of the `rooms`."""
    track, truth = np.zeros(length, np.float32), []
    for n, (clip, start) in enumerate(zip(clips, starts, strict=True)):
        sound = signal.fftconvolve(clip.audio, rooms[n % len(rooms)].audio) if rooms else clip.audio
        track[start : start + len(sound)] += style.level(sound)[: length - start]
        marks = start + np.array([0, len(clip.audio), word_bounds(clip.audio, clip.label)[1]])
        truth.append(Spoken(clip.label, *(marks / RATE)))
    return track, sorted(truth, key=lambda spoken: spoken.start)


def background(beds: Sequence[Clip], snr: float = 0) -> Floats:
    """The beds end to end, each `snr` decibels below the level of speech."""
    noise = np.concatenate([at_noise_level(bed.audio) for bed in beds])
    return noise * np.float32(amplitude(-snr))


def lay_out(
    clips: Sequence[Clip],
    beds: Sequence[Clip],
    snr: float,
    rng: Random,
    rooms: Sequence[Clip] = (),
    style: Style = TUNING,
) -> tuple[Floats, list[Spoken]]:
    """The clips in random order, at one level, over the noise."""
    shortest, longest = (round(gap * RATE) - RATE for gap in style.gaps)
    starts, at = [0] * len(clips), 0
    for n in rng.permutation(len(clips)):
        starts[n] = at + int(rng.integers(shortest, longest))
        at = starts[n] + len(clips[n].audio) + RATE
    track, truth = place(clips, starts, at, rooms, style)
    return track + np.resize(background(beds, snr), at), truth


def babble(talk: Sequence[Clip], voices: int, length: int, rng: Random) -> Floats:
    """So many parts of the talk at once. Each time that they run out, they shift anew."""
    parts = np.array_split(background(talk), voices)
    size = len(parts[-1])
    rounds = [
        sum(np.roll(part[:size], rng.integers(size)) for part in parts)
        for _ in range(0, length, size)
    ]
    return at_noise_level(np.hstack(rounds)[:length])


def judge(events: Iterable[Event], truth: Sequence[Spoken], keywords: Sequence[str]) -> Outcome:
    """A keyword is heard by the first event that names it, up to a second after its clip."""
    starts = np.array([spoken.start for spoken in truth])
    delays: dict[int, float] = {}
    wrong = Counter[str]()
    for event in events:
        n = int(np.searchsorted(starts, event.time, side="right")) - 1
        fits = n >= 0 and truth[n].label == event.keyword and event.time <= truth[n].end + 1
        if fits and n not in delays:
            delays[n] = event.time - truth[n].word_end
        else:
            wrong[event.keyword] += 1
    missed = {
        word: [n not in delays for n, spoken in enumerate(truth) if spoken.label == word]
        for word in keywords
    }
    by_word = {word: 100 * float(np.mean(row)) for word, row in missed.items() if row}
    return Outcome(
        missed=float(np.mean(list(by_word.values()))),
        wrong=100 * wrong.total() / len(truth),
        delay=float(np.median(list(delays.values()))) if delays else 0.0,
        missed_by_word=by_word,
        wrong_by_word=wrong,
    )


def judge_talk(
    events: Iterable[Event], sentences: Sequence[Spoken], phrases: Sequence[str]
) -> tuple[dict[str, float], Counter[str]]:
    """By phrase: the percent of its sentences that were missed, and its events anywhere else."""
    starts = [sentence.start for sentence in sentences]
    said = {
        phrase: {
            n for n, sentence in enumerate(sentences) if f" {phrase} " in f" {sentence.label} "
        }
        for phrase in phrases
    }
    unheard = {phrase: set(places) for phrase, places in said.items()}
    false = Counter[str]()
    for event in (event for event in events if event.keyword in said):
        near = {bisect.bisect(starts, event.time + shift) - 1 for shift in (-SLACK, 0, SLACK)}
        unheard[event.keyword] -= near
        if not near & said[event.keyword]:
            false[event.keyword] += 1
    return {p: 100 * len(unheard[p]) / len(said[p]) for p in phrases if said[p]}, false
