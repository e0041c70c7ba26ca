# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Rewrites a TOSA 1.x graph as 0.80 and the drafts after it would have held it."""

from enum import IntEnum

import numpy as np

from . import flat, tosa
from .flat import ints


class Version(IntEnum):
    """Each state of the schema, with what it changed."""

    V0_80 = 0
    V0_90 = 1  # shapes are operands
    V0_100_FEBRUARY = 2  # fewer tags; MUL's shift is an operand
    V0_100_MARCH = 3  # CLAMP and PAD hold an INT32 as bytes; RESCALE's factors are operands
    V1_0_APRIL = 4  # those bytes have the tensor's type
    V1_1_JANUARY = 5  # tables and the products' zero points are operands; no FULLY_CONNECTED


NUMBERS = [(0, 80), (0, 90), (0, 100), (0, 100), (1, 0), (1, 1)]
TYPES = {"uint8": 2, "int8": 4, "int16": 5, "int32": 6, "uint16": 9, "shape": 12}
# The code, and the tag of the attribute in 0.80.
OPERATORS = {
    "AVG_POOL2D": (2, 1),
    "CONV2D": (3, 2),
    "DEPTHWISE_CONV2D": (5, 2),
    "FULLY_CONNECTED": (6, 19),
    "MATMUL": (7, 18),
    "MAX_POOL2D": (8, 1),
    "CLAMP": (10, 10),
    "ADD": (14, 0),
    "ARITHMETIC_RIGHT_SHIFT": (15, 13),
    "LOGICAL_LEFT_SHIFT": (21, 0),
    "LOGICAL_RIGHT_SHIFT": (22, 0),
    "MAXIMUM": (25, 0),
    "MINIMUM": (26, 0),
    "MUL": (27, 12),
    "SUB": (29, 0),
    "TABLE": (30, 17),
    "CLZ": (34, 0),
    "REDUCE_MAX": (48, 5),
    "REDUCE_SUM": (51, 5),
    "CONCAT": (52, 5),
    "PAD": (53, 4),
    "RESHAPE": (54, 6),
    "REVERSE": (55, 5),
    "SLICE": (56, 7),
    "TRANSPOSE": (58, 16),
    "CAST": (62, 0),
    "RESCALE": (63, 11),
    "CONST": (64, 0),
    "IDENTITY": (65, 0),
    "CONST_SHAPE": (73, 0),
}
NAMES = {code: name for name, code in tosa.OPERATORS.items()}
DTYPES = {code: name for name, code in tosa.TYPES.items()}
INT32 = np.uint32(TYPES["int32"])
NO_FLOAT = np.zeros(8, np.uint8)
NO = np.bool_(False)


class Graph:
    """From the root table of a 1.x file. With `unsigned_types`, types replace RESCALE's flags."""

    def __init__(self, root, version, unsigned_types=False):
        block = root[1][0][1][0]
        self.version, self.unsigned_types = version, unsigned_types
        self.ends = {3: block[3], 4: block[4]}
        self.operators, self.tensors, self.values, self.names = [], {}, {}, set()
        self.types, self.emitted = {}, set()
        for table in block[2]:
            dtype, shape = DTYPES[table[2]], table.get(1, ints())
            self._tensor(table[0], shape, dtype)
            if len(table.get(3, ())):
                self.values[table[0]] = np.frombuffer(table[3], dtype, np.prod(shape))
        for table in block.get(5, []):
            self._shape(table[0], np.frombuffer(table.get(2, b""), np.int64))
        for table in block[1]:
            self._translate(NAMES[table[0]], table.get(3, []), table[4][0], table.get(2, {}))
        if unsigned_types:
            self._spread_signs()

    def _tensor(self, name, shape, dtype):
        self.types[name] = dtype
        self.tensors[name] = {0: name, 1: ints(*shape), 2: np.uint32(TYPES[dtype])}
        return name

    def _shape(self, name, values):
        self.values[name] = np.array(values, np.int64)
        return self._tensor(name, [len(values)], "shape")

    def _field(self, name):
        return self.values[name].astype(np.int32)

    def _emit(self, name, inputs, output, attribute=None):
        for operand in inputs:
            if operand in self.values and operand not in self.emitted:
                self.emitted.add(operand)
                self.tensors[operand][3] = flat.raw(self.values[operand])
                self._emit(
                    "CONST_SHAPE" if self.types[operand] == "shape" else "CONST", [], operand
                )
        code, tag = OPERATORS[name]
        table = {0: np.uint32(code), 3: list(inputs), 4: [output]}
        if attribute is not None:
            tag -= 3 * (tag > 8 and self.version >= Version.V0_100_FEBRUARY)
            table |= {1: np.uint8(tag), 2: dict(enumerate(attribute))}
        self.operators.append(table)
        self.names.add(name)
        return output

    def _translate(self, name, inputs, output, old):
        if name in ("CONST", "CONST_SHAPE"):
            return
        if name == "CONV2D" and self._is_dense(inputs, output):
            self._fully_connected(inputs, output)
            return
        rewrite = getattr(self, f"_{name.lower()}", None)
        if rewrite:
            inputs, attribute = rewrite(inputs, output, old)
        elif name in ("TRANSPOSE", "ARITHMETIC_RIGHT_SHIFT"):
            attribute = [old.get(0, NO)]
        else:
            attribute = [old.get(0, np.int32(0))] if OPERATORS[name][1] else None
        self._emit(name, inputs, output, attribute)

    def _is_dense(self, inputs, output):
        sizes = [self.tensors[name][1][1:3].prod() for name in (*inputs[:2], output)]
        return self.version < Version.V1_1_JANUARY and sizes == [1, 1, 1]

    def _reshaped(self, name, output):
        shape = self._shape(f"{output}/shape", self.tensors[output][1])
        self._translate("RESHAPE", [name, shape], output, {})
        return output

    def _fully_connected(self, inputs, output):
        x, weights, sums = (
            self._tensor(f"{output}/{n}", self.tensors[name][1][[0, 3]], self.types[name])
            for n, name in enumerate((*inputs[:2], output))
        )
        operands = [self._reshaped(inputs[0], x), self._reshaped(inputs[1], weights), inputs[2]]
        self._emit("FULLY_CONNECTED", operands, sums, self._zeros(inputs))
        self._reshaped(sums, output)

    def _zeros(self, inputs):
        return [self._field(name)[0] for name in inputs[-2:]]

    def _conv2d(self, inputs, _, old):
        window = [old[0], old[1], old[2]]
        if self.version >= Version.V1_1_JANUARY:
            return inputs, [*window, NO, INT32]
        later = [NO, INT32] if self.version >= Version.V0_100_MARCH else []
        return inputs[:3], [*window, *self._zeros(inputs), *later]

    _depthwise_conv2d = _conv2d

    def _matmul(self, inputs, *_):
        if self.version >= Version.V1_1_JANUARY:
            return inputs, None
        return inputs[:2], self._zeros(inputs)

    def _avg_pool2d(self, inputs, _, old):
        return inputs[:1], [old[2], old[0], old[1], *self._zeros(inputs), INT32]

    def _max_pool2d(self, inputs, _, old):
        return inputs, [old[2], old[0], old[1]]

    def _as_bytes(self, value):
        return flat.raw(value.astype(np.int32) if self.version == Version.V0_100_MARCH else value)

    def _clamp(self, inputs, output, old):
        bounds = [np.frombuffer(old[slot], self.types[output], 1) for slot in (0, 1)]
        if self.version >= Version.V0_100_MARCH:
            return inputs, [self._as_bytes(bound) for bound in bounds]
        return inputs, [*(np.int32(bound[0]) for bound in bounds), NO_FLOAT, NO_FLOAT]

    def _pad(self, inputs, *_):
        if self.version >= Version.V0_100_MARCH:
            return inputs[:2], [self._as_bytes(self.values[inputs[2]])]
        attribute = [self._field(inputs[1]), self._field(inputs[2])[0], NO_FLOAT]
        return inputs[: 1 + (self.version >= Version.V0_90)], attribute

    def _reshape(self, inputs, *_):
        if self.version >= Version.V0_90:
            return inputs, None
        return inputs[:1], [self._field(name) for name in inputs[1:]]

    _slice = _reshape

    def _mul(self, inputs, *_):
        if self.version >= Version.V0_100_FEBRUARY:
            return inputs, None
        return inputs[:2], [self._field(inputs[2])[0]]

    def _table(self, inputs, *_):
        if self.version >= Version.V1_1_JANUARY:
            return inputs, None
        return inputs[:1], [self.values[inputs[1]].astype(np.int16)]

    def _rescale(self, inputs, output, old):
        assert old[1] != tosa.INEXACT, "inexact rounding came with 1.0"
        zeros, signs = self._zeros(inputs), [old.get(3, NO), old.get(4, NO)]
        for side, name in enumerate((inputs[0], output)):
            if signs[side]:
                zeros[side] %= np.int32(2 ** np.iinfo(self.types[name]).bits)
                if self.unsigned_types:
                    self.tensors[name][2] = np.uint32(TYPES[f"u{self.types[name]}"])
                    signs[side] = NO
        flags = [old.get(0, NO), np.bool_(old[1] == tosa.DOUBLE), old.get(2, NO), *signs]
        if self.version >= Version.V0_100_MARCH:
            return inputs[:3], [*zeros, *flags]
        return inputs[:1], [*zeros, self._field(inputs[1]), self._field(inputs[2]), *flags]

    def _spread_signs(self):
        moves = [OPERATORS[name][0] for name in ("RESHAPE", "SLICE")]
        for table in self.operators + self.operators[::-1]:
            if table[0] in moves:
                ends = self.tensors[table[3][0]], self.tensors[table[4][0]]
                for one, other in (ends, ends[::-1]):
                    if one[2] in (TYPES["uint8"], TYPES["uint16"]):
                        other[2] = one[2]

    def find(self, name):
        """The table of the last operator of a kind."""
        return next(table for table in self.operators[::-1] if table[0] == OPERATORS[name][0])

    def serialize(self):
        used = {name for table in self.operators for name in table[3] + table[4]}
        tensors = [table for name, table in self.tensors.items() if name in used]
        block = {0: "main", 1: self.operators, 2: tensors} | self.ends
        version = dict(enumerate(ints(*NUMBERS[self.version], 0)))
        version[3] = np.bool_(self.version >= Version.V0_100_FEBRUARY)
        return flat.serialize({0: version, 1: [{0: "main", 1: [block]}]}, b"TOSA")


def without_inexact_rounding(graph):
    """Changes a 1.x graph so that the earlier versions can hold it."""
    for table in graph.operators:
        if table[0] == tosa.OPERATORS["RESCALE"] and table[2][1] == tosa.INEXACT:
            table[2][1] = np.uint32(tosa.SINGLE)
    return graph
