# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Finds where each phoneme of a transcript was said, which labels every row of an utterance.

A network gives each phoneme a constant time after its middle. A phoneme reaches from there part
of the way to its neighbours, or to a pause. Utterances are then cut at their pauses, so that the
network learns sounds and not sentences. Pieces whose text fits their sound worst are left out,
which removes most wrong labels.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from .. import ROW_HOP, Bytes, Floats, Indices, progress
from ..levels import BAND_WIDTHS, loudness, to_power
from . import BLANK, ROWS_A_FRAME, SYMBOLS, UNKNOWN, VOWELS
from .sounds import Utterance
from .speech import Piece

Score = Callable[[Bytes], Floats]

PAUSE = 10 ** (-22 / 10)  # the power of one, against the loudest speech
# In rows.
SHORTEST_PIECE = 15
LONGEST_UNALIGNED = 300
SHORTEST_PAUSE = 9  # between the middles of two phonemes
BEFORE_FIRST = 2.5  # from a pause to a phoneme's middle
AFTER_LAST = (3, 9)  # and back, at least and at most
LAGS = np.arange(-4, 12)

STOPS = [SYMBOLS.index(name) for name in ("P", "T", "K", "F", "TH")]
# The share of the way to its neighbour that a phoneme takes goes by these.
LENGTHS = np.array(
    [1.7 if n in VOWELS and name not in ("AH", "IH", "UH") else 1 for n, name in enumerate(SYMBOLS)]
)


def _row_count(utterance: Utterance) -> int:
    return -(-len(utterance.samples) // ROW_HOP)


def whole_utterances(utterances: Sequence[Utterance]) -> list[Piece]:
    """Pieces for a network that cannot align yet."""
    return [
        Piece(each, 0, rows, sum(each.words, ()), np.full((rows, 3), UNKNOWN, np.int8))
        for each in utterances
        if (rows := _row_count(each)) <= LONGEST_UNALIGNED
    ]


def best_path(scores: Floats, phones: Sequence[int]) -> tuple[Indices, Floats]:
    """For each frame its CTC state, where 2n + 1 is phoneme n, and what that state costs there."""
    symbols = np.full(2 * len(phones) + 1, BLANK)
    symbols[1::2] = phones
    costs = scores.max(axis=1, keepdims=True) - scores[:, symbols]
    skip = np.where(symbols == np.roll(symbols, 2), np.inf, 0).astype(np.float32)
    totals = np.full((len(scores) + 1, len(symbols) + 2), np.inf, np.float32)
    totals[0, 2] = 0
    for before, now, cost in zip(totals, totals[1:], costs, strict=False):
        now[2:] = cost + np.minimum(np.minimum(before[2:], before[1:-1]), before[:-2] + skip)
    states = np.empty(len(scores), np.int64)
    state = len(symbols) - 1 - int(totals[-1, -2] < totals[-1, -1])
    for frame in reversed(range(len(scores))):
        states[frame] = state
        far, near, same = totals[frame, state : state + 3].tolist()
        state -= 2 if far + skip[state] < min(near, same) else near < same
    return states, costs[np.arange(len(scores)), states]


def _levels(rows: Bytes) -> Floats:
    powers = to_power(rows)
    smooth = np.convolve(powers @ (1 / BAND_WIDTHS), np.ones(3) / 3, "same")
    return np.asarray(smooth / loudness(powers) + 1e-6)


def _marks(utterance: Utterance, score: Score) -> tuple[Floats, Floats, Floats] | None:
    """The row at which each phoneme is given, what it and its blanks cost, and the rows' levels."""
    phones, rows = sum(utterance.words, ()), utterance.rows()
    scores = score(rows)
    if len(scores) < 1.2 * len(phones):
        return None
    states, costs = best_path(scores, phones)
    own = 2 * np.arange(len(phones)) + 1
    frames = (np.searchsorted(states, own) + np.searchsorted(states, own, "right") - 1) / 2
    each = np.bincount(np.maximum(states - 1, 0) // 2, costs, len(phones))
    return (ROWS_A_FRAME * frames).astype(np.float32), each.astype(np.float32), _levels(rows)


def find_lag(utterances: Sequence[Utterance], score: Score) -> float:
    """The rows by which the scores are late: so long before, vowels are loudest against stops."""
    contrast = np.zeros(len(LAGS))
    for utterance in utterances:
        if marks := _marks(utterance, score):
            phones = sum(utterance.words, ())
            levels = np.log(marks[2]).take(marks[0].astype(int)[:, None] - LAGS, mode="clip")
            signs = np.isin(phones, VOWELS) - 3.0 * np.isin(phones, STOPS)
            contrast += (signs - signs.mean()) @ levels
    weights = np.maximum(contrast - 0.8 * contrast.max(), 0) + 1e-9
    return float(np.average(LAGS, weights=weights))


def _label_run(phones: Indices, middles: Floats, levels: Floats, labels: Bytes) -> None:
    """Labels phonemes that have no pause between them."""
    lengths = LENGTHS[phones]
    borders = middles[:-1] + np.diff(middles) * lengths[:-1] / (lengths[:-1] + lengths[1:])
    least, most = AFTER_LAST
    following = levels[max(int(middles[-1]) + least, 0) :][: most - least]
    end = middles[-1] + least + np.append(following < PAUSE, True).argmax()
    halves = np.empty(2 * len(phones) + 1)
    halves[::2], halves[1::2] = [middles[0] - BEFORE_FIRST, *borders, end], middles
    rows = np.arange(max(int(np.ceil(halves[0])), 0), min(int(np.ceil(end)), len(labels)))
    at, half = np.divmod(np.searchsorted(halves, rows, "right") - 1, 2)
    around = np.pad(phones, 1, constant_values=BLANK)
    labels[rows] = np.stack([2 * phones[at] - 1 + half, around[at], around[at + 2]], axis=1)


def _cut(
    utterance: Utterance, middles: Floats, costs: Floats, levels: Floats, labels: Bytes
) -> Iterator[tuple[int, int, int, int, float]]:
    """Fills `labels`. Gives each piece's first and last row and phoneme, and its mean cost."""
    phones = np.array(sum(utterance.words, ()))
    pauses, cuts = [0], [(0, 0)]
    for phone in np.cumsum([len(word) for word in utterance.words[:-1]], dtype=int):
        first, last = int(middles[phone - 1]) + AFTER_LAST[0], int(middles[phone] - BEFORE_FIRST)
        gap = middles[phone] - middles[phone - 1]
        if gap < SHORTEST_PAUSE or not 0 <= first < min(last, len(levels)):
            continue
        row = first + int(levels[first:last].argmin())
        if levels[row] < PAUSE or gap > 2 * SHORTEST_PAUSE:
            pauses.append(phone)
            if cuts[-1][0] + SHORTEST_PIECE < row < len(levels) - SHORTEST_PIECE:
                cuts.append((row, int(phone)))
    for first, last in pairwise([*pauses, len(phones)]):
        _label_run(phones[first:last], middles[first:last], levels, labels)
    for (start, first), (end, last) in pairwise([*cuts, (len(levels), len(phones))]):
        yield start, end, first, last, float(costs[first:last].mean())


def align(
    utterances: Sequence[Utterance], score: Score, lag: float, kept: float
) -> dict[str, Indices | Bytes]:
    """The `kept` share of the pieces, as utterance, rows and phonemes; and every row's labels."""
    found, labels = [], [np.zeros((_row_count(each), 3), np.int8) for each in utterances]
    for n, utterance in enumerate(progress(f"aligning {utterances[0].corpus}", utterances)):
        if marks := _marks(utterance, score):
            cut = _cut(utterance, marks[0] - lag, *marks[1:], labels[n])
            found += [(n, *piece) for piece in cut]
    pieces = np.array(found)
    best = pieces[pieces[:, -1] <= np.quantile(pieces[:, -1], kept), :-1]
    return {"pieces": best.astype(np.int64), "labels": np.concatenate(labels)}


def pieces_of(utterances: Sequence[Utterance], pieces: Indices, labels: Bytes) -> list[Piece]:
    each = np.split(labels, np.cumsum([*map(_row_count, utterances)]))
    return [
        Piece(utterances[n], start, end, sum(utterances[n].words, ())[first:last], each[n])
        for n, start, end, first, last in pieces.tolist()
    ]
