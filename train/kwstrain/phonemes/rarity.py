# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Fits how often talk matches a phrase by chance, as lib/phrase/rarity.h describes.

Many phrases are searched for in talk that the network has not been trained on. The costs of each
one's best matches are then fitted to its phonemes.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import lsq_linear

from .. import RATE, Floats, Random, progress
from ..libkws import Heard, Listener
from . import BLANK, SYMBOLS
from .lexicon import transcribe, words_of
from .network import DELAY

USUAL_FALSE_RATE = 0.25  # an hour
PHRASES = 1200
RATES = (0.25, 0.5, 1, 2, 4, 8, 16, 32)  # an hour, at which the fit should hold
HALFWAY = 4  # as in lib/phrase/rarity.c
LEAST_DECADE = 0.1  # nats
COMMON_FROM = 1.0  # times an hour

Reals = NDArray[np.float64]
Phones = tuple[int, ...]


class Tables(NamedTuple):
    budget: Reals  # [the phoneme before, or the blank at the start; the phoneme]
    decade: float
    decade_a_phoneme: float


# With these, a match's confidence gives its cost away, and enough matches pass.
PROBING = Tables(np.full((len(SYMBOLS),) * 2, 2.8), 10, 0)


def card(tables: Tables) -> str:
    rows = "".join(
        f"{'start' if n == BLANK else name} = {' '.join(f'{value:.2f}' for value in row[1:])}\n"
        for n, (name, row) in enumerate(zip(SYMBOLS, tables.budget, strict=True))
    )
    return (
        "[model]\nformat = 2\nfrontend = logmel\ndecoder = search\n"
        f"delay = {DELAY * 40}\nlead-in = 0\n\n"
        "# What each phoneme, from AA to ZH, adds to a phrase's budget after the one named.\n"
        f"[rarity]\ndecade = {tables.decade:.3f} {tables.decade_a_phoneme:.3f}\n{rows}"
    )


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


def draw_phrases(texts: Sequence[str], count: int, rng: Random) -> list[Phones]:
    """Rare runs of words, so that a match is a false one, evenly from 3 to 14 phonemes."""
    by_length: dict[int, list[Phones]] = {length: [] for length in range(3, 15)}
    rare = sorted(run for run, seen in _runs(texts, 3).items() if seen == 1)
    for n in rng.permutation(len(rare)):
        phones = sum(transcribe(rare[n]), ())
        if len(by_length.get(len(phones), range(count))) < count / len(by_length):
            by_length[len(phones)].append(phones)
    return [phones for phrases in by_length.values() for phones in phrases]


def match_costs(listener: Listener, heard: Heard, phones: Phones) -> Reals:
    """Of the matches in `heard`, from the best. The listener's card holds PROBING."""
    listener.add_phrase(f"probe={' '.join(SYMBOLS[phone] for phone in phones)}")
    sides = 2 * np.array([event.confidence for event in listener.decide(heard, 0.5)]) - 1
    listener.remove_phrase("probe")
    decades = HALFWAY * sides / (1 - np.abs(sides))
    return np.sort(PROBING.budget[0, 0] * len(phones) - PROBING.decade * decades)


def _pairs(phones: Phones) -> Reals:
    counts = np.zeros((len(SYMBOLS),) * 2)
    for pair in pairwise((BLANK, *phones)):
        counts[pair] += 1
    return counts


def _parts(texts: Sequence[str]) -> Reals:
    """The budget is a weighted sum of these: each phoneme, the start, and a pair's surprise."""
    counts = np.full((len(SYMBOLS),) * 2, 0.5)
    for text in texts:
        counts += _pairs(sum(transcribe(text), ()))
    counts[BLANK] = counts.sum(axis=0)
    parts = np.zeros((len(SYMBOLS) + 1, *counts.shape))
    for phone in range(1, len(SYMBOLS)):
        parts[phone, :, phone] = 1
    parts[BLANK, BLANK] = 1
    parts[-1] = -np.log(counts / counts.sum(axis=1, keepdims=True))
    return parts


def fit(costs: dict[Phones, Reals], hours: float, texts: Sequence[str]) -> Tables:
    parts, rows, targets = _parts(texts), [], []
    for phones, found in costs.items():
        features = (parts * _pairs(phones)).sum(axis=(1, 2))
        for rank in {max(round(rate * hours), 1) for rate in RATES}:
            if rank <= len(found):
                decades = np.log10(rank / hours / USUAL_FALSE_RATE)
                rows.append([*features, decades, decades * len(phones)])
                targets.append(found[rank - 1])
    least = [*[-np.inf] * len(parts), LEAST_DECADE, 0]
    *weights, decade, decade_a_phoneme = lsq_linear(np.array(rows), targets, (least, np.inf)).x
    tables = Tables(np.tensordot(weights, parts, 1), decade, decade_a_phoneme)
    return _meeting_the_rate(tables, costs, hours)


def _meeting_the_rate(tables: Tables, costs: dict[Phones, Reals], hours: float) -> Tables:
    """Errors of the fit raise the mean rate, so all budgets move by the decades that undo that."""
    rarities = [
        ((tables.budget * _pairs(phones)).sum() - found)
        / (tables.decade + tables.decade_a_phoneme * len(phones))
        for phones, found in costs.items()
        if len(phones) >= 6
    ]
    ranked = np.sort(np.concatenate(rarities))[::-1]
    excess = ranked[min(int(USUAL_FALSE_RATE * hours * len(rarities)), len(ranked) - 1)]
    budget = tables.budget - excess * tables.decade_a_phoneme
    budget[BLANK] -= excess * tables.decade
    return tables._replace(budget=budget)


def hear(listener: Listener, talk: Sequence[Floats]) -> Heard:
    """A detector runs its phoneme model only while it has a phrase."""
    listener.add_phrase("any=ZH OY ZH OY")
    heard = listener.listen(*talk)
    listener.remove_phrase("any")
    return heard


def measure(
    listener: Listener, talk: Sequence[Floats], texts: Sequence[str], rng: Random
) -> Tables:
    heard = hear(listener, talk)
    phrases = progress("searching talk for phrases", draw_phrases(texts, PHRASES, rng))
    costs = {phones: match_costs(listener, heard, phones) for phones in phrases}
    return fit(costs, int(heard.positions[-1]) / RATE / 3600, texts)
