# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The stages from corpora to the model's files, in order."""

import functools
import json
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from .. import RATE, Floats, Random, layouts, say, store
from ..corpus import data_files
from ..files import save_arrays, write_atomically
from ..libkws import Listener
from ..recordings import Clip, read_clips, sounding
from . import alignment, corpora, features, rarity
from .batches import Piece, Scenes
from .export import export
from .features import Utterance
from .fitting import Training, log_probabilities, phoneme_errors

HELD_OUT = "validation"
# How often a piece is drawn, for corpora of few voices or few words.
SHARES = {"an4": 0.5, "arctic": 0.6, "commands": 0.25, "calls": 1.5}
SENTENCES = ("librispeech", "talk", "common-voice", "common-voice-1")
NOISES = 1600
CALLS = 2400
STEPS = 10_000
ALIGN_AT = 0.12  # of the steps


def _rng(seed: int, stage: str) -> Random:
    return np.random.default_rng([seed, *stage.encode()])


def _scaled(count: int, effort: float) -> int:
    return max(round(min(effort, 1) * count), 8)


def prepare(data: Path, folders: Path, work: Path, effort: float, seed: int) -> None:
    """Decodes and turns into rows whatever speech and noise there is."""
    sources: dict[str, Callable[[], Iterable[Clip]]] = {
        **{name: functools.partial(layouts.read_corpus, name, folders) for name in layouts.LAYOUTS},
        "talk": lambda: corpora.read_talk(data, "train"),
        "commands": lambda: corpora.read_commands(data),
        "calls": lambda: corpora.speak_calls(
            _transcripts(work)[0], _scaled(CALLS, effort), _rng(seed, "voices")
        ),
        HELD_OUT: lambda: corpora.read_talk(data, "validation"),
    }
    rooms = read_clips(data_files(data, "rooms", "train"))
    for name, read in sources.items():
        speech, rows = work / "speech" / name, work / "rows" / f"{name}.npz"
        if not store.is_stored(speech):
            say(f"reading {name}")
            store.write_store(speech, read())
        if not rows.exists() and any(clip.label for clip in store.read_store(speech)):
            say(f"making rows of {name}")
            features.write_speech(speech, rows, rooms, _rng(seed, name))
    if not (work / "noise.npz").exists():
        packs = data_files(data, "noise", "train")
        beds = read_clips(pack for pack in packs if pack.stem == "train")
        sounds = [pack for pack in packs if pack.stem != "train"] + sorted(folders.rglob("*.ogg"))
        talk = list(store.read_store(work / "speech" / "talk"))
        features.write_noise(
            work / "noise.npz",
            sounding(beds),
            sounding(read_clips(sounds)) or beds,
            talk,
            _scaled(NOISES, effort),
            _rng(seed, "noise"),
        )


def _aligned(training: Training, utterances: list[Utterance], work: Path) -> list[Piece]:
    name = utterances[0].corpus
    if name in ("commands", "calls"):
        return alignment.whole_utterances(utterances)
    path = work / "pieces" / f"{name}.npz"
    if not path.exists():
        score = functools.partial(log_probabilities, training.network)
        save_arrays(path, {"pieces": alignment.align(utterances, score)})
    with np.load(path) as arrays:
        return alignment.pieces_of(utterances, arrays["pieces"])


def train(work: Path, steps: int, seed: int) -> tuple[Training, Scenes]:
    speech = {path.stem: features.read_speech(path) for path in sorted(work.glob("rows/*.npz"))}
    held_out = speech.pop(HELD_OUT)[::6]
    with np.load(work / "noise.npz") as arrays:
        noises = arrays["rows"]
    training = Training(work / "checkpoint.pt", seed)

    def report() -> str:
        errors = phoneme_errors(functools.partial(log_probabilities, training.network), held_out)
        return f"{errors:.1%} of held-out phonemes wrong"

    whole = [piece for each in speech.values() for piece in alignment.whole_utterances(each)]
    training.run(Scenes(whole, SHARES, noises), round(ALIGN_AT * steps), steps, report)
    pieces = [piece for each in speech.values() for piece in _aligned(training, each, work)]
    hours = sum(piece.end - piece.start for piece in pieces) / 50 / 3600
    say(f"{len(pieces)} pieces of speech, {hours:.1f} hours")
    scenes = Scenes(pieces, SHARES, noises)
    training.run(scenes, steps, steps, report)
    return training, scenes


def _transcripts(work: Path) -> tuple[list[str], float]:
    """Those of natural sentences, and their hours."""
    entries = [
        entry
        for name in SENTENCES
        for entry in json.loads((work / "speech" / f"{name}.json").read_bytes())
        if entry[0]
    ]
    return [text for text, _, _ in entries], sum(count for _, _, count in entries) / RATE / 3600


def _unheard_talk(work: Path) -> list[Floats]:
    """What the network was not trained on: held-out readers, and a crowd's untranscribed clips."""
    crowd = (clip for clip in store.read_store(work / "speech" / "common-voice") if not clip.label)
    return [clip.audio for clip in (*store.read_store(work / "speech" / HELD_OUT), *crowd)]


def run(data: Path, folders: Path, output: Path, work: Path, effort: float, seed: int) -> None:
    prepare(data, folders, work, effort, seed)
    training, scenes = train(work, max(round(effort * STEPS), 1), seed)
    content = export(training.network, scenes.batch(_rng(seed, "ranges")).rows)

    listener = Listener(content, rarity.card(rarity.PROBING))
    texts, hours = _transcripts(work)
    tables = rarity.measure(listener, _unheard_talk(work), texts, _rng(seed, "phrases"))
    write_atomically(output, content)
    write_atomically(output.with_suffix(".ini"), rarity.card(tables).encode())
    common = rarity.common_phrases(texts, hours)
    write_atomically(output.with_name("common-phrases.tsv"), common.encode())
    say(f"wrote {output}, its card and common-phrases.tsv")
