# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The training loop, with hard-negative mining and checkpoints."""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from . import WINDOW_ROWS, Bytes, Indices, Random, say
from .banks import Bank
from .batches import IGNORED, WINDOW_STRIDE, Mined, Mixer
from .device import DEVICE, in_fast_type, on_all_cores, on_device
from .lessons import Lessons
from .levels import to_power
from .network import Network, probabilities
from .optimiser import Optimiser

WEIGHT_DECAY = 0.1
SMOOTHING = 0.03
LESSON_WEIGHT = 8
# A step has so many of the mixer's batches, and a round so many steps. A round begins by mining as
# many windows as it has steps, and ends with a checkpoint.
BATCHES, ROUND_STEPS = (1, 500) if DEVICE == "cpu" else (8, 2000)
SCANNED_ROWS, SCANNED_OF_WORD = 500, 50
MINED_KEPT = 8 * ROUND_STEPS


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    seed: int

    def rate(self, step: int) -> float:
        warm_up = min(1, (step + 1) / min(300, self.steps / 10))
        return self.learning_rate * warm_up * (1 + math.cos(math.pi * step / self.steps)) / 2


def _one_word(rows: Bytes) -> NDArray[np.bool]:
    """Which windows of rows [n, t, BANDS] hold one short sound, and quiet around it.

    People who read dialogue say "Yes." alone. To mine that would teach the network to be deaf.
    """
    levels = sliding_window_view(to_power(rows).sum(axis=2), WINDOW_ROWS, axis=1)
    levels = levels[:, ::WINDOW_STRIDE]
    loud = levels > levels.max(axis=2, keepdims=True) / 100
    return np.asarray(loud.argmax(axis=2) + loud[..., ::-1].argmax(axis=2) >= WINDOW_ROWS - 30)


def mine(network: Network, bank: Bank, stretches: int, span: int, rng: Random) -> Indices:
    """(item, row) of the windows that sound most like a keyword, in stretches of `span` rows."""
    found, scores = [], []
    for _ in range(math.ceil(stretches / 16)):
        items = bank.draw(16, rng)
        lengths = bank.length[items]
        first = rng.integers(np.maximum(lengths - span, 0) + 1) - WINDOW_ROWS // 2
        rows = bank.gather(items, first[:, None] + np.arange(span + WINDOW_ROWS))
        with in_fast_type():
            alarms = probabilities(network, rows)[..., :-2]
        said = bank.said[items, None] >> alarms.argmax(axis=2) & 1
        alarm = np.where(said & _one_word(rows)[:, : said.shape[1]], 0, alarms.max(axis=2))
        seconds = alarm[:, : span // WINDOW_STRIDE].reshape(len(items), -1, 25)
        window = seconds.argmax(axis=2) + 25 * np.arange(seconds.shape[1])
        places = np.broadcast_arrays(items[:, None], first[:, None] + WINDOW_STRIDE * window)
        found.append(np.stack(places, axis=2).reshape(-1, 2))
        scores.append(seconds.max(axis=2).ravel())
    worst = np.argsort(-np.concatenate(scores), kind="stable")
    return np.asarray(np.concatenate(found)[worst[: min(ROUND_STEPS, len(worst) // 10)]])


def _mine_more(network: Network, mixer: Mixer, hard: Mined, steps: int, rng: Random) -> Mined:
    material = mixer.material
    # Talk seldom sounds like a wake word, so more of it must be scanned than for commands.
    stretches = 6 * steps if mixer.in_sentences else 3 * steps // 2
    found = Mined(
        mine(network, material.talk, stretches, SCANNED_ROWS, rng),
        mine(network, material.noise, math.ceil(steps / 3), SCANNED_ROWS, rng),
    )
    # A command has so few sounds that its nearest words are often the command itself.
    if mixer.in_sentences:
        words = mine(network, material.other_words, 6 * steps, SCANNED_OF_WORD, rng)
        found = found._replace(other_words=words)
    return Mined(*(np.concatenate(both)[-MINED_KEPT:] for both in zip(hard, found, strict=True)))


def _loss(network: Network, rows: Tensor, labels: Tensor) -> Tensor:
    logits = network(rows).flatten(0, 1)
    return functional.cross_entropy(
        logits, labels.flatten(), ignore_index=IGNORED, label_smoothing=SMOOTHING
    )


def _lesson_loss(network: Network, rows: Tensor, answers: Tensor) -> Tensor:
    """A lesson is talk, so each of its windows must also be silence or unknown."""
    embedded = network.embed(rows)
    no_keyword = network.head(embedded).log_softmax(dim=-1)[..., -2:].logsumexp(dim=-1)
    wrong = functional.binary_cross_entropy_with_logits(network.pupil(embedded), answers)
    return torch.as_tensor(LESSON_WEIGHT * wrong - no_keyword.mean())


def fit(
    network: Network,
    mixer: Mixer,
    schedule: Schedule,
    checkpoint: Path,
    lessons: Lessons | None = None,
) -> None:
    """Trains, or goes on from `checkpoint`. Either way ends with the same weights."""
    inner = [convolution.weight for convolution in network.to(DEVICE).convolutions[1:]]
    optimiser = Optimiser(network, inner, WEIGHT_DECAY, checkpoint)
    step = optimiser.step
    hard = Mined(**{kind: places.cpu().numpy() for kind, places in optimiser.notes.items()})
    if step:
        say(f"resuming at step {step} of {schedule.steps}")

    def draw(number: int) -> list[NDArray[Any]]:
        rng = np.random.default_rng([schedule.seed, number, 1])
        batches = (
            (*mixer.batch(hard, rng), *(lessons.batch(mixer.pickup, rng) if lessons else ()))
            for _ in range(BATCHES)
        )
        return [np.concatenate(parts) for parts in zip(*batches, strict=True)]

    def descend(rows: Tensor, labels: Tensor, *lesson: Tensor) -> Tensor:
        with in_fast_type():
            loss = _loss(network.train(), rows, labels)
            if lesson:
                loss = loss + _lesson_loss(network, *lesson)
        optimiser.descend(loss, schedule.rate(optimiser.step))
        return loss.detach()

    round_steps = min(ROUND_STEPS, math.ceil(schedule.steps / 4))
    while step < schedule.steps:
        began, rng = time.monotonic(), np.random.default_rng([schedule.seed, step])
        if step:
            hard = _mine_more(network, mixer, hard, round_steps, rng)
        numbers = range(step, min(step + round_steps, schedule.steps))
        # On a CPU, the network keeps the cores busy.
        batches = map(draw, numbers) if DEVICE == "cpu" else on_all_cores(draw, numbers)
        losses = torch.stack([descend(*map(on_device, batch)) for batch in batches])
        step = optimiser.step
        optimiser.notes = {kind: torch.tensor(places) for kind, places in hard._asdict().items()}
        optimiser.save()
        left = (time.monotonic() - began) * (schedule.steps - step) / len(losses) / 60
        say(f"step {step} of {schedule.steps}: loss {losses.mean():.3f}, {left:.0f} min left")
