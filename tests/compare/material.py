# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The audio that every engine hears, and what was said in it.

Each recording is a WAV file in a folder of the cache, whose name identifies it.
"""

import bisect
import csv
import json
import random
import shutil
import subprocess
import sys

import numpy as np
import soundfile
from cache import cached
from kwstrain import RATE
from kwstrain.libkws import to_pcm
from kwstrain.recordings import word_bounds
from kwstrain.streams import Spoken

SNR, NO_NOISE = 10, 200
CONDITIONS = ("noise", "room", "talker")
PARTS = {
    "test": ("speech/test.opus", "noise/eval.opus", "rooms/eval.flac"),
    "validation": ("speech/validation.opus", "noise/train.opus", "rooms/train.flac"),
}
COLLECTIONS = {
    "Picovoice": ("wakewords/computer-validation.opus", "wakewords/jarvis-validation.opus"),
    "Mycroft": ("phrases/validation.opus",),
}
# An event's time may lie this far outside the sentence that caused it, in seconds.
SLACK = 0.5


def with_indexes(*packs):
    return [path for pack in packs for path in (pack, pack.with_suffix(".tsv"))]


class Talk:
    """Read sentences, with their transcripts."""

    def __init__(self, pack):
        def decode(folder):
            with soundfile.SoundFile(folder / "audio.wav", "w", RATE, 1, "PCM_16") as out:
                for block in soundfile.blocks(pack, 60 * RATE, dtype="float32"):
                    out.write(to_pcm(block))
            shutil.copyfile(pack.with_suffix(".tsv"), folder / "audio.tsv")

        self.path = cached("talk", decode, *with_indexes(pack)) / "audio.wav"
        self.minutes = soundfile.info(self.path).duration / 60
        with self.path.with_suffix(".tsv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        self.starts = [int(row["start"]) / RATE for row in rows]
        self.texts = [row["label"] for row in rows]

    def first(self, minutes):
        if minutes >= self.minutes:
            return self.path

        def cut(folder):
            samples, _ = soundfile.read(self.path, minutes * 60 * RATE, dtype="int16")
            soundfile.write(folder / "audio.wav", samples, RATE)

        return cached("talk", cut, self.path.parent.name, minutes) / "audio.wav"

    def holding(self, phrase):
        return {n for n, text in enumerate(self.texts) if f" {phrase} " in f" {text} "}

    def around(self, event):
        return {bisect.bisect(self.starts, event.time + shift) - 1 for shift in (-SLACK, 0, SLACK)}

    def count_false(self, events):
        return sum(not self.around(event) & self.holding(event.keyword) for event in events)

    def count_missed(self, phrase, events):
        """The share of the sentences with this phrase that have no event."""
        said = self.holding(phrase)
        return len(said.difference(*map(self.around, events))) / len(said)

    def draw(self, count, words, letters):
        """Different runs of so many words, each with a number of letters in that range."""
        runs = {
            run
            for sentence in map(str.split, self.texts)
            for run in zip(*(sentence[n:] for n in range(words)), strict=False)
            if "".join(run).isalpha() and len("".join(run)) in letters
        }
        return [" ".join(run) for run in random.Random(1).sample(sorted(runs), count)]


class Takes:
    """One collection's recordings in each condition, mixed and scored by the external scorer."""

    def __init__(self, scorer, packs, talk, noise, rooms):
        self.scorer, self.packs = scorer, packs
        self.streams = {
            "noise": self.mix(SNR, noise),
            "room": self.mix(SNR, noise, rooms),
            "talker": self.mix(SNR, talk.path),
        }
        self.clean = self.mix(NO_NOISE, noise)
        with self.clean.with_suffix(".tsv").open(encoding="utf-8") as file:
            self.clips = [
                (float(a), float(b), word) for a, b, word in csv.reader(file, "excel-tab")
            ]
        self.words = sorted({word for *_, word in self.clips})

    def mix(self, snr, noise, rooms=None):
        def make(folder):
            options = ["--snr", str(snr), "--noise", noise, *(["--rooms", rooms] if rooms else [])]
            command = [sys.executable, self.scorer, "make", folder / "audio.wav"]
            subprocess.run([*command, *options, *self.packs], check=True)

        sources = with_indexes(*self.packs, noise, *([rooms] if rooms else []))
        return cached("stream", make, self.scorer, snr, *sources) / "audio.wav"

    def count(self, word):
        return sum(label == word for *_, label in self.clips)

    def missed(self, condition, events):
        """Percent, by word."""
        command = [sys.executable, self.scorer, "score"]
        command += [self.streams[condition].with_suffix(".tsv"), *self.words]
        lines = "".join(json.dumps(event._asdict()) + "\n" for event in events)
        score = subprocess.check_output(command, input=lines, text=True)
        return json.loads(score)["missed_percent_by_word"]

    def truth(self):
        """Each take, with the end of its word as found from its energy without the noise."""
        audio = np.asarray(soundfile.read(self.clean, dtype="float32")[0])
        for start, end, word in self.clips:
            _, last = word_bounds(audio[round(start * RATE) : round(end * RATE)], word)
            yield Spoken(word, start, end, start + last / RATE)


class Material:
    def __init__(self, data, scorer, part):
        speech, noise, rooms = (data / name for name in PARTS[part])
        self.talk = Talk(speech)
        self.takes = {
            name: Takes(scorer, [data / pack for pack in packs], self.talk, noise, rooms)
            for name, packs in COLLECTIONS.items()
        }
