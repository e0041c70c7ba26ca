# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Writes TOSA 1.x files."""

from dataclasses import dataclass

import numpy as np

from . import flat

TYPES = {"int8": 3, "int16": 4, "int32": 5, "float32": 7}
# The operators that libkws runs.
OPERATORS = {
    "AVG_POOL2D": 2,
    "CONV2D": 3,
    "DEPTHWISE_CONV2D": 5,
    "MATMUL": 7,
    "MAX_POOL2D": 8,
    "CLAMP": 11,
    "ADD": 15,
    "ARITHMETIC_RIGHT_SHIFT": 16,
    "LOGICAL_LEFT_SHIFT": 22,
    "LOGICAL_RIGHT_SHIFT": 23,
    "MAXIMUM": 26,
    "MINIMUM": 27,
    "MUL": 28,
    "SUB": 30,
    "TABLE": 31,
    "CLZ": 35,
    "REDUCE_MAX": 51,
    "REDUCE_SUM": 54,
    "CONCAT": 55,
    "PAD": 56,
    "RESHAPE": 57,
    "REVERSE": 58,
    "SLICE": 59,
    "TRANSPOSE": 61,
    "CAST": 65,
    "RESCALE": 66,
    "CONST": 67,
    "IDENTITY": 68,
    "CONST_SHAPE": 75,
}
OTHERS = {"GATHER": 62}
SINGLE, INEXACT, DOUBLE = 1, 2, 3
INT32 = np.uint32(TYPES["int32"])
PROPAGATE = np.uint32(1)


@dataclass
class Tensor:
    name: str
    shape: tuple
    dtype: str
    table: dict


def wrap(value, dtype):
    """One element, given as signed or as unsigned."""
    return np.array([value]).astype(dtype)


class Graph:
    def __init__(self, shape, dtype="int8"):
        self.tensors, self.shapes, self.operators = [], [], []
        self.names = set()
        self.version = {0: np.int32(1), 1: np.int32(0), 2: np.int32(0), 3: np.bool_(False)}
        self.input = self.output = self.tensor(shape, dtype)

    def tensor(self, shape, dtype):
        name = f"t{len(self.tensors)}"
        table = {0: name, 1: flat.ints(*shape), 2: np.uint32(TYPES[dtype])}
        self.tensors.append(table)
        return Tensor(name, tuple(int(size) for size in shape), dtype, table)

    def _operator(self, name, inputs, output, attribute=()):
        code = OPERATORS.get(name) or OTHERS[name]
        table = {0: np.uint32(code), 1: np.uint8(code), 2: dict(enumerate(attribute))}
        self.operators.append(table | {3: inputs, 4: [output]})
        self.names.add(name)

    def constant(self, values):
        tensor = self.tensor(values.shape, values.dtype.name)
        tensor.table[3] = flat.raw(values)
        self._operator("CONST", [], tensor.name)
        return tensor

    def _name(self, operand):
        if isinstance(operand, Tensor):
            return operand.name
        if isinstance(operand, np.ndarray):
            return self.constant(operand).name
        name = f"s{len(self.shapes)}"
        data = flat.raw(np.array(operand, np.int64))
        self.shapes.append({0: name, 1: np.uint32(len(operand)), 2: data})
        self._operator("CONST_SHAPE", [], name)
        return name

    def add(self, name, inputs, attribute=(), shape=None, dtype=None):
        """An input may be a tensor, a constant array, or a list for a constant shape."""
        names = [self._name(operand) for operand in inputs]
        shape = inputs[0].shape if shape is None else shape
        self.output = self.tensor(shape, dtype or np.dtype(inputs[0].dtype).name)
        self._operator(name, names, self.output.name, attribute)
        return self.output

    def reshape(self, x, shape):
        return self.add("RESHAPE", [x, list(shape)], shape=shape)

    def clamp(self, x, low, high):
        return self.add(
            "CLAMP", [x], [*(flat.raw(wrap(b, x.dtype)) for b in (low, high)), PROPAGATE]
        )

    def rescale(
        self, x, dtype, multipliers, shifts, rounding=DOUBLE, zeros=(0, 0), unsigned=(False, False)
    ):
        """The multipliers' type says whether the scale has 32 bits or 16."""
        operands = [
            x,
            multipliers,
            np.array(shifts, np.int8),
            wrap(zeros[0], x.dtype),
            wrap(zeros[1], dtype),
        ]
        attribute = [
            np.bool_(multipliers.dtype == np.int32),
            np.uint32(rounding),
            np.bool_(len(multipliers) > 1),
            *map(np.bool_, unsigned),
        ]
        return self.add("RESCALE", operands, attribute, dtype=dtype)

    def root(self):
        block = {0: "main", 1: self.operators, 2: self.tensors, 5: self.shapes}
        block |= {3: [self.input.name], 4: [self.output.name]}
        return {0: self.version, 1: [{0: "main", 1: [block]}]}

    def serialize(self):
        return flat.serialize(self.root(), b"TOSA")
