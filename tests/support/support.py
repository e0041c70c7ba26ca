# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Running kwsctl, and speech to run it on."""

import functools
import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import soundfile

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KWSD_BUILD", ROOT / "build"))
RATE = 16000


def output(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, **options).stdout.decode()


def kwsctl(*arguments, status=0, **options):
    """Run kwsctl and check its exit status. The output is bytes."""
    result = subprocess.run(
        [BUILD / "kwsctl", *arguments], capture_output=True, timeout=240, check=False, **options
    )
    assert result.returncode == status, result.stderr.decode()
    return result


def json_lines(*arguments, **options):
    return [
        json.loads(line) for line in kwsctl(*arguments, "--json", **options).stdout.splitlines()
    ]


def refusal(*arguments, status=1, **options):
    """The one line that kwsctl fails with."""
    (line,) = kwsctl(*arguments, status=status, **options).stderr.decode().splitlines()
    return line


def resample(samples, source, target):
    count = len(samples) * target // source
    return np.fft.irfft(np.fft.rfft(samples), count) * count / len(samples)


def espeak(text, *flags, rate=RATE):
    samples, native = soundfile.read(
        io.BytesIO(subprocess.check_output(["espeak-ng", "--stdout", *flags, text]))
    )
    return resample(samples, native, rate)


@functools.cache
def word(text, rate=RATE):
    """One word from espeak-ng, as floats that peak at a quarter of full scale."""
    samples = espeak(text, rate=rate)
    return samples * 0.25 / np.abs(samples).max()


def said(text, voice="slt", stretch=None):
    """A sentence in one of Flite's voices, with no silence before or after it."""
    pace = ["--setf", f"duration_stretch={stretch}"] if stretch else []
    wav = subprocess.check_output(
        ["flite", "-voice", voice, *pace, "-t", text, "-o", "/dev/stdout"]
    )
    samples, rate = soundfile.read(io.BytesIO(wav))
    assert rate == RATE
    first, last = np.flatnonzero(np.abs(samples) > 0.01)[[0, -1]]
    return samples[first : last + 1] / 2


def speech(*words, rate=RATE, gap=1.5):
    """The words, with `gap` seconds of silence before, between and after them."""
    pause = np.zeros(int(gap * rate))
    return np.concatenate([pause, *(part for text in words for part in (word(text, rate), pause))])


def to_s16(samples):
    return np.clip(np.rint(samples * 32768), -32768, 32767).astype("<i2")


def types(fields):
    return {key: type(value) for key, value in fields.items()}
