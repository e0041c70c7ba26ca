# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Seeded random TOSA graphs, within the ranges for which the standard defines a result.

A layer takes an INT8 tensor. One that gives a wider tensor also gives its values' usual size.
"""

import math
from functools import partial

import numpy as np

from .draw import Draw
from .flat import ints
from .tosa import DOUBLE, INEXACT, INT32, PROPAGATE, SINGLE, Graph, wrap

ZERO = wrap(0, "int8")


def _zero(draw):
    return wrap(draw.between(-60, 60), "int8")


def _rescale(graph, draw, x, dtype, gain):
    bits = draw.pick(31, 31, 15) if gain < 2000 else 31
    fractions, exponents = np.frexp(draw.around(gain, 1.5, draw.pick(1, x.shape[-1])))
    multipliers = (fractions * 2**bits).astype(f"int{bits + 1}")
    rounding = draw.pick(SINGLE, INEXACT, *[SINGLE if bits == 15 else DOUBLE] * 3)
    zeros = [draw.between(-60, 60) if side == "int8" else 0 for side in (x.dtype, dtype)]
    return graph.rescale(x, dtype, multipliers, bits - exponents, rounding, zeros)


def _image(graph, draw, x):
    return x if len(x.shape) == 4 else graph.reshape(x, draw.regroup(x.shape, 4))


def _window(draw, x, dilated):
    """Sizes, strides, dilations and output sizes, each as rows and columns, then the padding."""
    axes, padding = [], []
    for length in x.shape[1:3]:
        stride, dilation = draw.pick(1, 1, 2, 3), draw.pick(1, 1, 2) if dilated else 1
        size = draw.between(1, min(5, (length - 1) // dilation + 1))
        before, after = draw.between(0, size - 1), draw.between(0, size - 1)
        travel = before + length + after - (size - 1) * dilation - 1
        stride = math.gcd(stride, travel)  # the standard wants no remainder
        axes.append((size, stride, dilation, travel // stride + 1))
        padding += [before, after]
    return *np.array(axes, np.int32).T.copy(), ints(*padding)


def convolution(name, graph, draw, x):
    x = _image(graph, draw, x)
    sizes, strides, dilations, out, padding = _window(draw, x, dilated=True)
    if name == "CONV2D":
        channels = draw.depth()
        weights = draw.array((channels, *sizes, x.shape[3]), least=-127)
    else:
        weights = draw.array((*sizes, x.shape[3], draw.pick(1, 1, 2)), least=-127)
        channels = math.prod(weights.shape[2:])
    usual = int(5000 * math.sqrt(weights.size / channels))
    biases = draw.array([draw.pick(channels, channels, 1)], "int32", -usual, usual)
    attribute = [padding, strides, dilations, np.bool_(False), INT32]
    shape = (x.shape[0], *out, channels)
    return graph.add(
        name, [x, weights, biases, _zero(draw), ZERO], attribute, shape, "int32"
    ), usual


def matmul(graph, draw, x):
    rows, depth = draw.regroup(x.shape, 2)
    x, channels = graph.reshape(x, (1, rows, depth)), draw.between(2, 20)
    turned = graph.constant(draw.array((1, channels, depth)))
    matrix = graph.add("TRANSPOSE", [turned], [ints(0, 2, 1)], (1, depth, channels))
    y = graph.add("MATMUL", [x, matrix, _zero(draw), ZERO], [], (1, rows, channels), "int32")
    return y, 5000 * math.sqrt(depth)


def pool(name, graph, draw, x):
    x = _image(graph, draw, x)
    sizes, strides, _, out, padding = _window(draw, x, dilated=False)
    zeros, last = ([_zero(draw), _zero(draw)], INT32) if name == "AVG_POOL2D" else ([], PROPAGATE)
    return graph.add(
        name, [x, *zeros], [sizes, strides, padding, last], (x.shape[0], *out, x.shape[3])
    )


def binary(name, graph, draw, x):
    wide = _rescale(graph, draw, x, "int32", 1000)
    if draw.coin():
        other = _rescale(graph, draw, x, "int32", 1000)
    else:
        other = draw.array(draw.broadcast(x.shape), "int32", -100_000, 100_000)
    attribute = [PROPAGATE] if name in ("MAXIMUM", "MINIMUM") else []
    return graph.add(name, draw.pick([wide, other], [other, wide]), attribute, x.shape), 100_000


def multiply(graph, draw, x):
    dtype, gain, shift = draw.pick(
        ("int8", 1, 0), ("int16", 100, 0), ("int32", 10, 0), ("int32", 10_000, 24)
    )
    wide = _rescale(graph, draw, x, dtype, gain)
    other = draw.array(draw.broadcast(x.shape), dtype, -127 * gain, 127 * gain)
    y = graph.add("MUL", [wide, other, wrap(shift, "int8")], dtype="int32")
    return y, 5000 * gain**2 / 2**shift


def shift(name, graph, draw, x):
    dtype, gain = draw.pick(("int8", 1), ("int16", 100), ("int32", 100_000))
    wide = _rescale(graph, draw, x, dtype, gain)
    counts = draw.array(draw.broadcast(x.shape), dtype, 0, np.iinfo(dtype).bits - 1)
    attribute = [np.bool_(draw.coin())] if name == "ARITHMETIC_RIGHT_SHIFT" else []
    return graph.add(name, [wide, counts], attribute), None


def table(graph, draw, x):
    if draw.coin():
        return graph.add("TABLE", [x, draw.array([256])])
    entries = draw.array([513], "int16", -16000, 16000)
    return graph.add("TABLE", [_rescale(graph, draw, x, "int16", 250), entries], dtype="int32"), 1e6


def leading_zeros(graph, draw, x):
    return graph.add("CLZ", [_rescale(graph, draw, x, "int32", 1000)]), 16


def reduce(name, graph, draw, x):
    axis = draw.between(0, len(x.shape) - 1)
    shape = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
    if name == "REDUCE_MAX":
        return graph.add(name, [x], [np.int32(axis), PROPAGATE], shape)
    wide = graph.add("CAST", [x], dtype="int32")
    return graph.add(name, [wide], [np.int32(axis)], shape), 60 * x.shape[axis]


def clamp(graph, draw, x):
    if draw.coin():
        return graph.clamp(x, draw.between(-128, -20), draw.between(20, 127))
    wide = _rescale(graph, draw, x, "int16", 100)
    return graph.clamp(wide, draw.between(-9000, -300), draw.between(300, 9000)), 5000


def concatenate(graph, draw, x):
    axis, shape = draw.between(0, len(x.shape) - 1), list(x.shape)
    shape[axis] = draw.between(1, 3)
    other = draw.array(shape)
    shape[axis] += 2 * x.shape[axis]
    return graph.add("CONCAT", [x, other, x], [np.int32(axis)], shape)


def pad(graph, draw, x):
    dtype, gain = draw.pick(("int8", 1), ("int16", 100), ("int32", 1000))
    pairs, shape = draw.padding(x.shape)
    value = wrap(draw.between(-100, 100) * gain, dtype)
    wide = _rescale(graph, draw, x, dtype, gain)
    return graph.add("PAD", [wide, pairs.ravel().tolist(), value], [], shape), 70 * gain


def slice_box(graph, draw, x):
    starts, shape = draw.box(x.shape)
    return graph.add("SLICE", [x, starts, shape], [], shape)


def transpose(graph, draw, x):
    order, shape = draw.permutation(x.shape)
    return graph.add("TRANSPOSE", [x], [ints(*order)], shape)


def reverse(graph, draw, x):
    return graph.add("REVERSE", [x], [np.int32(draw.between(0, len(x.shape) - 1))])


def identity(graph, draw, x):
    return graph.add("IDENTITY", [x])


def _each(layer, names):
    return [partial(layer, name) for name in names.split()]


LAYERS = [
    *[matmul, multiply, table, leading_zeros, clamp, concatenate, pad],
    *[slice_box, transpose, reverse, identity],
    *_each(convolution, "CONV2D DEPTHWISE_CONV2D") * 3,
    *_each(pool, "AVG_POOL2D MAX_POOL2D"),
    *_each(binary, "ADD SUB MAXIMUM MINIMUM"),
    *_each(shift, "ARITHMETIC_RIGHT_SHIFT LOGICAL_LEFT_SHIFT LOGICAL_RIGHT_SHIFT"),
    *_each(reduce, "REDUCE_MAX REDUCE_SUM"),
]


def _narrow(graph, draw, x, usual):
    """Back to INT8, in each of the ways that the loader may or may not fuse."""
    if usual is None:
        return x if x.dtype == "int8" else graph.add("CAST", [x], dtype="int8")
    for step in ("rescale", "clamp"):
        if draw.between(0, 3) == 0:
            x = graph.reshape(
                x, draw.pick(draw.regroup(x.shape, 3), (math.prod(x.shape[:-1]), x.shape[-1]))
            )
        if step == "rescale":
            x = _rescale(graph, draw, x, "int8", 50 / usual)
        elif draw.coin():
            x = graph.clamp(x, draw.between(-128, -20), draw.between(20, 127))
    return x


def grow(seed):
    """Yields the same graph after each of its layers, so that no layer can hide an earlier one."""
    draw = Draw(seed)
    graph = Graph(draw.image())
    x = graph.input
    for layer in [LAYERS[seed % len(LAYERS)], *(draw.pick(*LAYERS) for _ in range(4))]:
        if math.prod(x.shape) < 20_000:
            x = layer(graph, draw, x)
            yield graph
        if isinstance(x, tuple):
            x = _narrow(graph, draw, *x)
            yield graph
