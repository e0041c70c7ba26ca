# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""An embedding and heads in the form of openWakeWord's, with weights that nobody trained."""

import functools

import numpy as np

from .flat import ints
from .tflite import Graph

NONE, RELU, SAME, VALID, ONE = np.int8(0), np.int8(1), np.int8(0), np.int8(1), np.int32(1)
FOUR = [(1, 3), (3, 1)] * 2
# The kernels, channels and pool of each block.
BLOCKS = [
    ([(3, 3), (1, 3), (3, 1)], 24, (2, 2)),
    (FOUR, 48, (1, 2)),
    (FOUR, 72, (2, 2)),
    (FOUR, 96, (1, 2)),
    (FOUR, 96, (2, 2)),
]


def apply(graph, name, inputs, shape=None, options=(), dtype="float32"):
    """Arrays and numbers become float constants, unless they are integers."""
    inputs = [
        np.asarray(x, np.float32)
        if isinstance(x, float) or getattr(x, "dtype", "") == np.float64
        else x
        for x in inputs
    ]
    output = graph.tensor(inputs[0].shape if shape is None else shape, dtype=dtype)
    return graph.add(name, inputs, output, options)


def embedding(make_weights, slope=0.2):
    """`make_weights` gives the weights and biases of a convolution of a shape."""
    graph = Graph((1, 76, 32, 1), dtype="float32")

    def convolve(x, kernel, channels):
        shape = (1, x.shape[1] - kernel[0] + 1, min(x.shape[2], 32), channels)
        options = [SAME if kernel[0] == 1 else VALID, ONE, ONE, NONE]
        return apply(
            graph, "CONV_2D", [x, *make_weights((channels, *kernel, x.shape[3]))], shape, options
        )

    x = apply(
        graph, "PAD", [graph.input, ints(0, 0, 0, 0, 1, 1, 0, 0).reshape(4, 2)], (1, 76, 34, 1)
    )
    for kernels, channels, (rows, bands) in BLOCKS:
        for kernel in kernels:
            x = apply(
                graph, "LEAKY_RELU", [convolve(x, kernel, channels)], options=[np.float32(slope)]
            )
            x = apply(graph, "MAXIMUM", [x, -0.4])
        shape = (1, x.shape[1] // rows, x.shape[2] // bands, channels)
        x = apply(graph, "MAX_POOL_2D", [x], shape, [VALID, *ints(bands, rows, bands, rows), NONE])
    convolve(x, (3, 1), 96)
    return graph


def random_weights(random, shape):
    return random.normal(0, (2 / np.prod(shape[1:])) ** 0.5, shape), random.normal(0, 0.1, shape[0])


def pass_newest(shape):
    weights = np.zeros(shape)
    weights[0, -1, shape[2] // 2, 0] = 1
    return weights, np.zeros(shape[0])


@functools.cache
def loudness():
    """The file of an embedding whose first column is the step's strongest band: -0.4 in silence."""
    return embedding(pass_newest).serialize()


def flatten(graph, x):
    shape = (1, int(np.prod(x.shape)))
    return apply(graph, "RESHAPE", [x, ints(*shape)], shape)


def dense(graph, x, weights, biases, activation=NONE):
    return apply(
        graph, "FULLY_CONNECTED", [x, weights, biases], (1, weights.shape[0]), [activation]
    )


def loudness_head(age=0, tops=(0.99,), rows=16):
    """With loudness(), its scores are `tops` if the step `age` before was loud, or else 0."""
    graph = Graph((1, rows, 96), dtype="float32")
    weights = np.zeros((len(tops), rows, 96))
    weights[:, -1 - age, 0] = 10
    x = flatten(graph, graph.input)
    x = dense(graph, x, weights.reshape(len(tops), -1), np.full(len(tops), -50.0))
    apply(graph, "MUL", [apply(graph, "LOGISTIC", [x]), np.array(tops)], options=[NONE])
    return graph


def normalise(graph, x, random, spelling):
    """A layer norm and a ReLU, in one of three spellings."""

    def mean(y):
        return apply(graph, "MEAN", [y, ints(1)], (1, 1), [np.bool_(True)])

    def combine(name, a, b, activation=NONE):
        return apply(graph, name, [a, b], x.shape, [activation])

    centre = mean(x)
    centred = combine("SUB", x, centre)
    if spelling == 0:
        squares = apply(graph, "SQUARED_DIFFERENCE", [x, centre])
    else:
        squares = combine("MUL", centred, centred)
    variance = apply(graph, "ADD", [mean(squares), 1e-5], options=[NONE])
    if spelling == 2:
        y = combine("DIV", centred, apply(graph, "SQRT", [variance]))
    else:
        y = combine("MUL", apply(graph, "RSQRT", [variance]), centred)
    gain, bias = random.normal(1, 0.2, x.shape[1]), random.normal(0, 0.2, x.shape[1])
    y = combine("ADD", combine("MUL", y, gain), bias, NONE if spelling == 2 else RELU)
    return apply(graph, "RELU", [y]) if spelling == 2 else y


def score(graph, x, random, width, spelling):
    x = dense(graph, x, *random_weights(random, (width, x.shape[1])))
    x = normalise(graph, x, random, spelling)
    x = dense(graph, x, *random_weights(random, (width, width)), RELU)
    weights, _ = random_weights(random, (1, width))
    return apply(graph, "LOGISTIC", [dense(graph, x, weights - weights.mean(), None)])


def random_head(seed, rows=16, width=32, limit=None):
    """With `limit`, a second network replaces any score that reaches it, as in hey_jarvis."""
    random, graph = np.random.default_rng(seed), Graph((1, rows, 96), dtype="float32")
    x = flatten(graph, graph.input)
    first = score(graph, x, random, width, seed % 3)
    if limit is not None:
        condition = apply(graph, "GREATER_EQUAL", [first, limit], dtype="bool")
        second, same = graph.branch([x, first]), graph.branch([x, first])
        score(second, second.input, random, width, seed % 3)
        same.output = same.inputs[1]
        apply(graph, "IF", [condition, x, first], (1, 1), ints(1, 2))
    return graph


def save(folder, name, head=None):
    """Writes a head, by default loudness_head(), with loudness() beside it."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "embedding_model.tflite").write_bytes(loudness())
    (folder / name).write_bytes((head or loudness_head()).serialize())
    return folder / name
