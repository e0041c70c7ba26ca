# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Trains the network, with Muon for its matrices and Adam for the rest."""

import io
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .. import Bytes, Floats, say
from ..files import write_atomically
from . import ANSWERS, BLANK, DELAY, ROWS_A_FRAME, SYMBOLS
from .device import DEVICE, FAST_TYPE, in_fast_type
from .features import Utterance
from .network import Network
from .scenes import Batch, Scenes

LEARNING_RATE = 3e-3
FULL_RATE_FROM = 16_000  # steps. A shorter stage would not make up for what that rate shakes loose
WEIGHT_DECAY = 0.06
MOMENTUM = 0.93
WARM_UP = 60  # steps
COOLING = 0.7  # the share of the steps over which the rate falls
CHECKPOINT_EVERY = 200
WEIGHTS = (1.0, 0.5, 0.5)  # of the answers' losses
CTC_WEIGHT = 0.4
CTC_SLACK = 3  # frames after a phrase, since CTC likes to answer late


def _ctc_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Over each phrase, for each phoneme. It needs no alignment, so those come from it."""
    scores = logits.log_softmax(dim=-1)
    frames = scores.shape[1]
    scenes, starts, ends = torch.tensor([phrase[:3] for phrase in batch.phrases]).T
    starts = starts // ROWS_A_FRAME
    lengths = (ends // ROWS_A_FRAME + CTC_SLACK).clamp(max=frames) - starts
    places = (starts + torch.arange(int(lengths.max()))[:, None]).clamp(max=frames - 1)
    phones = torch.tensor([phone for phrase in batch.phrases for phone in phrase.phones])
    counts = torch.tensor([len(phrase.phones) for phrase in batch.phrases])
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


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The wide `matrix` with its singular values near 1, by Newton-Schulz steps."""
    x = (matrix / (matrix.norm() + 1e-12)).to(FAST_TYPE)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


class Training:
    """A network, its optimiser and its step, kept in one checkpoint."""

    def __init__(self, checkpoint: Path, seed: int) -> None:
        torch.manual_seed(seed)
        self._checkpoint, self._seed = checkpoint, seed
        self.network, self.step = Network().to(DEVICE), 0
        named = dict(self.network.named_parameters())
        inner = ("second.weight", "entry.weight", "expand.weight", "project.weight")
        self._matrices = [named.pop(name) for name in list(named) if name.endswith(inner)]
        self._momenta = [torch.zeros_like(matrix) for matrix in self._matrices]
        self._adam = torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0.01)
        if checkpoint.exists():
            weights, adam, self._momenta, self.step = torch.load(checkpoint, DEVICE)
            self.network.load_state_dict(weights)
            self._adam.load_state_dict(adam)

    def _save(self) -> None:
        content = io.BytesIO()
        state = (self.network.state_dict(), self._adam.state_dict(), self._momenta, self.step)
        torch.save(state, content)
        write_atomically(self._checkpoint, content.getvalue())

    def _descend(self, rate: float) -> None:
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        with torch.no_grad():
            for matrix, momentum in zip(self._matrices, self._momenta, strict=True):
                assert matrix.grad is not None
                ahead = matrix.grad.add(momentum.mul_(MOMENTUM).add_(matrix.grad), alpha=MOMENTUM)
                flat = ahead.flatten(1)
                tall = len(flat) > flat.shape[1]
                step = _orthogonalised(flat.T).T if tall else _orthogonalised(flat)
                matrix.mul_(1 - rate * WEIGHT_DECAY)
                matrix.sub_(step.reshape(matrix.shape), alpha=rate * 0.2 * max(flat.shape) ** 0.5)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        self.network.zero_grad()

    def _losses(self, rows: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """That of the frames, and CTC's logits."""
        with in_fast_type():
            logits = self.network(rows)[:, DELAY:]
        answers, symbols = logits.split([sum(ANSWERS), len(SYMBOLS)], dim=-1)
        return _frame_loss(answers, labels[:, :-DELAY].long()), symbols

    def run(
        self, scenes: Scenes, until: int, steps: int, gentle: int, report: Callable[[], str]
    ) -> None:
        """Goes on to step `until` of a schedule of `steps`. Noise comes in over `gentle` steps."""
        forward = torch.compile(self._losses) if until - self.step > 100 else self._losses
        losses, started = [], time.monotonic()
        while self.step < until:
            rng = np.random.default_rng([self._seed, self.step])
            batch = scenes.batch(rng, min((self.step + 1) / gentle, 1))
            self.network.train()
            loss, symbols = forward(*(torch.from_numpy(x).to(DEVICE) for x in batch[:2]))
            loss = loss + CTC_WEIGHT * _ctc_loss(symbols, batch)
            torch.autograd.backward(loss)
            losses.append(loss.item())
            self.step += 1
            share = min(self.step / WARM_UP, 1, (1.003 - self.step / steps) / COOLING)
            self._descend(LEARNING_RATE * min(steps / FULL_RATE_FROM, 1) ** 0.5 * share)
            if self.step % CHECKPOINT_EVERY == 0 or self.step == until:
                self._save()
                say(
                    f"step {self.step} of {steps}: loss {np.mean(losses):.3f}, {report()}, "
                    f"{time.monotonic() - started:.0f} s"
                )
                losses = []


def ctc_scores(network: Network, rows: Bytes) -> Floats:
    """Log-probabilities [frames, symbols], with the network's delay taken out."""
    frames = len(rows) // ROWS_A_FRAME + CTC_SLACK
    # A few lengths only, since each new one makes oneDNN build its kernels again.
    needed = ROWS_A_FRAME * (frames + DELAY)
    padded = np.pad(rows, ((0, needed + -needed % 50 - len(rows)), (0, 0)), "edge")
    network.eval()
    with torch.no_grad(), in_fast_type():
        logits = network(torch.from_numpy(padded)[None].to(DEVICE))
    symbols = logits[0, DELAY : DELAY + frames, sum(ANSWERS) :]
    return np.asarray(symbols.log_softmax(dim=-1).cpu().numpy())


def _edit_distance(heard: Sequence[int], said: Sequence[int]) -> int:
    places = np.arange(len(said) + 1)
    costs = places
    for phone in heard:
        kept = np.minimum(costs[1:] + 1, costs[:-1] + (np.array(said) != phone))
        costs = np.minimum.accumulate(np.append(costs[0] + 1, kept) - places) + places
    return int(costs[-1])


def phoneme_errors(score: Callable[[Bytes], Floats], utterances: Sequence[Utterance]) -> float:
    """The share of phonemes that the best symbols of each frame get wrong."""
    wrong = total = 0
    for utterance in utterances:
        best = score(utterance.versions[0]).argmax(axis=1)
        heard = best[(best != BLANK) & (np.diff(best, prepend=BLANK) != 0)]
        said = [phone for word in utterance.words for phone in word]
        wrong, total = wrong + _edit_distance(list(heard), said), total + len(said)
    return wrong / total
