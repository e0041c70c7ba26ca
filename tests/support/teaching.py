# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Teaching words with Flite's voices, and listening for them."""

import functools
import io

import numpy as np
import soundfile
from support import RATE, json_lines, kwsctl, said, to_s16

PACES = (0.9, 1, 1.15)


@functools.cache
def say(text, pace=1, voice="slt"):
    return said(text, voice, pace)


def spaced(parts, pause):
    silence = np.zeros(int(pause * RATE))
    return np.concatenate([silence, *(piece for part in parts for piece in (part, silence))])


def record(path, *parts, pause=0.5):
    soundfile.write(path, to_s16(spaced(parts, pause)), RATE)
    return path


def teach(folder, name, text=None):
    """The file of a word that was said as `text`, which is by default its name."""
    path = folder / f"{name}.taught"
    takes = [record(folder / f"take{pace}.wav", say(text or name, pace)) for pace in PACES]
    kwsctl("teach", "--output", path, name, *takes)
    return path


def heard(parts, *flags, pause=1, noise=0):
    samples, wav = spaced(parts, pause), io.BytesIO()
    samples += np.random.default_rng(1).normal(0, noise, len(samples))
    soundfile.write(wav, to_s16(samples), RATE, format="WAV")
    return json_lines("detect", "--confirmer=none", *flags, "-", input=wav.getvalue())
