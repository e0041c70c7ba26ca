# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Mixes voices into scenes with a room, noise and a second talker, on the training's device.

Every frame is labelled with the nearest voice: the phrase's, or in a long pause the talker's.
Noise, music and a crowd are labelled as no phoneme, however loud they are.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .. import ROW_HOP, Floats, Random, Samples, microphone
from ..acoustics import ROOM_SAMPLES
from ..device import DEVICE, on_device
from ..levels import gain
from ..recordings import SPEECH_RMS
from . import BLANK, DELAY, ROWS_A_FRAME, SYMBOLS, UNKNOWN, VOWELS, hearing
from .speech import VOICE_ROWS, Phrase, Speech, Voices, levels, variances

SCENE_ROWS = 368  # fewer than a voice has, so that it can be hurried
TALKED_OVER, SPEECHLESS = 0.27, 0.07  # shares of the scenes
TALKER_HEARD = (3, 16)  # rows before and after a phrase, from which on it is
# How much of a slower tempo goes into each label's rows. A call draws its vowels out.
_GIVE = np.array([0.3 if n == BLANK else 1 if n in VOWELS else 0.5 for n in range(len(SYMBOLS))])


class Batch(NamedTuple):
    rows: Tensor  # [scenes, rows, bands]
    labels: Tensor  # [scenes, frames, questions]
    unaligned: list[Phrase] | None


class Surroundings(NamedTuple):
    rooms: Tensor  # [n, samples]
    noises: Tensor  # rows of samples, each noise with as many as a voice has
    lures: Floats  # how much each noise sounds like a voice

    @staticmethod
    def of(rooms: Sequence[Floats], noises: Samples) -> "Surroundings":
        responses = np.stack([np.pad(room, (0, ROOM_SAMPLES - len(room))) for room in rooms])
        rows = torch.from_numpy(noises).view(-1, ROW_HOP).to(DEVICE)
        return Surroundings(on_device(responses), rows, np.ones(len(noises), np.float32))


def _each(values: np.typing.ArrayLike) -> Tensor:
    """A factor for each scene."""
    return on_device(np.asarray(values, np.float32))[:, None, None]


def _wander(count: int, rows: int, spread: Floats, rng: Random) -> Tensor:
    """Factors [count, VOICE_ROWS] around 1 that take about `rows` to change."""
    knots = on_device(spread[:, None] * rng.standard_normal((count, VOICE_ROWS // rows)))
    return functional.interpolate(knots[:, None], VOICE_ROWS, mode="linear")[:, 0].exp()


def _times(voices: Voices, rng: Random) -> Tensor:
    """The row of its scene [voices, 1 + VOICE_ROWS] at which each row of a voice starts."""
    count = len(voices.audio)
    changed = rng.random(count) < 0.65
    slower = _each(changed * rng.triangular(-0.3, 0.1, 0.75, count))[:, 0]
    give = on_device(_GIVE)[(voices.labels[..., 0].long().clamp(min=0) + 1) // 2]
    lasting = (slower * give).exp() * _wander(count, 8, 0.2 * changed, rng)
    times = functional.pad(lasting.cumsum(dim=1), (1, 0))
    return times * (SCENE_ROWS / times[:, -3, None]).clamp(min=1)


def _places(times: Tensor) -> Tensor:
    """The inverse: for each row of a scene, where its voice is. That may be between two rows."""
    row = torch.arange(SCENE_ROWS, device=DEVICE).repeat(len(times), 1).float()
    before = torch.searchsorted(times, row, right=True) - 1
    return before + (row - times.gather(1, before)) / times.diff().gather(1, before)


def _spread(marks: Tensor, before: int, after: int) -> Tensor:
    padded = functional.pad(marks.float(), (after, before))
    return functional.max_pool1d(padded, before + 1 + after, 1) > 0


def _gates(sounding: Tensor, rng: Random) -> Tensor:
    """Digital silence between the phrases, as a noise gate leaves. Some gates open late."""
    late = ~_spread(~sounding, 0, int(rng.choice([0, 0, 4, 7, 9])))
    return _spread(late, 0, int(rng.integers(8)))


def _with_talker(labels: Tensor, sounding: Tensor, talker: Tensor) -> Tensor:
    between = talker.masked_fill(_spread(sounding, *TALKER_HEARD)[..., None], UNKNOWN)
    return torch.where(labels[..., :1] != BLANK, labels, between)


def _masked(rows: Tensor, share: float, rng: Random) -> Tensor:
    sources, during, bands = map(on_device, microphone.masks(len(rows), SCENE_ROWS, share, rng))
    means = (rows * during).sum(dim=1, keepdim=True) / during.sum(dim=1, keepdim=True).clamp(min=1)
    return torch.where(during & bands, means.round(), rows).take_along_dim(sources, dim=1)


def _through_microphones(frames: Tensor, rng: Random) -> Tensor:
    """The bands' powers, at any level. Some inputs are overdriven."""
    count = len(frames)
    limits = _each(np.where(rng.random(count) < 0.04, rng.uniform(0.8, 3, count), 99) * SPEECH_RMS)
    powers = hearing.band_powers(frames.clamp_(-limits, limits), hearing.other_mouths(count, rng))
    level = gain(rng.triangular(-32, 0, 16, (count, 1, 1)))
    return powers * on_device(microphone.responses(count, rng) * level)


class Scenes:
    def __init__(self, speech: Speech, surroundings: Surroundings) -> None:
        self._speech, self._lures = speech, np.cumsum(surroundings.lures)
        self._rooms, self._noises = surroundings.rooms, surroundings.noises

    def _stretches(self, luring: Floats, rng: Random) -> Tensor:
        """Of noise, from any row on. `luring` is each one's chance to be drawn by its lure."""
        count = len(luring)
        lures = np.searchsorted(self._lures, rng.random(count) * self._lures[-1])
        noises = np.where(rng.random(count) < luring, lures, rng.choice(len(self._lures), count))
        rows = on_device(rng.integers(VOICE_ROWS, size=(count, 1)))
        rows = (rows + torch.arange(VOICE_ROWS, device=DEVICE)) % VOICE_ROWS
        return self._noises[on_device(VOICE_ROWS * noises[:, None]) + rows].float()

    def _noise(self, decibels: Floats, luring: Floats, rng: Random) -> Tensor:
        """Filtered, and often with a second one, so that no stretch sounds the same twice."""
        count = len(decibels)
        second = _each((rng.random(count) < 0.3) * rng.random(count))
        noise = self._stretches(luring, rng).addcmul_(self._stretches(0 * luring, rng), second)
        earlier = noise.flatten(1).roll(int(rng.integers(1, 4)), 1).view_as(noise)
        noise.addcmul_(earlier, _each(rng.uniform(-0.9, 0.6, count)))
        swelling = _wander(count, 25, 0.4 * (rng.random(count) < 0.3), rng)[..., None]
        level = variances(noise.flatten(1)).sqrt().clamp(min=1)[:, None, None]
        return noise.mul_(swelling * _each(SPEECH_RMS * gain(decibels / 2)) / level)

    def _in_rooms(self, audio: Tensor, chances: Floats, rng: Random) -> Tensor:
        """At the level of speech. The echoes of a voice's end come round to its start."""
        count, samples = len(audio), audio[0].numel()
        rooms = self._rooms[on_device(rng.integers(len(self._rooms), size=count))]
        dry = torch.eye(1, rooms.shape[1], device=DEVICE)
        rooms = torch.where(on_device(rng.random(count) < chances)[:, None], rooms, dry)
        spectra = torch.fft.rfft(audio.flatten(1)).mul_(torch.fft.rfft(rooms, samples))
        heard: Tensor = torch.fft.irfft(spectra).view_as(audio)
        return heard.mul_(SPEECH_RMS / levels(heard).amax(dim=1)[:, None, None])

    def _background(
        self, count: int, talked: int, spoken: int, harshness: float, rng: Random
    ) -> tuple[Tensor, Tensor]:
        """The frames of all but the phrases, and the labels of the first scenes' talkers."""
        scene = np.arange(count)
        loud = rng.random(count) < 0.75 * harshness
        under = np.where(loud, rng.triangular(0, 9, 28, count), rng.uniform(25, 75, count))
        under = (under + 12 * (scene < talked)) * (scene < spoken)
        audio = self._noise(-under, np.where(scene < spoken, 0.1, 0.7), rng)
        talkers = self._speech.voices(np.full(talked, VOICE_ROWS), np.full(talked, 3), rng)
        distances = _each(gain(-rng.triangular(1, 5, 18, talked) / 2))
        audio[:talked].addcmul_(
            self._in_rooms(talkers.audio, np.full(talked, 0.35), rng), distances
        )
        frames = audio.flatten(1).unfold(1, hearing.POINTS, ROW_HOP)[:, :SCENE_ROWS]
        return frames.contiguous(), talkers.labels[:, :SCENE_ROWS]

    def batch(self, count: int, rng: Random, harshness: float = 1.0) -> Batch:
        """The first scenes have a talker, and the last no speech. Less `harshness` spares some."""
        talked = max(round(count * TALKED_OVER * harshness), 1)
        spoken = count - round(count * SPEECHLESS)
        alone = np.arange(spoken) >= talked
        sparse = rng.random(spoken) < np.where(alone, 0.25, 0.65)
        voices = self._speech.voices(np.where(sparse, 60, 200), np.where(sparse, 30, 7), rng)
        heard = self._in_rooms(voices.audio, np.where(alone, 0.7, 0.3) * harshness, rng)

        # Only the voice changes its tempo. Slow noise would give the vowels away.
        times = _times(voices, rng)
        places = _places(times)
        frames, talkers = self._background(count, talked, spoken, harshness, rng)
        frames[:spoken] += hearing.frames_at(heard.flatten(1), (places * ROW_HOP).long())
        powers = _through_microphones(frames, rng)

        nearest = places.round().long()
        sounding = voices.sounding.gather(1, nearest)
        ungated = on_device(~alone | (rng.random(spoken) > 0.12))
        powers[:spoken] *= (_gates(sounding, rng) | ungated[:, None])[..., None]
        labels = voices.labels.take_along_dim(nearest[..., None], dim=1)
        labels[:talked] = _with_talker(labels[:talked], sounding[:talked], talkers)
        labels = functional.pad(labels, (0, 0, 0, 0, 0, count - spoken), value=BLANK)
        unaligned = voices.unaligned and [
            Phrase(voice, int(times[voice, start]), int(times[voice, end]), phones)
            for voice, start, end, phones in voices.unaligned
            if times[voice, end] < SCENE_ROWS - ROWS_A_FRAME * DELAY
        ]
        rows = _masked(hearing.to_rows(powers), harshness, rng)
        return Batch(rows, labels[:, ::ROWS_A_FRAME].long(), unaligned)
