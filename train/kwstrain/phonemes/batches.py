# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Lays phrases into scenes with pauses, noise and a second talker. It works on mel powers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import BANDS, Bytes, Floats, Random
from . import ROWS_A_FRAME
from .features import Utterance

SCENES = 40
SCENE_ROWS = 400
LONGEST_PHRASE = 330  # rows
TAIL_ROWS = 12
FLOOR = 64  # what the front end adds to each band
POWER_OF_BYTE = ((FLOOR * (2 ** (np.arange(256) / 12) - 1)) ** 2).astype(np.float32)
# A band sums magnitudes, so the wide ones overstate their share of the power.
BAND_WIDTHS = (1.7 * 10.6 ** np.linspace(0, 1, BANDS)).astype(np.float32)
RIPPLES = np.cos(np.pi * np.outer(np.arange(1, 7), np.linspace(0, 1, BANDS))).astype(np.float32)


class Piece(NamedTuple):
    """What lies between two pauses of an utterance, in rows of its first version."""

    utterance: Utterance
    start: int
    end: int
    phones: tuple[int, ...]


class Phrase(NamedTuple):
    scene: int
    start: int  # frames
    end: int
    phones: tuple[int, ...]


class Batch(NamedTuple):
    rows: Bytes  # [scenes, rows, bands]
    phrases: list[Phrase]
    with_talker: list[int]  # scenes whose pauses hold speech, so nothing is asked of them


def power(rows: Bytes) -> Floats:
    return np.asarray(POWER_OF_BYTE[rows.view(np.uint8) ^ 0x80])


def loudness(powers: Floats) -> float:
    """Of the loudest 300 ms."""
    return float(np.convolve(powers @ (1 / BAND_WIDTHS), np.full(15, 1 / 15)).max()) + 1


def _without_silence(rows: Bytes, start: int, end: int) -> tuple[int, int]:
    """A step takes as long for silence as for speech, and teaches less."""
    levels = power(rows[start:end]).sum(axis=1)
    sounding = np.flatnonzero(levels >= levels.max() / 1500)
    return max(start, start + sounding[0] - 3), min(end, start + sounding[-1] + 5)


def _gain(decibels: float) -> float:
    return float(10 ** (decibels / 10))


def _between(rows: Floats, places: Floats) -> Floats:
    below = np.minimum(places.astype(np.intp), len(rows) - 1)
    share = (places - below).astype(np.float32)[:, None]
    return np.asarray(
        rows[below] * (1 - share) + rows[np.minimum(below + 1, len(rows) - 1)] * share
    )


def _warp(factor: float) -> Floats:
    """A matrix that moves formants, as a longer or shorter throat does."""
    hertz = 760 * (8300 / 760) ** (np.arange(1, BANDS + 1) / (BANDS + 1)) - 700
    places = np.interp(hertz / factor, hertz, np.arange(BANDS))
    return _between(np.eye(BANDS, dtype=np.float32), places).T


class Scenes:
    def __init__(self, pieces: Sequence[Piece], shares: dict[str, float], noises: Bytes) -> None:
        self._pieces, self._noises = pieces, noises
        self._odds = np.cumsum(
            [shares.get(piece.utterance.corpus, 1.0) * len(piece.phones) ** 0.3 for piece in pieces]
        )
        utterances = {id(piece.utterance): piece.utterance for piece in pieces}.values()
        self._talk = [each for each in utterances if len(each.versions[0]) > 200]
        # The stored noise has the level of the stored speech.
        self._level = np.median([loudness(power(each.versions[0])) for each in self._talk[::20]])
        self._warps = [_warp(factor) for factor in np.geomspace(0.9, 1.12, 21)]
        phases = np.random.default_rng(0).standard_normal((50 * SCENE_ROWS, BANDS), np.float32)
        self._interference = np.clip(phases * np.sqrt(1.5 / BAND_WIDTHS), -1.9, 1.9)

    def _varied(self, rows: Bytes, speed: float, rng: Random) -> Bytes:
        """Often at another tempo, or with other formants.

        Either one blurs the rows. So every sound of a scene passes through here, and many stay
        sharp, or else the network would take sharp speech, which all real speech is, for noise.
        """
        varied = rows.astype(np.float32)
        if rng.random() < 0.4:
            # Keywords are said more slowly than books are read.
            varied = _between(varied, np.arange(0, len(rows), rng.uniform(0.6, 1.1) / speed))
        if rng.random() < 0.3:
            varied = varied @ self._warps[rng.integers(len(self._warps))]
        return np.rint(varied).astype(np.int8)

    def _phrase(self, room: int, rng: Random) -> tuple[Floats, tuple[int, ...]] | None:
        """One or more neighbouring pieces, in some voice and tempo, in `room` rows or fewer."""
        at = int(np.searchsorted(self._odds, rng.random() * self._odds[-1]))
        utterance, start, end, phones = self._pieces[at]
        wanted = min(rng.integers(20, 200), room)
        for following in self._pieces[at + 1 : at + 8]:
            joins = following.utterance is utterance and following.start == end
            if not joins or following.end - start > wanted:
                break
            end, phones = following.end, phones + following.phones
        start, end = _without_silence(utterance.versions[0], start, end)
        version = rng.integers(len(utterance.versions))
        speed = utterance.speeds[version]
        rows = utterance.versions[version][int(start / speed) : int(end / speed)]
        rows = self._varied(rows, speed, rng)
        if not 2 * len(phones) + 4 < len(rows) < room:
            return None
        powers = power(rows)
        decay = rng.uniform(0.2, 0.75) ** np.arange(1, TAIL_ROWS + 1, dtype=np.float32)
        powers = np.concatenate([powers, np.outer(decay, powers[-1])])
        return powers * np.float32(self._level / loudness(powers)), phones

    def _talker(self, rng: Random) -> Floats:
        parts: list[Bytes] = []
        while sum(map(len, parts)) < SCENE_ROWS:
            versions = self._talk[rng.integers(len(self._talk))].versions
            rows = versions[rng.integers(len(versions))]
            parts.append(self._varied(rows[rng.integers(len(rows) // 2) :][:SCENE_ROWS], 1, rng))
        powers = power(np.concatenate(parts)[:SCENE_ROWS])
        return powers * np.float32(self._level / loudness(powers))

    def _noise(self, rng: Random) -> Floats:
        rows = np.roll(self._noises[rng.integers(len(self._noises))], rng.integers(SCENE_ROWS), 0)
        rows = np.resize(self._varied(rows, 1, rng), (SCENE_ROWS, BANDS))
        return power(rows) * self._colour(4, rng)

    def _colour(self, decibels: float, rng: Random) -> Floats:
        curve = rng.normal(0, decibels / np.arange(1, len(RIPPLES) + 1) ** 0.7) @ RIPPLES
        return np.asarray(10 ** (curve / 10), np.float32)

    def _microphone(self, rng: Random) -> Floats:
        response = self._colour(3, rng) * np.float32(_gain(rng.triangular(-30, 0, 16)))
        if rng.random() < 0.15:
            cut = rng.integers(1, 5)
            response[:cut] *= np.geomspace(1e-3, 0.5, cut)
        if rng.random() < 0.08:
            response[rng.integers(28, 39) :] *= 1e-4
        return response

    def _speech(self, scene: int, rng: Random) -> tuple[Floats, list[Phrase]]:
        speech, phrases = np.zeros((SCENE_ROWS + TAIL_ROWS, BANDS), np.float32), []
        at = 0 if rng.random() < 0.5 else int(rng.integers(40))
        for _ in range(16):
            # The network answers late, so the scene's end stays free.
            if drawn := self._phrase(SCENE_ROWS - 16 - at, rng):
                powers, phones = drawn
                speech[at : at + len(powers)] += powers * _gain(rng.uniform(-2, 2))
                end = at + len(powers) - TAIL_ROWS
                phrases.append(Phrase(scene, at // ROWS_A_FRAME, end // ROWS_A_FRAME + 2, phones))
                at = end + 4 + int(rng.exponential(8))
        return speech[:SCENE_ROWS], phrases

    def batch(self, rng: Random, harshness: float = 1.0) -> Batch:
        """`harshness`, from 0 to 1, is the share of scenes that get their noise and masks."""
        rows = np.empty((SCENES, SCENE_ROWS, BANDS), np.int8)
        batch = Batch(rows, [], [])
        for scene in range(SCENES):
            speech, phrases = self._speech(scene, rng)
            batch.phrases.extend(phrases)
            harsh = rng.random() < harshness
            loud = harsh and rng.random() < 0.75
            ratio = rng.triangular(3, 10, 30) if loud else rng.uniform(25, 75)
            rest = self._noise(rng)
            if harsh and rng.random() < 0.25:
                batch.with_talker.append(scene)
                rest *= _gain(-ratio - 12)
                rest += self._talker(rng) * _gain(-rng.triangular(2, 6, 20))
            else:
                rest *= _gain(-ratio)
            first = rng.integers(len(self._interference) - SCENE_ROWS)
            beating = self._interference[first : first + SCENE_ROWS]
            mixed = speech + rest + np.sqrt(speech) * np.sqrt(rest) * beating
            if rng.random() < 0.12:
                mixed *= _gate(phrases, rng)
            levels = 12 * np.log2(np.sqrt(mixed * self._microphone(rng)) / FLOOR + 1) - 128
            if harsh:
                _mask(levels, rng)
            rows[scene] = np.rint(np.minimum(levels, 127))
        return batch


def _gate(phrases: Sequence[Phrase], rng: Random) -> Floats:
    """Digital silence between the phrases, as a noise gate or the end of a stream leaves."""
    gate = np.zeros((SCENE_ROWS, 1), np.float32)
    for _, start, end, _ in phrases:
        gate[ROWS_A_FRAME * start : ROWS_A_FRAME * end + rng.integers(-5, 6)] = 1
    return gate


def _mask(levels: Floats, rng: Random) -> None:
    """Hides some bands and moments, so that no one cue is relied on."""
    row, band = rng.integers(SCENE_ROWS - 50), rng.integers(BANDS - 1)
    patch = levels[row : row + 200, band : band + rng.integers(1, 6)]
    patch[:] = patch.mean(axis=0)
    for row in rng.integers(SCENE_ROWS - 5, size=3):
        levels[row : row + rng.integers(1, 5)] = levels[row]
