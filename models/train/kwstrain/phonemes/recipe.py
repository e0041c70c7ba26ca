# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The stages from corpora to the model's files, in order."""

import functools
import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .. import RATE, Bytes, Floats, Random, Samples, acoustics, layouts, progress, say, store
from ..corpus import data_files
from ..files import save_arrays, write_atomically
from ..libkws import from_pcm
from ..music import Band
from ..recordings import Clip, list_files, read_clips, sounding
from . import BLANK, alignment, calibration, corpora, rarity, sounds, start, teacher
from .export import export
from .fitting import Training, answer_scores, ctc_scores
from .scenes import Scenes, Surroundings
from .sounds import Utterance
from .speech import Piece, Speech

HELD_OUT = "validation"
OTHER_LANGUAGES, UNHEARD_LANGUAGES = "other-common-voice", "held-out-languages"
MODEL_LABELLED = "model-labelled"
# Of the talk without text. It is neither labelled nor trained on, so it can calibrate.
UNHEARD_HOURS = 4
# How often a piece is drawn, for corpora of few voices or few words.
SHARES = {"an4": 0.5, "arctic": 0.5, "commands": 0.3, "kokoro": 1.5, "other-kokoro": 2.0}
SHARES |= {OTHER_LANGUAGES: 1.8, "other-espeak": 0.6, "other-rhasspy": 0.8}
# The share of a corpus's pieces that is kept, where it is not the usual one.
KEPT, USUALLY_KEPT = {MODEL_LABELLED: 0.8, OTHER_LANGUAGES: 0.85, "speechocean": 0.9}, 0.98
SENTENCES = ("librispeech", "talk", "common-voice", "common-voice-1")
NOISES = 3600
ROOMS = 6000
RANGE_SCENES = 64  # which give the sizes of what each layer computes
CALLS = 2000
KOKORO_CALLS = 300
PIPER_CALLS = 600
OTHER_PHRASES, OTHER_KOKORO_PHRASES = 1200, 400
CALIBRATION_STRETCHES = 225  # of each kind, which is half an hour
STEPS = 16_000  # unless the job gives them
ALIGN_AFTER = 1200  # steps from random weights, the first half with less noise


class Job(NamedTuple):
    data: Path
    corpora: Path
    output: Path
    work: Path
    start_from: Path | None
    effort: float
    seed: int
    steps: int | None

    def rng(self, stage: str) -> Random:
        return np.random.default_rng([self.seed, *stage.encode()])

    def scaled(self, count: int, least: int = 8) -> int:
        return max(round(min(self.effort, 1) * count), least)

    def checkpoint(self) -> Path:
        """Named by the model that it went on from, so that the next stage starts afresh."""
        origin = hashlib.sha256(self.start_from.read_bytes() if self.start_from else b"")
        return self.work / f"checkpoint-{origin.hexdigest()[:12]}.pt"

    def stored(self, name: str) -> list[Clip]:
        return list(store.read_store(self.work / "speech" / name))


def _untranscribed(job: Job) -> tuple[list[Floats], list[Floats]]:
    """What stays unheard, and the rest. Neighbours share speakers, so the cut is in one place."""
    clips = [clip.audio for clip in job.stored("common-voice") if not clip.label]
    unheard = 1 + np.searchsorted(np.cumsum([*map(len, clips)]), UNHEARD_HOURS * 3600 * RATE)
    return clips[:unheard], clips[unheard:]


def _transcripts(job: Job) -> tuple[list[str], float]:
    """Those of natural sentences, and their hours."""
    entries = [
        entry
        for name in SENTENCES
        for entry in json.loads((job.work / "speech" / f"{name}.json").read_bytes())
        if entry[0]
    ]
    return [text for text, _, _ in entries], sum(count for _, _, count in entries) / RATE / 3600


def _sources(job: Job) -> dict[str, Callable[[], Iterable[Clip]]]:
    return {
        **{n: functools.partial(layouts.read_corpus, n, job.corpora) for n in layouts.LAYOUTS},
        "talk": lambda: corpora.read_talk(job.data, "train"),
        "commands": lambda: corpora.read_commands(job.data),
        "calls": lambda: corpora.speak_calls(
            _transcripts(job)[0], job.scaled(CALLS), job.rng("voices")
        ),
        "kokoro": lambda: corpora.kokoro_calls(
            _transcripts(job)[0], job.scaled(KOKORO_CALLS), job.corpora, job.rng("kokoro")
        ),
        # A trial run downloads nothing.
        "piper": lambda: corpora.piper_calls(
            _transcripts(job)[0], job.scaled(PIPER_CALLS, 0), job.rng("piper")
        ),
        OTHER_LANGUAGES: lambda: corpora.read_other_languages("common-voice", job.corpora),
        "other-rhasspy": lambda: corpora.read_other_languages("rhasspy", job.corpora),
        "other-espeak": lambda: corpora.speak_other_languages(
            job.scaled(OTHER_PHRASES), job.rng("other voices")
        ),
        "other-kokoro": lambda: corpora.kokoro_other_languages(
            job.scaled(OTHER_KOKORO_PHRASES), job.corpora, job.rng("other kokoro")
        ),
        MODEL_LABELLED: lambda: teacher.label(_untranscribed(job)[1], job.work / "texts.json"),
        HELD_OUT: lambda: corpora.read_talk(job.data, "validation"),
        UNHEARD_LANGUAGES: lambda: corpora.read_other_languages("common-voice", job.corpora, True),
    }


def _read_speech(job: Job, name: str) -> Path:
    speech = job.work / "speech" / name
    if not store.is_stored(speech):
        say(f"reading {name}")
        store.write_store(speech, _sources(job)[name]())
    return speech


def prepare_noise(job: Job) -> None:
    if (job.work / "noise.npz").exists():
        return
    packs = data_files(job.data, "noise", "train")
    beds = read_clips(pack for pack in packs if pack.stem == "train")
    music = list_files([job.corpora / "music"]) if (job.corpora / "music").is_dir() else []
    short = [pack for pack in packs if pack.stem != "train"]
    short += sorted(set(job.corpora.rglob("*.ogg")) - set(music))
    sounds.write_noise(
        job.work / "noise.npz",
        sounding(beds),
        sounding(read_clips(short)) or beds,
        sounding(read_clips(music)),
        [clip for name in SENTENCES[:3] for clip in job.stored(name) if clip.label],
        job.scaled(NOISES),
        job.rng("noise"),
    )


def _aligned(
    job: Job, utterances: list[Utterance], score: alignment.Score, lag: Callable[[], float]
) -> list[Piece]:
    name = utterances[0].corpus
    path = job.work / "pieces" / f"{name}.npz"
    if not path.exists():
        save_arrays(path, alignment.align(utterances, score, lag(), KEPT.get(name, USUALLY_KEPT)))
    with np.load(path) as arrays:
        return alignment.pieces_of(utterances, arrays["pieces"], arrays["labels"])


def _lures(job: Job, noises: Samples, score: alignment.Score) -> Floats:
    """How much of each noise the network takes for phonemes."""
    path = job.work / "lures.npz"
    if not path.exists():
        blanks = [
            np.exp(score(sounds.rows_of(from_pcm(noise)))[:, BLANK]).mean()
            for noise in progress("scoring noise", list(noises))
        ]
        save_arrays(path, {"lures": np.maximum(1 - np.array(blanks), 0) ** 2 + 1e-6})
    with np.load(path) as arrays:
        return np.asarray(arrays["lures"])


def _sample(job: Job, scenes: Scenes) -> Bytes:
    return np.asarray(scenes.batch(RANGE_SCENES, job.rng("ranges")).rows.cpu(), np.int8)


def train(job: Job) -> bytes:
    speech = {name: sounds.read_speech(_read_speech(job, name)) for name in _sources(job)}
    held_out = speech.pop(HELD_OUT)
    del speech[UNHEARD_LANGUAGES]
    spoken = [utterances for utterances in speech.values() if utterances]
    prepare_noise(job)
    with np.load(job.work / "noise.npz") as arrays:
        noises = arrays["samples"]
    measured, rng = read_clips(data_files(job.data, "rooms", "train")), job.rng("rooms")
    rooms = [acoustics.any_room(measured, rng) for _ in range(job.scaled(ROOMS))]
    around = Surroundings.of(rooms, noises)
    training = Training(job.checkpoint(), job.seed)
    score = functools.partial(answer_scores if job.start_from else ctc_scores, training.network)
    steps = max(job.steps or round(job.effort * STEPS), 2)

    def unaligned(*corpora: list[Utterance]) -> Scenes:
        pieces = [piece for each in corpora for piece in alignment.whole_utterances(each)]
        return Scenes(Speech(pieces, SHARES), around)

    @functools.cache
    def lag() -> float:
        rows = alignment.find_lag(held_out[::6], score)
        say(f"the scores are {rows:.1f} rows late")
        return rows

    first = job.scaled(ALIGN_AFTER, 1)
    if not job.start_from and training.step < first:
        training.run(unaligned(*spoken), unaligned(held_out), first, steps, max(first // 2, 1))
    elif job.start_from and not training.step:
        start.load(training.network, job.start_from, _sample(job, unaligned(held_out)))

    pieces = [piece for each in spoken for piece in _aligned(job, each, score, lag)]
    hours = sum(piece.end - piece.start for piece in pieces) / 50 / 3600
    say(f"{len(pieces)} pieces of speech, {hours:.1f} hours")
    around = around._replace(lures=_lures(job, noises, score))
    scenes = Scenes(Speech(pieces, SHARES), around)
    unheard = Scenes(Speech(_aligned(job, held_out, score, lag), SHARES), around)
    training.run(scenes, unheard, steps, steps, 1)
    return export(training.network, _sample(job, scenes))


def _other_sounds(job: Job, talk: list[Clip], noises: list[Clip]) -> dict[str, list[Floats]]:
    """What must fire no more often than talk does."""
    rng, band, count = job.rng("calibration"), Band(), job.scaled(CALIBRATION_STRETCHES)
    stretches: dict[str, Callable[[], Floats]] = {
        "crowds": lambda: acoustics.crowd(talk, int(rng.integers(6, 13)), rng),
        "music": lambda: band.play(acoustics.NOISE_SAMPLES, rng),
        "noise": lambda: acoustics.excerpt(noises, acoustics.NOISE_SAMPLES, rng),
    }
    return {
        kind: [acoustics.at_noise_level(make()) for _ in range(count)]
        for kind, make in stretches.items()
    }


def write_card(job: Job) -> None:
    """For the model at the job's output, wherever that came from."""
    model, (texts, hours) = job.output.read_bytes(), _transcripts(job)
    talk = job.stored(HELD_OUT) + [Clip("", "", audio) for audio in _untranscribed(job)[0]]
    noises = sounding(read_clips(data_files(job.data, "noise", "train")))
    rooms = read_clips(data_files(job.data, "rooms", "train"))
    stretches = _other_sounds(job, talk, noises)
    others = {kind: calibration.hear(model, audio) for kind, audio in stretches.items()}
    noisy = calibration.in_rooms_and_noise(job.stored(HELD_OUT), noises, rooms, job.rng("scenes"))
    heard = calibration.hear(model, [*(clip.audio for clip in talk), *noisy])
    tables = calibration.calibrate(model, heard, others, texts, job.rng("phrases"))
    known, unheard = job.stored(OTHER_LANGUAGES), job.stored(UNHEARD_LANGUAGES)
    foreign = calibration.calibrate_foreign(model, tables, known, unheard, job.rng("foreign"))
    write_atomically(
        job.output.with_suffix(".ini"), calibration.card(model, tables, foreign).encode()
    )
    common = rarity.common_phrases(texts, hours)
    write_atomically(job.output.with_name("common-phrases.tsv"), common.encode())
    say(f"wrote the card of {job.output}, and common-phrases.tsv")


def calibrate(job: Job) -> None:
    calibration.hear(job.output.read_bytes(), [])  # as in run()
    for name in (*SENTENCES, HELD_OUT, OTHER_LANGUAGES, UNHEARD_LANGUAGES):
        _read_speech(job, name)
    write_card(job)


def run(job: Job) -> None:
    if job.start_from:
        start.read(job.start_from)  # a wrong file should not show only after the preparing
    write_atomically(job.output, train(job))
    say(f"wrote {job.output}")
    write_card(job)
