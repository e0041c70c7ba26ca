# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The transcribed speech that no published corpus gives: a data folder's, and synthetic calls."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from .. import Random
from ..corpus import data_files
from ..recordings import Clip, read_file, stands_out
from ..synthesis import speak
from ..vocabulary import OPENERS
from .lexicon import words_of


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


def speak_calls(texts: Sequence[str], count: int, rng: Random) -> Iterator[Clip]:
    """Short calls in synthetic voices. Read books hardly ever hold a "hey"."""
    seen = Counter(word for text in texts for word in words_of(text))
    words = [word for word, _ in seen.most_common(5000) if word.isalpha()]
    for _ in range(count):
        first = rng.choice(OPENERS) if rng.random() < 0.4 else words[rng.integers(len(words))]
        call = " ".join(
            [first, *(words[n] for n in rng.integers(len(words), size=rng.integers(1, 3)))]
        )
        yield speak(call, call, rng)
