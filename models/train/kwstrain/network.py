# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The network, and its way to and from an INT8 .tflite file.

No layer pads, so the network slides: on 49 rows it judges one window, and on more it
judges a window every second row while sharing the work between them.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from . import INPUT_SCALE, WINDOW_ROWS, Bytes, Floats, TrainingError, exported
from .device import DEVICE
from .graph import Graph, folded

LEVEL_FILTERS = 4  # of the first layer. The others start with a sum of zero
SELDOM = -3.3  # the logit of how often a teacher's answer is yes


class Layer(NamedTuple):
    channels: int
    kernel: tuple[int, int]  # rows, bands
    stride: tuple[int, int] = (1, 1)
    pool: int = 1  # rows over which the largest output is then taken


LAYERS = (
    Layer(16, (5, 4), (2, 2)),
    Layer(32, (3, 3), (1, 2)),
    Layer(32, (3, 3)),
    Layer(48, (3, 3), (1, 2)),
    Layer(96, (3, 3)),
    Layer(96, (3, 1), pool=3),
    Layer(112, (4, 1), pool=5),
    Layer(128, (4, 1)),
)


class Network(nn.Module):
    """Convolutions with ReLU, then a linear classifier.

    From scratch it trains with batch normalisation. Given the `hidden` layers of a
    finished model it needs none, and only the classifier is new. A second one answers
    `questions` of a teacher, and is not exported.

    Bands come before rows in here, since oneDNN is faster with the long axis last.
    """

    def __init__(
        self, classes: int, hidden: Sequence[exported.Layer] = (), questions: int = 0
    ) -> None:
        super().__init__()
        widths = [1, *(layer.channels for layer in LAYERS)]
        self.convolutions = [
            nn.Conv2d(inputs, channels, kernel[::-1], stride[::-1], bias=bool(hidden))
            for inputs, (channels, kernel, stride, _) in zip(widths, LAYERS, strict=False)
        ]
        self.norms = [] if hidden else [nn.BatchNorm2d(width, 1e-3, 0.01) for width in widths[1:]]
        self.head = nn.Linear(widths[-1], classes)
        self.layers = nn.ModuleList([*self.convolutions, *self.norms])
        nn.init.normal_(self.head.weight, std=0.02)
        nn.init.zeros_(self.head.bias)
        if questions:
            self.pupil = nn.Linear(widths[-1], questions)
            nn.init.normal_(self.pupil.weight, std=0.01)
            nn.init.constant_(self.pupil.bias, SELDOM)
        for convolution in self.convolutions:
            nn.init.kaiming_normal_(convolution.weight, nonlinearity="linear")
        # Filters that sum to zero answer the same at every level.
        first = self.convolutions[0].weight.data[LEVEL_FILTERS:]
        first -= first.mean(dim=(2, 3), keepdim=True)
        for convolution, (kernel, bias) in zip(self.convolutions, hidden, strict=False):
            convolution.load_state_dict({"weight": kernel.permute(0, 3, 2, 1), "bias": bias})

    def embed(self, rows: Tensor) -> Tensor:
        """The last convolution's outputs [n, windows, channels] for rows [n, t, BANDS]."""
        x = (rows.mT * INPUT_SCALE)[:, None]
        for n, layer in enumerate(LAYERS):
            x = self.convolutions[n](x).contiguous(memory_format=torch.channels_last)
            x = torch.relu_(self.norms[n](x) if self.norms else x)
            if layer.pool > 1:
                x = functional.max_pool2d(x, (1, layer.pool), 1)
        return x[:, :, 0].mT

    def forward(self, rows: Tensor) -> Tensor:
        """Logits [n, windows, classes]."""
        return torch.as_tensor(self.head(self.embed(rows)))


def probabilities(network: Network, rows: Bytes) -> Floats:
    """[n, windows, classes] for rows [n, t, BANDS]."""
    with torch.no_grad():
        logits = network.eval()(torch.from_numpy(rows).to(DEVICE))
    return np.asarray(logits.float().softmax(dim=-1).cpu())


def export(network: Network, windows: Bytes) -> bytes:
    """Quantises, with `windows` [n, 49, BANDS] to find the activations' ranges."""
    graph = Graph(windows, WINDOW_ROWS)
    x = graph.input
    network.cpu().requires_grad_(False)
    for n, (layer, convolution) in enumerate(zip(LAYERS, network.convolutions, strict=True)):
        kernel, bias = convolution.weight.mT, convolution.bias
        weights = folded(kernel, network.norms[n]) if network.norms else (kernel, bias)
        # Without gains the weights keep their sizes, which a later run starts from.
        x = graph.convolve(x, *weights, layer.stride, relu=True, gains=torch.ones(layer.channels))
        if layer.pool > 1:
            x = graph.max_pool(x, layer.pool)
    return graph.serialise(graph.classify(x, network.head.weight, network.head.bias))


def read_hidden_layers(path: Path) -> list[exported.Layer]:
    layers, _ = exported.read_layers(path)
    if [each.kernel.shape[:3] for each in layers] != [(c, *kernel) for c, kernel, _, _ in LAYERS]:
        raise TrainingError(f"{path}: not the network that this version trains")
    return layers
