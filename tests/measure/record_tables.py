# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Where `kwsctl record` ends a request that follows a wake word."""

import subprocess
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import corpora
import numpy as np
from kwsctl import Kwsctl
from kwstrain import RATE, Floats, amplitude, streams
from kwstrain.libkws import to_pcm
from kwstrain.recordings import FRAME, at_speech_level, frame_power, sounding, word_bounds
from markdown import print_table
from material import HISS_DBFS, Material

LONGEST_REQUEST, MUSIC_MINUTES = 15, 10
LEAD = RATE * 3 // 2
# A recording is whole if it lacks no more than this of the request's fading end.
SLACK = 0.05


class Condition(NamedTuple):
    name: str
    chime: bool = False
    request_db: float = 0
    music_db: float | None = None


CONDITIONS = [
    Condition("Quiet"),
    Condition("A chime after the wake word", chime=True),
    Condition("The request 15 dB softer", request_db=-15),
    Condition("Music 10 dB under the speech", music_db=-10),
]


class Scene(NamedTuple):
    audio: Floats
    keyword: tuple[int, int]
    request_end: int


def trim(audio: Floats) -> tuple[Floats, int]:
    """From the first sound on, and where the last ends. A click is too short to count."""
    # Pre-emphasis keeps hum out, and weak fricatives in.
    power = frame_power(audio[1:] - np.float32(0.7) * audio[:-1])
    loud = power > max(power.max() * amplitude(-35) ** 2, 10 * np.percentile(power, 10))
    lasting = np.flatnonzero(np.convolve(loud, np.ones(5), "valid") == 5)
    return audio[lasting[0] * FRAME :], int(lasting[-1] + 5 - lasting[0]) * FRAME


def chime(rng: np.random.Generator) -> Floats:
    """One to three notes, each a beep or a bell."""
    time = np.arange(int(rng.uniform(0.1, 0.3) * RATE)) / RATE
    decay, overtone = rng.choice([0, 12]), rng.choice([0, 0.4])
    turns = [2 * np.pi * pitch * time for pitch in rng.uniform(400, 1600, rng.integers(1, 4))]
    notes = [(np.sin(turn) + overtone * np.sin(2 * turn)) * np.exp(-decay * time) for turn in turns]
    return at_speech_level(np.concatenate(notes).astype(np.float32))


def scenes(
    keywords: Sequence[Floats], requests: Sequence[Floats], music: Floats, condition: Condition
) -> Iterator[Scene]:
    rng = np.random.default_rng(1)

    def pause(least: float, most: float) -> Floats:
        return np.zeros(int(rng.uniform(least, most) * RATE), np.float32)

    for number, whole in enumerate(requests):
        request, length = trim(at_speech_level(whole) * amplitude(condition.request_db))
        called = np.concatenate([np.zeros(LEAD, np.float32), keywords[number % len(keywords)]])
        between = [pause(0.2, 0.5), chime(rng)] if condition.chime else []
        before = np.concatenate([called, *between, pause(0.2, 1.5)])
        audio = np.concatenate([before, request[: length + RATE], pause(2, 2)])
        audio += rng.standard_normal(len(audio), np.float32) * amplitude(HISS_DBFS)
        if condition.music_db is not None:
            start = rng.integers(len(music) - len(audio))
            audio += music[start : start + len(audio)] * amplitude(condition.music_db)
        yield Scene(audio, (LEAD, len(called)), len(before) + length)


def gather(material: Material) -> tuple[list[Floats], list[Floats], Floats]:
    """The wake words, the requests and the music."""
    takes = [at_speech_level(clip.audio) for clip in material.clips(material.collections[0])]
    keywords = [take[slice(*word_bounds(take))] for take in takes]
    requests = [
        c.audio for c in material.clips("requests") if len(c.audio) < LONGEST_REQUEST * RATE
    ]
    tracks = corpora.read_music(material.given["music"], MUSIC_MINUTES)
    return keywords, requests, streams.background(sounding(tracks))


def print_record(material: Material, kwsctl: Kwsctl) -> None:
    if not material.given["music"]:
        return
    keywords, requests, music = gather(material)
    rows = []
    for condition in CONDITIONS:
        lags = []
        for scene in scenes(keywords, requests, music, condition):
            command = [kwsctl.build / "tests/measure/find-end", *map(str, scene.keyword)]
            end = subprocess.check_output(command, input=to_pcm(scene.audio).tobytes())
            lags.append((int(end) - scene.request_end) / RATE)
        cut, late = sum(lag < -SLACK for lag in lags), sum(lag > 1 for lag in lags)
        rows.append([condition.name, len(lags) - cut - late, cut, late, f"{np.median(lags):.2f} s"])
    head = [f"Of {len(requests)} requests", "Whole, and ended within 1 s", "Cut", "Ended later"]
    print_table([*head, "Median wait"], rows)
