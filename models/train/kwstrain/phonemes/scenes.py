# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Lays phrases into scenes with pauses, a room, noise and a second talker.

Every frame is labelled with the nearest voice: the phrase's, or in a long pause the talker's.
Noise, music and a crowd are labelled as no phoneme, however loud they are.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import ROW_HOP, Bytes, Floats, Random, Samples, acoustics, amplitude, microphone
from ..levels import gain, to_power, to_rows
from ..libkws import from_pcm
from ..recordings import Clip, at_speech_level
from . import BLANK, ROWS_A_FRAME, UNKNOWN
from .sounds import Utterance, rows_of

SCENES = 40
# In rows.
SCENE_ROWS = 400
LONGEST_PHRASE = 330
TALKER_HEARD_AFTER = 16
FADE = np.linspace(0, 1, ROW_HOP // 2, dtype=np.float32)


class Piece(NamedTuple):
    """What lies between two pauses of an utterance, in rows."""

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


class Scene(NamedTuple):
    audio: Floats
    labels: Bytes  # [rows, questions]
    phrases: list[Phrase]


class Batch(NamedTuple):
    rows: Bytes  # [scenes, rows, bands]
    labels: Bytes  # [scenes, frames, questions]
    phrases: list[Phrase]


def _without_silence(samples: Samples, start: int, end: int) -> tuple[int, int]:
    """A step takes as long for silence as for speech, and teaches less."""
    end = min(end, len(samples) // ROW_HOP)
    rows = np.diff(from_pcm(samples[start * ROW_HOP : end * ROW_HOP]).reshape(-1, ROW_HOP))
    levels = np.einsum("ij,ij->i", rows, rows)
    sounding = np.flatnonzero(levels >= levels.max() / 2000)
    return max(start, start + sounding[0] - 4), min(end, start + sounding[-1] + 6)


def _gate(scene: Scene, rng: Random) -> Floats:
    """Digital silence between the phrases, as a noise gate leaves. Some gates open late."""
    gate = np.zeros(len(scene.labels), np.float32)
    late = rng.choice([1, 9])
    for _, start, end, _ in scene.phrases:
        gate[start + rng.integers(late) : end + rng.integers(-3, 8)] = 1
    return np.repeat(gate, ROW_HOP)


def _with_talker(speech: Scene, talker: Scene) -> Bytes:
    labels = talker.labels.copy()
    for _, start, end, _ in speech.phrases:
        labels[max(start - 3, 0) : end + TALKER_HEARD_AFTER] = UNKNOWN
    spoken = speech.labels[:, 0] != BLANK
    labels[spoken] = speech.labels[spoken]
    return labels


def _between(rows: Bytes, places: Floats) -> Floats:
    """The powers at `places`, which may lie between two rows."""
    below, share = places.astype(np.intp), (places % 1)[:, None]
    levels = rows[below] * (1 - share) + rows[np.minimum(below + 1, len(rows) - 1)] * share
    return to_power(np.rint(levels).astype(np.int8))


def _silence(rows: int) -> Scene:
    return Scene(np.zeros(rows * ROW_HOP, np.float32), np.zeros((rows, 3), np.int8), [])


class Scenes:
    def __init__(
        self,
        pieces: Sequence[Piece],
        shares: dict[str, float],
        rooms: Sequence[Clip],
        noises: Samples,
        lures: Floats,
    ) -> None:
        """`lures` says how much each noise sounds like a voice."""
        self._pieces, self._rooms = pieces, rooms
        self._noises, self._lures = noises, np.cumsum(lures)
        self._odds = np.cumsum(
            [shares.get(piece.utterance.corpus, 1.0) * len(piece.phones) ** 0.3 for piece in pieces]
        )

    def _phrase(
        self, wanted: int, room: int, rng: Random
    ) -> tuple[Floats, Bytes, tuple[int, ...]] | None:
        """One or more neighbouring pieces, in some voice, in `room` rows or fewer."""
        at = int(np.searchsorted(self._odds, rng.random() * self._odds[-1]))
        utterance, start, end, phones, labels = self._pieces[at]
        if end - start > 1.1 * room:
            return None
        for following in self._pieces[at + 1 : at + 8]:
            joins = following.utterance is utterance and following.start == end
            if not joins or following.end - start > min(wanted, room):
                break
            end, phones = following.end, phones + following.phones
        start, end = _without_silence(utterance.samples, start, end)
        child, other = rng.uniform(1.15, 1.36), rng.uniform(0.86, 1.15)
        speed = child if (kind := rng.random()) < 0.1 else other if kind < 0.7 else 1
        if not 2 * len(phones) + 4 < (end - start) / speed < room:
            return None
        audio = from_pcm(utterance.samples[start * ROW_HOP : end * ROW_HOP])
        audio[: len(FADE)] *= FADE
        audio[-len(FADE) :] *= FADE[::-1]
        audio = acoustics.at_speed(audio, speed)
        rows = len(audio) // ROW_HOP
        places = start + ((np.arange(rows) + 0.5) * (end - start) / rows).astype(int)
        return at_speech_level(audio), labels[places], phones

    def _voice(self, rows: int, pause: int, wanted: int, rng: Random) -> Scene:
        """Phrases of about `wanted` rows, with about `pause` rows between them."""
        voice = _silence(rows)
        at = 0 if rng.random() < 0.4 else int(rng.integers(5 * pause))
        for _ in range(16):
            # The network answers late, so the scene's end stays free.
            if drawn := self._phrase(int(rng.integers(wanted)), rows - 16 - at, rng):
                audio, labels, phones = drawn
                voice.audio[at * ROW_HOP :][: len(audio)] = audio * amplitude(rng.uniform(-2, 2))
                voice.labels[at : at + len(labels)] = labels
                voice.phrases.append(Phrase(0, at, at + len(labels), phones))
                at += len(labels) + 3 + int(rng.exponential(pause))
        return voice

    def _noise(self, rows: int, luring: bool, rng: Random) -> Floats:
        lure = np.searchsorted(self._lures, rng.random() * self._lures[-1])
        samples = self._noises[lure if luring else rng.integers(len(self._noises))]
        noise = from_pcm(np.resize(np.roll(samples, rng.integers(len(samples))), rows * ROW_HOP))
        # A random tilt, so that the same stretch never sounds the same.
        tilt = np.float32(rng.uniform(-0.9, 0.6))
        return acoustics.at_noise_level(noise + tilt * np.roll(noise, rng.integers(1, 4)))

    def _in_room(self, audio: Floats, rng: Random) -> Floats:
        if rng.random() < 0.55:
            heard = acoustics.in_measured_room(audio, self._rooms, rng)
        else:
            heard = acoustics.in_room(audio, rng)
        return at_speech_level(heard[: len(audio)])

    def _scene(self, rows: int, harsh: bool, rng: Random) -> Scene:
        is_speechless = rng.random() < 0.08
        rest = self._noise(rows, is_speechless or rng.random() < 0.1, rng)
        if is_speechless:
            return _silence(rows)._replace(audio=rest)
        has_talker = harsh and rng.random() < 0.27
        sparse = rng.random() < (0.6 if has_talker else 0.2)
        scene = self._voice(rows, 30 if sparse else 7, 60 if sparse else 200, rng)
        loud = harsh and rng.random() < 0.75
        rest *= amplitude(-(rng.triangular(0, 9, 28) if loud else rng.uniform(25, 75)))
        audio = scene.audio
        if has_talker:
            talker = self._voice(rows, 3, rows, rng)
            rest *= amplitude(-12)
            audio = audio + talker.audio * amplitude(-rng.triangular(2, 7, 18))
            scene = scene._replace(labels=_with_talker(scene, talker))
        if harsh and rng.random() < (0.3 if has_talker else 0.68):
            audio = self._in_room(audio, rng)
        audio = audio + rest
        if rng.random() < 0.04:
            limit = np.abs(audio).max() * rng.uniform(0.2, 0.7)
            audio = np.clip(audio, -limit, limit)
        if not has_talker and rng.random() < 0.14:
            audio *= _gate(scene, rng)
        return scene._replace(audio=audio)

    def batch(self, rng: Random, harshness: float = 1.0) -> Batch:
        """`harshness`, from 0 to 1, is the share of scenes that get their noise and masks."""
        powers, labels, phrases = [], [], []
        for number in range(SCENES):
            harsh = rng.random() < harshness
            # Keywords are said more slowly than books are read.
            tempo = rng.uniform(0.58, 1.1) if rng.random() < 0.4 else 1
            scene = self._scene(int(SCENE_ROWS * tempo) + 1, harsh, rng)
            places = tempo * np.arange(SCENE_ROWS, dtype=np.float32)
            powers.append(_between(rows_of(scene.audio), places))
            labels.append(scene.labels[np.rint(places[::ROWS_A_FRAME]).astype(int)])
            phrases += [
                Phrase(number, int(start / tempo), int(end / tempo), phones)
                for _, start, end, phones in scene.phrases
            ]
        # The tempo and the warp blur the rows. They meet the noise too, and many scenes stay sharp,
        # or else the network would take sharp speech, which all real speech is, for noise.
        heard = microphone.warp(np.stack(powers), 0.12, rng) * microphone.responses(SCENES, rng)
        rows = to_rows(heard * gain(rng.triangular(-32, 0, 16, (SCENES, 1, 1))))
        return Batch(microphone.mask(rows, harshness, rng), np.stack(labels), phrases)
