# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""From a corpus to a model, its card and its plot."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from . import RATE, WINDOW_ROWS, Random, acoustics, say, synthesis, tuning
from .batches import Mined, Mixer
from .corpus import Audio, Corpus, stored_talk
from .files import write_atomically
from .libkws import PROJECT, Frontend, Model
from .material import load_or_render, sample, scaled
from .recordings import Clip

CALIBRATION_BATCHES = 12


@dataclass(frozen=True)
class Recipe:
    steps: int
    learning_rate: float
    false_an_hour: float  # the limit on held-out talk
    in_sentences: bool  # whether a keyword counts with talk right beside it
    release: int  # commands come in a quick series, and a wake word may be drawn out
    start_from: Path | None = None
    has_teacher: bool = False


def commands_recipe(start_from: Path | None) -> Recipe:
    # A finished model has no batch normalisation, and so bears only smaller steps.
    steps, rate = (40_000, 1.5e-3) if start_from else (150_000, 3e-3)
    return Recipe(
        steps, rate, false_an_hour=1.0, in_sentences=False, release=2, start_from=start_from
    )


KEYWORDS = Recipe(
    steps=45_000,
    learning_rate=1.5e-3,
    false_an_hour=0.25,
    in_sentences=True,
    release=3,
    start_from=PROJECT / "models" / "commands.tflite",
    has_teacher=True,
)


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    output: Path
    work: Path
    effort: float
    seed: int


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(p).digest() for p in parts)).hexdigest()[:16]


def _material_name(corpus: Corpus, job: Job) -> str:
    """Changes with the audio and with this code, so that no work is reused wrongly."""
    audio = corpus.training
    clips = audio.keywords + audio.other_words + audio.talk + audio.noise + audio.sounds
    probe = np.random.default_rng(0).normal(0, 0.1, 16000).astype(np.float32)
    return _digest(
        repr((corpus.keywords, min(job.effort, 1), job.seed)).encode(),
        *(path.with_suffix(".json").read_bytes() for path in corpus.stores),
        *(voice.name.encode() for voice in corpus.voices),
        *(source.read_bytes() for source in sorted(Path(__file__).parent.glob("*.py"))),
        Frontend("logmel").rows(probe).tobytes(),
        *(clip.label.encode() + clip.audio[::16].tobytes() for clip in clips + corpus.rooms),
    )


def _train(corpus: Corpus, job: Job) -> bytes:
    # PyTorch takes seconds to load, so bad input is refused before it does.
    import torch

    from .fitting import Schedule, fit
    from .lessons import QUESTIONS, TEACHER, Lessons
    from .network import Network, export, read_hidden_layers

    recipe = job.recipe
    hidden = read_hidden_layers(recipe.start_from) if recipe.start_from else []
    folder = job.work / _material_name(corpus, job)
    say(f"keeping features and checkpoints in {folder}")
    rng = np.random.default_rng([job.seed, 1])
    material = load_or_render(corpus, recipe.in_sentences, job.effort, rng, folder)
    mixer = Mixer(material, len(corpus.keywords), recipe.in_sentences)
    teacher, lessons = TEACHER.read_bytes() if recipe.has_teacher else b"", None
    if teacher:
        rng = np.random.default_rng([job.seed, 4])
        lessons = Lessons.load_or_make(material.talk, rng, folder / f"{_digest(teacher)}.npz")
    rng = np.random.default_rng([job.seed, 2])
    torch.manual_seed(job.seed)
    network = Network(len(corpus.keywords) + 2, hidden, QUESTIONS if lessons else 0)
    schedule = Schedule(max(round(recipe.steps * job.effort), 4), recipe.learning_rate, job.seed)
    kernels = (layer.kernel.numpy().tobytes() for layer in hidden)
    name = _digest(repr(schedule).encode(), teacher, *kernels)
    fit(network, mixer, schedule, folder / f"checkpoint-{name}.pt", lessons)

    say("quantising")
    batches = [mixer.batch(Mined(), rng)[0] for _ in range(CALIBRATION_BATCHES)]
    return export(network, np.concatenate(batches)[:, 10 : 10 + WINDOW_ROWS])


def _held_out(corpus: Corpus, effort: float, rng: Random) -> Audio:
    """As much held-out audio as the effort allows, with synthetic talk and noise if it has none."""
    audio = corpus.held_out

    def share(clips: list[Clip], least: int) -> list[Clip]:
        return sample(clips, scaled(len(clips), 2 * effort, least), rng)

    talk = share(audio.talk, 1) or synthesis.speak_talk(corpus.keywords, scaled(300, effort), rng)
    noise = audio.noise or [
        Clip("noise", "generated", acoustics.generated_noise(talk, rng)) for _ in range(24)
    ]
    keywords = [
        clip
        for word in corpus.keywords
        for clip in share([clip for clip in audio.keywords if clip.label == word], 10)
    ]
    others = audio.other_words[:: max(len(audio.other_words) // 1000, 1)]
    return replace(
        audio,
        keywords=keywords,
        other_words=share(others, 1),
        talk=talk,
        noise=noise,
    )


def run(corpus: Corpus, job: Job) -> None:
    content = _train(corpus, job)
    rng = np.random.default_rng([job.seed, 3])
    model = Model(content, [*corpus.keywords, "silence", "unknown"], job.recipe.release)
    held_out = _held_out(corpus, job.effort, rng)
    more_talk = list(stored_talk(corpus, job.recipe.in_sentences, held_out=True))
    more_talk = sample(more_talk, scaled(len(more_talk), job.effort), rng)
    settings = tuning.sweep(model, corpus.keywords, held_out, more_talk, rng)
    if not job.recipe.in_sentences:
        # The first window that fires ends too soon to hear whether a pause follows the word.
        settings = [setting for setting in settings if setting.debounce > 1]
    hours = sum(len(clip.audio) for clip in held_out.talk + more_talk) / RATE / 3600
    tie = tuning.size_of_tie(len(corpus.held_out.keywords), hours * 3600)
    chosen = tuning.choose(settings, job.recipe.false_an_hour, tie)
    notes = [
        f"On the held-out audio that chose these settings, with {len(held_out.keywords)} "
        f"recordings of keywords and {hours:.1f} hours of talk:",
        *tuning.describe(chosen),
    ]
    if not corpus.held_out.talk:
        notes.append("That talk was synthetic. Real talk will fire more often: train with --data.")

    title = f"{job.output.stem}, on held-out audio"
    write_atomically(job.output.with_suffix(".png"), tuning.plot(title, settings, chosen))
    card = tuning.card(corpus.keywords, chosen, job.recipe.release, notes)
    write_atomically(job.output.with_suffix(".ini"), card)
    write_atomically(job.output, content)
    print(f"Wrote {job.output}, and beside it its card (.ini) and a plot (.png).")
    print(f"Threshold {chosen.threshold:.2f}, debounce {chosen.debounce}.", *notes, sep="\n")
    for (name, _, _), outcome in zip(tuning.CONDITIONS, chosen.outcomes, strict=True):
        words = ", ".join(f"{word} {rate:.1f}%" for word, rate in outcome.missed_by_word.items())
        print(f"Missed {name}: {words}.")
