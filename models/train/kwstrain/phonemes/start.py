# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Reads an exported model back into a network, so that training can go on from a shipped file.

The export folds the normalisations into the weights and rescales each channel. The network that
comes back computes the same function, with its weights brought to the sizes that the optimiser's
rate is made for.
"""

from pathlib import Path

import torch
from torch import Tensor, nn

from .. import Bytes, TrainingError
from ..device import DEVICE
from ..exported import Layer, read_layers
from . import ENGLISH, NEAREST_ENGLISH, SYMBOLS
from .network import BLOCKS, TAPS, Network

WEIGHT_SIZE = 0.09  # the root mean square at which weight decay holds a matrix
TAP_SIZE = 0.4
NEW_SYMBOL_RARER = 2.0  # nats


def read(path: Path) -> tuple[list[Layer], list[int]]:
    layers, shortcuts = read_layers(path)
    if len(layers) != 3 * BLOCKS + 4 or len(shortcuts) != BLOCKS:
        raise TrainingError(f"{path}: not a phoneme model that this recipe made")
    return layers, shortcuts


def _size(x: Tensor, *dims: int) -> Tensor:
    return x.square().mean(dim=dims).sqrt().clamp(min=1e-6)


def _set_head(network: Network, head: Layer) -> None:
    """A model of release 1.1 has only CTC's outputs, and a later one has all but those.

    Each output starts from the nearest that there is, and a symbol that is new from an English one.
    """
    rows = torch.cat([head.kernel.flatten(1), head.bias[:, None]], dim=1)
    if len(rows) == len(ENGLISH):
        known, first, second, neighbours = len(rows), rows, rows, [0 * rows] * 2
    else:
        known = (len(rows) + 1) // 4
        halves, *neighbours = rows.split([2 * known - 1, known, known])
        first, second = torch.cat([halves[:1], halves[1::2]]), halves[::2]
    sources = [
        n if n < known else SYMBOLS.index(NEAREST_ENGLISH[name]) for n, name in enumerate(SYMBOLS)
    ]
    first, second, before, after = (each[sources] for each in (first, second, *neighbours))
    for answer in first, second, before, after:
        answer[known:, -1] -= NEW_SYMBOL_RARER
    halves = torch.stack([first, second], dim=1).flatten(0, 1)[1:]
    rows = torch.cat([halves, before, after, second])
    network.head.weight[:], network.head.bias[:] = rows[:, :-1], rows[:, -1]


def _normalise(network: Network, biases: dict[nn.BatchNorm1d, Tensor], scenes: Bytes) -> None:
    """Gives each normalisation the statistics of `scenes`, without changing what it computes."""

    def measure(norm: nn.BatchNorm1d, inputs: tuple[Tensor]) -> None:
        assert norm.running_mean is not None and norm.running_var is not None
        norm.running_mean[:], norm.running_var[:] = inputs[0].mean(dim=0), inputs[0].var(dim=0)
        norm.weight[:] = (norm.running_var + norm.eps).sqrt()
        norm.bias[:] = biases[norm] + norm.running_mean

    hooks = [norm.register_forward_pre_hook(measure) for norm in biases]
    network.eval()(torch.from_numpy(scenes))
    for hook in hooks:
        hook.remove()


def _resize(weight: Tensor, norm: nn.BatchNorm1d) -> tuple[Tensor, Tensor]:
    """Rescales the rows of `weight`, and `norm` to a gain of 1. Gives both factors."""
    assert norm.running_mean is not None and norm.running_var is not None
    factors, gains = WEIGHT_SIZE / _size(weight.flatten(1), 1), norm.weight.clone()
    weight *= factors.view(-1, *[1] * (weight.dim() - 1))
    norm.running_mean *= factors
    norm.running_var *= factors.square()
    norm.bias /= gains
    norm.weight /= gains
    return factors, gains


def load(network: Network, path: Path, scenes: Bytes) -> None:
    (first, second, entry, *inner, head), shortcuts = read(path)
    with torch.no_grad():
        network.cpu().first.weight[:] = first.kernel.flatten(1)
        network.first_sums[:, 0] = first.kernel.flatten(1).sum(dim=1)
        network.second.weight[:] = second.kernel.permute(0, 3, 1, 2)
        network.entry.weight[:], network.entry.bias[:] = entry.kernel.flatten(1), entry.bias
        biases = {network.first_norm: first.bias, network.second_norm: second.bias}
        for n, block in enumerate(network.blocks):
            depthwise, expand, project = inner[3 * n : 3 * n + 3]
            # A block that looks less far ahead than it did loses its newest tap.
            sooner = max(block.shortcut_tap - shortcuts[n], 0)
            block.taps.zero_()[sooner:] = depthwise.kernel[0, : TAPS - sooner, 0]
            sizes = _size(block.taps, 0) / TAP_SIZE
            block.taps /= sizes
            block.expand.weight[:] = expand.kernel.flatten(1) * sizes
            block.project.weight[:] = project.kernel.flatten(1)
            biases[block.norm] = expand.bias
        _set_head(network, head)
        _normalise(network, biases, scenes)

        factors, gains = _resize(network.first.weight, network.first_norm)
        network.first_sums *= factors[:, None]
        network.second.weight *= gains[:, None, None]
        _, gains = _resize(network.second.weight, network.second_norm)
        network.entry.weight *= gains.repeat(network.entry.in_features // len(gains))
        for block in network.blocks:
            block.project.weight *= _resize(block.expand.weight, block.norm)[1]
    network.to(DEVICE)
