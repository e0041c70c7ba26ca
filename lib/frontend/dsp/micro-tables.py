#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Print the C definition of kws_micro_tables, which micro.h explains.

TensorFlow computes some of these in single precision with libm, so its entries depend on the
platform. Here they are computed in double, and five are then set to those of x86-64.
"""

import math
from collections.abc import Sequence
from typing import Any

FRAME, BINS, BANDS = 480, 257, 40
LOWEST, HIGHEST, BIN_HZ = 125, 7500, 31.25


def nearest(x: float) -> int:
    return math.floor(x + 0.5)


def window() -> list[int]:
    angles = (2 * math.pi * (n + 0.5) / FRAME for n in range(FRAME))
    values = [nearest(4096 * (0.5 - 0.5 * math.cos(angle))) for angle in angles]
    values[17] = 54
    return values


def turns(angles: Sequence[float]) -> list[list[int]]:
    return [[nearest(32767 * part(angle)) for angle in angles] for part in (math.cos, math.sin)]


def stage(length: int) -> list[list[list[int]]]:
    return [turns([-2 * math.pi * j * k / length for k in range(length // 4)]) for j in (1, 2, 3)]


def mel(hz: float) -> float:
    return 1127 * math.log1p(hz / 700)


def bank() -> dict[str, list[int]]:
    width = (mel(HIGHEST) - mel(LOWEST)) / (BANDS + 1)
    edges = [mel(LOWEST) + j * width for j in range(BANDS + 2)]
    mels = [mel(BIN_HZ * k) for k in range(BINS)]
    spans = [sum(m <= edge for m in mels) for edge in edges]
    falling, rising = [0] * BINS, [0] * BINS
    for j in range(BANDS + 1):
        for k in range(spans[j], spans[j + 1]):
            share = (edges[j + 1] - mels[k]) / (edges[j + 1] - edges[j])
            falling[k], rising[k] = nearest(4096 * share), nearest(4096 * (1 - share))
    falling[149], rising[149] = 2471, 1625
    falling[221], rising[221] = 1401, 2695
    return {"spans": spans, "falling": falling, "rising": rising}


def gain(noise: float) -> int:
    return nearest(2**21 * (noise / 128 + 80) ** -0.95)


def parabola(bits: int) -> list[int]:
    start = 2 ** (bits - 1)
    first, middle, last = gain(start), gain(1.5 * start), gain(min(2 * start, 2**32 - 1))
    linear = 4 * (middle - first) - (last - first)
    return [first, linear, last - first - linear]


def initialiser(value: Any) -> str:
    return f"{{{', '.join(map(initialiser, value))}}}" if isinstance(value, list) else str(value)


def main() -> None:
    fields: dict[str, Any] = {
        "window": window(),
        "turns64": stage(64),
        "turns256": stage(256),
        "split": turns([-math.pi * (k / 256 + 0.5) for k in range(1, 129)]),
        **bank(),
        "first_gains": [gain(noise) for noise in range(3)],
        "gains": [parabola(bits) for bits in range(2, 33)],
        "log": [nearest(65536 * (math.log2(1 + j / 128) - j / 128)) for j in range(129)],
    }
    print('#include "frontend/dsp/micro.h"\nconst struct kws_micro_tables kws_micro_tables = {')
    for name, value in fields.items():
        print(f".{name} = {initialiser(value)},")
    print("};")


if __name__ == "__main__":
    main()
