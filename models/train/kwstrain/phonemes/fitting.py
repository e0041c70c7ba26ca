# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Trains the network, and gives its scores for one utterance."""

import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .. import Bytes, Floats, say
from ..device import CORES, DEVICE, in_fast_type
from ..optimiser import Optimiser
from . import ANSWERS, BLANK, DELAY, ROWS_A_FRAME, SYMBOLS
from .network import Network
from .scenes import Batch, Scenes
from .speech import Phrase

# A GPU takes no longer for a step of many scenes than for one of few.
SCENES, CHECKPOINT_EVERY = (40, 200) if DEVICE == "cpu" else (512, 1000)
HELD_OUT_BATCHES = 4
LEARNING_RATE = 3e-3
FULL_RATE_FROM = 16_000  # steps. A shorter stage would not make up for what that rate shakes loose
WEIGHT_DECAY = 0.06
WARM_UP = 60  # steps
COOLING = 0.7  # the share of the steps over which the rate falls
WEIGHTS = (1.0, 0.5, 0.5)  # of the answers' losses
CTC_SLACK = 3  # frames after a phrase, since CTC likes to answer late


def _ctc_loss(logits: Tensor, phrases: list[Phrase]) -> Tensor:
    """Over each phrase, for each phoneme. It needs no alignment, so the first come from it."""
    if not phrases:
        return 0 * logits.sum()
    scores = logits.log_softmax(dim=-1)
    frames = scores.shape[1]
    scenes, starts, ends = torch.tensor([phrase[:3] for phrase in phrases]).T
    starts = starts // ROWS_A_FRAME
    lengths = (ends // ROWS_A_FRAME + CTC_SLACK).clamp(max=frames) - starts
    places = (starts + torch.arange(int(lengths.max()))[:, None]).clamp(max=frames - 1)
    phones = torch.tensor([phone for phrase in phrases for phone in phrase.phones])
    counts = torch.tensor([len(phrase.phones) for phrase in phrases])
    spoken = functional.ctc_loss(
        scores.flatten(0, 1)
        .index_select(0, (scenes * frames + places).flatten().to(DEVICE))
        .view(*places.shape, -1),
        phones.to(DEVICE),
        lengths,
        counts,
        BLANK,
        reduction="sum",
        zero_infinity=True,
    )
    return spoken / len(phones)


def _frame_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """How far the three answers are from their labels, for each frame."""
    return torch.stack(
        [
            weight * functional.cross_entropy(answer.flatten(0, 1), label.flatten())
            for weight, answer, label in zip(
                WEIGHTS, logits.split(list(ANSWERS), dim=-1), labels.unbind(-1), strict=True
            )
        ]
    ).sum()


class Training:
    """A network and its optimiser, which go on from `checkpoint`."""

    def __init__(self, checkpoint: Path, seed: int) -> None:
        torch.manual_seed(seed)
        torch.set_num_threads(CORES)
        self._seed, self.network = seed, Network().to(DEVICE)
        inner = ("second.weight", "entry.weight", "expand.weight", "project.weight")
        matrices = [each for name, each in self.network.named_parameters() if name.endswith(inner)]
        self._optimiser = Optimiser(self.network, matrices, WEIGHT_DECAY, checkpoint)

    @property
    def step(self) -> int:
        return self._optimiser.step

    def _loss(self, batch: Batch) -> Tensor:
        with in_fast_type():
            logits = self.network(batch.rows)[:, DELAY:]
        answers, symbols = logits.split([sum(ANSWERS), len(SYMBOLS)], dim=-1)
        loss = _frame_loss(answers, batch.labels[:, :-DELAY])
        return loss if batch.unaligned is None else loss + _ctc_loss(symbols, batch.unaligned)

    def held_out_loss(self, scenes: Scenes) -> float:
        """Always on the same scenes."""
        self.network.eval()
        rng = np.random.default_rng(self._seed)
        with torch.no_grad():
            batches = (scenes.batch(SCENES, rng) for _ in range(HELD_OUT_BATCHES))
            return float(torch.stack([self._loss(each) for each in batches]).mean())

    def run(self, scenes: Scenes, held_out: Scenes, until: int, steps: int, gentle: int) -> None:
        """Goes on to step `until` of a schedule of `steps`. Noise comes in over `gentle` steps."""
        losses, started = [], time.monotonic()
        for step in range(self.step, until):
            rng = np.random.default_rng([self._seed, step])
            self.network.train()
            loss = self._loss(scenes.batch(SCENES, rng, min((step + 1) / gentle, 1)))
            share = min((step + 1) / WARM_UP, 1, (1.003 - step / steps) / COOLING)
            rate = LEARNING_RATE * min(steps / FULL_RATE_FROM, 1) ** 0.5 * share
            self._optimiser.descend(loss, rate)
            losses.append(loss.detach())
            if self.step % CHECKPOINT_EVERY == 0 or self.step == until:
                self._optimiser.save()
                say(
                    f"step {self.step} of {steps}: loss {torch.stack(losses).mean():.3f}, held out "
                    f"{self.held_out_loss(held_out):.3f}, {time.monotonic() - started:.0f} s"
                )
                losses = []


def _logits(network: Network, rows: Bytes) -> Tensor:
    """With the network's delay taken out."""
    frames = len(rows) // ROWS_A_FRAME + CTC_SLACK
    # A few lengths only, since each new one makes oneDNN build its kernels again.
    needed = ROWS_A_FRAME * (frames + DELAY)
    padded = np.pad(rows, ((0, needed + -needed % 50 - len(rows)), (0, 0)), "edge")
    network.eval()
    with torch.no_grad(), in_fast_type():
        logits: Tensor = network(torch.from_numpy(padded)[None].to(DEVICE))
    return logits[0, DELAY : DELAY + frames].cpu()


def ctc_scores(network: Network, rows: Bytes) -> Floats:
    """Log-probabilities [frames, symbols]."""
    return np.asarray(_logits(network, rows)[:, sum(ANSWERS) :].log_softmax(dim=-1))


def answer_scores(network: Network, rows: Bytes) -> Floats:
    """The same by the first answer, which an exported model keeps."""
    halves = np.asarray(_logits(network, rows)[:, : ANSWERS[0]].log_softmax(dim=-1))
    return np.hstack([halves[:, :1], np.logaddexp(halves[:, 1::2], halves[:, 2::2])])
