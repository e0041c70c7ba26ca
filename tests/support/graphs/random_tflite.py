# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Seeded random TFLite graphs. Scales are drawn so that few values saturate."""

import math
from functools import partial

import numpy as np

from .draw import Draw
from .flat import ints
from .tflite import Graph

SAME, VALID = np.int8(0), np.int8(1)


def _activation(draw):
    return np.int8(draw.pick(0, 0, 0, 1, 1, 2, 3))


def _output(graph, draw, shape, scale):
    return graph.tensor(shape, draw.around(scale), draw.between(-60, 60))


def _image(graph, draw, x):
    return x if len(x.shape) == 4 else reshape(graph, draw, x, rank=4)


def _window(draw, x, dilated):
    """The padding, then sizes, strides, dilations and output sizes, each as rows and columns."""
    padding, axes = draw.pick(SAME, VALID), []
    for length in x.shape[1:3]:
        size, stride = draw.between(1, 5), draw.pick(1, 1, 2, 3)
        dilation = draw.pick(1, 1, 2, 3) if dilated else 1
        if draw.tame and padding == SAME:
            stride = min(stride, size)
        if padding == VALID:
            size = min(size, (length - 1) // dilation + 1)
            length -= (size - 1) * dilation
        axes.append((size, stride, dilation, -(-length // stride)))
    return padding, *np.array(axes, np.int32).T


def weighted(graph, draw, x, weight_shape, axis, shape):
    """The operands and the output."""
    channels = weight_shape[axis]
    spread = 100 * math.sqrt(math.prod(weight_shape) / channels)
    scales = draw.around(1 / spread, 1.5, draw.pick(1, channels)).astype(np.float32)
    weights = graph.constant(draw.array(weight_shape, least=-127), scales, axis=axis)
    biases = draw.array([channels], "int32", -int(30 * spread), int(30 * spread))
    operands = [x, weights, graph.constant(biases, scales * np.float32(x.scale))]
    return operands, _output(graph, draw, shape, x.scale)


def convolution(graph, draw, x):
    x = _image(graph, draw, x)
    padding, sizes, strides, dilations, out = _window(draw, x, dilated=True)
    channels = draw.depth()
    layer = weighted(
        graph, draw, x, (channels, *sizes, x.shape[3]), 0, (x.shape[0], *out, channels)
    )
    options = [padding, *strides[::-1], _activation(draw), *dilations[::-1]]
    return graph.add("CONV_2D", *layer, options)


def depthwise(graph, draw, x):
    x = _image(graph, draw, x)
    padding, sizes, strides, dilations, out = _window(draw, x, dilated=True)
    multiplier = draw.pick(1, 1, 2, 3)
    channels = x.shape[3] * multiplier
    layer = weighted(graph, draw, x, (1, *sizes, channels), 3, (x.shape[0], *out, channels))
    options = [padding, *strides[::-1], np.int32(multiplier), _activation(draw), *dilations[::-1]]
    return graph.add("DEPTHWISE_CONV_2D", *layer, options)


def fully_connected(graph, draw, x):
    channels, keep = draw.between(2, 20), draw.coin()
    depth = x.shape[-1] if keep or draw.coin() else math.prod(x.shape)
    rows = x.shape[:-1] if keep else [math.prod(x.shape) // depth]
    operands, y = weighted(graph, draw, x, (channels, depth), 0, (*rows, channels))
    operands[2] = draw.pick(operands[2], operands[2], None)
    return graph.add(
        "FULLY_CONNECTED", operands, y, [_activation(draw), np.int8(0), np.bool_(keep)]
    )


def pool(name, graph, draw, x):
    x = _image(graph, draw, x)
    padding, sizes, strides, _, out = _window(draw, x, dilated=False)
    y = graph.like(x, (x.shape[0], *out, x.shape[3]))
    return graph.add(name, [x], y, [padding, *strides[::-1], *sizes[::-1], _activation(draw)])


def binary(name, graph, draw, x):
    if draw.coin():
        other = requantise(draw.pick("RELU", "QUANTIZE"), graph, draw, x)
    else:
        shape = draw.broadcast(x.shape)[draw.between(0, len(x.shape) - 1) :]
        other = graph.constant(draw.array(shape), draw.around(x.scale), draw.between(-60, 60))
    scale = 100 * x.scale * other.scale if name == "MUL" else x.scale + other.scale
    y = _output(graph, draw, x.shape, scale)
    return graph.add(name, draw.pick([x, other], [other, x]), y, [_activation(draw)])


def reduce(name, graph, draw, x):
    rank, keep = len(x.shape), draw.coin()
    axes = {draw.between(0, rank - 1) for _ in range(draw.between(1, 2))}
    keep = keep or len(axes) == rank
    shape = [1 if i in axes else n for i, n in enumerate(x.shape) if keep or i not in axes]
    same = name == "REDUCE_MAX" or draw.coin()
    y = graph.like(x, shape) if same else _output(graph, draw, shape, x.scale)
    return graph.add(name, [x, ints(*(draw.pick(i, i - rank) for i in axes))], y, [np.bool_(keep)])


def softmax(graph, draw, x):
    if x.shape[-1] > 200:  # both references shift by more than 31 bits from 512 classes on
        x = slice_box(graph, draw, x, most=200)
    return graph.add(
        "SOFTMAX",
        [x],
        graph.tensor(x.shape, 1 / 256, -128),
        [np.float32(1 if draw.tame else draw.pick(1, 0.5))],
    )


def logistic(graph, draw, x):
    return graph.add("LOGISTIC", [x], graph.tensor(x.shape, 1 / 256, -128))


def tanh(graph, draw, x):
    return graph.add("TANH", [x], graph.tensor(x.shape, 1 / 128, 0))


def requantise(name, graph, draw, x):
    options = [np.float32(draw.around(0.2))] if name == "LEAKY_RELU" else []
    return graph.add(name, [x], _output(graph, draw, x.shape, x.scale), options)


def reshape(graph, draw, x, rank=None):
    shape = draw.regroup(x.shape, rank or draw.between(1, 4))
    return graph.add("RESHAPE", [x, ints(*shape)], graph.like(x, shape))


def expand_and_squeeze(graph, draw, x):
    axis = draw.between(0, len(x.shape))
    wide = graph.like(x, (*x.shape[:axis], 1, *x.shape[axis:]))
    graph.add("EXPAND_DIMS", [x, ints(axis)], wide)
    return graph.add("SQUEEZE", [wide], graph.like(x, x.shape), [ints(axis)])


def pad(name, graph, draw, x):
    pairs, shape = draw.padding(x.shape)
    value = [graph.constant(draw.array([]), x.scale, x.zero)] if name == "PADV2" else []
    return graph.add(name, [x, pairs, *value], graph.like(x, shape))


def concatenate(graph, draw, x):
    axis, shape = draw.between(-len(x.shape), len(x.shape) - 1), list(x.shape)
    shape[axis] = draw.between(1, 3)
    parts = [x, graph.constant(draw.array(shape), x.scale, x.zero), x][: draw.between(2, 3)]
    shape[axis] = sum(part.shape[axis] for part in parts)
    return graph.add("CONCATENATION", parts, graph.like(x, shape), [np.int32(axis)])


def pack(graph, draw, x):
    x = x if len(x.shape) < 4 else reshape(graph, draw, x, rank=3)
    parts = [x, graph.constant(draw.array(x.shape), x.scale, x.zero), x][: draw.between(1, 3)]
    axis = draw.between(-len(x.shape) - 1, len(x.shape))
    y = graph.like(x, np.stack([np.empty(x.shape)] * len(parts), axis).shape)
    return graph.add("PACK", parts, y, ints(len(parts), axis))


def split(graph, draw, x):
    axis = draw.between(-len(x.shape), len(x.shape) - 1)
    cuts = sorted({draw.between(1, x.shape[axis]) for _ in "ab"} - {x.shape[axis]})
    parts = [graph.like(x, part.shape) for part in np.split(np.empty(x.shape), cuts, axis)]
    sizes = ints(*(part.shape[axis] for part in parts))
    if draw.coin():
        sizes[draw.between(0, len(parts) - 1)] = -1
    graph.add("SPLIT_V", [x, sizes, ints(axis)], parts, ints(len(parts)))
    graph.output = draw.pick(*parts)
    return graph.output


def slice_box(graph, draw, x, most=None):
    starts, shape = draw.box(x.shape)
    shape[-1] = min(shape[-1], most or shape[-1])
    ends = zip(starts, shape, x.shape, strict=True)
    sizes = [draw.pick(size, -1) if start + size == whole else size for start, size, whole in ends]
    return graph.add("SLICE", [x, ints(*starts), ints(*sizes)], graph.like(x, shape))


def strided_slice(graph, draw, x):
    keys = []
    for start, size, whole in zip(*draw.box(x.shape), x.shape, strict=True):
        step = 1 if draw.tame and keys[1:] else draw.pick(1, 1, 2)
        forward = slice(draw.pick(start, start - whole, None), draw.pick(start + size, None), step)
        backward = slice(draw.pick(start + size - 1, None), None, draw.pick(-1, -2))
        others = [] if draw.tame else [backward, start if keys else forward]
        keys.append(draw.pick(forward, forward, *others))
    match None if draw.tame else draw.between(0, 5):
        case 0:
            keys[:-1] = [...]
        case 1 if len(keys) < 4:
            keys.insert(draw.between(0, len(keys)), None)
    if np.empty(x.shape)[tuple(keys)].ndim == 0:
        keys = [slice(None)]

    def fields(key):
        """Begin, end and stride, then the key's bit in each of the five masks."""
        if isinstance(key, slice):
            return (
                key.start or 0,
                key.stop or 0,
                key.step or 1,
                key.start is None,
                key.stop is None,
                0,
                0,
                0,
            )
        if isinstance(key, int):
            return key, key + 1, 1, 0, 0, 0, 0, 1
        return 0, 0, 1, 0, 0, key is ..., key is None, 0

    columns = np.array([fields(key) for key in keys], np.int32).T
    masks = (columns[3:] << np.arange(len(keys))).sum(axis=1).astype(np.int32)
    y = graph.like(x, np.empty(x.shape)[tuple(keys)].shape)
    return graph.add("STRIDED_SLICE", [x, *columns[:3]], y, masks)


def transpose(graph, draw, x):
    order, shape = draw.permutation(x.shape)
    return graph.add("TRANSPOSE", [x, ints(*order)], graph.like(x, shape))


def _each(layer, names):
    return [partial(layer, name) for name in names.split()]


LAYERS = [
    *[convolution, depthwise, fully_connected] * 3,
    *[softmax, logistic, tanh, reshape, expand_and_squeeze, concatenate],
    *[slice_box, strided_slice, transpose],
    *_each(pool, "AVERAGE_POOL_2D MAX_POOL_2D"),
    *_each(binary, "ADD SUB MUL"),
    *_each(reduce, "MEAN REDUCE_MAX"),
    *_each(requantise, "RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1 LEAKY_RELU QUANTIZE"),
    *_each(pad, "PAD PADV2"),
]
# Arm's converters are not asked to lower these.
UNTAMED_LAYERS = [pack, split]


def grow(seed, tame=False):
    """Yields the same graph after each of its layers, so that no layer can hide an earlier one.

    A tame graph keeps to what Arm's converters turn into integer TOSA.
    """
    draw = Draw(seed, tame)
    edges = ("int8", "int8", "uint8", "int8" if tame else "float32")
    shape, scale, zero, edge = (
        draw.image(),
        draw.around(0.03),
        draw.between(-60, 60),
        draw.pick(*edges),
    )
    graph = Graph(shape, None if edge == "float32" else scale, zero + 128 * (edge == "uint8"), edge)
    x = graph.input
    if edge != "int8":
        x = graph.add("QUANTIZE", [x], graph.tensor(shape, scale, zero))
    layers = LAYERS if tame else LAYERS + UNTAMED_LAYERS
    for layer in [layers[seed % len(layers)], *(draw.pick(*layers) for _ in range(4))]:
        if math.prod(x.shape) < 20_000:
            x = layer(graph, draw, x)
            yield graph
    match draw.pick(*edges):
        case "uint8":
            graph.add("QUANTIZE", [x], graph.tensor(x.shape, x.scale, x.zero + 128, "uint8"))
            yield graph
        case "float32":
            graph.add("DEQUANTIZE", [x], graph.tensor(x.shape, dtype="float32"))
            yield graph
