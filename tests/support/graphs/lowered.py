# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The groups of TOSA operators that TensorFlow's lowering writes, which the loader fuses."""

import numpy as np

from .flat import ints
from .tosa import PROPAGATE, SINGLE, Graph, wrap

HALF = ints(1 << 30)


def add(shape, headroom=20):
    graph = Graph(shape)
    first = graph.rescale(graph.input, "int32", HALF, [31 - headroom], SINGLE, (5, 0))
    second = graph.add("REVERSE", [graph.input], [np.int32(0)])
    second = graph.rescale(second, "int32", HALF, [30 - headroom], SINGLE, (-9, 0))
    second = graph.rescale(second, "int32", ints(1_400_000_000), [32])
    total = graph.add("ADD", [first, second])
    graph.rescale(total, "int8", ints(1_300_000_000), [30 + headroom], zeros=(0, 3))
    return graph


def softmax(shape, step=0.15, newton_gain=4):
    graph, axis, column = Graph(shape), np.int32(len(shape) - 1), (*shape[:-1], 1)

    def binary(name, *operands, attribute=(), shift=None):
        size = next(x.shape for x in operands if not isinstance(x, int))
        inputs = [
            np.full([1] * len(shape), x, np.int32) if isinstance(x, int) else x for x in operands
        ]
        inputs += [] if shift is None else [wrap(shift, "int8")]
        return graph.add(name, inputs, attribute, size)

    def shift_right(x, bits):
        return binary("ARITHMETIC_RIGHT_SHIFT", x, bits, attribute=[np.bool_(True)])

    wide = graph.rescale(graph.input, "int32", HALF, [30], SINGLE, (14, 0))
    distance = binary("SUB", wide, graph.add("REDUCE_MAX", [wide], [axis, PROPAGATE], column))
    index = graph.rescale(distance, "int16", HALF, [23], SINGLE)
    entries = (np.exp(step * np.minimum(np.arange(-256, 257), 0)) * (2**31 - 1)).astype(np.int32)
    parts = []
    for bits in (24, 16, 8, 0):
        byte = graph.add("TABLE", [index, (entries >> bits & 255).astype(np.int16)], dtype="int32")
        parts.append(binary("LOGICAL_LEFT_SHIFT", byte, bits - 7) if bits else shift_right(byte, 7))
    exp = binary("ADD", binary("ADD", binary("ADD", *parts[:2]), parts[2]), parts[3])

    total = graph.add("REDUCE_SUM", [shift_right(exp, 12)], [axis], column)
    headroom = graph.add("CLZ", [total])
    half = binary("LOGICAL_LEFT_SHIFT", total, binary("SUB", headroom, 1))
    x = binary("ADD", binary("MUL", half, -1010580540, shift=31), 1515870810)
    for _ in range(3):
        error = binary("MUL", x, binary("SUB", 1 << 29, binary("MUL", x, half, shift=31)), shift=31)
        x = binary("ADD", x, binary("MUL", error, newton_gain, shift=0))
    score = shift_right(binary("MUL", exp, x, shift=30), binary("SUB", 35, headroom))
    graph.rescale(score, "int8", HALF, [30], SINGLE, (0, -128))
    return graph
