# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Finds a recipe's audio, checks it, and parts it into training and held-out audio."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from . import RATE, TrainingError, layouts, say, store
from .intake import is_keyword, read_words
from .libkws import from_pcm
from .phonemes.voices import find_kokoro_voices
from .recordings import Clip, around_word, list_files, read_clips, sounding, stands_out, words_of

COMMANDS = ("down", "go", "left", "no", "off", "on", "right", "stop", "up", "yes")
HELD_OUT_EVERY = 5
HELD_OUT_HOURS = 10  # of the corpora's talk, or a third if that is less
LONGEST_NEGATIVE_WORD = 5 * RATE  # a longer recording is talk or noise


@dataclass
class Audio:
    keywords: list[Clip] = field(default_factory=list)
    other_words: list[Clip] = field(default_factory=list)
    talk: list[Clip] = field(default_factory=list)
    noise: list[Clip] = field(default_factory=list)
    sounds: list[Clip] = field(default_factory=list)  # short noises, such as a door or a cough


@dataclass(frozen=True)
class Corpus:
    keywords: list[str]
    training: Audio
    held_out: Audio
    rooms: list[Clip] = field(default_factory=list)
    stores: list[Path] = field(default_factory=list)  # more talk than memory holds as audio
    voices: list[Path] = field(default_factory=list)  # Kokoro's


def data_files(data: Path, kind: str, part: str, required: bool = True) -> list[Path]:
    """The audio in DATA/kind/part*. Test audio has other names, so it is never read."""
    found = sorted(path for path in (data / kind).glob(f"{part}*") if path.suffix != ".tsv")
    files = list_files(found)
    if required and not files:
        raise TrainingError(f"{data / kind}: no audio named {part}*; see docs/training.md")
    return files


def mentions(talk: Clip, keywords: Sequence[str]) -> bool:
    transcript = f" {' '.join(words_of(talk.label))} "
    return any(f" {' '.join(words_of(keyword))} " in transcript for keyword in keywords)


def _add_data(corpus: Corpus, data: Path, commands_required: bool) -> None:
    spellings = {keyword.casefold(): keyword for keyword in corpus.keywords}
    for part, audio in (("train", corpus.training), ("validation", corpus.held_out)):
        say(f"reading {data}/*/{part}*")
        audio.talk += sounding(read_clips(data_files(data, "speech", part)))
        for clip in sounding(read_clips(data_files(data, "commands", part, commands_required))):
            if keyword := spellings.get(clip.label.casefold()):
                audio.keywords.append(replace(clip, label=keyword))
            elif clip.label != "silence":
                audio.other_words.append(clip)
    corpus.rooms.extend(read_clips(data_files(data, "rooms", "train", required=False)))
    for bed in read_clips(data_files(data, "noise", "train", required=False)):
        if len(bed.audio) <= LONGEST_NEGATIVE_WORD:
            corpus.training.sounds += sounding([bed])
            continue
        cut = len(bed.audio) - len(bed.audio) // HELD_OUT_EVERY
        corpus.training.noise += sounding([replace(bed, audio=bed.audio[:cut])])
        corpus.held_out.noise += sounding([replace(bed, audio=bed.audio[cut:])])


def add_corpora(corpus: Corpus, folder: Path, work: Path) -> None:
    """Decodes the published corpora below `folder` into `work`, once."""
    for name in layouts.LAYOUTS:
        path = work / name
        if next(layouts.LAYOUTS[name](folder), None) is None:
            continue
        if not store.is_stored(path):
            say(f"reading {name}")
            store.write_store(path, layouts.read_corpus(name, folder))
        corpus.stores.append(path)
    if not corpus.stores:
        raise TrainingError(f"{folder}: no corpus in a known layout; see docs/training.md")
    corpus.voices.extend(find_kokoro_voices(folder))


def _count_trained(stores: Sequence[Path]) -> Iterator[int]:
    """The number of each store's clips that are not held out. Neighbours share speakers."""
    lengths = [
        [len(samples) * bool(label) for label, _, samples in store.map_store(path)]
        for path in stores
    ]
    share = min(HELD_OUT_HOURS * 3600 * RATE / max(sum(map(sum, lengths)), 1), 1 / 3)
    for each in lengths:
        yield int(np.searchsorted(np.cumsum(each), (1 - share) * sum(each))) + 1


def stored_talk(corpus: Corpus, in_sentences: bool, held_out: bool = False) -> Iterator[Clip]:
    """The corpora's talk that is sure to hold no keyword that should fire.

    None is held out for commands. Learners and spellers pause around each word, so a threshold
    that was quiet on their talk would miss a third of the commands in noise.
    """
    for path, trained in zip(corpus.stores, _count_trained(corpus.stores), strict=True):
        for n, (label, source, samples) in enumerate(store.map_store(path)):
            may_fire = in_sentences or len(words_of(label)) <= 3
            if label and held_out == (in_sentences and n >= trained):
                clip = Clip(label, source, from_pcm(samples))
                if not (may_fire and mentions(clip, corpus.keywords)):
                    yield clip


def commands_corpus(data: Path) -> Corpus:
    corpus = Corpus(list(COMMANDS), Audio(), Audio())
    _add_data(corpus, data, commands_required=True)
    # Some of a crowd's recordings hold only hiss, and would teach that hiss is a command.
    corpus.training.keywords = [clip for clip in corpus.training.keywords if stands_out(clip.audio)]
    for part, audio in (("train", corpus.training), ("validation", corpus.held_out)):
        if absent := set(COMMANDS) - {clip.label for clip in audio.keywords}:
            raise TrainingError(f"{data}/commands/{part}*: no clips of {', '.join(sorted(absent))}")
    return corpus


def keywords_corpus(recordings: Sequence[Path], data: Path | None) -> Corpus:
    words = read_words(recordings)
    corpus = Corpus(sorted(filter(is_keyword, words)), Audio(), Audio())
    for word, clips in words.items():
        for n, clip in enumerate(sounding(clips), 1):
            audio = corpus.training if n % HELD_OUT_EVERY else corpus.held_out
            if is_keyword(word):
                audio.keywords.append(around_word(clip))
            elif len(clip.audio) <= LONGEST_NEGATIVE_WORD:
                audio.other_words.append(around_word(clip))
            elif word.casefold() == "silence":
                corpus.training.noise.append(clip)
            else:
                corpus.training.talk.append(clip)
    if data:
        _add_data(corpus, data, commands_required=False)
        # These keywords count in mid-sentence, so talk that holds one is no negative.
        for audio in (corpus.training, corpus.held_out):
            audio.talk = [clip for clip in audio.talk if not mentions(clip, corpus.keywords)]
    counts = Counter(clip.label for clip in corpus.training.keywords + corpus.held_out.keywords)
    for word in corpus.keywords:
        added = counts[word] - len(words[word])
        say(f"{word!r}: {len(words[word])} recordings" + f", and {added} from {data}" * (added > 0))
    return corpus
