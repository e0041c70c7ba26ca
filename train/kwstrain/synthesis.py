# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Synthetic speech from espeak-ng and Flite. It is for training only."""

import io
import re
import subprocess
from collections.abc import Sequence

import numpy as np
import soundfile
import soxr

from . import RATE, Random, TrainingError, progress
from .recordings import Clip
from .vocabulary import NEAR_MISSES, PLAIN

ACCENTS = ("en", "en-us", "en-us", "en-gb-x-rp", "en-gb-scotland", "en-029", "en-us-nyc")
VARIANTS = (
    *(f"m{n}" for n in range(1, 8)),
    *(f"f{n}" for n in range(1, 6)),
    *("klatt", "klatt2", "klatt3", "Andy", "Annie", "linda", "steph", "paul", "david"),
)
FLITE_VOICES = ("slt", "slt", "rms", "awb", "kal16")


def _voice_command(rng: Random) -> list[str]:
    """A random voice that reads standard input and writes WAV to standard output."""
    kind = rng.random()
    if kind < 0.4:
        stretch = f"duration_stretch={rng.uniform(0.8, 1.35):.2f}"
        shift = f"f0_shift={rng.uniform(0.8, 1.35):.2f}"
        voice = str(rng.choice(FLITE_VOICES))
        return ["flite", "-voice", voice, "--setf", stretch, "--setf", shift, "-o", "/dev/stdout"]
    voice = "en" if kind < 0.55 else f"{rng.choice(ACCENTS)}+{rng.choice(VARIANTS)}"
    speed, pitch = rng.integers(120, 200), rng.integers(30, 70)
    return ["espeak-ng", "--stdout", "-v", voice, "-s", str(speed), "-p", str(pitch)]


def _output(command: Sequence[str], text: str) -> bytes:
    try:
        return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    except FileNotFoundError as error:
        raise TrainingError(
            f"{command[0]} is not installed; run scripts/install-packages train"
        ) from error


def can_speak(keyword: str) -> bool:
    """The voices are English. They spell out other scripts, or stay silent."""
    return bool(re.fullmatch(r"[A-Za-z' -]+", keyword))


def _sounds(words: Sequence[str]) -> dict[str, bytes]:
    """Each word's phonemes, without stress."""
    text = "".join(f"{word}.\n\n" for word in words)
    lines = _output(["espeak-ng", "-q", "-x", "-v", "en-us"], text).translate(None, b"', ").split()
    return dict(zip(words, lines, strict=True))


def _unlike(keywords: Sequence[str], text: str) -> list[str]:
    """The words of `text` that do not sound the same as a keyword, as "won" does as "one"."""
    spoken = [
        keyword for keyword in keywords if can_speak(keyword) or re.fullmatch("[0-9]+", keyword)
    ]
    sounds = _sounds(sorted({*spoken, *text.split()}))
    taken = {sounds[keyword] for keyword in spoken}
    return [word for word in text.split() if sounds[word] not in taken]


def speak(label: str, text: str, rng: Random) -> Clip:
    command = _voice_command(rng)
    if command[0] == "flite":
        command += ["-t", text]
    wave = _output(command, text)
    audio, rate = soundfile.read(io.BytesIO(wave), dtype="float32")
    return Clip(label, "synthetic/", np.pad(soxr.resample(audio, rate, RATE), RATE // 10))


def speak_words(words: Sequence[str], rng: Random) -> list[Clip]:
    return [
        speak(word, word + str(rng.choice(["", "", ".", "!", "?"])), rng)
        for word in progress("synthesising words", words)
    ]


def other_words(keywords: Sequence[str], count: int, rng: Random) -> list[str]:
    """Near misses, and half as many plain words."""
    words = _unlike(keywords, 2 * NEAR_MISSES + PLAIN)
    return [str(word) for word in np.resize(rng.permutation(words), count)]


def speak_talk(keywords: Sequence[str], sentences: int, rng: Random) -> list[Clip]:
    """Nonsense sentences without the keywords, of about six seconds each."""
    words = _unlike(keywords, 3 * PLAIN + NEAR_MISSES)
    clips = []
    for _ in progress("synthesising talk", range(sentences)):
        phrases = (" ".join(rng.choice(words, rng.integers(2, 9))) for _ in range(3))
        text = ", ".join(phrases) + "."
        clips.append(speak(text, text, rng))
    return clips
