# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The trained network as a streaming INT8 TFLite file."""

import torch
from torch import Tensor, nn

from .. import Bytes
from . import BLANK, ROWS_A_FRAME
from .graph import Graph
from .network import FIRST_KERNEL, SECOND_KERNEL, STEM, TAPS, Network

# Two frames a run halve the reading of weights, for 20 ms more delay on average.
FRAMES_A_RUN = 2
# Where it is unsure the network says blank, which would make all phrases dear in a noisy room.
BLANK_PENALTY = 0.75  # nats


def _folded(kernel: Tensor, norm: nn.BatchNorm1d) -> tuple[Tensor, Tensor]:
    assert norm.running_mean is not None and norm.running_var is not None
    gain = norm.weight / torch.sqrt(norm.running_var + norm.eps)
    return kernel * gain[:, None, None, None], norm.bias - norm.running_mean * gain


def _pointwise(layer: nn.Linear) -> Tensor:
    return layer.weight[:, :, None, None]


def export(network: Network, scenes: Bytes) -> bytes:
    """Quantises, with `scenes` [n, rows, bands] to find the activations' ranges."""
    network.requires_grad_(False)
    graph = Graph(scenes, FRAMES_A_RUN * ROWS_A_FRAME)
    x = graph.delay_line(graph.input, FIRST_KERNEL[0] - ROWS_A_FRAME)
    first = network.first_filters().view(STEM, 1, *FIRST_KERNEL)
    x = graph.convolve(x, *_folded(first, network.first_norm), (ROWS_A_FRAME, 2), relu=True)
    x = graph.delay_line(x, SECOND_KERNEL[0] - 1)
    x = graph.convolve(x, *_folded(network.second.weight, network.second_norm), (1, 2), relu=True)
    x = graph.convolve(graph.flatten(x), _pointwise(network.entry), network.entry.bias)
    for block in network.blocks:
        line = graph.delay_line(x, TAPS - 1)
        x = graph.depthwise(line, block.taps)
        x = graph.convolve(x, *_folded(_pointwise(block.expand), block.norm), relu=True)
        x = graph.convolve(x, _pointwise(block.project), None, gains=line.gains)
        x = graph.add(graph.slice(line, block.shortcut_tap, FRAMES_A_RUN), x)
    # What all symbols share means nothing, and would only use up the bytes' range.
    head, bias = _pointwise(network.head), network.head.bias.clone()
    bias[BLANK] -= BLANK_PENALTY
    x = graph.convolve(x, head - head.mean(dim=0), bias - bias.mean(), gains=torch.ones(len(bias)))
    return graph.serialise(x)
