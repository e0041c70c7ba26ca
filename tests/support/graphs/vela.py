# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Small files in the form of Vela's output. The interop suite has the real ones."""

import struct

import numpy as np

from . import tflite

STOP, CONVOLUTION, DEPTHWISE, POOL, DMA = [0xFFFF0000], [2], [3], [5], [16]
U55_128, U65_256, U85_256 = (0x1807, 0x10060000), (0x10003008, 0x10060000), (0x20000008, 2 << 28)


def weights(region, start, length):
    return [296 | region << 16, 0x4020, start, 0x4021, length]


def copy(source, target, length):
    """From the constants to the fast scratch memory."""
    return [304, 305 | 2 << 16, 0x4030, source, 0x4031, target, 0x4032, length, *DMA]


# 96 bytes of weights: 32 are read twice where they lie, and two lots of 32 through one buffer.
COMMANDS = [
    *weights(0, 16, 32) + CONVOLUTION + CONVOLUTION,
    *copy(48, 1000, 48) + weights(2, 1016, 32) + DEPTHWISE,
    *copy(96, 1000, 48) + DEPTHWISE + POOL + STOP,
]


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def cop1(commands=COMMANDS, npu=U55_128):
    length = 2 | len(commands) >> 16 << 8 | (len(commands) & 0xFFFF) << 16
    return b"COP1" + words(0x100001, *npu, 5, 5, 5, length, *commands)


def cop2(commands=COMMANDS, npu=U85_256):
    entry = words(36) + b"VEUM" + words(1, 20, *npu, 1, 0, 0, 2**32 - 1, *commands)
    return b"COP2" + words(1, 8 + len(entry), 0, 1, len(entry)) + entry


def compiled(*payloads, constants=144, between="GELU"):
    """One NPU operator for each payload, with an operator for the CPU between each two."""
    graph = tflite.Graph((1, 490), 0.5)
    shared = graph.constant(np.zeros(constants, np.uint8))
    scratch = [graph.tensor([size], dtype="uint8") for size in (2000, 1048)]
    x = graph.input
    for payload in payloads:
        if graph.operators:
            x = graph.add(between, [x], graph.like(x, x.shape))
        inputs = [np.frombuffer(payload, np.uint8), shared, *scratch, x]
        x = graph.add("CUSTOM", inputs, graph.like(x, x.shape))
        graph.codes[-1][1] = "ethos-u"
    return graph
