# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A build's kwsctl: audio in, events and CPU time out."""

import functools
import json
import platform
import resource
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cache import CACHE
from kwstrain import RATE, TrainingError, say
from kwstrain.libkws import BUILD, PROJECT, Event, to_pcm


class Run(NamedTuple):
    events: list[Event]
    seconds: float  # of CPU
    counters: dict[str, int] | None = None


def download_whisper():
    command = [
        PROJECT / "daemon/confirmer/kwsd-confirmer-download",
        "--into",
        CACHE / "whisper",
        "tiny",
    ]
    return Path(subprocess.check_output(command, text=True).strip())


def cpu_model():
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Kwsctl:
    def __init__(self, build=BUILD, phoneme_model=None, whisper="none"):
        self.build, self.phoneme_model = build, phoneme_model
        # Each way to listen, and its --confirmer.
        self.stages = {"alone": "none"} | ({} if whisper == "none" else {"confirmed": whisper})
        self.rating, self.listen = functools.cache(self.rating), functools.cache(self.listen)

    def call(self, *arguments, pcm=b""):
        """The lines of its standard output, and those of its standard error."""
        done = subprocess.run([self.build / "kwsctl", *arguments], input=pcm, capture_output=True)
        errors = done.stderr.decode()
        if done.returncode:
            raise TrainingError(f"kwsctl {arguments[0]} ended with {done.returncode}: {errors}")
        return done.stdout.splitlines(), errors.splitlines()

    def detect(self, audio, *flags, confirmer="none"):
        """`audio` is a file, or a list of channels. The time includes the confirmer's."""
        source, pcm, before = [audio], b"", children_seconds()
        if isinstance(audio, list):
            source = ["--format=S16_LE", f"--rate={RATE}", f"--channels={len(audio)}", "-"]
            pcm = to_pcm(np.stack(audio, 1)).tobytes()
        flags = ["--json", "--stats", "--backend=cpu", f"--confirmer={confirmer}", *flags]
        lines, (*warnings, counters) = self.call("detect", *flags, *source, pcm=pcm)
        # A confirmer that fails is only a warning to kwsctl, but would spoil the figures.
        if any("confirmer" in warning for warning in warnings):
            raise TrainingError("\n".join(warnings))
        for warning in warnings:
            say(warning)
        events = [Event(line["keyword"], line["time"]) for line in map(json.loads, lines)]
        return Run(events, children_seconds() - before, json.loads(counters))

    def rating(self, phrase):
        return json.loads(self.call("keyword", "--json", phrase)[0][0])

    def is_too_short(self, phrase):
        return self.rating(phrase)["quality"] == "too short"

    def typed(self, phrases):
        """Their flags. A phrase that is too short needs a threshold, and gets its default."""
        flags = [f"--model={self.phoneme_model}"] if self.phoneme_model else []
        for phrase in filter(self.is_too_short, phrases):
            flags.append(f"--threshold={phrase}={self.rating(phrase)['threshold']}")
        return flags + [f"--keyword={phrase}" for phrase in phrases]

    def listen(self, stage, path, phrases):
        """For all these phrases at once, so they compete."""
        return self.detect(path, *self.typed(phrases), confirmer=self.stages[stage])
