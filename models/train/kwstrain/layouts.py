# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Finds transcribed speech in the layouts that its corpora are published in."""

import csv
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from . import TrainingError
from .recordings import Clip, read_audio


class Recording(NamedTuple):
    path: Path
    text: str  # empty if the corpus has none
    language: str = "en"


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def _librispeech(folder: Path) -> Iterator[Recording]:
    for index in sorted(folder.rglob("*.trans.txt")):
        for line in _lines(index):
            name, text = line.split(maxsplit=1)
            yield Recording(index.with_name(f"{name}.flac"), text)


def _kaldi(folder: Path) -> Iterator[Recording]:
    """speechocean762."""
    for index in sorted(folder.rglob("wav.scp")):
        texts = dict(line.split(maxsplit=1) for line in _lines(index.with_name("text")))
        for name, path in (line.split() for line in _lines(index)):
            yield Recording(index.parent.parent / path, texts[name])


def _common_voice_1(folder: Path) -> Iterator[Recording]:
    for index in sorted(folder.rglob("cv-valid-*.csv")):
        for row in csv.DictReader(_lines(index)):
            yield Recording(index.parent / row["filename"], row["text"])


def _common_voice(folder: Path) -> Iterator[Recording]:
    for index in sorted(folder.rglob("validated.tsv")):
        rows = csv.DictReader(_lines(index), delimiter="\t", quoting=csv.QUOTE_NONE)
        texts = {row["path"]: row["sentence"] for row in rows}
        for path in sorted(index.with_name("clips").glob("*.mp3")):
            named = re.match(r"common_voice_([a-z]+)", path.name)
            yield Recording(path, texts.get(path.name, ""), named[1] if named else "en")


def _rhasspy(folder: Path) -> Iterator[Recording]:
    """The voices that the Rhasspy project recorded, whose files start with their language."""
    indexes = sorted(folder.rglob("metadata.csv"))
    texts = dict(line.split("|")[:2] for index in indexes for line in _lines(index) if "|" in line)
    for path in sorted(folder.rglob("[a-z][a-z]_rhasspy*")):
        if path.suffix in (".flac", ".wav") and path.stem in texts:
            yield Recording(path, texts[path.stem], path.name[:2])


def _arctic(folder: Path) -> Iterator[Recording]:
    """Any voice that read the CMU Arctic prompts."""
    for index in sorted(folder.rglob("cmuarctic.data"))[:1]:
        texts = dict(re.findall(r'\( (\w+) "(.*)" \)', index.read_text(encoding="utf-8")))
        for path in sorted(folder.rglob("arctic_*.wav")):
            if text := texts.get(path.name[: len("arctic_a0001")]):
                yield Recording(path, text)


def _an4(folder: Path) -> Iterator[Recording]:
    for index in sorted(folder.rglob("an4_*.fileids")):
        texts = _lines(index.with_suffix(".transcription"))
        for name, text in zip(_lines(index), texts, strict=True):
            path = index.parent.parent / "wav" / f"{name}.wav"
            yield Recording(path, re.sub(r"<.*?>|\(.*?\)", "", text))


LAYOUTS: dict[str, Callable[[Path], Iterator[Recording]]] = {
    "common-voice": _common_voice,
    "common-voice-1": _common_voice_1,
    "librispeech": _librispeech,
    "speechocean": _kaldi,
    "arctic": _arctic,
    "an4": _an4,
}


def read_corpus(name: str, folder: Path) -> Iterator[Clip]:
    """The English below `folder` that has this layout, labelled with its transcript."""
    for path, text, language in LAYOUTS[name](folder):
        if "test-clean" in path.parts:
            raise TrainingError(f"{path}: test-clean is for testing, so move it out of {folder}")
        if language == "en":
            yield Clip(text, str(path), read_audio(path))


def other_languages(name: str, folder: Path) -> list[Recording]:
    recordings = {"common-voice": _common_voice, "rhasspy": _rhasspy}[name](folder)
    return [each for each in recordings if each.language != "en" and each.text]
