# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Muon for a network's inner matrices and Adam for the rest, with their checkpoint.

Muon steps equally far in every direction that a matrix's gradient spans (Jordan et al., 2024).
PyTorch's own takes no convolutions, and computes in bfloat16 even on a CPU that lacks it.
"""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import torch
from torch import Tensor, nn

from .device import DEVICE, FAST_TYPE
from .files import write_atomically

MOMENTUM = 0.93
ADAM_STEP = 0.2  # the typical size of one of Adam's, so that one rate serves both
LONGEST_GRADIENT = 2.0


def orthogonalised(matrices: Tensor) -> Tensor:
    """Each of [n, rows, columns] with its singular values near 1, by Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x: Tensor = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(FAST_TYPE)
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


class Optimiser:
    """Goes on from `checkpoint`, if that is there. What is put in `notes` is kept in it too."""

    def __init__(
        self, network: nn.Module, matrices: Sequence[Tensor], weight_decay: float, checkpoint: Path
    ) -> None:
        self._network, self._checkpoint = network, checkpoint
        self._weight_decay = weight_decay
        # Matrices of one shape step together, since a GPU waits for each small call.
        shapes = dict.fromkeys(matrix.shape for matrix in matrices)
        self._groups = [[each for each in matrices if each.shape == shape] for shape in shapes]
        self._momenta = [torch.zeros_like(torch.stack(group)).flatten(2) for group in self._groups]
        others = [each for each in network.parameters() if each not in set(matrices)]
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01)
        self.step = 0
        self.notes: dict[str, Tensor] = {}
        if checkpoint.exists():
            weights, adam, self._momenta, self.step, self.notes = torch.load(checkpoint, DEVICE)
            network.load_state_dict(weights)
            self._adam.load_state_dict(adam)

    def save(self) -> None:
        content = io.BytesIO()
        weights, adam = self._network.state_dict(), self._adam.state_dict()
        torch.save((weights, adam, self._momenta, self.step, self.notes), content)
        write_atomically(self._checkpoint, content.getvalue())

    def descend(self, loss: Tensor, rate: float) -> None:
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._network.parameters(), LONGEST_GRADIENT)
        with torch.no_grad():
            for group, momenta in zip(self._groups, self._momenta, strict=True):
                slopes = torch.stack([cast(Tensor, matrix.grad) for matrix in group]).flatten(2)
                steps = orthogonalised(
                    slopes.add(momenta.mul_(MOMENTUM).add_(slopes), alpha=MOMENTUM)
                )
                size = rate * ADAM_STEP * max(steps.shape[1:]) ** 0.5
                for matrix, step in zip(group, steps, strict=True):
                    matrix.mul_(1 - rate * self._weight_decay).sub_(
                        step.view_as(matrix), alpha=size
                    )
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        self._network.zero_grad()
        self.step += 1
