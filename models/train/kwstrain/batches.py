# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Mixes training examples from banks, and labels each window as a stream would see it.

An example is a run of rows that holds several overlapping windows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import BANDS, WINDOW_ROWS, Bytes, Floats, Indices, Random
from .banks import NOT_A_KEYWORD, Bank, Material
from .levels import gain, to_power
from .pickup import Pickup, stretches

WINDOW_STRIDE = 2  # rows between the windows of an example: the network's stride
WINDOWS = 10
ROWS = WINDOW_ROWS + WINDOW_STRIDE * (WINDOWS - 1)
SPAN = 50  # a window's duration, in rows of 20 ms
PAUSE = 9  # rows; with talk nearer than this, a word is part of a sentence
IGNORED = -1

# Examples of each kind in a batch.
KEYWORDS, SERIES, CUT_OFF, RUN_ON, OTHER_WORDS = 25, 7, 3, 2, 13
TALK, HARD_TALK, NOISE, HARD_NOISE = 2, 14, 1, 3
HARD_WORDS = 5  # once some are mined
TALKED_OVER = 0.28  # of the words; the other examples get half as many talkers


class Mined(NamedTuple):
    """(item, row) of the windows in a bank that sounded most like a keyword."""

    talk: Indices = np.zeros((0, 2), np.int64)
    noise: Indices = np.zeros((0, 2), np.int64)
    other_words: Indices = np.zeros((0, 2), np.int64)


def best_wait(duration: Floats) -> Floats:
    """Rows from a word's end to the first window that should fire.

    The quiet after a word is what tells a command from the same sound in a sentence.
    A long word leaves less room for it.
    """
    return np.clip(0.6 * (SPAN - 11 - duration), -2, 7)


def label_windows(keyword: Indices, start: Floats, end: Floats, unknown: int) -> Indices:
    """Labels [n, WINDOWS] for words that lie from `start` to `end` in their examples.

    A window is the keyword if it holds the word whole with room on both sides, unknown
    if it cuts the word off, and ignored in between.
    """
    opens = WINDOW_STRIDE * np.arange(WINDOWS)
    duration = (end - start)[:, None]
    before, after = start[:, None] - opens, opens + SPAN - end[:, None]
    wait = best_wait(duration)
    whole = (after >= wait) & ((after <= wait + 10) | (before >= 7))
    cut = (after < np.minimum(wait - 8, -4)) | (before < -0.3 * duration)
    labels = np.where(whole, keyword[:, None], np.where(cut, unknown, IGNORED))
    return np.where(keyword[:, None] == NOT_A_KEYWORD, unknown, labels)


def label_series(
    keyword: Indices, start: Floats, end: Floats, pause: Floats, unknown: int
) -> Indices:
    """Labels for words that are said again after `pause` rows.

    The windows between the two are unknown, since the score must fall for the word to fire again.
    """
    wait, period = best_wait(end - start)[:, None], (end - start + pause)[:, None]
    late = WINDOW_STRIDE * np.arange(WINDOWS) + SPAN - end[:, None] - wait
    held = np.minimum(period / 2 - 1, 11)
    between = (late > held + 1) & (late < period - 2) & np.isfinite(period)
    between |= (late < -3) & (late > -8)
    labels = np.where((late >= 0) & (late <= held), keyword[:, None], IGNORED)
    return np.where(between, unknown, labels)


class Mixer:
    """Makes batches. With `in_sentences`, a keyword counts even with talk right beside it."""

    def __init__(self, material: Material, keyword_count: int, in_sentences: bool) -> None:
        self.material = material
        self.silence, self.unknown = keyword_count, keyword_count + 1
        self.in_sentences = in_sentences
        self.pickup = Pickup(material)

    def batch(self, hard: Mined, rng: Random) -> tuple[Bytes, Indices]:
        """Rows [n, ROWS, BANDS] and their labels."""
        keywords, others = self.material.keywords, self.material.other_words
        talk = self.material.talk
        early_or_late = np.where(
            rng.random(CUT_OFF) < 0.3, rng.uniform(-40, -20, CUT_OFF), rng.uniform(14, 35, CUT_OFF)
        )
        parts = [
            self._words(keywords, rng.uniform(-12, 7, KEYWORDS), rng, self.in_sentences * 0.3),
            self._series(SERIES, rng),
            self._words(keywords, early_or_late, rng, 0),
            self._words(keywords, rng.uniform(-8, 2, RUN_ON), rng, 1),
            self._words(others, rng.triangular(-25, -4, 25, OTHER_WORDS), rng, 0.1),
            self._negatives(talk, hard.talk[:0], TALK, self.unknown, rng),
            self._negatives(talk, hard.talk, HARD_TALK, self.unknown, rng),
            self._negatives(self.material.noise, hard.noise, HARD_NOISE, self.silence, rng),
            (np.zeros((NOISE, ROWS, BANDS), np.float32), np.full((NOISE, WINDOWS), self.silence)),
        ]
        if len(hard.other_words):
            parts.append(self._negatives(others, hard.other_words, HARD_WORDS, self.unknown, rng))
        voices, labels = (np.concatenate(column) for column in zip(*parts, strict=True))
        words = KEYWORDS + SERIES + CUT_OFF + RUN_ON + OTHER_WORDS
        talked_over = np.where(np.arange(len(voices)) < words, TALKED_OVER, TALKED_OVER / 2)
        return self.pickup.record(voices, talked_over, rng), labels

    def _series(self, count: int, rng: Random) -> tuple[Floats, Indices]:
        """Keywords in threes with short pauses: the same one again and again, or any."""
        bank = self.material.keywords
        items, tempo = bank.draw(3 * count, rng).reshape(3, count), rng.uniform(0.9, 1.25, count)
        items = np.where(rng.random(count) < 0.5, items, items[1])
        durations = ((bank.end[items] - bank.start[items]) / tempo).astype(np.float32)
        pause, waits = rng.uniform(7, 18, count).astype(np.float32), best_wait(durations)
        end = (SPAN - waits[1] - rng.uniform(-10, 14, count)).astype(np.float32)
        ends = end - durations[1] - pause, end, end + pause + durations[2]
        said = rng.random((3, count)) < [[0.8], [1], [0.8]]
        power = np.zeros((count, ROWS, BANDS), np.float32)
        for words, word_ends, loudness in zip(items, ends, said, strict=True):
            since_end = np.arange(ROWS) - word_ends[:, None]
            rows = np.rint(bank.end[words, None] + since_end * tempo[:, None]).astype(np.int64)
            gains = loudness * gain(rng.uniform(-2, 2, count))
            power += to_power(bank.gather(words, rows)) * gains[:, None, None]
        # As if the next word were as long as this one, and still fired when it does.
        pause = np.where(said[2], pause + np.diff(durations + waits, axis=0)[1], np.inf)
        keyword = bank.keyword[items[1]]
        return power, label_series(keyword, end - durations[1], end, pause, self.unknown)

    def _words(
        self, bank: Bank, lateness: np.typing.ArrayLike, rng: Random, run_on: float
    ) -> tuple[Floats, Indices]:
        """Words whose first window is `lateness` rows later than the first that should fire."""
        count = np.size(lateness)
        items = bank.draw(count, rng)
        # A wake word is drawn out when it is called, and hurried when an order follows.
        spread = 0.6 if self.in_sentences else 0.35
        tempo = 2 ** rng.triangular(-1.4 * spread, 0, spread, count)
        duration = ((bank.end[items] - bank.start[items]) / tempo).astype(np.float32)
        end = (SPAN - best_wait(duration) - np.asarray(lateness)).astype(np.float32)
        since_end = np.arange(ROWS) - end[:, None]
        # A word's first half may be drawn out at the cost of its second, or the reverse.
        bend = np.sin(np.pi * np.clip(since_end / duration[:, None], -1, 0))
        since_end += bend * (duration * rng.uniform(-0.1, 0.1, count))[:, None]
        rows = bank.end[items, None] + since_end * tempo[:, None]
        power = to_power(bank.gather(items, np.rint(rows).astype(np.int64)))
        labels = label_windows(bank.keyword[items], end - duration, end, self.unknown)
        for n in np.flatnonzero(rng.random(count) < run_on):
            crowded = self._run_on(power[n], round(end[n] - duration[n]), round(end[n]), rng)
            if not self.in_sentences:
                labels[n] = np.where(crowded, self.unknown, IGNORED)
        return power, labels

    def _run_on(self, power: Floats, start: int, end: int, rng: Random) -> NDArray[np.bool]:
        """Puts talk before a word, after it, or both. Returns which windows hear it crowded."""
        talk = stretches(self.material.talk, (1, ROWS), rng)[0] * gain(rng.uniform(2, 8))
        gap = rng.integers(-2, 6)
        if self.in_sentences:
            talk *= gain(-3)
        row, side = np.arange(ROWS), rng.integers(3)
        talk *= ((row < start - gap) & (side != 0) | (row >= end + gap) & (side != 1))[:, None]
        beside = talk.sum(axis=1) * (row >= start - PAUSE) * (row < end + PAUSE)
        heard = np.convolve(beside, np.ones(WINDOW_ROWS), "valid")[::WINDOW_STRIDE]
        crowded = heard > 0.08 * power.sum()
        power += talk
        return np.asarray(crowded)

    def _negatives(
        self, bank: Bank, places: Indices, count: int, label: int, rng: Random
    ) -> tuple[Floats, Indices]:
        """Stretches around some of the mined `places`, or from anywhere if there are none."""
        labels = np.full((count, WINDOWS), label)
        if not len(places):
            return stretches(bank, (count, ROWS), rng), labels
        items, first = places[rng.integers(len(places), size=count)].T
        centre = first + WINDOW_ROWS / 2 + rng.uniform(-6, 6, count)
        offsets = np.outer(rng.uniform(0.9, 1.1, count), np.arange(ROWS) - ROWS / 2)
        rows = np.rint(centre[:, None] + offsets).astype(np.int64)
        return to_power(bank.gather(items, rows)), labels
