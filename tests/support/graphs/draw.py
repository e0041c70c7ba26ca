# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What the two generators of random graphs share."""

import math

import numpy as np


class Draw:
    """Seeded choices, as plain Python values."""

    def __init__(self, seed, tame=False):
        self.tame = tame
        self.rng = np.random.default_rng(seed)

    def between(self, least, most):
        return int(self.rng.integers(least, most, endpoint=True))

    def pick(self, *options):
        return options[self.between(0, len(options) - 1)]

    def coin(self):
        return self.pick(False, True)

    def around(self, value, spread=2.0, count=None):
        return value * spread ** self.rng.uniform(-1, 1, count)

    def array(self, shape, dtype="int8", least=None, most=None):
        limits = np.iinfo(dtype)
        least, most = limits.min if least is None else least, limits.max if most is None else most
        return self.rng.integers(least, most, shape, dtype, endpoint=True)

    def image(self):
        return (self.pick(1, 1, 1, 2), self.between(3, 12), self.between(1, 8), self.depth())

    def depth(self):
        return self.pick(1, 2, 3, 5, 8, 16, 19)

    def regroup(self, shape, rank):
        """Another shape with as many elements."""
        left, dims = math.prod(shape), []
        for _ in range(rank - 1):
            dims.append(self.pick(*(n for n in range(1, 17) if left % n == 0)))
            left //= dims[-1]
        return (*reversed(dims), left)

    def broadcast(self, shape):
        return tuple(self.pick(size, size, 1) for size in shape)

    def permutation(self, shape):
        order = [int(axis) for axis in self.rng.permutation(len(shape))]
        return order, [shape[axis] for axis in order]

    def padding(self, shape):
        pairs = np.array([[self.pick(0, 0, 1, 2) for _ in "ab"] for _ in shape], np.int32)
        return pairs, np.add(shape, pairs.sum(axis=1))

    def box(self, shape):
        starts = [self.between(0, size // 3) for size in shape]
        return starts, [
            self.between((n - s + 1) // 2, n - s) for s, n in zip(starts, shape, strict=True)
        ]

    def inputs(self, shape, dtype, count=6):
        """Records for a graph's input: noise, and both extremes."""
        records = self.array((count, *shape), dtype)
        records[0], records[1] = np.iinfo(dtype).min, np.iinfo(dtype).max
        return records
