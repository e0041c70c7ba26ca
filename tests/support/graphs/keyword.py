# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The smallest models that kwsd takes: their scores are the first features of the window."""

import numpy as np

from . import tflite, tosa
from .draw import Draw
from .flat import ints

MFCC_SCALE, MFCC_ZERO = 9809687 / 2**24, 83
CARD = "[model]\nlabels = yes, no, silence, unknown\n"
TOSA_CARD = CARD + f"input-scale = {MFCC_SCALE}\ninput-zero-point = {MFCC_ZERO}\n"


def first_of_tflite(shape=(1, 49, 10, 1), scale=MFCC_SCALE, zero=MFCC_ZERO, edge="int8"):
    """The input is quantised as given. `edge` is the type of the file's input and output."""
    outer = (None, 0) if edge == "float32" else (scale, zero + 128 * (edge == "uint8"))
    graph = tflite.Graph(shape, *outer, edge)
    x = graph.input
    if edge != "int8":
        x = graph.add("QUANTIZE", [x], graph.tensor(shape, scale, zero))
    x = graph.add("RESHAPE", [x, ints(1, -1)], graph.like(x, (1, np.prod(shape))))
    x = graph.add("SLICE", [x, ints(0, 0), ints(1, 4)], graph.like(x, (1, 4)))
    if edge != "int8":
        name = "DEQUANTIZE" if edge == "float32" else "QUANTIZE"
        graph.add(name, [x], graph.tensor(x.shape, *outer, edge))
    return graph


def first_of_tosa(unsigned=False):
    graph, one = tosa.Graph((1, 49, 10, 1)), (ints(1 << 30), [30])
    x = graph.reshape(graph.input, (1, 490))
    if unsigned:
        x = graph.rescale(x, "int8", *one, zeros=(128, 0), unsigned=(True, False))
        x = graph.rescale(x, "int8", *one, zeros=(0, 128), unsigned=(False, True))
    graph.add("SLICE", [x, [0, 0], [1, 4]], shape=(1, 4))
    return graph


def layers_of_tosa():
    """Unlike the others this one computes, with the operators whose form changed before 1.0."""
    draw, graph = Draw(1), tosa.Graph((1, 49, 10, 1))
    zeros = [tosa.wrap(-9, "int8"), tosa.wrap(0, "int8")]

    def convolve(x, weights, shape):
        window = [ints(0, 0, 0, 0), ints(1, 1), ints(1, 1)]
        inputs = [x, draw.array(weights), draw.array([4], "int32", -900, 900), *zeros]
        sums = graph.add("CONV2D", inputs, window, shape, "int32")
        factors = draw.array([4], "int32", 1 << 30)
        return graph.rescale(sums, "int8", factors, [39, 38, 39, 40], zeros=(0, 7))

    padding = [[0, 0, 1, 0, 0, 2, 0, 0], tosa.wrap(-100, "int8")]
    x = graph.add("PAD", [graph.input, *padding], shape=(1, 50, 12, 1))
    x = graph.clamp(convolve(x, (4, 3, 3, 1), (1, 48, 10, 4)), -20, 60)
    x = graph.add("TABLE", [x, draw.array([256])])
    x = graph.add("SLICE", [x, [0, 0, 6, 0], [1, 2, 4, 4]], shape=(1, 2, 4, 4))
    pool = [ints(2, 4), ints(1, 1), ints(0, 0, 0, 0)]
    x = graph.add("AVG_POOL2D", [x, *zeros], pool, (1, 1, 1, 4))
    graph.reshape(convolve(x, (4, 1, 1, 4), (1, 1, 1, 4)), (1, 4))
    return graph


def save(folder, graph, card=CARD):
    """Writes a graph, or a file's bytes, with its card. The name says nothing of the format."""
    path = folder / "model.bin"
    path.write_bytes(graph if isinstance(graph, bytes) else graph.serialize())
    if card is not None:
        path.with_suffix(".ini").write_bytes(card if isinstance(card, bytes) else card.encode())
    return path
