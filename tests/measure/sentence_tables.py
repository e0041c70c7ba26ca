# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Sentences with slots: recorded coffee orders, and an oven's commands in synthetic voices."""

import io
import json
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import corpora
import numpy as np
import soundfile
import soxr
from cache import Recording
from kwsctl import Kwsctl
from kwstrain import RATE, amplitude, say
from kwstrain.libkws import PROJECT
from kwstrain.recordings import Clip, at_speech_level
from markdown import print_table
from material import Material

OVEN = PROJECT / "docs/examples/oven.yaml"
WAKE = "hey oven"
LOUDEST, PAUSE = 2048, 3 * RATE // 2  # samples
VOICES = {"validation": ("awb", "kal16"), "test": ("rms", "slt")}  # Flite's
READ_SENTENCES = 300
# Each is near one of the oven's sentences, and must not be taken for it.
OUTSIDE = [
    *(f"set a timer for {minutes} minutes" for minutes in (0, 65, 70, 80, 90, 95, 100, 120)),
    *(f"set a timer for {span}" for span in ("5 hours", "10 seconds", "2 hours", "45 seconds")),
    *(f"heat the oven to {degrees} degrees" for degrees in (20, 175, 300, 350, 425)),
    "set a timer for 5 minutes and 30 seconds",
    "set a timer",
    "add 5 minutes to the timer",
    "set an alarm for 7 thirty",
    "cancel the timer for 10 minutes",
    "do not turn on the light",
    "don't stop the timer",
    "start the timer",
    "turn on the fan",
    "turn off the oven",
    "is the light on",
    "what time is it",
    "start",
]

Answer = dict[str, Any]


def peak_power(audio: np.ndarray) -> float:
    energy = np.cumsum(np.pad(audio.astype(float) ** 2, (1, LOUDEST)))
    return max((energy[LOUDEST:] - energy[:-LOUDEST]).max(), 1e-9)


def in_noise(
    material: Material,
    name: str,
    clips: Callable[[], Sequence[Clip]],
    snr: int,
    *sources: Any,
    beds: str = "noise",
) -> Recording:
    """As in Picovoice's benchmark, `snr` compares the loudest 128 ms of a clip and of its noise."""

    def mix() -> tuple[np.ndarray, list[tuple[str, float, float, float]]]:
        noise = np.concatenate([clip.audio for clip in material.clips(beds)])
        rng, parts, truth, end = np.random.default_rng(1), [], [], 0.0
        for clip in clips():
            speech = np.pad(at_speech_level(clip.audio), (RATE // 2, PAUSE))
            bed = noise[rng.integers(len(noise) - len(speech)) :][: len(speech)]
            gain = np.sqrt(peak_power(speech) / peak_power(bed)) * amplitude(-snr)
            parts.append(speech + np.float32(gain) * bed)
            start, end = end, end + len(speech) / RATE
            truth.append((clip.label, start, end, end))
        return np.concatenate(parts), truth

    return material.record(name, mix, [beds], snr, material.part, clips, peak_power, *sources)


def listen(kwsctl: Kwsctl, stage: str, recording: Recording, *flags: str) -> list[list[Answer]]:
    """The sentences that were understood in each clip."""
    flags = ("--json", f"--confirmer={kwsctl.stages[stage]}", *kwsctl.typed(()), *flags)
    lines, warnings = kwsctl.call("detect", *flags, recording.path)
    for warning in warnings:
        say(warning)
    answers = [answer for answer in map(json.loads, lines) if answer.get("intent")]
    return [
        [answer for answer in answers if clip.start <= answer["start"] < clip.end]
        for clip in recording.truth
    ]


def has_slots(answer: Answer, label: str) -> bool:
    labelled = (pair.partition("=")[::2] for pair in label.split(";"))
    return all(str(answer["slots"].get(name)) == value.strip() for name, value in labelled)


def judge(recording: Recording, heard: list[list[Answer]]) -> list[str]:
    """How many clips are right and how many wrong. The others were not understood."""
    verdicts = [
        all(has_slots(answer, clip.label) for answer in answers)
        for clip, answers in zip(recording.truth, heard, strict=True)
        if answers
    ]
    return [share(verdicts.count(verdict), len(heard)) for verdict in (True, False)]


def share(count: int, whole: int) -> str:
    return f"{100 * count / whole:.0f}% ({count})"


def print_rows(kwsctl: Kwsctl, rows: list[list[str]]) -> None:
    head = [f"{stage.title()}: {kind}" for stage in kwsctl.stages for kind in ("right", "wrong")]
    print_table(["", "Clips", *head], rows)


def row(kwsctl: Kwsctl, title: str, recording: Recording, *flags: str) -> list[str]:
    cells = [judge(recording, listen(kwsctl, stage, recording, *flags)) for stage in kwsctl.stages]
    return [title, str(len(recording.truth)), *(cell for pair in cells for cell in pair)]


def row_outside(kwsctl: Kwsctl, title: str, recording: Recording, *flags: str) -> list[str]:
    cells = [title, str(len(recording.truth))]
    for stage in kwsctl.stages:
        heard = listen(kwsctl, stage, recording, *flags)
        cells += ["", share(sum(map(bool, heard)), len(heard))]
    return cells


def orders(material: Material, snr: int, beds: str = "noise") -> Recording:
    """Settings are chosen on every other order, and tested on the rest."""
    pack = material.data / "orders/validation.opus"

    def clips() -> list[Clip]:
        return corpora.read_all([pack])[material.part == "test" :: 2]

    return in_noise(material, "orders", clips, snr, pack, beds=beds)


def read_sentences(material: Material) -> Recording:
    def clips() -> list[Clip]:
        return sorted(material.clips("talk"), key=lambda clip: len(clip.audio))[:READ_SENTENCES]

    return in_noise(material, "read", clips, 24, READ_SENTENCES, *material.paths("talk"))


def print_orders(material: Material, kwsctl: Kwsctl) -> None:
    grammar: Path = material.data / "orders/orders.yaml"
    flag = f"--sentences={grammar}"
    rows = [row(kwsctl, f"Orders at {snr} dB", orders(material, snr), flag) for snr in (24, 12, 6)]
    rows.append(row(kwsctl, "Orders 18 dB over a reader", orders(material, 18, "talk"), flag))
    rows.append(row_outside(kwsctl, "Read sentences", read_sentences(material), flag))
    print_rows(kwsctl, rows)


def speak(voice: str, text: str) -> np.ndarray:
    wav = subprocess.check_output(["flite", "-voice", voice, "-t", text, "-o", "/dev/stdout"])
    audio, rate = soundfile.read(io.BytesIO(wav), dtype="float32")
    return soxr.resample(audio, rate, RATE)


def commands(material: Material, labels: dict[str, str]) -> Recording:
    """`labels` has the slots of each text."""

    def clips() -> list[Clip]:
        return [
            Clip(label, voice, speak(voice, text))
            for voice in VOICES[material.part]
            for text, label in labels.items()
        ]

    return in_noise(material, "commands", clips, 12, labels, speak, VOICES)


def timers(material: Material, before: str = "", step: int = 1) -> Recording:
    texts = {f"{before} set a timer for {n} minutes": f"minutes={n}" for n in range(1, 61, step)}
    return commands(material, texts)


def print_timers(material: Material, kwsctl: Kwsctl) -> None:
    flag = f"--sentences={OVEN}"
    joined, outside = timers(material, WAKE, 4), commands(material, dict.fromkeys(OUTSIDE, ""))
    rows = [
        row(kwsctl, "Timers of 1 to 60 minutes", timers(material), flag),
        row(kwsctl, f'In one breath with "{WAKE}"', joined, flag, f"--after={WAKE}"),
        row_outside(kwsctl, "Commands that the oven lacks", outside, flag),
        row_outside(kwsctl, "Read sentences", read_sentences(material), flag),
    ]
    print_rows(kwsctl, rows)
