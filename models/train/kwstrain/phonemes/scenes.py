# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Lays phrases into scenes with pauses, noise and a second talker. It works on mel powers.

Every frame is labelled with the nearest voice: the phrase's, or in a long pause the talker's.
Noise, music and a crowd are labelled as no phoneme, however loud they are.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import signal

from .. import BANDS, RATE, ROW_HOP, Bytes, Floats, Random
from . import BLANK, ROWS_A_FRAME, UNKNOWN
from .features import Utterance
from .levels import BAND_HERTZ, BAND_WIDTHS, as_levels, gain, loudness, power

SCENES = 40
# In rows.
SCENE_ROWS = 400
LONGEST_PHRASE = 330
TAIL_ROWS = 12
TALKER_HEARD_AFTER = 16
RIPPLES = np.cos(np.pi * np.outer(np.arange(1, 7), np.linspace(0, 1, BANDS))).astype(np.float32)


class Piece(NamedTuple):
    """What lies between two pauses of an utterance, in rows of its first version."""

    utterance: Utterance
    start: int
    end: int
    phones: tuple[int, ...]
    labels: Bytes  # [the utterance's rows, questions]


class Phrase(NamedTuple):
    scene: int
    start: int  # rows
    end: int
    phones: tuple[int, ...]


class Voice(NamedTuple):
    powers: Floats
    labels: Bytes
    phrases: list[Phrase]


class Batch(NamedTuple):
    rows: Bytes  # [scenes, rows, bands]
    labels: Bytes  # [scenes, frames, questions]
    phrases: list[Phrase]


def _without_silence(rows: Bytes, start: int, end: int) -> tuple[int, int]:
    """A step takes as long for silence as for speech, and teaches less."""
    levels = power(rows[start:end]).sum(axis=1)
    sounding = np.flatnonzero(levels >= levels.max() / 1500)
    return max(start, start + sounding[0] - 3), min(end, start + sounding[-1] + 5)


def _between(rows: Floats, places: Floats) -> Floats:
    below = np.minimum(places.astype(np.intp), len(rows) - 1)
    share = (places - below).astype(np.float32)[:, None]
    return np.asarray(
        rows[below] * (1 - share) + rows[np.minimum(below + 1, len(rows) - 1)] * share
    )


def _warp(factor: float) -> Floats:
    """A matrix that moves formants, as a longer or shorter throat does."""
    places = np.interp(BAND_HERTZ / factor, BAND_HERTZ, np.arange(BANDS))
    return _between(np.eye(BANDS, dtype=np.float32), places).T


def _colour(decibels: float, rng: Random) -> Floats:
    curve = rng.normal(0, decibels / np.arange(1, len(RIPPLES) + 1) ** 0.7) @ RIPPLES
    return np.asarray(10 ** (curve / 10), np.float32)


def _microphone(rng: Random) -> Floats:
    response = _colour(3.5, rng) * gain(rng.triangular(-32, 0, 16))
    telephone = rng.random() < 0.09
    if telephone or rng.random() < 0.15:
        response /= 1 + (rng.uniform(120, 400) / BAND_HERTZ) ** rng.uniform(4, 14)
    if telephone or rng.random() < 0.06:
        highest = rng.uniform(3200, 3900) if telephone else rng.uniform(3600, 7000)
        response /= 1 + (BAND_HERTZ / highest) ** rng.uniform(20, 80)
    return response


def _gate(phrases: Sequence[Phrase], rng: Random) -> Floats:
    """Digital silence between the phrases, as a noise gate leaves. Some gates open late."""
    gate = np.zeros((SCENE_ROWS, 1), np.float32)
    late = rng.choice([1, 9])
    for _, start, end, _ in phrases:
        gate[start + rng.integers(late) : end + rng.integers(-3, 8)] = 1
    return gate


def _mask(levels: Floats, rng: Random) -> None:
    """Hides some bands and moments, so that no one cue is relied on."""
    row, band = rng.integers(SCENE_ROWS - 50), rng.integers(BANDS - 1)
    patch = levels[row : row + 200, band : band + rng.integers(1, 6)]
    patch[:] = patch.mean(axis=0)
    for row in rng.integers(SCENE_ROWS - 5, size=3):
        levels[row : row + rng.integers(1, 5)] = levels[row]


def _with_talker(speech: Voice, talker: Voice) -> Bytes:
    labels = talker.labels.copy()
    for _, start, end, _ in speech.phrases:
        labels[max(start - 3, 0) : end + TALKER_HEARD_AFTER] = UNKNOWN
    spoken = speech.labels[:, 0] != BLANK
    labels[spoken] = speech.labels[spoken]
    return labels


class Scenes:
    def __init__(
        self, pieces: Sequence[Piece], shares: dict[str, float], noises: Bytes, lures: Floats
    ) -> None:
        """`lures` says how much each noise sounds like a voice."""
        self._pieces, self._noises, self._lures = pieces, noises, np.cumsum(lures)
        self._odds = np.cumsum(
            [shares.get(piece.utterance.corpus, 1.0) * len(piece.phones) ** 0.3 for piece in pieces]
        )
        # The stored noise has the level of the stored speech.
        self._level = np.median([loudness(power(p.utterance.versions[0])) for p in pieces[::200]])
        self._warps = [_warp(factor) for factor in np.geomspace(0.88, 1.14, 21)]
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
            varied = _between(varied, np.arange(0, len(rows), rng.uniform(0.58, 1.1) / speed))
        if rng.random() < 0.3:
            varied = varied @ self._warps[rng.integers(len(self._warps))]
        return np.rint(varied).astype(np.int8)

    def _phrase(
        self, wanted: int, room: int, rng: Random
    ) -> tuple[Floats, Bytes, tuple[int, ...]] | None:
        """One or more neighbouring pieces, in some voice and tempo, in `room` rows or fewer."""
        at = int(np.searchsorted(self._odds, rng.random() * self._odds[-1]))
        utterance, start, end, phones, labels = self._pieces[at]
        if end - start > 1.3 * room:
            return None
        for following in self._pieces[at + 1 : at + 8]:
            joins = following.utterance is utterance and following.start == end
            if not joins or following.end - start > min(wanted, room):
                break
            end, phones = following.end, phones + following.phones
        start, end = _without_silence(utterance.versions[0], start, end)
        version = rng.integers(len(utterance.versions))
        speed = utterance.speeds[version]
        rows = utterance.versions[version][round(start / speed) : round(end / speed)]
        rows = self._varied(rows, speed, rng)
        if not 2 * len(phones) + 4 < len(rows) < room:
            return None
        powers = power(rows)
        decay = rng.uniform(0.2, 0.8) ** np.arange(1, TAIL_ROWS + 1, dtype=np.float32)
        powers = np.concatenate([powers, np.outer(decay, powers[-1])])
        places = start + ((np.arange(len(rows)) + 0.5) * (end - start) / len(rows)).astype(int)
        return powers * np.float32(self._level / loudness(powers)), labels[places], phones

    def _voice(self, scene: int, pause: int, wanted: int, rng: Random) -> Voice:
        """Phrases of about `wanted` rows, with about `pause` rows between them."""
        powers = np.zeros((SCENE_ROWS + TAIL_ROWS, BANDS), np.float32)
        voice = Voice(powers[:SCENE_ROWS], np.zeros((SCENE_ROWS, 3), np.int8), [])
        at = 0 if rng.random() < 0.4 else int(rng.integers(5 * pause))
        for _ in range(16):
            # The network answers late, so the scene's end stays free.
            if drawn := self._phrase(int(rng.integers(wanted)), SCENE_ROWS - 16 - at, rng):
                sound, labels, phones = drawn
                powers[at : at + len(sound)] += sound * gain(rng.uniform(-2, 2))
                voice.labels[at : at + len(labels)] = labels
                voice.phrases.append(Phrase(scene, at, at + len(labels), phones))
                at += len(labels) + 3 + int(rng.exponential(pause))
        return voice

    def _noise(self, luring: bool, rng: Random) -> Floats:
        lure = np.searchsorted(self._lures, rng.random() * self._lures[-1])
        rows = self._noises[lure if luring else rng.integers(len(self._noises))]
        rows = np.roll(rows, rng.integers(SCENE_ROWS), 0)
        rows = np.resize(self._varied(rows, 1, rng), (SCENE_ROWS, BANDS))
        return power(rows) * _colour(4, rng)

    def _beating(self, rng: Random) -> Floats:
        """By how much two sounds of equal power add to, or take from, each other in each band."""
        first = rng.integers(len(self._interference) - SCENE_ROWS)
        return np.asarray(self._interference[first : first + SCENE_ROWS])

    def _sum(self, a: Floats, b: Floats, rng: Random) -> Floats:
        return np.asarray(a + b + np.sqrt(a) * np.sqrt(b) * self._beating(rng))

    def _far_away(self, powers: Floats, rng: Random) -> Floats:
        """Across a hard room, where the echoes are louder than the voice and fill its pauses."""
        lasting = 10 ** (-6 * ROW_HOP / RATE / rng.uniform(0.3, 1.3))  # 60 dB in so many seconds
        echoes = signal.lfilter([0.3, 0.7], [1, -lasting], powers, axis=0) * (1 - lasting)
        echoes *= _colour(2, rng) * gain(rng.uniform(-2, 12)) * (1 + self._beating(rng) / 2) ** 2
        heard = self._sum(powers, echoes.astype(np.float32), rng)
        return heard * np.float32(loudness(powers) / loudness(heard))

    def _scene(self, scene: int, harsh: bool, rng: Random) -> tuple[Floats, Bytes, list[Phrase]]:
        is_speechless = rng.random() < 0.09
        rest = self._noise(is_speechless or rng.random() < 0.1, rng)
        if is_speechless:
            return rest, np.zeros((SCENE_ROWS, 3), np.int8), []
        has_talker = harsh and rng.random() < 0.25
        sparse = rng.random() < (0.6 if has_talker else 0.2)
        speech = self._voice(scene, 30 if sparse else 7, 60 if sparse else 200, rng)
        loud = harsh and rng.random() < 0.75
        rest *= gain(-(rng.triangular(0, 9, 28) if loud else rng.uniform(25, 75)))
        labels = speech.labels
        if has_talker:
            talker = self._voice(scene, 3, SCENE_ROWS, rng)
            rest = rest * gain(-12) + talker.powers * gain(-rng.triangular(1, 5, 18))
            labels = _with_talker(speech, talker)
        is_far = harsh and not has_talker and rng.random() < 0.45
        mixed = self._sum(
            self._far_away(speech.powers, rng) if is_far else speech.powers, rest, rng
        )
        if not has_talker and rng.random() < 0.14:
            mixed *= _gate(speech.phrases, rng)
        return mixed, labels, speech.phrases

    def batch(self, rng: Random, harshness: float = 1.0) -> Batch:
        """`harshness`, from 0 to 1, is the share of scenes that get their noise and masks."""
        batch = Batch(
            np.empty((SCENES, SCENE_ROWS, BANDS), np.int8),
            np.empty((SCENES, SCENE_ROWS // ROWS_A_FRAME, 3), np.int8),
            [],
        )
        for scene in range(SCENES):
            harsh = rng.random() < harshness
            powers, labels, phrases = self._scene(scene, harsh, rng)
            levels = as_levels(powers * _microphone(rng))
            if harsh:
                _mask(levels, rng)
            batch.rows[scene] = np.rint(levels)
            batch.labels[scene] = labels[::ROWS_A_FRAME]
            batch.phrases.extend(phrases)
        return batch
