# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The training loop, with hard-negative mining and checkpoints."""

import math
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tensorflow as tf
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from . import WINDOW_ROWS, Bytes, Indices, Random, say
from .banks import Bank
from .batches import IGNORED, WINDOW_STRIDE, Mined, Mixer
from .files import save_arrays
from .network import Network, Tensor, Weights, probabilities
from .optimiser import Optimiser
from .pickup import to_power

SMOOTHING = 0.03
ROUND_STEPS = 500  # between checkpoints; each round begins by mining
SCANNED_ROWS = 500
MINED_A_ROUND = 500
MINED_KEPT = 8 * MINED_A_ROUND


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


def mine(weights: list[Weights], bank: Bank, stretches: int, rng: Random) -> Indices:
    """(item, row) of the windows that sound most like a keyword, in a sample of the bank."""
    found, scores = [], []
    for _ in range(math.ceil(stretches / 16)):
        items = bank.draw(16, rng)
        lengths = bank.length[items]
        first = rng.integers(np.maximum(lengths - SCANNED_ROWS, 0) + 1) - WINDOW_ROWS // 2
        rows = bank.gather(items, first[:, None] + np.arange(SCANNED_ROWS + WINDOW_ROWS))
        alarms = probabilities(weights, rows)[..., :-2]
        said = bank.said[items, None] >> alarms.argmax(axis=2) & 1
        alarm = np.where(said & _one_word(rows)[:, : said.shape[1]], 0, alarms.max(axis=2))
        seconds = alarm[:, :250].reshape(len(items), -1, 25)
        window = seconds.argmax(axis=2) + 25 * np.arange(seconds.shape[1])
        places = np.broadcast_arrays(items[:, None], first[:, None] + WINDOW_STRIDE * window)
        found.append(np.stack(places, axis=2).reshape(-1, 2))
        scores.append(seconds.max(axis=2).ravel())
    worst = np.argsort(-np.concatenate(scores), kind="stable")
    return np.asarray(np.concatenate(found)[worst[: min(MINED_A_ROUND, len(worst) // 10)]])


def fit(network: Network, mixer: Mixer, schedule: Schedule, checkpoint: Path) -> None:
    """Trains, or goes on from `checkpoint`. Either way ends with the same weights."""
    first, *inner, last = network.kernels
    optimiser = Optimiser(inner, [first, last, *network.biases, *network.gains])
    state = network.variables + optimiser.variables

    def descend(rows: Tensor, labels: Tensor, rate: Tensor) -> Tensor:
        counted = tf.cast(labels != IGNORED, tf.float32)
        with tf.GradientTape() as tape:
            logits = network.training_logits(rows)
            classes = logits.shape[-1]
            targets = tf.one_hot(labels, classes) * (1 - SMOOTHING) + SMOOTHING / classes
            losses = tf.nn.softmax_cross_entropy_with_logits(targets, logits)
            loss = tf.reduce_sum(losses * counted) / tf.reduce_sum(counted)
        optimiser.descend(tape, loss, rate)
        return loss

    compiled = tf.function(descend, autograph=False)
    step, hard = 0, Mined()
    if checkpoint.exists():
        with np.load(checkpoint) as saved:
            step, hard = int(saved["step"]), Mined(saved["talk"], saved["noise"])
            for n, variable in enumerate(state):
                variable.assign(saved[f"variable{n}"])
        say(f"resuming at step {step} of {schedule.steps}")

    round_steps = min(ROUND_STEPS, math.ceil(schedule.steps / 4))
    while step < schedule.steps:
        began, rng = time.monotonic(), np.random.default_rng([schedule.seed, step])
        if step:
            weights, material = network.folded(), mixer.material
            talk = mine(weights, material.talk, 3 * round_steps // 2, rng)
            noise = mine(weights, material.noise, round_steps // 3, rng)
            hard = Mined(
                np.concatenate([hard.talk, talk])[-MINED_KEPT:],
                np.concatenate([hard.noise, noise])[-MINED_KEPT:],
            )
        losses = [
            float(compiled(*mixer.batch(hard, rng), np.asarray(schedule.rate(n), np.float32)))
            for n in range(step, min(step + round_steps, schedule.steps))
        ]
        step += len(losses)
        variables = {f"variable{n}": variable.numpy() for n, variable in enumerate(state)}
        save_arrays(checkpoint, {"step": step, **hard._asdict(), **variables})
        left = (time.monotonic() - began) * (schedule.steps - step) / len(losses) / 60
        say(f"step {step} of {schedule.steps}: loss {np.mean(losses):.3f}, {left:.0f} min left")
