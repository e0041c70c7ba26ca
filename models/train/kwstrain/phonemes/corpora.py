# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The transcribed speech that no published corpus gives: a data folder's, and synthetic calls."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from .. import Random, progress
from ..corpus import data_files
from ..recordings import Clip, read_file, stands_out
from ..synthesis import speak
from ..vocabulary import OPENERS
from .kokoro import Kokoro, find_voices
from .lexicon import words_of

CALLS_AT_ONCE = 3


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


def kokoro_calls(texts: Sequence[str], count: int, folder: Path, rng: Random) -> Iterator[Clip]:
    """Nothing, unless `folder` holds Kokoro's voices."""
    if voices := find_voices(folder):
        kokoro, calls = Kokoro(voices), _calls(texts, rng)
        for _ in progress("Kokoro's calls", range(0, count, CALLS_AT_ONCE)):
            group = list(islice(calls, CALLS_AT_ONCE))
            yield Clip(" ".join(group), "synthetic/", kokoro.say(group, rng))
