#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Measure kwsctl on arrays and over the device's own sound. It prints the tables of the docs."""

import argparse
import csv
import json
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

Audio = NDArray[np.float64]
Spoken = list[tuple[float, float, str]]

RATE = 16000
KWSCTL = Path(__file__).resolve().parents[2] / "build/kwsctl"
WHISPER = Path.home() / ".cache/kwsd/whisper/whisper-tiny"
LEVEL = -32  # of the person who talks over the device, in dBFS
TYPED = ("--keyword", "computer", "--keyword", "jarvis")
COMMANDS = {"down", "go", "left", "no", "off", "on", "right", "stop", "up", "yes"}


def wake_word_listeners(confirmer: Path) -> dict[str, tuple[str, ...]]:
    """The flags of each way to hear the wake words."""
    return {
        "`wake-words`": ("--model", "wake-words", "--confirmer", "none"),
        "Typed": (*TYPED, "--confirmer", "none"),
        "Typed and confirmed": (*TYPED, "--confirmer", str(confirmer)),
    }


def print_head(*cells: str) -> None:
    print("|", " | ".join(cells), "|")
    print("| --- |" + " ---: |" * (len(cells) - 1))


def print_row(name: str, scores: Iterable[Iterable[int]]) -> None:
    print("|", " | ".join([name, *("; ".join(map(str, pair)) for pair in scores)]), "|", flush=True)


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


def loudest(audio: Audio) -> float:
    """The RMS of its loudest 300 ms."""
    span = RATE * 3 // 10
    energy = np.cumsum(np.pad(audio**2, (1, span)))
    return float(np.sqrt((energy[span:] - energy[:-span]).max() / span))


def at_level(audio: Audio, decibels: float) -> Audio:
    return np.asarray(audio * 10 ** (decibels / 20) / loudest(audio))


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


def arrays(
    material: Material, words: list[tuple[str, Audio]], seconds: int
) -> Iterator[tuple[str, list[Audio], Spoken]]:
    rng = np.random.default_rng(1)
    noise, rooms = material.noise(), material.rooms()
    track, spoken = lay_out(words, seconds, -26)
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
    microphones = [lay_out(words, seconds, -26, room)[0] + bed(noise, -10) for room in rooms[:4]]
    yield "Four microphones, each with its own room and noise at 10 dB", microphones, spoken


def compare(channels: list[Audio], spoken: Spoken, *flags: str) -> list[tuple[int, ...]]:
    """The scores of the best single channel, and of all together."""
    best = min(tuple(score(detect([channel], *flags), spoken)) for channel in channels)
    return [best, tuple(score(detect(channels, *flags), spoken))]


def measure_arrays(material: Material, confirmer: Path) -> None:
    print_head("Of 300 commands: missed; wrong events", "Best single channel", "`auto`")
    for name, channels, spoken in arrays(material, material.commands(), 3):
        print_row(name, compare(channels, spoken))

    print()
    print_head("Of 100 wake words, on those four microphones", "Best single channel", "`auto`")
    *_, (_, channels, spoken) = arrays(material, material.wake_words(), 4)
    for name, flags in wake_word_listeners(confirmer).items():
        print_row(name, compare(channels, spoken, *flags))


def playback(material: Material, delay: float) -> Iterator[tuple[Audio, Audio, Audio, Spoken]]:
    """For each room: the person, the echo, and the reference."""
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
        yield person, echo, played, spoken


def measure_echo(material: Material, confirmer: Path, delay: float) -> None:
    listeners = wake_word_listeners(confirmer)
    totals: dict[str, NDArray[np.int64]] = {}
    for person, echo, played, spoken in playback(material, delay):
        # As a word's level is that of its loudest 300 ms, so here is that of 3 s of playback.
        level = np.median([loudest(part) for part in np.array_split(echo, len(echo) // RATE // 3)])
        alike = echo * 10 ** ((10 + LEVEL) / 20) / level
        rows = {
            "Nothing plays": [person],
            "Echo 10 dB louder at its peaks": [person + alike],
            "At its peaks, with `reference-channel`": [person + alike, played],
            "Echo 10 dB louder on average": [person + echo],
            "On average, with `reference-channel`": [person + echo, played],
        }
        for name, channels in rows.items():
            reference = ("--reference-channel", "2") if len(channels) == 2 else ()
            scores = [score(detect(channels, *f, *reference), spoken) for f in listeners.values()]
            totals[name] = totals.get(name, 0) + np.array(scores)
    print_head("Of 100 wake words: missed; self-wakes and other wrong events", *listeners)
    for name, row in totals.items():
        print_row(name, row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["arrays", "echo"])
    parser.add_argument("data", type=Path, help="the folder of packs")
    parser.add_argument("--tuning", action="store_true", help="use other recordings than the docs")
    parser.add_argument("--delay", type=float, default=0.04, help="of playback, in seconds")
    parser.add_argument("--confirmer", type=Path, default=WHISPER, help="its model's folder")
    arguments = parser.parse_args()
    material = Material(arguments.data, arguments.tuning)
    if arguments.table == "arrays":
        measure_arrays(material, arguments.confirmer)
    else:
        measure_echo(material, arguments.confirmer, arguments.delay)


if __name__ == "__main__":
    main()
