# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Synthetic speech from espeak-ng, Flite and Kokoro. It is for training only."""

import difflib
import io
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr

from . import RATE, Floats, Random, TrainingError, progress
from .phonemes.lexicon import transcribe, words_of
from .phonemes.voices import CALLED, Kokoro
from .recordings import FRAME, Clip, frame_power
from .vocabulary import NEAR_MISSES, NUMBERS, OPENERS, ORDERS, PLAIN

ACCENTS = ("en", "en-us", "en-us", "en-gb-x-rp", "en-gb-scotland", "en-029", "en-us-nyc")
VARIANTS = (
    *(f"m{n}" for n in range(1, 8)),
    *(f"f{n}" for n in range(1, 6)),
    *("klatt", "klatt2", "klatt3", "Andy", "Annie", "linda", "steph", "paul", "david"),
)
FLITE_VOICES = ("slt", "slt", "rms", "awb", "kal16")
WORD_LIST = Path("/usr/share/dict/american-english")
NEAREST = 80  # words of that list, for each word of a keyword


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
            f"{command[0]} is not installed; run tools/scripts/install-packages train"
        ) from error


def can_speak(keyword: str) -> bool:
    """The voices are English. They spell out other scripts, or stay silent."""
    return bool(re.fullmatch(r"[A-Za-z' -]+", keyword))


def _sound(text: str) -> str:
    """A letter for each phoneme."""
    return "".join(chr(phone) for word in transcribe(NUMBERS.get(text, text)) for phone in word)


def _unlike(keywords: Sequence[str], text: str) -> list[str]:
    """The words of `text` that do not sound the same as a keyword, as "won" does as "one"."""
    taken = set(map(_sound, keywords))
    return [word for word in text.split() if _sound(word) not in taken]


def _say(voice: Sequence[str], text: str) -> Floats:
    wave = _output([*voice, "-t", text] if voice[0] == "flite" else voice, text)
    audio, rate = soundfile.read(io.BytesIO(wave), dtype="float32")
    return np.pad(soxr.resample(audio, rate, RATE), RATE // 10)


def speak(label: str, text: str, rng: Random) -> Clip:
    return Clip(label, "synthetic/", _say(_voice_command(rng), text))


def speak_in(language: str, text: str, rng: Random) -> Floats:
    voice = f"{language}+{rng.choice(VARIANTS)}"
    speed, pitch = rng.integers(120, 190), rng.integers(30, 70)
    return _say(["espeak-ng", "--stdout", "-v", voice, "-s", str(speed), "-p", str(pitch)], text)


def _sounding(audio: Floats) -> tuple[int, int]:
    power = frame_power(audio)
    loud = np.flatnonzero(power > power.max() / 1000)
    return int(loud[0]) * FRAME, int(loud[-1] + 1) * FRAME


def speak_in_sentences(keywords: Sequence[str], rng: Random) -> list[Clip]:
    """Such as "hey jarvis turn the lights", where the keyword is shorter and runs into the rest.

    The same voice also says the sentence's ends alone, and their lengths tell where the keyword is.
    """
    clips = []
    for keyword in progress("synthesising sentences", keywords):
        voice, opener = _voice_command(rng), rng.choice([*OPENERS, "", "", ""])
        order = " ".join([rng.choice(ORDERS.split()), *rng.choice(PLAIN.split(), 2)])
        audio = _say(voice, f"{opener} {keyword} {order}")
        first, last = _sounding(audio)
        tails = (_sounding(_say(voice, text)) for text in (f"{keyword} {order}", order))
        start, end = (max(last - (stop - begin), first) for begin, stop in tails)
        if start < end:
            clips.append(Clip(keyword, "synthetic/", audio[: end + RATE], (start, end)))
    return clips


def speak_words(words: Sequence[str], rng: Random) -> list[Clip]:
    return [
        speak(word, word + str(rng.choice(["", "", ".", "!", "?"])), rng)
        for word in progress("synthesising words", words)
    ]


def call_words(
    words: Sequence[str], voices: list[Path], rng: Random, pace: tuple[float, float] = CALLED
) -> list[Clip]:
    """Each in a new blend of Kokoro's `voices`, which is as good as another speaker."""
    kokoro = Kokoro(voices)
    calls = progress("Kokoro's calls", words)
    return [Clip(word, "kokoro/", kokoro.say([word], "en", rng, pace)) for word in calls]


def other_words(keywords: Sequence[str], count: int, rng: Random) -> list[str]:
    """Near misses, and half as many plain words."""
    words = _unlike(keywords, 2 * NEAR_MISSES + PLAIN)
    return [str(word) for word in np.resize(rng.permutation(words), count)]


def words_alike(keywords: Sequence[str], count: int, rng: Random) -> list[str]:
    """`count` for each keyword, with one of its words swapped for one that sounds much like it."""
    listed = {_sound(word): word for word in WORD_LIST.read_text().split() if word.isalpha()}
    taken = [_sound(keyword) for keyword in keywords]
    texts = []
    for keyword in keywords:
        words = words_of(keyword)
        swapped = [
            " ".join([*words[:n], listed[near], *words[n + 1 :]])
            for n, word in enumerate(words)
            for near in difflib.get_close_matches(_sound(word), listed, NEAREST, 0.5)
        ]
        # "Computers" holds "computer", which counts in mid-sentence.
        others = [text for text in swapped if not any(each in _sound(text) for each in taken)]
        # The nearest come first, and are drawn most.
        texts += [others[int(len(others) * x**2)] for x in rng.random(count if others else 0)]
    return texts


def speak_talk(keywords: Sequence[str], sentences: int, rng: Random) -> list[Clip]:
    """Nonsense sentences without the keywords, of about six seconds each."""
    words = _unlike(keywords, 3 * PLAIN + NEAR_MISSES)
    clips = []
    for _ in progress("synthesising talk", range(sentences)):
        phrases = (" ".join(rng.choice(words, rng.integers(2, 9))) for _ in range(3))
        text = ", ".join(phrases) + "."
        clips.append(speak(text, text, rng))
    return clips
