# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Turns a corpus into the banks that training draws from, and keeps them for a resumed run."""

import math
from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import chain
from pathlib import Path

import numpy as np

from . import RATE, Floats, Random, acoustics, progress, say, synthesis
from .banks import Bank, Item, Material
from .corpus import Corpus, mentions, stored_talk
from .phonemes.voices import HURRIED
from .recordings import Clip
from .rendering import Renderer

# Amounts at an effort of 1.
KEYWORD_RENDERINGS = 90_000
MOST_VARIANTS = 80
OTHER_WORD_RENDERINGS = 30_000
SYLLABLE_CLIPS = 16_000
SYNTHETIC_EACH_KEYWORD = 200
ALIKE_EACH_KEYWORD = 600
CALLS_EACH_KEYWORD, MOST_CALLS = 300, 1500  # by Kokoro, which takes half a second for one
SYNTHETIC_OTHER_WORDS = 2400
SYNTHETIC_SENTENCES = 250
TALK_VARIANTS = 3
STORED_TALK_VARIANTS = 2
NOISES = 3000
WHINES = 1000
SWELLS = 2000


def scaled(amount: float, effort: float, least: int = 1) -> int:
    return max(math.ceil(amount * min(effort, 1)), least)


def sample(clips: Sequence[Clip], count: int, rng: Random) -> list[Clip]:
    return [clips[n] for n in sorted(rng.permutation(len(clips))[:count])]


def _swells(count: int, rng: Random) -> list[Clip]:
    """Alone and as loud as a word, a swell of noise is much like a whispered "off"."""
    return [Clip("unknown", "swells/", np.pad(acoustics.swell(rng), 1600)) for _ in range(count)]


def _steady(rng: Random) -> Floats:
    tones = acoustics.whine(rng) if rng.random() < 0.6 else acoustics.buzz(rng)[: 2 * RATE]
    return acoustics.at_noise_level(tones)


def _syllable_clips(corpus: Corpus, talk: Sequence[Clip], count: int, rng: Random) -> list[Clip]:
    # Cut out of its sentence, a keyword would be a command with the wrong label.
    usable = [clip for clip in talk if not mentions(clip, corpus.keywords)]
    lengths = np.array([len(clip.audio) for clip in usable])
    picks = rng.choice(len(usable), count, p=lengths / lengths.sum())
    return [Clip("unknown", "talk/", acoustics.syllables(usable[n], rng)) for n in picks]


def _calls(corpus: Corpus, english: list[str], effort: float, rng: Random) -> list[Clip]:
    """The keywords in Kokoro's voices, then words like them, then the keywords in a hurry.

    People record their takes with care. Later they swallow syllables, which no tempo imitates.
    """
    if not corpus.voices or not english:
        return []
    each = scaled(min(CALLS_EACH_KEYWORD, MOST_CALLS / len(english)), effort)
    words = english * each + synthesis.words_alike(english, each // 2, rng)
    calls = synthesis.call_words(words, corpus.voices, rng)
    return calls + synthesis.call_words(english * (each // 2), corpus.voices, rng, HURRIED)


def render(corpus: Corpus, in_sentences: bool, effort: float, rng: Random) -> Material:
    real, keywords = corpus.training, corpus.keywords
    renderer = Renderer(keywords, corpus.rooms, rng)
    english = list(filter(synthesis.can_speak, keywords))
    calls = english * scaled(SYNTHETIC_EACH_KEYWORD, effort, 4)
    synthetic_keywords = synthesis.speak_words(calls, rng)
    alike, called = [], []
    if in_sentences:
        synthetic_keywords += synthesis.speak_in_sentences(calls, rng)
        count = scaled(ALIKE_EACH_KEYWORD, effort)
        alike = synthesis.speak_words(synthesis.words_alike(english, count, rng), rng)
        called = _calls(corpus, english, effort, rng.spawn(1)[0])
    called_keywords = [clip for clip in called if clip.label in keywords]
    called_others = [clip for clip in called if clip.label not in keywords]
    synthetic_others = synthesis.speak_words(
        synthesis.other_words(keywords, scaled(SYNTHETIC_OTHER_WORDS, effort), rng), rng
    )
    has_talk = sum(len(clip.audio) for clip in real.talk) > 1800 * RATE
    sentences = scaled(SYNTHETIC_SENTENCES * (1 if has_talk else 4), effort)
    talk = real.talk + synthesis.speak_talk(keywords, sentences, rng)

    def words(clips: Sequence[Clip], weight: float, renderings: float) -> list[Item]:
        count = scaled(min(renderings, MOST_VARIANTS * len(clips)), effort, len(keywords))
        if not clips or clips[0].label not in keywords:
            clips = sample(clips, count, rng)
        variants = count / max(len(clips), 1)
        return list(renderer.words(clips, weight, variants))

    # Backwards, a keyword keeps its speaker and microphone, and is another word.
    backwards = [
        replace(clip, label="unknown", source="backwards/", audio=clip.audio[::-1].copy())
        for clip in sample(real.keywords, 2000, rng)
    ]
    syllables = _syllable_clips(corpus, talk, scaled(SYLLABLE_CLIPS, effort), rng)
    stored = (clip for clip in stored_talk(corpus, in_sentences) if rng.random() < effort)
    talk_items = list(
        renderer.talk(progress("rendering talk", talk), scaled(TALK_VARIANTS, effort))
    )
    if corpus.stores:
        say("rendering the corpora's talk")
        talk_items += renderer.talk(stored, STORED_TALK_VARIANTS)
    called_share = 0.34 if called else 0
    synthetic_share = 0.22 if in_sentences else 0.1
    white = rng.standard_normal(4 * acoustics.NOISE_SAMPLES, dtype=np.float32)
    return Material(
        keywords=Bank.of(
            words(real.keywords, 1 - synthetic_share - called_share, KEYWORD_RENDERINGS)
            + words(called_keywords, called_share, 30 * len(called_keywords))
            + words(synthetic_keywords, synthetic_share, 5 * len(synthetic_keywords))
        ),
        other_words=Bank.of(
            chain(
                words(real.other_words, 0.45, OTHER_WORD_RENDERINGS),
                words(synthetic_others, 0.22, 4 * SYNTHETIC_OTHER_WORDS),
                words(syllables, 0.28, SYLLABLE_CLIPS),
                words(backwards, 0.05, 2000),
                words(_swells(scaled(SWELLS, effort), rng), 0.1, SWELLS),
                words(alike, 0.5, 5 * len(alike)),
                words(called_others, 0.25, 15 * len(called_others)),
            )
        ),
        talk=Bank.of(talk_items),
        noise=Bank.of(renderer.noise(real, talk, scaled(NOISES, effort))),
        whines=Bank.of(Item(renderer.rows(_steady(rng))) for _ in range(scaled(WHINES, effort))),
        hiss=Bank.of([Item(renderer.rows(acoustics.at_noise_level(white)))]),
    )


def load_or_render(
    corpus: Corpus, in_sentences: bool, effort: float, rng: Random, folder: Path
) -> Material:
    paths = {field.name: folder / f"{field.name}.npz" for field in fields(Material)}
    if all(path.exists() for path in paths.values()):
        return Material(**{name: Bank.load(path) for name, path in paths.items()})
    material = render(corpus, in_sentences, effort, rng)
    for name, path in paths.items():
        getattr(material, name).save(path)
    return material
