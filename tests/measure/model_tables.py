# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The trained models: in a stream, behind the gate, on other devices, and on single clips."""

import json
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr
from cache import cached
from kwstrain import RATE, amplitude
from kwstrain.corpus import COMMANDS
from kwstrain.libkws import to_pcm
from kwstrain.recordings import read_file
from kwstrain.streams import judge
from markdown import print_table
from material import CONDITIONS
from word_tables import WAKE_WORDS

QUIET, NO_NOISE = 30, np.inf  # dB
BUILT_IN, TRAINED, VERIFIER = "--model=commands", "--model=wake-words", "--verifier=commands"
MISSED_HEAD = ("Missed, quiet", "Noise", "Room", "Talker")


def apu_model(material, kwsctl):
    source = material.data / "reference/kws_ref_model.tflite"

    def convert(folder):
        kwsctl.call("model", "convert", source, folder / "model.apum")

    return f"--model={cached('apu', convert, source, kwsctl.build / 'kwsctl') / 'model.apum'}"


def score(run, takes, words=COMMANDS):
    """Here every clip counts alike, not every word."""
    outcome = judge(run.events, takes.truth, words)
    missed = outcome.missed_by_word
    return outcome, np.average(list(missed.values()), weights=list(map(takes.count, missed)))


def print_stream(material, kwsctl):
    apu, talk, rows, by_word = apu_model(material, kwsctl), material.talk(), [], []
    models = [
        ("The APU model", [apu], "none", "commands", COMMANDS),
        ("`commands`", [BUILT_IN], "none", "commands", COMMANDS),
        ("The APU model, verified by `commands`", [apu, VERIFIER], "none", "commands", COMMANDS),
    ]
    for name in material.collections:
        words = [word for word in WAKE_WORDS if material.takes(name).count(word)]
        titles = f"`wake-words`: {', '.join(words)} ({name})", "The same, confirmed"
        for title, confirmer in zip(titles if words else (), kwsctl.stages.values(), strict=False):
            models.append((title, [TRAINED], confirmer, name, words))
    for title, flags, confirmer, name, words in models:
        streams = [material.takes(name, snr=QUIET), *(material.takes(name, c) for c in CONDITIONS)]
        *runs, on_talk = (
            kwsctl.detect(sound.path, *flags, confirmer=confirmer) for sound in (*streams, talk)
        )
        scores = [score(run, takes, words) for run, takes in zip(runs, streams, strict=True)]
        quiet, false = scores[0][0], len(on_talk.events)
        row = [title, *(f"{missed:.1f}%" for _, missed in scores), f"{quiet.wrong:.1f}"]
        rate = f"{false / talk.minutes * 60:.1f} ({false})"
        rows.append([*row, rate, f"{1000 * quiet.delay:.0f} ms"])
        if flags == [BUILT_IN] or (name, confirmer) == (material.collections[0], "none"):
            for word in quiet.missed_by_word:
                by_word.append([word, *(f"{o.missed_by_word[word]:.1f}%" for o, _ in scores)])
    others_head = ["Wrong per 100 clips, quiet", "False an hour (events)", "Median delay"]
    print_table(["Model", *MISSED_HEAD, *others_head], rows)
    print_table(["Word", *MISSED_HEAD], by_word)


def print_gate(material, kwsctl):
    rows = []
    for title, path in (
        ("Talk", material.talk().path),
        ("Noise and music", material.paths("noise")[0]),
        ("Words in noise", material.takes("commands").path),
    ):
        counters = kwsctl.detect(path, apu_model(material, kwsctl), VERIFIER).counters
        shares = (counters[name] / counters["windows"] for name in ("cpu", "verified"))
        rows.append([title, *(f"{share:.1%}" for share in shares)])
    print_table(["Audio", "`commands` alone", "Behind the gate"], rows)


def print_devices(material, kwsctl):
    """The stream as other devices would deliver it. Its words are at -26 dBFS."""
    takes, rows = material.takes("commands", snr=QUIET), []
    audio, clean = takes.audio(), material.takes("commands", snr=NO_NOISE).audio()
    for title, samples, gain, rate, name in (
        ("Words at -6 dBFS, clipping", audio, 20, RATE, "a.wav"),
        ("Words at -50 dBFS", audio, -24, RATE, "a.wav"),
        ("Words at -65 dBFS", audio, -39, RATE, "a.wav"),
        ("Digital silence between the clips", clean, 0, RATE, "a.wav"),
        ("The same, words at -65 dBFS", clean, -39, RATE, "a.wav"),
        ("Sampled at 8 kHz", soxr.resample(audio, RATE, 8000), 0, 8000, "a.wav"),
        ("MP3", audio, 0, RATE, "a.mp3"),
    ):
        with tempfile.TemporaryDirectory() as folder:
            soundfile.write(Path(folder, name), to_pcm(samples * amplitude(gain)), rate)
            outcome, missed = score(kwsctl.detect(Path(folder, name), BUILT_IN), takes)
        rows.append([title, f"{missed:.1f}%", f"{outcome.wrong:.2f}"])
    print_table(["`commands`, in quiet", "Missed", "Wrong per 100 clips"], rows)


def print_skipping(material, kwsctl):
    """What passing over steady windows costs, down to speakers as soft as the noise."""
    rows = []
    for snr, gain in ((QUIET, 0), (10, 0), (0, 0), (10, -39)):
        takes = material.takes("commands", snr=snr)
        row = [f"{snr} dB" + (f", words at {gain - 26} dBFS" if gain else "")]
        for model in (BUILT_IN, apu_model(material, kwsctl)):
            skipping = kwsctl.detect(takes.path, model, f"--gain={gain}")
            every = kwsctl.detect(takes.path, model, f"--gain={gain}", "--no-skip")
            row.append(f"{score(skipping, takes)[1] - score(every, takes)[1]:+.2f}")
        rows.append([*row, f"{skipping.counters['skipped'] / skipping.counters['windows']:.0%}"])
    head = ["Points of misses added, `commands`", "The same, the APU model", "Windows skipped"]
    print_table(["Words above the noise", *head], rows)


def print_clips(material, kwsctl):
    pack, rows = material.paths("commands")[0], []
    truth = np.array([clip.label for clip in read_file(pack)])
    for title, model in (("The APU model", apu_model(material, kwsctl)), ("`commands`", BUILT_IN)):
        lines, _ = kwsctl.call("classify", "--json", model, pack)
        right = truth == [json.loads(line)["label"] for line in lines]
        rows.append([title, f"{right.mean():.1%}", f"{right[np.isin(truth, COMMANDS)].mean():.1%}"])
    print_table(["Each clip alone", "Right", "Right, of the keywords"], rows)
