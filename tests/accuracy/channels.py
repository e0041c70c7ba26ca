#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Measure kwsctl on arrays and over the device's own sound. It prints the tables of the docs."""

import argparse
import csv
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

Audio = NDArray[np.float64]
Spoken = list[tuple[float, float, str]]

RATE = 16000
KWSCTL = Path(__file__).resolve().parents[2] / "build/kwsctl"
LEVEL = -32  # of the person who talks over the device, in dBFS
COMMANDS = {"down", "go", "left", "no", "off", "on", "right", "stop", "up", "yes"}


@dataclass
class Material:
    """The recordings to report on or, for trying changes, others."""

    folder: Path
    tuning: bool

    def read(self, reported: str, tuning: str, most: int = 1000) -> list[tuple[str, Audio]]:
        path = self.folder / (tuning if self.tuning else reported)
        with path.with_suffix(".tsv").open(encoding="utf-8") as index:
            rows = list(csv.DictReader(index, delimiter="\t"))[:most]
        audio = soundfile.read(path, frames=int(rows[-1]["end"]))[0]
        return [(row["label"], audio[int(row["start"]) : int(row["end"])]) for row in rows]

    def rooms(self) -> list[Audio]:
        return [response for _, response in self.read("rooms/eval.flac", "rooms/train.flac", 10)]

    def talk(self) -> Audio:
        clips = self.read("speech/test.opus", "speech/validation.opus", 100)
        return np.concatenate([at_level(clip, -26) for _, clip in clips])

    def noise(self) -> Audio:
        clips = self.read("noise/eval.opus", "noise/train.opus")
        return np.concatenate([at_rms(clip, -26) for _, clip in clips])

    def commands(self) -> list[tuple[str, Audio]]:
        clips = self.read("mlperf/clips.flac", "commands/validation.opus", 2500)
        words = [clip for clip in clips if clip[0] in COMMANDS]
        return [words[n] for n in np.random.default_rng(1).permutation(len(words))[:300]]

    def wake_words(self) -> list[tuple[str, Audio]]:
        packs = [
            self.read(f"wakewords/{word}-validation.opus", f"wakewords/{word}-train.opus", 50)
            for word in ("computer", "jarvis")
        ]
        return [clip for pair in zip(*packs, strict=True) for clip in pair]


def at_rms(audio: Audio, decibels: float) -> Audio:
    return np.asarray(audio * 10 ** (decibels / 20) / np.sqrt(np.mean(audio**2)))


def at_level(audio: Audio, decibels: float) -> Audio:
    """Scaled by the RMS of its loudest 300 ms."""
    span = RATE * 3 // 10
    energy = np.cumsum(np.pad(audio**2, (1, span)))
    loudest = np.sqrt((energy[span:] - energy[:-span]).max() / span)
    return np.asarray(audio * 10 ** (decibels / 20) / loudest)


def reverberate(audio: Audio, response: Audio) -> Audio:
    count = len(audio) + len(response) - 1
    size = 1 << count.bit_length()
    return np.fft.irfft(np.fft.rfft(audio, size) * np.fft.rfft(response, size))[:count]


def lay_out(
    words: list[tuple[str, Audio]], seconds: int, decibels: float, room: Audio | None = None
) -> tuple[Audio, Spoken]:
    """One word every so many seconds, from the third second on."""
    track, spoken = np.zeros((len(words) * seconds + 7) * RATE), []
    for n, (label, clip) in enumerate(words):
        start = (2 + n * seconds) * RATE + n * 331 % 1600
        sound = at_level(clip if room is None else reverberate(clip, room), decibels)
        track[start : start + len(sound)] += sound
        spoken.append((start / RATE, (start + len(clip)) / RATE + 1, label))
    return track, spoken


def detect(channels: list[Audio], *flags: str) -> list[tuple[float, str]]:
    frames = np.clip(np.rint(np.stack(channels, 1) * 32768), -32768, 32767).astype("<i2")
    form = ["--format", "s16", "--rate", str(RATE), "--channels", str(len(channels))]
    command = [str(KWSCTL), "detect", "--json", *form, *flags, "-"]
    lines = subprocess.check_output(command, input=frames.tobytes()).splitlines()
    return [(event["time"], event["keyword"]) for event in map(json.loads, lines)]


def score(events: list[tuple[float, str]], spoken: Spoken) -> NDArray[np.int64]:
    """How many words were missed, and how many events were of no word."""
    heard = {
        word
        for word in spoken
        for time, name in events
        if word[0] <= time <= word[1] and name == word[2]
    }
    return np.array([len(spoken) - len(heard), len(events) - len(heard)])


def arrays(material: Material) -> Iterator[tuple[str, list[Audio], Spoken]]:
    rng = np.random.default_rng(1)
    words, noise, rooms = material.commands(), material.noise(), material.rooms()
    track, spoken = lay_out(words, 3, -26)
    time = np.arange(len(track)) / RATE

    def bed(sound: Audio, decibels: float) -> Audio:
        return np.resize(np.roll(sound, rng.integers(len(sound))), len(time)) * 10 ** (
            decibels / 20
        )

    crackle = rng.normal(0, 0.1, len(time)) * np.repeat(rng.random(len(time) // 800) < 0.2, 800)
    others = {
        "Beeps": 0.2 * np.sin(2 * np.pi * 1000 * time) * (time % 1 < 0.1),
        "Crackle": crackle,
        "Ambience and music": bed(noise, 0),
        "A talker": bed(material.talk(), 0),
    }
    for name, other in others.items():
        yield f"{name} on a second channel", [other, track + bed(noise, -30)], spoken
    microphones = [lay_out(words, 3, -26, room)[0] + bed(noise, -10) for room in rooms[:4]]
    yield "Four microphones, each with its own room and noise at 10 dB", microphones, spoken


def measure_arrays(material: Material) -> None:
    print("| Of 300 commands: missed; wrong events | Best single channel | `auto` |")
    for name, channels, spoken in arrays(material):
        best = min(tuple(score(detect([channel]), spoken)) for channel in channels)
        auto = score(detect(channels), spoken)
        print(f"| {name} | {best[0]}; {best[1]} | {auto[0]}; {auto[1]} |", flush=True)


def playback(material: Material, delay: float) -> Iterator[tuple[Audio, Audio, Audio, Spoken]]:
    """For each room: the person alone, with the echo, and the reference."""
    words, rooms = material.wake_words(), material.rooms()
    talk, noise = material.talk(), material.noise()
    for n, room in enumerate(rooms):
        person, spoken = lay_out(words[10 * n : 10 * n + 10], 8, LEVEL, rooms[n - 1])
        played = np.resize(np.roll(talk, -n * len(person)), len(person))
        # Between the person's words, the device says its own name in other voices.
        for m, (_, name) in enumerate(
            np.roll(np.array(words, object), 10, 0)[10 * n : 10 * n + 10]
        ):
            start, length = (6 + 8 * m) * RATE, min(len(name), 3 * RATE)
            played[start : start + length] = at_level(name, -26)[:length]
        played *= 2
        distorted = np.tanh(played / 0.5) * 0.5
        echo = np.pad(reverberate(distorted, room), (int(delay * RATE), 0))[: len(person)]
        echo = at_rms(echo, 10 + LEVEL)
        person += np.resize(np.roll(noise, -n * len(person)), len(person)) * 10 ** (-36 / 20)
        yield person, person + echo, played, spoken


def measure_echo(material: Material, delay: float) -> None:
    totals = np.zeros((3, 2), np.int64)
    for person, microphone, played, spoken in playback(material, delay):
        model = ("--model", "wake-words")
        totals[0] += score(detect([person], *model), spoken)
        totals[1] += score(detect([microphone], *model), spoken)
        totals[2] += score(detect([microphone, played], *model, "--reference-channel", "2"), spoken)
    print("| Of 100 wake words | Missed | Self-wakes and other wrong events |")
    for name, row in zip(
        ("Nothing plays", "No reference", "`reference-channel`"),
        totals,
        strict=True,
    ):
        print(f"| {name} | {row[0]} | {row[1]} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["arrays", "echo"])
    parser.add_argument("data", type=Path, help="the folder of packs")
    parser.add_argument("--tuning", action="store_true", help="use other recordings than the docs")
    parser.add_argument("--delay", type=float, default=0.04, help="of playback, in seconds")
    arguments = parser.parse_args()
    material = Material(arguments.data, arguments.tuning)
    if arguments.table == "arrays":
        measure_arrays(material)
    else:
        measure_echo(material, arguments.delay)


if __name__ == "__main__":
    main()
