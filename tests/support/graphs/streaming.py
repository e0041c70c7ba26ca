# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Seeded graphs with state, in the idiom of microWakeWord."""

import numpy as np

from .draw import Draw
from .flat import ints
from .random_tflite import VALID, weighted
from .tflite import Graph

MICRO_SCALE, MICRO_ZERO = 26 / 255, -128
ONE, NONE, RELU = np.int32(1), np.int8(0), np.int8(1)


class Layers:
    """Layers along time, which is axis 1.

    With `runs`, the graph has no state and takes that many runs' rows at once. Its weights are the
    same, so it gives what the streaming form must.
    """

    def __init__(self, seed, rows, runs=None):
        self.draw, self.whole = Draw(seed), runs is not None
        self.graph = Graph((1, rows * (runs or 1), 40), MICRO_SCALE, MICRO_ZERO)

    def reshape(self, x, *shape):
        return self.graph.add("RESHAPE", [x, ints(*shape)], self.graph.like(x, shape))

    def join(self, parts, axis):
        shape = list(parts[0].shape)
        shape[axis] = sum(part.shape[axis] for part in parts)
        y = self.graph.like(parts[0], shape)
        return self.graph.add("CONCATENATION", parts, y, [np.int32(axis)])

    def newest(self, x, rows):
        operands = [x, ints(0, -rows, 0, 0), ints(0, 0, 0, 0), ints(1, 1, 1, 1)]
        y = self.graph.like(x, (1, rows, *x.shape[2:]))
        return self.graph.add("STRIDED_SLICE", operands, y, ints(13, 15))

    def delay(self, x, rows):
        start = self.draw.array((1, rows, *x.shape[2:]))
        if self.whole:
            return self.join([self.graph.constant(start, x.scale, x.zero), x], 1)
        variable = self.graph.variable(start, x.scale, x.zero)
        line = self.join([self.graph.read(variable), x], 1)
        self.graph.assign(variable, self.newest(line, rows))
        return line

    def convolve(self, x, channels, size=(1, 1), stride=(1, 1), activation=RELU):
        out = np.subtract(x.shape[1:3], size) // stride + 1
        shapes = (channels, *size, x.shape[3]), 0, (1, *out, channels)
        layer = weighted(self.graph, self.draw, x, *shapes)
        return self.graph.add("CONV_2D", *layer, [VALID, *ints(*stride[::-1]), activation])

    def depthwise(self, x, height):
        _, rows, columns, channels = x.shape
        shapes = (1, height, 1, channels), 3, (1, rows - height + 1, columns, channels)
        layer = weighted(self.graph, self.draw, x, *shapes)
        return self.graph.add("DEPTHWISE_CONV_2D", *layer, [VALID, ONE, ONE, ONE, NONE])

    def split_depthwise(self, line, height):
        """The first third of the channels looks back over two rows fewer."""
        third = line.shape[3] // 3
        sizes = (third, line.shape[3] - third)
        short, long = (self.graph.like(line, (*line.shape[:3], size)) for size in sizes)
        self.graph.add("SPLIT_V", [line, ints(*sizes), ints(-1)], [short, long], [np.int32(2)])
        short = self.depthwise(self.newest(short, line.shape[1] - 2), height - 2)
        long = self.depthwise(long, height)
        long.scale, long.zero, long.table[4] = short.scale, short.zero, short.table[4]
        return self.join([short, long], -1)


def wake_word(seed, runs=None, rows=3):
    """A stem, then plain and split blocks, to one row of four outputs a run."""
    layers = Layers(seed, rows, runs)
    x = layers.graph.input
    x = layers.delay(layers.reshape(x, 1, x.shape[1], 1, 40), 5 - rows)
    x = layers.convolve(x, layers.draw.between(8, 40), (5, 1), (rows, 1))
    for block in (layers.depthwise, layers.split_depthwise, layers.depthwise):
        height = layers.draw.between(3, 23)
        x = block(layers.delay(x, height - 1), height)
        x = layers.convolve(x, layers.draw.between(8, 70))
    layers.convolve(layers.delay(x, 2), 4, (3, 1), activation=NONE)
    return layers.graph


def residual(seed, runs=None, width=24, inner=40, blocks=2):
    """Four rows in and two out: a stem over time and bands, then blocks with a shortcut."""
    layers = Layers(seed, 4, runs)
    graph, x = layers.graph, layers.graph.input
    x = layers.reshape(x, 1, x.shape[1], 40, 1)
    x = layers.convolve(layers.delay(x, 2), 16, (3, 4), (1, 2))
    x = layers.convolve(layers.delay(x, 1), 32, (3, 3), (2, 2))
    rows = x.shape[1]
    x = layers.reshape(x, 1, rows, 1, x.shape[2] * x.shape[3])
    x = layers.convolve(x, width, activation=NONE)
    for _ in range(blocks):
        line = layers.delay(x, 4)
        y = layers.convolve(layers.depthwise(line, 5), inner)
        addends = [layers.convolve(y, width, activation=NONE), layers.newest(line, rows)]
        x = graph.add("ADD", addends, graph.tensor(x.shape, 1.5 * x.scale, 3), [NONE])
    layers.convolve(x, 40, activation=NONE)
    return graph


def shuffle(seed):
    """Variables that are read and assigned in any order, from each other, the input or a constant.

    Returns the graph, and a function that does the same to a list of inputs.
    """
    draw, graph = Draw(seed), Graph((6,), 0.5)
    starts = [draw.array([6]) for _ in range(4)]
    variables = [graph.variable(start, 0.5) for start in starts]
    constant = draw.array([6])
    values = [graph.input, graph.constant(constant, 0.5), graph.read(variables[0])]
    script, packs = [(0, None)], seed % 3
    for _ in range(draw.between(3, 12)):
        which, source = draw.between(0, 3), draw.pick(None, draw.between(0, len(values) - 1))
        script.append((which, source))
        if source is None:
            values.append(graph.read(variables[which]))
        else:
            graph.assign(variables[which], values[source])
    # An output that is a variable's old value must survive the variable's change.
    if packs:
        graph.add("PACK", values, graph.tensor((6, len(values)), 0.5), ints(len(values), -1))
    else:
        graph.output = values[2]

    def expect(inputs):
        state = list(starts)
        for record in inputs:
            seen = [record, constant]
            for which, source in script:
                if source is None:
                    seen.append(state[which])
                else:
                    state[which] = seen[source]
            yield np.stack(seen, -1) if packs else seen[2]

    return graph, expect
