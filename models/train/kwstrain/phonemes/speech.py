# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""All pieces of speech in one table of rows, from which voices are laid out many at a time."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .. import ROW_HOP, Bytes, Floats, Indices, Random
from ..device import DEVICE, on_device
from ..recordings import SPEECH_RMS
from . import BLANK, UNKNOWN
from .sounds import Utterance

VOICE_ROWS = 400
PHRASES = 12  # in a voice, at most
LOUDEST_ROWS = 15  # over which a level is taken
SHORTEST_PAUSE = 3


class Piece(NamedTuple):
    """What lies between two pauses of an utterance, in rows."""

    utterance: Utterance
    start: int
    end: int
    phones: tuple[int, ...]
    labels: Bytes  # [the utterance's rows, questions]


class Phrase(NamedTuple):
    voice: int
    start: int  # rows
    end: int
    phones: tuple[int, ...]


class Voices(NamedTuple):
    audio: Tensor  # [voices, rows, ROW_HOP]
    labels: Tensor  # [voices, rows, questions]
    sounding: Tensor  # [voices, rows]: where a phrase is played
    unaligned: list[Phrase] | None  # the whole phrases, if their rows have no labels


def variances(audio: Tensor) -> Tensor:
    """Along the last axis. Tensor.var() takes a CPU ten times as long."""
    squares: Tensor = torch.linalg.vector_norm(audio, dim=-1).square() / audio.shape[-1]
    return (squares - audio.mean(dim=-1).square()).clamp(min=0)


def levels(audio: Tensor) -> Tensor:
    """The root mean square around each row of audio [n, rows, ROW_HOP]."""
    powers = functional.avg_pool1d(variances(audio), LOUDEST_ROWS, 1, LOUDEST_ROWS // 2)
    return powers.sqrt().clamp(min=1e-7)


def _faded(audio: Tensor, gains: Tensor) -> Tensor:
    """Each row has its gain, and glides down to a neighbour's that is lower."""
    padded = functional.pad(gains, (1, 1))[..., None]
    borders = torch.minimum(padded[:, :-1], padded[:, 1:])
    ramp = torch.linspace(0, 1, ROW_HOP, device=DEVICE)
    return audio * torch.lerp(borders[:, :-1], borders[:, 1:], ramp)


class Speech:
    def __init__(self, pieces: Sequence[Piece], shares: Mapping[str, float]) -> None:
        """`shares` says how often a corpus's pieces are drawn, if not as the others."""
        self._pieces = pieces
        lengths = np.array([piece.end - piece.start for piece in pieces])
        self._ends = 1 + np.cumsum(lengths)  # row 0 is silent
        self._starts = self._ends - lengths
        samples = np.zeros(self._ends[-1] * ROW_HOP, np.int16)
        labels = np.zeros((self._ends[-1], 3), np.int8)
        for (utterance, start, end, _, each), at in zip(pieces, self._starts, strict=True):
            part = utterance.samples[start * ROW_HOP : end * ROW_HOP]
            samples[at * ROW_HOP :][: len(part)] = part
            labels[at : at + end - start] = each[start:end]
        self._samples = torch.from_numpy(samples).view(-1, ROW_HOP).to(DEVICE)
        self._labels = torch.from_numpy(labels).to(DEVICE)
        self._is_aligned = not (labels == UNKNOWN).any()

        voiced = np.flatnonzero(labels[:, 0] != BLANK)
        self._onsets = voiced.take(np.searchsorted(voiced, self._starts), mode="clip")
        self._offsets = voiced[np.searchsorted(voiced, self._ends) - 1] + 1
        breaks = np.flatnonzero(
            [
                piece.utterance is not following.utterance or piece.end != following.start
                for piece, following in zip(pieces, [*pieces[1:], pieces[0]], strict=True)
            ]
        )
        self._last_of_run = breaks[np.searchsorted(breaks, np.arange(len(pieces)))]
        self._odds = np.cumsum([shares.get(piece.utterance.corpus, 1.0) for piece in pieces])

    def _draw(self, wanted: Indices, rng: Random) -> tuple[Indices, Indices, Indices]:
        """Runs of neighbouring pieces: each one's first piece, its first row and its length."""
        shape = len(wanted), PHRASES
        first, other = np.searchsorted(self._odds, rng.random((2, *shape)) * self._odds[-1])
        rows = rng.integers(wanted[:, None], size=shape)
        lengths = self._ends[[first, other]] - self._starts[[first, other]]
        first = np.where(lengths[0] > np.maximum(lengths[1], wanted[:, None]), other, first)
        last = np.searchsorted(self._ends, self._starts[first] + rows) - 1
        last = np.clip(last, first, self._last_of_run[first])
        # A step takes as long for silence as for speech, and teaches less.
        start = np.maximum(self._starts[first], self._onsets[first] - rng.integers(3, 10, shape))
        end = np.minimum(self._ends[last], self._offsets[last] + rng.integers(5, 12, shape))
        return first, start, np.maximum(end - start, 0)

    def _unaligned(self, pieces: Indices, places: Indices, lengths: Indices) -> list[Phrase]:
        whole = (places >= 0) & (places + lengths < VOICE_ROWS)
        return [
            Phrase(voice, places[voice, n], (places + lengths)[voice, n], self._pieces[at].phones)
            for (voice, n), at in zip(np.argwhere(whole), pieces[whole], strict=True)
        ]

    def voices(self, wanted: Indices, pauses: Floats, rng: Random) -> Voices:
        """Each has phrases of up to about its `wanted` rows, with about its `pauses` between."""
        count = len(wanted)
        pieces, starts, lengths = self._draw(wanted, rng)
        gaps = SHORTEST_PAUSE + rng.exponential(pauses[:, None], lengths.shape).astype(np.int64)
        # A stream may start in the middle of a word.
        openings = [-rng.random(count) * lengths[:, 0], np.zeros(count), gaps[:, -1] * 2]
        opening = np.choose(rng.choice(3, count, p=[0.15, 0.25, 0.6]), openings).astype(np.int64)
        places = opening[:, None] + np.cumsum(lengths + gaps, axis=1) - lengths - gaps

        def of_rows(values: Indices | Floats) -> Tensor:
            return on_device(values).gather(1, phrase)

        row = torch.arange(VOICE_ROWS, device=DEVICE).repeat(count, 1)
        phrase = (torch.searchsorted(on_device(places), row, right=True) - 1).clamp(min=0)
        into = row - of_rows(places)
        sounding = (into >= 0) & (into < of_rows(lengths))
        source = (of_rows(starts) + into) * sounding
        audio = self._samples[source].float()
        loudest = audio.new_zeros(count, PHRASES).scatter_reduce(1, phrase, levels(audio), "amax")
        uneven = np.asarray(rng.uniform(0.8, 1.25, lengths.shape), np.float32)
        gains = SPEECH_RMS * of_rows(uneven) * sounding
        audio = _faded(audio, gains / loudest.gather(1, phrase))
        unaligned = None if self._is_aligned else self._unaligned(pieces, places, lengths)
        return Voices(audio, self._labels[source], sounding, unaligned)
