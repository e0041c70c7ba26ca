# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Speech that the built-in model hears, whichever way it was last trained."""

import functools
import io
import shutil

import numpy as np
import soundfile
from support import RATE, ROOT, json_lines, said, speech, to_s16

WORDS = ["yes", "left", "right", "stop", "off", "down", "go", "up", "no", "on"]
LIGHTS, MUSIC = "turn on the kitchen lights", "play some music in the living room"
STEP = RATE // 10
MODEL = ROOT / "models/commands.tflite"


def copy_model(folder, card=lambda text: text):
    folder.mkdir(exist_ok=True)
    (folder / "mine.ini").write_text(card(MODEL.with_suffix(".ini").read_text()))
    return shutil.copyfile(MODEL, folder / "mine.tflite")


def detect(samples, *flags, rate=RATE):
    """The events of `kwsctl detect`, for floats or for S16."""
    wav = io.BytesIO()
    soundfile.write(wav, samples if samples.dtype == "<i2" else to_s16(samples), rate, format="WAV")
    return json_lines("detect", *flags, "-", input=wav.getvalue())


def silence(seconds, rate=RATE):
    return np.zeros(int(seconds * rate))


def hiss(seconds, level=1e-3, seed=1):
    return np.random.default_rng(seed).normal(0, level, int(seconds * RATE))


def clip(text, rate=RATE):
    """The word between two silences, in a whole number of steps."""
    samples = speech(text, rate=rate)
    return np.pad(samples, (0, -len(samples) % (rate // 10)))


@functools.cache
def sentence(text):
    """The same between two silences, in a whole number of steps."""
    return np.pad(said(text), (RATE, 2 * RATE + -len(said(text)) % STEP))


def bare(text):
    """The word alone, with no silence before or after it."""
    samples = speech(text)
    first, last = np.flatnonzero(np.abs(samples) > 1e-3)[[0, -1]]
    return samples[first : last + 1]


@functools.cache
def sure_words():
    """The words that fire once at any offset, level and rate, and in hiss; the surest first."""
    found = []
    for text in WORDS:
        variants = [np.concatenate([silence(0.033), clip(text) / scale]) for scale in (1, 8, 32)]
        variants.append(clip(text) + hiss(len(clip(text)) / RATE))
        events = detect(np.concatenate(variants)) + detect(clip(text, 8000), rate=8000)
        if [event["keyword"] for event in events] == [text] * 5:
            found.append((-min(event["confidence"] for event in events), text))
    assert len(found) >= 2, "the built-in model does not hear espeak-ng"
    return [text for _, text in sorted(found)]


def essence(events):
    """What kwsd and `kwsctl detect` must agree on."""
    return [(e["keyword"], round(e["confidence"], 12), e["sample"]) for e in events]
