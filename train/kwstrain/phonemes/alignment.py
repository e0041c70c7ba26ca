# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Cuts utterances into pieces at their pauses, so that the network learns sounds, not sentences.

The half-trained network says which words lie between two pauses. Pieces whose text fits their
sound worst are left out, which removes most wrong labels.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from .. import Bytes, Floats, Indices, progress
from . import BLANK, ROWS_A_FRAME
from .batches import BAND_WIDTHS, LONGEST_PHRASE, Piece, loudness, power
from .features import Utterance

PAUSE = 10 ** (-20 / 10)  # the power of one, against the loudest speech
SHORTEST_PIECE = 15  # rows
KEPT = 0.985


def whole_utterances(utterances: Sequence[Utterance]) -> list[Piece]:
    """Pieces for a network that cannot align yet."""
    return [
        Piece(each, 0, len(each.versions[0]), sum(each.words, ()))
        for each in utterances
        if len(each.versions[0]) <= LONGEST_PHRASE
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
        far, near, same = totals[frame, state : state + 3]
        state -= int(np.argmin((same, near, far + skip[state])))
    return states, costs[np.arange(len(scores)), states]


def _cut(utterance: Utterance, scores: Floats) -> Iterator[tuple[int, int, int, int, float]]:
    """Each piece's first and last row and phoneme, and its cost for a phoneme."""
    phones = sum(utterance.words, ())
    if len(scores) < 1.2 * len(phones):
        return
    states, costs = best_path(scores, phones)
    powers = power(utterance.versions[0])
    levels = np.convolve(powers @ (1 / BAND_WIDTHS), np.ones(4) / 4, "same") / loudness(powers)
    cuts = [(0, 0)]
    for phone in np.cumsum([len(word) for word in utterance.words[:-1]], dtype=int):
        first, last = ROWS_A_FRAME * np.searchsorted(states, (2 * phone, 2 * phone + 1))
        if last - first < 3 * ROWS_A_FRAME:
            continue
        row = int(first + levels[first : last - 2].argmin())
        if (
            levels[row] < PAUSE
            and cuts[-1][0] + SHORTEST_PIECE < row < len(levels) - SHORTEST_PIECE
        ):
            cuts.append((row, int(phone)))
    for (start, first), (end, last) in pairwise([*cuts, (len(levels), len(phones))]):
        cost = costs[start // ROWS_A_FRAME : end // ROWS_A_FRAME].sum() / (last - first)
        yield start, end, first, last, float(cost)


def align(utterances: Sequence[Utterance], score: Callable[[Bytes], Floats]) -> Indices:
    """A row for each piece: utterance, rows and phonemes."""
    pieces = np.array(
        [
            (n, *piece)
            for n, utterance in enumerate(progress(f"aligning {utterances[0].corpus}", utterances))
            for piece in _cut(utterance, score(utterance.versions[0]))
        ]
    )
    return np.asarray(pieces[pieces[:, -1] <= np.quantile(pieces[:, -1], KEPT), :-1], np.int64)


def pieces_of(utterances: Sequence[Utterance], aligned: Indices) -> list[Piece]:
    return [
        Piece(utterances[n], start, end, sum(utterances[n].words, ())[first:last])
        for n, start, end, first, last in aligned.tolist()
    ]
