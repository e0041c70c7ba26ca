# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Writes a phoneme model's card. It needs only the exported model, so it can be run on any.

libkws searches for many rare phrases in sound that the network has not been trained on. The tables
are fitted to the matches in talk. They are then made as strict as the worst kind of sound needs.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from .. import RATE, Floats, Random, acoustics, amplitude, progress, say
from ..device import on_all_cores
from ..exported import count_outputs
from ..libkws import Heard, Listener
from ..recordings import Clip, at_speech_level
from . import BLANK, DELAY, ENGLISH, SYMBOLS, rarity
from .rarity import Foreign, Matches, Phones, Reals, Tables

PHRASES = 1600
FOREIGN_PHRASES = 120  # in each language
UNHEARD_FOREIGN_PHRASES = 600
AT_ONCE = 8  # phrases. Their matches seldom overlap, so they hardly silence each other
SHORTEST = 6  # phonemes, of the phrases that must keep the rate
HALFWAY = 4  # as in lib/phrase/rarity.c
PROBED = 1 / 3  # the threshold of a search: two decades under the usual one

# Chosen on validation recordings, in nats.
CLEAR = (0, 8)
CLARITY = -7
ANY_CLARITY = -1000
# For a model that is not known yet.
ROUGH = Tables(np.zeros((len(ENGLISH),) * 2), 40, 0)


def _symbols(model: bytes) -> list[str]:
    """A model may know only the English ones, which come first."""
    return SYMBOLS[: (count_outputs(model) + 1) // 4]


def card(
    model: bytes, tables: Tables, foreign: Foreign | None = None, clarity: float = CLARITY
) -> str:
    symbols = _symbols(model)
    named = zip(["start", *ENGLISH[1:], "end"], [*tables.need, tables.need[:, BLANK]], strict=True)
    rows = "".join(f"{name} = {' '.join(f'{x:.2f}' for x in row[1:])}\n" for name, row in named)
    if foreign:
        rows += f"foreign = {' '.join(f'{x:.3f}' for x in foreign.weights[: 1 + len(symbols)])}\n"
    return (
        "[model]\nformat = 3\nfrontend = logmel\ndecoder = search\n"
        f"delay = {DELAY * 40}\nlead-in = 0\nsymbols = {' '.join(symbols[1:])}\n\n"
        f"[rarity]\ndecade = {tables.decade:.3f} {tables.decade_a_phoneme:.3f}\n"
        f"clear = {CLEAR[0]} {CLEAR[1]}\nclarity = {clarity}\n"
        "# What each phoneme, from AA to ZH, adds to a phrase's need after the one named.\n" + rows
    )


def hear(model: bytes, audio: Sequence[Floats]) -> Heard:
    listener = Listener(model, card(model, ROUGH))
    # A detector runs its phoneme model only while it has a phrase.
    listener.add_phrase("any=ZH OY ZH OY")
    return listener.listen(*audio)


def _search(
    model: bytes,
    tables: Tables,
    clarity: float,
    heard: Heard,
    phrases: Mapping[str, Phones],
    at_once: int,
    is_said: Callable[[Phones, float], bool] = lambda phones, time: False,
) -> Matches:
    """The chance matches. Their confidences give their scores away."""
    listener = Listener(model, card(model, tables, None, clarity))
    groups = -(-len(phrases) // at_once)

    def search_group(first: int) -> dict[Phones, Reals]:
        group, found = list(phrases)[first::groups], {}
        for phrase in group:
            listener.add_phrase(phrase)
        events = listener.decide(heard, PROBED)
        for phrase in group:
            listener.remove_phrase(phrase)
            phones, name = phrases[phrase], phrase.removeprefix("[de] ").partition("=")[0]
            chance = (e for e in events if e.keyword == name and not is_said(phones, e.time))
            sides = 2 * np.array([event.confidence for event in chance]) - 1
            decades = np.sort(HALFWAY * sides / (1 - np.abs(sides)))[::-1]
            found[phones] = tables.need_of(phones) + tables.decade_of(phones) * decades
        return found

    scores: dict[Phones, Reals] = {}
    results = on_all_cores(search_group, range(groups))
    for found, _ in zip(results, progress("searching for phrases", range(groups)), strict=True):
        scores |= found
    return Matches(scores, int(heard.positions[-1]) / RATE / 3600)


def in_rooms_and_noise(
    talk: Sequence[Clip], noises: Sequence[Clip], rooms: Sequence[Clip], rng: Random
) -> Iterator[Floats]:
    for clip in talk:
        audio = acoustics.distort(clip.audio, rooms, rng)
        noise = acoustics.at_noise_level(acoustics.excerpt(noises, len(audio), rng))
        yield at_speech_level(audio) + noise * np.float32(amplitude(-rng.uniform(8, 20)))


def calibrate(
    model: bytes, talk: Heard, others: Mapping[str, Heard], texts: Sequence[str], rng: Random
) -> Tables:
    phrases = [(text, rarity.phones_of(text)) for text in rarity.draw_phrases(texts, PHRASES, rng)]
    tables = ROUGH
    for some, at_once in (phrases[:: len(phrases) // 100 + 1], 1), (phrases, AT_ONCE):
        # The first fit is poor for many phrases, so the second search looks further.
        found = _search(model, tables.stricter(-0.5), ANY_CLARITY, talk, dict(some), at_once)
        tables = rarity.fit(found, texts)

    usual = dict([phrase for phrase in phrases if len(phrase[1]) >= SHORTEST][::2])
    excesses = []
    for kind, heard in {"talk": talk, **others}.items():
        found = _search(model, tables, CLARITY, heard, usual, AT_ONCE)
        excesses.append(rarity.excess(tables, [found]))
        say(f"{found.hours:.1f} hours of {kind} ask for {excesses[-1]:+.2f} decades")
    return tables.stricter(max(*excesses, -1))


def search_language(
    model: bytes, tables: Tables, clips: Sequence[Clip], count: int, rng: Random
) -> Matches:
    """A language's own phrases, in those of its sentences that lack them."""
    sentences = [rarity.foreign_words(clip.label, _symbols(model)) for clip in clips]
    spelt = [bytes(sum(words, ())) for words in sentences]
    audio = [np.pad(clip.audio, (0, RATE // 2)) for clip in clips]
    ends = np.cumsum([len(each) for each in audio[:-1]]) / RATE

    def is_said(phones: Phones, time: float) -> bool:
        return bytes(phones) in spelt[np.searchsorted(ends, time)]

    phrases = rarity.draw_foreign_phrases(sentences, count, rng)
    heard = hear(model, audio)
    return _search(model, tables.stricter(-1), CLARITY, heard, phrases, AT_ONCE, is_said)


def _search_languages(
    model: bytes, tables: Tables, talk: Sequence[Clip], count: int, rng: Random
) -> Iterator[Matches]:
    for language in sorted({clip.label.split()[0] for clip in talk}):
        clips = [clip for clip in talk if clip.label.startswith(language)]
        yield search_language(model, tables, clips, count, rng)


def calibrate_foreign(
    model: bytes, tables: Tables, trained_on: Sequence[Clip], unheard: Sequence[Clip], rng: Random
) -> Foreign:
    """Every language says which phonemes are common, and the unheard ones how strict to be."""
    known = list(_search_languages(model, tables, trained_on, FOREIGN_PHRASES, rng))
    others = list(_search_languages(model, tables, unheard, UNHEARD_FOREIGN_PHRASES, rng))
    foreign = rarity.fit_foreign(tables, known + others)
    excess = max(rarity.excess(foreign, others), -1) if others else 0
    say(f"{len(others)} unheard languages ask for {excess:+.2f} decades")
    return foreign.stricter(excess)
