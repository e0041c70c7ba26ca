# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The trained network as a streaming INT8 TFLite file."""

import torch
from torch import Tensor, nn

from .. import Bytes
from ..graph import Graph, folded
from . import ANSWERS, ROWS_A_FRAME
from .network import FIRST_KERNEL, SECOND_KERNEL, STEM, TAPS, Network

# Two frames a run halve the reading of weights, for 20 ms more delay on average.
FRAMES_A_RUN = 2


def _pointwise(layer: nn.Linear) -> Tensor:
    return layer.weight[:, :, None, None]


def export(network: Network, scenes: Bytes) -> bytes:
    """Quantises, with `scenes` [n, rows, bands] to find the activations' ranges."""
    network.cpu().requires_grad_(False)
    graph = Graph(scenes, FRAMES_A_RUN * ROWS_A_FRAME)
    x = graph.delay_line(graph.input, FIRST_KERNEL[0] - ROWS_A_FRAME)
    first = network.first_filters().view(STEM, 1, *FIRST_KERNEL)
    x = graph.convolve(x, *folded(first, network.first_norm), (ROWS_A_FRAME, 2), relu=True)
    x = graph.delay_line(x, SECOND_KERNEL[0] - 1)
    x = graph.convolve(x, *folded(network.second.weight, network.second_norm), (1, 2), relu=True)
    x = graph.convolve(graph.flatten(x), _pointwise(network.entry), network.entry.bias)
    for block in network.blocks:
        line = graph.delay_line(x, TAPS - 1)
        x = graph.depthwise(line, block.taps)
        x = graph.convolve(x, *folded(_pointwise(block.expand), block.norm), relu=True)
        x = graph.convolve(x, _pointwise(block.project), None, gains=line.gains)
        x = graph.add(graph.slice(line, block.shortcut_tap, FRAMES_A_RUN), x)
    # What all outputs of one answer share means nothing, and would only use up the bytes' range.
    head, bias = (
        torch.cat([part - part.mean(dim=0) for part in rows[: sum(ANSWERS)].split(list(ANSWERS))])
        for rows in (_pointwise(network.head), network.head.bias)
    )
    return graph.serialise(graph.convolve(x, head, bias, gains=torch.ones(len(bias))).index)
