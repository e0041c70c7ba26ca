# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Fits how often talk matches a phrase by chance, as lib/phrase/rarity.h describes.

The scores of many phrases' best matches are fitted to their phonemes.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import Random, TrainingError
from ..vocabulary import OPENERS
from . import BLANK, ENGLISH, NEAREST_ENGLISH, SYMBOLS
from .lexicon import transcribe, words_of

USUAL_FALSE_RATE = 0.25  # an hour
RATES = (0.25, 0.5, 1, 2, 4)  # an hour, at which the fit should hold
LEAST_DECADE = 0.1  # nats
COMMON_FROM = 1.0  # times an hour
LENGTHS = range(3, 17)  # in phonemes
FOREIGN_LENGTHS = range(6, 17)
PAIR_RESTRAINT = 40
FOREIGN_RESTRAINT = 10
UNRESTRAINED = 1e-3

Reals = NDArray[np.float64]
Phones = tuple[int, ...]


class Tables(NamedTuple):
    need: Reals  # [a symbol, the next], with a blank at each end of a phrase
    decade: float
    decade_a_phoneme: float

    def need_of(self, phones: Phones) -> float:
        return float((self.need * _pairs(phones)).sum())

    def decade_of(self, phones: Phones) -> float:
        return self.decade + self.decade_a_phoneme * len(phones)

    def stricter(self, decades: float) -> "Tables":
        need = self.need.copy()
        need[:, 1:] += decades * self.decade_a_phoneme
        need[BLANK] += decades * self.decade
        return self._replace(need=need)


class Foreign(NamedTuple):
    """The need of a phrase that is not English."""

    english: Tables
    weights: Reals  # of its need in English, of its end, and of each phoneme

    def need_of(self, phones: Phones) -> float:
        return float(self.weights @ _foreign_parts(self.english, phones))

    def decade_of(self, phones: Phones) -> float:
        return self.english.decade_of(phones)

    def stricter(self, decades: float) -> "Foreign":
        each = np.full(len(SYMBOLS) - 1, self.english.decade_a_phoneme)
        return self._replace(weights=self.weights + decades * np.r_[0, self.english.decade, each])


class Matches(NamedTuple):
    """The scores of each phrase's matches, from the best, in so many hours of sound."""

    scores: dict[Phones, Reals]
    hours: float


def phones_of(phrase: str) -> Phones:
    return sum(transcribe(phrase), ())


def _runs(texts: Sequence[str], longest: int) -> Counter[str]:
    """How often each run of words occurs."""
    return Counter(
        " ".join(words[at : at + length])
        for words in map(words_of, texts)
        for length in range(1, longest + 1)
        for at in range(len(words) - length + 1)
    )


def common_phrases(texts: Sequence[str], hours: float) -> str:
    """A line for each word or pair that talk often holds, with its times an hour."""
    rates = {run: count / hours for run, count in _runs(texts, 2).items()}
    common = sorted(run for run, rate in rates.items() if rate >= COMMON_FROM)
    return "".join(f"{run}\t{round(rates[run])}\n" for run in common)


def draw_phrases(texts: Sequence[str], count: int, rng: Random) -> list[str]:
    """Such as people choose: a rare word, two words, or a call. Talk says hardly any of them."""
    runs = _runs(texts, 3)
    words = sorted(run for run in runs if " " not in run)
    rare = [word for word in words if runs[word] <= 2] or words
    once = sorted(run for run in runs if runs[run] == 1 and " " in run) or words

    def one_of(choices: Sequence[str]) -> str:
        return choices[rng.integers(len(choices))]

    drawn = {}
    for kind in rng.choice(4, 3 * count, p=[0.45, 0.25, 0.1, 0.2]):
        first = (rare, words, OPENERS, once)[kind]
        phrase = f"{one_of(first)} {one_of(words)}" if kind in (1, 2) else one_of(first)
        if len(phones := phones_of(phrase)) in LENGTHS:
            drawn[phones] = phrase
    return list(drawn.values())[:count]


def foreign_words(text: str, symbols: Sequence[str]) -> list[Phones]:
    """As a model with these `symbols` hears them."""
    heard_as = [
        symbols.index(name if name in symbols else NEAREST_ENGLISH[name]) for name in SYMBOLS
    ]
    return [tuple(heard_as[phone] for phone in word) for word in transcribe(text)]


def draw_foreign_phrases(
    sentences: Sequence[Sequence[Phones]], count: int, rng: Random
) -> dict[str, Phones]:
    """Words and pairs that are said in the `sentences`, each as libkws takes it.

    Pairs drawn at random will not do for minutes of talk. Each word is said somewhere in it, and a
    long one would pass for a chance match of its pair.
    """
    runs = {run for words in sentences for run in (*words, *(a + b for a, b in pairwise(words)))}
    fitting = sorted(run for run in runs if len(run) in FOREIGN_LENGTHS)
    # libkws tells only English from the rest, so any of its languages will do.
    return {
        f"[de] {n}={' '.join(SYMBOLS[phone] for phone in fitting[n])}": fitting[n]
        for n in rng.permutation(len(fitting))[:count]
    }


def _pairs(phones: Phones) -> Reals:
    counts = np.zeros((len(ENGLISH),) * 2)
    names = (NEAREST_ENGLISH.get(SYMBOLS[phone], SYMBOLS[phone]) for phone in phones)
    for pair in pairwise((BLANK, *map(ENGLISH.index, names), BLANK)):
        counts[pair] += 1
    return counts


def _parts(texts: Sequence[str]) -> Reals:
    """The need is mostly a weighted sum of these: each phoneme, the start, a pair's surprise."""
    counts = np.full((len(ENGLISH),) * 2, 0.5)
    for text in texts:
        counts += _pairs(phones_of(text))
    counts[BLANK] = counts.sum(axis=0)
    parts = np.zeros((len(ENGLISH) + 1, *counts.shape))
    for phone in range(1, len(ENGLISH)):
        parts[phone, :, phone] = 1
    parts[BLANK, BLANK] = 1
    parts[-1, :, 1:] = -np.log(counts / counts.sum(axis=1, keepdims=True))[:, 1:]
    return parts


def fit(matches: Matches, texts: Sequence[str]) -> Tables:
    """Each pair of phonemes also gets a share of its own, held small where it is seldom seen."""
    scores, hours = matches
    parts, rows, targets = _parts(texts).reshape(len(ENGLISH) + 1, -1), [], []
    for phones, found in scores.items():
        pairs = _pairs(phones).ravel()
        for rank in {max(round(rate * hours), 1) for rate in RATES}:
            if rank <= len(found):
                decades = np.log10(USUAL_FALSE_RATE * hours / rank)
                rows.append(np.r_[decades, decades * len(phones), parts @ pairs, pairs])
                targets.append(found[rank - 1])
    if not rows:
        raise TrainingError("the model matches no phrase in the held-out talk")
    design, shared = np.array(rows), 2 + len(parts)
    restraint = np.diag(np.where(np.arange(design.shape[1]) < shared, UNRESTRAINED, PAIR_RESTRAINT))
    weights = np.linalg.solve(design.T @ design + restraint, design.T @ targets)
    need = (weights[2:shared] @ parts + weights[shared:]).reshape(len(ENGLISH), -1)
    return Tables(need, max(weights[0], LEAST_DECADE), max(weights[1], 0))


def _foreign_parts(english: Tables, phones: Phones) -> Reals:
    counts = np.bincount([BLANK, *phones], minlength=len(SYMBOLS))
    return np.array([english.need_of(phones), *counts])


def fit_foreign(english: Tables, languages: Sequence[Matches]) -> Foreign:
    """A language has only minutes of talk, so only best matches count, with English's decades.

    A phoneme that they lack keeps what it needs in English.
    """
    rows, targets = [], []
    for scores, hours in languages:
        decades = -np.log10(USUAL_FALSE_RATE * hours)
        for phones, found in scores.items():
            if len(found):
                rows.append(_foreign_parts(english, phones))
                targets.append(found[0] + decades * english.decade_of(phones))
    as_english = np.eye(1 + len(SYMBOLS))[0]
    design = np.reshape(rows, (-1, len(as_english)))
    restraint = FOREIGN_RESTRAINT * np.eye(len(as_english))
    restraint[1, 1] = UNRESTRAINED  # the end, which every phrase has
    weights = np.linalg.solve(
        design.T @ design + restraint, design.T @ targets + restraint @ as_english
    )
    return Foreign(english, weights)


def excess(tables: Tables | Foreign, sounds: Sequence[Matches]) -> float:
    """The decades by which the tables must be stricter, for the usual rate over all `sounds`."""
    rarities = [
        (found - tables.need_of(phones)) / tables.decade_of(phones)
        for scores, _ in sounds
        for phones, found in scores.items()
    ]
    ranked = np.sort(np.concatenate([[], *rarities]))[::-1]
    allowed = USUAL_FALSE_RATE * sum(hours * len(scores) for scores, hours in sounds)
    return float(ranked[int(allowed)]) if allowed < len(ranked) else -np.inf
