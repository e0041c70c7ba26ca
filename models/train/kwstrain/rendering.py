# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Renders audio to front-end rows in several variants: other speakers, in other rooms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np

from . import RATE, ROW_HOP, Bytes, Floats, Random, acoustics, progress
from .banks import NOT_A_KEYWORD, Item
from .corpus import Audio, mentions
from .libkws import Frontend
from .music import Band
from .recordings import Clip, at_speech_level, word_bounds

CHILDREN = 0.15  # of the variants


class Renderer:
    def __init__(self, keywords: Sequence[str], rooms: Sequence[Clip], rng: Random) -> None:
        self._keywords, self._rooms, self._rng = keywords, rooms, rng
        self.rows = Frontend("logmel").rows

    def _variant(self, audio: Floats, lead: int = 0) -> tuple[Bytes, float]:
        """The rows of another speaker, after `lead` samples, and how much faster they go."""
        rng = self._rng
        child = rng.random() < CHILDREN
        speed = round(50 * (rng.uniform(1.2, 1.45) if child else rng.triangular(0.82, 1, 1.2))) / 50
        heard = acoustics.distort(acoustics.at_speed(audio, speed), self._rooms, rng)
        rows = self.rows(np.pad(heard, (lead, ROW_HOP)))
        if not child:
            return rows, speed
        # Children speak higher, but no faster.
        return rows[np.arange(0.5, len(rows) - 0.01, 1 / speed).astype(np.intp)], 1.0

    def words(self, clips: Sequence[Clip], total_weight: float, variants: float) -> Iterator[Item]:
        """Renders about `variants` of each clip; rare words get more of them, and more weight.

        Clips that are no keyword are told apart by the folder in their source.
        """
        keywords = self._keywords
        words = [
            clip.label if clip.label in keywords else str(PurePosixPath(clip.source).parent)
            for clip in clips
        ]
        counts = Counter(words)
        weights = np.array([counts[word] ** -(0.75 if word in keywords else 0.5) for word in words])
        weights /= weights.sum()
        for clip, weight in progress("rendering words", list(zip(clips, weights, strict=True))):
            keyword = keywords.index(clip.label) if clip.label in keywords else NOT_A_KEYWORD
            name = clip.label if clip.label in keywords else ""
            bounds = np.array(clip.bounds or word_bounds(clip.audio, name))
            copies = max(1, round(variants * weight * len(clips)))
            for _ in range(copies):
                lead = int(self._rng.integers(ROW_HOP, 2 * ROW_HOP))
                rows, speed = self._variant(clip.audio, lead)
                start, end = (bounds / speed + lead) / ROW_HOP
                yield Item(rows, total_weight * weight / copies, keyword, start, end)

    def talk(self, clips: Iterable[Clip], variants: int) -> Iterator[Item]:
        """A third of the variants are the recording as it is."""
        for clip in clips:
            said = sum(mentions(clip, [word]) << n for n, word in enumerate(self._keywords))
            for at in range(0, len(clip.audio), 40 * RATE):
                audio = clip.audio[at : at + 40 * RATE]
                for _ in range(variants):
                    plain = self._rng.random() < 1 / 3
                    rows = self.rows(at_speech_level(audio)) if plain else self._variant(audio)[0]
                    yield Item(rows, len(rows), said=said)

    def _events(self, sounds: Sequence[Clip]) -> Floats:
        """Short sounds with pauses between, each as loud as a word."""
        rng, parts = self._rng, list[Floats]()
        while sum(map(len, parts)) < acoustics.NOISE_SAMPLES:
            if sounds and rng.random() < 0.75:
                sound = sounds[rng.integers(len(sounds))].audio
                sound = acoustics.at_speed(sound, 2 ** rng.triangular(-0.6, 0, 0.6))
            else:
                sound = acoustics.swell(rng)
            pause = (int(rng.integers(RATE // 4, RATE)), 0)
            parts.append(np.pad(acoustics.distort(sound, self._rooms, rng), pause))
        return np.concatenate(parts)

    def noise(self, audio: Audio, talk: Sequence[Clip], count: int) -> Iterator[Item]:
        """Music, short sounds, recorded beds if there are any, and generated noise."""
        band, rng = Band(), self._rng
        for _ in progress("rendering noise", range(count)):
            kind = rng.random()
            if kind < 0.28:
                music = band.play(acoustics.NOISE_SAMPLES, rng)
                noise = acoustics.at_noise_level(acoustics.distort(music, self._rooms, rng))
            elif kind < 0.53:
                noise = self._events(audio.sounds)
            elif kind < 0.85 and audio.noise:
                speed = 2 ** rng.triangular(-1, 0, 1)
                bed = acoustics.excerpt(audio.noise, int(acoustics.NOISE_SAMPLES * speed), rng)
                noise = acoustics.at_noise_level(acoustics.at_speed(bed, speed))
            else:
                noise = acoustics.generated_noise(talk, rng)
            yield Item(self.rows(noise))
