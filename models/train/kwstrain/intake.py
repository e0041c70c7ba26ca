# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Reads a user's recordings of words, and names whatever is wrong with them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from . import RATE, TrainingError, say
from .recordings import Clip, list_files, read_clips, sounding, word_bounds

FEWEST_RECORDINGS = 10
MOST_KEYWORDS = 30
LONGEST_NAME = 63  # bytes
LONGEST_WORD = 1.1  # seconds; a window must hold nearly all of it
SHORTEST_TAKE, LONGEST_TAKE = 0.1, 1.8  # beyond these, a take is a click, a sentence or noise
JOINERS = " _-'\N{RIGHT SINGLE QUOTATION MARK}"


def is_keyword(label: str) -> bool:
    return label.casefold() not in ("silence", "unknown") and not label.startswith("_")


def _is_name(word: str) -> bool:
    return (
        all(unicodedata.category(letter)[0] in "LMN" or letter in JOINERS for letter in word)
        and word == word.strip(JOINERS)
        and 0 < len(word.encode()) <= LONGEST_NAME
    )


def _seconds(clip: Clip) -> float:
    return float(np.ptp(word_bounds(clip.audio, clip.label))) / RATE


def _without_bad_takes(clips: Sequence[Clip]) -> Iterator[Clip]:
    for clip in clips:
        if SHORTEST_TAKE <= (seconds := _seconds(clip)) <= LONGEST_TAKE:
            yield clip
        else:
            say(f"warning: {clip.source}: left out, since its sound lasts {seconds:.2f} s")


def _faults_of_folders(root: Path) -> Iterator[str]:
    for folder in sorted(root.glob("[!.]*/")):
        if not list_files([folder]):
            yield f"{folder}: holds no recordings"
        elif any(folder.glob("[!.]*/")):
            # Words may lie under speakers as well as speakers under words.
            yield f"{folder}: holds folders; each word needs one folder, right under {root}"


def _check_word(word: str, clips: Sequence[Clip], faults: list[str]) -> list[Clip]:
    """Returns the clips to train on."""
    if not _is_name(word):
        faults.append(
            f"{word!r} cannot name a keyword: use letters, digits, spaces, hyphens and "
            f"apostrophes, at most {LONGEST_NAME} bytes"
        )
    clips = sounding(clips)
    if clips and (seconds := np.median([_seconds(clip) for clip in clips])) > LONGEST_WORD:
        faults.append(
            f"{word!r} lasts {seconds:.1f} s in a typical recording, and the model hears 1 s "
            "at a time: record one short word in each file, somewhere quiet"
        )
        return clips
    clips = list(_without_bad_takes(clips))
    if len(clips) < FEWEST_RECORDINGS:
        faults.append(
            f"{word!r} has {len(clips)} recordings and needs at least {FEWEST_RECORDINGS}"
        )
    return clips


def read_words(recordings: Sequence[Path]) -> dict[str, list[Clip]]:
    """The recordings of each word. One error names everything that is wrong with them."""
    words: dict[str, list[Clip]] = defaultdict(list)
    faults = [fault for root in recordings for fault in _faults_of_folders(root)]
    for path in list_files(recordings):
        try:
            clips = read_clips([path])
        except TrainingError as error:
            faults.append(str(error))
            continue
        for clip in clips:
            # macOS stores the accents of a folder's name apart from their letters.
            word = unicodedata.normalize("NFC", clip.label)
            words[word].append(replace(clip, label=word))
            if word.casefold() != "silence" and not sounding([clip]):
                faults.append(f"{clip.source}: silent; record it again or remove it")
    keywords = list(filter(is_keyword, words))
    spellings: dict[str, str] = {}
    for word in keywords:
        words[word] = _check_word(word, words[word], faults)
        if (first := spellings.setdefault(word.casefold(), word)) != word:
            faults.append(f"{word!r} and {first!r} differ only in case; merge them")
    if not faults and not 1 <= len(keywords) <= MOST_KEYWORDS:
        faults.append(
            f"found {len(keywords)} keywords; give 1 to {MOST_KEYWORDS}, "
            "as a folder of recordings for each"
        )
    if faults:
        raise TrainingError("\n".join(faults))
    return words
