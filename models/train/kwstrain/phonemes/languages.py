# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The sounds of other languages: espeak-ng gives IPA, and libkws's table gives the symbols."""

import functools
import re
import subprocess
from itertools import groupby
from pathlib import Path

from . import SYMBOLS

TABLE = Path(__file__).resolve().parents[4] / "lib/phrase/ipa.tsv"
VOICES = {"pt": "pt-br"}  # espeak-ng's, where they are not named as the language
# espeak-ng writes their tones as vowels, or has to guess the vowels that their script leaves out.
MISREAD = {"ar", "ja", "th", "vi"}
SPELT = re.compile(r"\[([a-z]+)\] (.*)")


def ipa_of(text: str, language: str) -> str:
    command = ["espeak-ng", "-q", "--ipa", "-v", VOICES.get(language, language)]
    return " ".join(subprocess.check_output(command, input=text, text=True).split())


@functools.cache
def _readable() -> set[str]:
    listed = subprocess.check_output(["espeak-ng", "--voices"], text=True).splitlines()[1:]
    return {line.split()[1].partition("-")[0] for line in listed} - MISREAD


def spell(text: str, language: str) -> str:
    """A clip's label, such as "[de] halo". Empty unless espeak-ng reads it all as that language."""
    if language not in _readable():
        return ""
    ipa = ipa_of(text, language)
    return "" if "(" in ipa else f"[{language}] {ipa}"


@functools.cache
def _table(language: str) -> tuple[re.Pattern[str], dict[str, list[int]]]:
    lines = TABLE.read_text(encoding="utf-8").splitlines()
    table = {
        sound: [*map(SYMBOLS.index, names.split())]
        for where, names, sounds in (line.split("\t") for line in lines if line[0] != "#")
        if where in ("*", language)
        for sound in sounds.split()
    }
    return re.compile("|".join(sorted(table, key=len, reverse=True))), table


def phones_of(word: str, language: str) -> tuple[int, ...]:
    """The longest entry wins, and a doubled sound is one."""
    pattern, table = _table(language)
    sounds = pattern.findall(word)
    return tuple(phone for phone, _ in groupby(n for sound in sounds for n in table[sound]))
