# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Transcripts to phonemes, as libkws reads phrases: English by Flite, and others from IPA."""

import ctypes
import functools
import re
import unicodedata

from .. import TrainingError
from . import SYMBOLS, languages

# The lexicon has no apostrophes, and would read "I'll" as "ill".
ENDINGS = {"d": "D", "ll": "L", "m": "M", "re": "R", "s": "Z", "ve": "V"}
HISSING = ("CH", "JH", "S", "SH", "Z", "ZH")
VOICELESS = ("F", "K", "P", "T", "TH")


@functools.cache
def _flite() -> tuple[ctypes.CDLL, int]:
    try:
        flite = ctypes.CDLL("libflite.so.1", ctypes.RTLD_GLOBAL)
        lexicon = ctypes.CDLL("libflite_cmulex.so.1")
    except OSError as error:
        raise TrainingError(f"{error}; run tools/scripts/install-packages train") from error
    lexicon.cmu_lex_init.restype = ctypes.c_void_p
    for function in (flite.lex_lookup, flite.val_car, flite.val_cdr):
        function.restype = ctypes.c_void_p
    flite.val_string.restype = ctypes.c_char_p
    return flite, lexicon.cmu_lex_init()


@functools.cache
def pronounce(word: str) -> tuple[int, ...]:
    stem, _, ending = word.partition("'")
    if ending in ENDINGS:
        before = pronounce(stem)
        added = ENDINGS[ending]
        if ending == "s" and before:
            last = SYMBOLS[before[-1]]
            added = "IH Z" if last in HISSING else "S" if last in VOICELESS else added
        return (*before, *map(SYMBOLS.index, added.split()))
    flite, lexicon = _flite()
    pointer = ctypes.c_void_p
    phones = []
    rest = flite.lex_lookup(pointer(lexicon), word.replace("'", "").encode(), None, None)
    while rest:
        name = flite.val_string(pointer(flite.val_car(pointer(rest)))).decode().rstrip("012")
        phones.append(SYMBOLS.index("AH" if name == "ax" else name.upper()))
        rest = flite.val_cdr(pointer(rest))
    return tuple(phones)


def words_of(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    return re.findall(r"[a-z]+(?:'[a-z]+)?", plain.encode("ascii", "ignore").decode().lower())


def transcribe(text: str) -> list[tuple[int, ...]]:
    """The phonemes of each word."""
    if spelt := languages.SPELT.fullmatch(text):
        words = (languages.phones_of(word, spelt[1]) for word in spelt[2].split())
        return [phones for phones in words if phones]
    return [phones for word in words_of(text) if (phones := pronounce(word))]
