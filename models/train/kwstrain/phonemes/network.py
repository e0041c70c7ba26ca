# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The phoneme network. Every layer looks only back, from zeros, just as the exported one does.

The first blocks hold their shortcut back by a frame, so the scores of a frame come DELAY frames
late, and are made with that much of what follows. After the answers that are exported, the
outputs have CTC's symbols, which serve only the training.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .. import BANDS, INPUT_SCALE
from . import ANSWERS, DELAY, ROWS_A_FRAME, SYMBOLS

STEM = 32
FIRST_KERNEL = (4, 4)  # rows, bands
SECOND_KERNEL = (2, 3)
STEM_BANDS = ((BANDS - FIRST_KERNEL[1]) // 2 + 1 - SECOND_KERNEL[1]) // 2 + 1
WIDTH = 224
HIDDEN = 256
BLOCKS = 10
TAPS = 5


def _normalise(norm: nn.BatchNorm1d, x: Tensor) -> Tensor:
    return torch.relu(norm(x.flatten(0, -2)).view(x.shape))


def _late(x: Tensor, frames: int) -> Tensor:
    return functional.pad(x, (0, 0, frames, 0))


class Block(nn.Module):
    def __init__(self, late: bool) -> None:
        super().__init__()
        self.shortcut_tap = TAPS - 1 - late
        self.taps = nn.Parameter(0.4 * torch.randn(TAPS, WIDTH))
        self.expand = nn.Linear(WIDTH, HIDDEN, bias=False)
        self.norm = nn.BatchNorm1d(HIDDEN, momentum=0.03)
        self.project = nn.Linear(HIDDEN, WIDTH, bias=False)
        self.project.weight.data *= 0.5

    def forward(self, x: Tensor) -> Tensor:
        line = _late(x, TAPS - 1)
        # As a picture of one row, since only conv2d leaves the channels last in memory.
        picture = line[:, None].permute(0, 3, 1, 2)
        mixed = functional.conv2d(picture, self.taps.T[:, None, None], groups=WIDTH)[:, :, 0].mT
        hidden = _normalise(self.norm, self.expand(mixed))
        shortcut = line[:, self.shortcut_tap : self.shortcut_tap + x.shape[1]]
        return torch.add(shortcut, self.project(hidden))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(FIRST_KERNEL[0] * FIRST_KERNEL[1], STEM, bias=False)
        self.first_sums = nn.Buffer(torch.zeros(STEM, 1))
        self.first_sums[:6, 0] = torch.tensor([0.3, -0.3, 0.5, -0.5, 0.7, -0.7])
        self.first_norm = nn.BatchNorm1d(STEM, momentum=0.03)
        self.second = nn.Conv2d(STEM, STEM, SECOND_KERNEL, (1, 2), bias=False)
        self.second_norm = nn.BatchNorm1d(STEM, momentum=0.03)
        self.entry = nn.Linear(STEM_BANDS * STEM, WIDTH)
        self.blocks = nn.ModuleList(Block(late=n < DELAY) for n in range(BLOCKS))
        self.head = nn.Linear(WIDTH, sum(ANSWERS) + len(SYMBOLS))

    def first_filters(self) -> Tensor:
        """Most sum to zero, and so answer the same at every level.

        The sums are not learnt: the level is so large a part of the input that each step would
        shake them, and with them all that follows.
        """
        weight = self.first.weight
        return weight - weight.mean(dim=1, keepdim=True) + self.first_sums / weight.shape[1]

    def forward(self, rows: Tensor) -> Tensor:
        """Logits [n, frames, outputs] for log-mel bytes [n, rows, bands]."""
        x = _late(rows.float() * INPUT_SCALE, FIRST_KERNEL[0] - ROWS_A_FRAME)
        patches = x.unfold(1, FIRST_KERNEL[0], ROWS_A_FRAME).unfold(2, FIRST_KERNEL[1], 2)
        x = _normalise(self.first_norm, functional.linear(patches.flatten(3), self.first_filters()))
        x = functional.pad(x, (0, 0, 0, 0, SECOND_KERNEL[0] - 1, 0))
        x = _normalise(self.second_norm, self.second(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1))
        x = self.entry(x.flatten(2))
        for block in self.blocks:
            x = block(x)
        return torch.as_tensor(self.head(x)).float()
