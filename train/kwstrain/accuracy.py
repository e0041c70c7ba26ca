# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The tables of docs/accuracy.md: the shipped models on test audio, through kwsctl detect."""

import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from . import RATE, Floats, TrainingError, amplitude, say
from .corpus import COMMANDS
from .libkws import BUILD, Event, to_pcm
from .recordings import read_audio, read_file, word_bounds
from .streams import Spoken, judge

WAKE_WORDS = ("computer", "jarvis")
NO_NOISE = 200  # dB
BUILT_IN = ("--model", "commands")
VERIFIER = ("--verifier", "commands")

Options = Sequence[object]


def _run(*command: object, text: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True)
    if done.returncode:
        raise TrainingError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done


@dataclass(frozen=True)
class Detection:
    lines: str  # an event on each
    counters: dict[str, int]

    @property
    def events(self) -> list[Event]:
        return [Event(e["keyword"], e["time"]) for e in map(json.loads, self.lines.splitlines())]

    @property
    def hours(self) -> float:
        return self.counters["windows"] / 36000

    @property
    def rate(self) -> str:
        return f"{len(self.events) / self.hours:.1f} ({len(self.events)})"


def detect(options: Options, audio: Path) -> Detection:
    say(f"kwsctl detect {' '.join(map(str, options))} {audio.name}")
    flags = ["--backend=cpu", "--json", "--stats"]
    if "--confirmer" not in options:
        flags.append("--confirmer=none")
    done = _run(BUILD / "kwsctl", "detect", *flags, *options, audio)
    return Detection(done.stdout, json.loads(done.stderr.splitlines()[-1]))


class Streams:
    """The clips of some packs, laid into noise and scored by the external scorer."""

    def __init__(
        self, scorer: Path, packs: Sequence[Path], words: Sequence[str], data: Path, stem: Path
    ) -> None:
        self.scorer, self.words = scorer, words

        def make(name: object, snr: int, *options: object) -> Path:
            path = stem.with_name(f"{stem.name}-{name}.wav")
            _run(sys.executable, scorer, "make", path, "--snr", snr, *options, *packs)
            return path

        noise = ("--noise", data / "noise" / "eval.opus")
        self.at = {snr: make(snr, snr, *noise) for snr in (30, 10, 0, NO_NOISE)}
        self.conditions = {
            "quiet": self.at[30],
            "noise": self.at[10],
            "room": make("room", 10, *noise, "--rooms", data / "rooms" / "eval.flac"),
            "talker": make("talker", 10, "--noise", data / "speech" / "test.opus"),
        }
        self.index = self.at[NO_NOISE].with_suffix(".tsv")

    def audio(self, snr: int) -> Floats:
        return np.asarray(soundfile.read(self.at[snr], dtype="float32")[0])

    def score(self, detection: Detection) -> Any:
        command = (sys.executable, self.scorer, "score", self.index, *self.words)
        return json.loads(_run(*command, text=detection.lines).stdout)

    def delay(self, detection: Detection) -> float:
        clean, truth = self.audio(NO_NOISE), []
        with self.index.open() as file:
            for first, last, label in csv.reader(file, delimiter="\t"):
                start, end = float(first), float(last)
                word_end = word_bounds(clean[round(start * RATE) : round(end * RATE)])[1] / RATE
                truth.append(Spoken(label, start, end, start + word_end))
        return judge(detection.events, truth, self.words).delay


def classified(options: Options, pack: Path) -> list[str]:
    """How many of a pack's one-second clips, and of its keywords, kwsctl classify gets right."""
    lines = _run(BUILD / "kwsctl", "classify", "--json", *options, pack).stdout.splitlines()
    truth = np.array([clip.label for clip in read_file(pack)])
    right = truth == [json.loads(line)["label"] for line in lines]
    return [f"{right.mean():.1%}", f"{right[np.isin(truth, COMMANDS)].mean():.1%}"]


def _print_table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (head, ["---", *["---:"] * (len(head) - 1)], *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def _conditions(streams: Streams, folder: Path) -> Iterator[tuple[str, Path]]:
    """The stream as other devices would deliver it. Its words are at -26 dBFS."""
    audio, clean = streams.audio(30), streams.audio(NO_NOISE)
    wave = folder / "condition.wav"
    for name, samples, rate in (
        ("Words at -6 dBFS, clipping", audio * amplitude(20), RATE),
        ("Words at -50 dBFS", audio * amplitude(-24), RATE),
        ("Words at -65 dBFS", audio * amplitude(-39), RATE),
        ("Digital silence between the clips", clean, RATE),
        ("The same, words at -65 dBFS", clean * amplitude(-39), RATE),
        ("Sampled at 8 kHz", soxr.resample(audio, RATE, 8000), 8000),
    ):
        soundfile.write(wave, to_pcm(samples), rate)
        yield name, wave
    with soundfile.SoundFile(folder / "condition.mp3", "w", RATE, 1) as file:
        file.write(audio)
    yield "MP3", folder / "condition.mp3"


def _print_models(models: Sequence[tuple[str, Options, Streams]], talk: Path) -> None:
    rows, by_word = [], []
    for name, options, streams in models:
        heard = [detect(options, path) for path in streams.conditions.values()]
        scores = [streams.score(detection) for detection in heard]
        missed = [f"{score['missed_percent']:.1f}%" for score in scores]
        wrong = f"{scores[0]['wrong_per_100_clips']:.1f}"
        delay = f"{1000 * streams.delay(heard[0]):.0f} ms"
        rows.append([name, *missed, wrong, detect(options, talk).rate, delay])
        if name in ("`commands`", "`wake-words`"):
            by_word += [
                [word, *(f"{score['missed_percent_by_word'][word]:.1f}%" for score in scores)]
                for word in streams.words
            ]
    missed_head = ["Missed, quiet", "Noise", "Room", "Talker"]
    others_head = ["Wrong per 100 clips, quiet", "False an hour (events)", "Median delay"]
    _print_table(["Model", *missed_head, *others_head], rows)
    _print_table(["Word", *missed_head], by_word)


def _print_gate(apu: Options, talk: Path, noise: Path, words: Path) -> None:
    rows = []
    for name, path in (("Talk", talk), ("Noise and music", noise), ("Words in noise", words)):
        counters = detect([*apu, *VERIFIER], path).counters
        judged = (counters["cpu"], counters["verified"])
        rows.append([name, *(f"{count / counters['windows']:.1%}" for count in judged)])
    _print_table(["Audio", "`commands` alone", "Behind the gate"], rows)


def _print_conditions(commands: Streams, folder: Path) -> None:
    rows = []
    for name, path in _conditions(commands, folder):
        score = commands.score(detect(BUILT_IN, path))
        rows.append([name, f"{score['missed_percent']:.1f}%", str(score["wrong_per_100_clips"])])
    _print_table(["`commands`, in quiet", "Missed", "Wrong per 100 clips"], rows)


def _print_skipping(apu: Options, commands: Streams) -> None:
    """What passing over steady windows costs, down to speakers as soft as the noise."""
    rows = []
    for name, snr, gain in (
        ("30 dB", 30, 0),
        ("10 dB", 10, 0),
        ("0 dB", 0, 0),
        ("10 dB, words at -65 dBFS", 10, -39),
    ):
        row = [name]
        for model in (BUILT_IN, apu):
            both = [
                detect([*model, f"--gain={gain}", *flags], commands.at[snr])
                for flags in ([], ["--no-skip"])
            ]
            skipping, every = (commands.score(heard)["missed_percent"] for heard in both)
            row.append(f"{skipping - every:+.2f}")
        counters = both[0].counters
        rows.append([*row, f"{counters['skipped'] / counters['windows']:.0%}"])
    head = ["Points of misses added, `commands`", "The same, the APU model", "Windows skipped"]
    _print_table(["Words above the noise", *head], rows)


def print_tables(data: Path, scorer: Path, confirmer: Path | None) -> None:
    if not scorer.is_file():
        raise TrainingError(f"{scorer}: no such file; name the scorer with --scorer")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        noise, talk = data / "noise" / "eval.opus", folder / "talk.wav"
        packs = [data / "wakewords" / f"{word}-validation.opus" for word in WAKE_WORDS]
        clips = data / "mlperf" / "clips.flac"
        commands = Streams(scorer, [clips], COMMANDS, data, folder / "c")
        wake_words = Streams(scorer, packs, WAKE_WORDS, data, folder / "w")
        phrases = [data / "phrases" / "validation.opus"]
        other_voices = Streams(scorer, phrases, WAKE_WORDS[:1], data, folder / "p")
        soundfile.write(talk, to_pcm(read_audio(data / "speech" / "test.opus")), RATE)
        apu = ["--model", folder / "apu.apum"]
        reference = data / "reference" / "kws_ref_model.tflite"
        _run(BUILD / "kwsctl", "model", "convert", reference, apu[1])

        models: list[tuple[str, Options, Streams]] = [
            ("The APU model", apu, commands),
            ("`commands`", BUILT_IN, commands),
            ("The APU model, verified by `commands`", [*apu, *VERIFIER], commands),
        ]
        alone = ("--model", "wake-words")
        for title, streams in (("", wake_words), (', Mycroft\'s "computer"', other_voices)):
            models.append((f"`wake-words`{title}", alone, streams))
            if confirmer:
                confirmed = (*alone, "--confirmer", confirmer)
                models.append(("The same, confirmed", confirmed, streams))
        _print_models(models, talk)
        _print_gate(apu, talk, noise, commands.at[10])
        _print_conditions(commands, folder)
        _print_skipping(apu, commands)
        rows = [
            ["The APU model", *classified(apu, clips)],
            ["`commands`", *classified([], clips)],
        ]
        _print_table(["Each clip alone", "Right", "Right, of the keywords"], rows)
