# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Speech beside the English corpora: a data folder's, synthetic calls, and other languages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from .. import Random, layouts, progress
from ..corpus import data_files
from ..recordings import Clip, read_audio, read_file, stands_out
from ..synthesis import speak, speak_in
from ..vocabulary import OPENERS
from . import languages
from .lexicon import words_of
from .voices import PIPER_VOICES, Kokoro, Piper, find_kokoro_voices

CALLS_AT_ONCE = 3
HELD_OUT_LANGUAGES = ("ca", "nl", "pl", "ru")  # of Common Voice
WORD_LISTS = {
    "de": "ngerman", "es": "spanish", "fr": "french", "it": "italian", "nl": "dutch",
    "pt": "brazilian",
}  # fmt: skip
# The sounds of Spanish and Italian are in many other languages, and the nasal vowels in few.
KOKORO_SHARES = {"es": 0.2, "fr": 0.4, "it": 0.12, "pt": 0.28}


def read_talk(data: Path, part: str) -> Iterator[Clip]:
    for pack in data_files(data, "speech", part):
        yield from read_file(pack)


def read_commands(data: Path) -> Iterator[Clip]:
    """Single words. The pack of other words names each one in its source."""
    for pack in data_files(data, "commands", "train"):
        for clip in read_file(pack):
            word = Path(clip.source).parent.name if clip.label == "unknown" else clip.label
            if stands_out(clip.audio):
                yield Clip(word, clip.source, clip.audio)


def _calls(texts: Sequence[str], rng: Random) -> Iterator[str]:
    """Endless short calls. Read books hardly ever hold a "hey"."""
    seen = Counter(word for text in texts for word in words_of(text))
    words = [word for word, _ in seen.most_common(9000) if word.isalpha()]
    while True:
        first = rng.choice(OPENERS) if rng.random() < 0.5 else words[rng.integers(len(words))]
        rest = rng.integers(len(words), size=rng.choice([1, 1, 2]))
        yield " ".join([first, *(words[n] for n in rest)])


def speak_calls(texts: Sequence[str], count: int, rng: Random) -> Iterator[Clip]:
    for call in islice(_calls(texts, rng), count):
        yield speak(call, call, rng)


def piper_calls(texts: Sequence[str], count: int, rng: Random) -> Iterator[Clip]:
    calls = _calls(texts, rng)
    for voice in progress("Piper's voices", PIPER_VOICES if count else ()):
        piper = Piper(voice)
        for call in islice(calls, count // len(PIPER_VOICES)):
            yield Clip(call, "synthetic/", piper.say(call, rng))


def kokoro_calls(texts: Sequence[str], count: int, folder: Path, rng: Random) -> Iterator[Clip]:
    """Nothing, unless `folder` holds Kokoro's voices."""
    if voices := find_kokoro_voices(folder):
        kokoro, calls = Kokoro(voices), _calls(texts, rng)
        for _ in progress("Kokoro's calls", range(0, count, CALLS_AT_ONCE)):
            group = list(islice(calls, CALLS_AT_ONCE))
            yield Clip(" ".join(group), "synthetic/", kokoro.say(group, "en", rng))


def read_other_languages(layout: str, folder: Path, held_out: bool = False) -> Iterator[Clip]:
    for path, text, language in layouts.other_languages(layout, folder):
        is_held_out = layout == "common-voice" and language in HELD_OUT_LANGUAGES
        if is_held_out == held_out and (label := languages.spell(text, language)):
            yield Clip(label, str(path), read_audio(path))


def phrases_in(language: str, rng: Random) -> Iterator[str]:
    """Endless runs of a dictionary's words. Talk has far more short words than that has."""
    listed = (Path("/usr/share/dict") / WORD_LISTS[language]).read_text().split()
    words = [word for word in listed if word.isalpha() and not word.isupper()]
    lengths = Counter(map(len, words))
    odds = np.cumsum([1 / lengths[len(word)] if 2 <= len(word) <= 11 else 0 for word in words])
    while True:
        drawn = np.searchsorted(odds, rng.random(rng.integers(2, 6)) * odds[-1])
        yield " ".join(words[n] for n in drawn)


def speak_other_languages(count: int, rng: Random) -> Iterator[Clip]:
    for language in WORD_LISTS:
        for text in islice(phrases_in(language, rng), count // len(WORD_LISTS)):
            if label := languages.spell(text, language):
                voice = languages.VOICES.get(language, language)
                yield Clip(label, "synthetic/", speak_in(voice, text, rng))


def kokoro_other_languages(count: int, folder: Path, rng: Random) -> Iterator[Clip]:
    """For the languages of which no corpus of real speech is at hand."""
    voices = find_kokoro_voices(folder)
    kokoro = Kokoro(voices) if voices else None
    for language, share in KOKORO_SHARES.items():
        if not kokoro or not kokoro.native_voices(language):
            continue
        phrases = phrases_in(language, rng)
        for _ in progress(f"Kokoro in {language}", range(0, round(share * count), 2)):
            pair = list(islice(phrases, 2))
            if label := languages.spell(". ".join(pair), language):
                yield Clip(label, "synthetic/", kokoro.say(pair, language, rng))
