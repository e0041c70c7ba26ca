# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Writes TFLite files."""

from dataclasses import dataclass

import numpy as np

from . import flat

TYPES = {
    "float32": 0,
    "int32": 2,
    "uint8": 3,
    "int64": 4,
    "bool": 6,
    "int16": 7,
    "int8": 9,
    "resource": 13,
}
# The code and the tag of the options, for each operator that libkws runs.
OPERATORS = {
    "ADD": (0, 11),
    "AVERAGE_POOL_2D": (1, 5),
    "CONCATENATION": (2, 10),
    "CONV_2D": (3, 1),
    "DEPTHWISE_CONV_2D": (4, 2),
    "DEQUANTIZE": (6, 0),
    "FULLY_CONNECTED": (9, 8),
    "LOGISTIC": (14, 0),
    "MAX_POOL_2D": (17, 5),
    "MUL": (18, 21),
    "RELU": (19, 0),
    "RELU_N1_TO_1": (20, 0),
    "RELU6": (21, 0),
    "RESHAPE": (22, 0),
    "SOFTMAX": (25, 9),
    "TANH": (28, 0),
    "PAD": (34, 0),
    "TRANSPOSE": (39, 0),
    "MEAN": (40, 27),
    "SUB": (41, 28),
    "SQUEEZE": (43, 30),
    "STRIDED_SLICE": (45, 32),
    "PADV2": (60, 0),
    "SLICE": (65, 0),
    "EXPAND_DIMS": (70, 0),
    "REDUCE_MAX": (82, 27),
    "PACK": (83, 59),
    "LEAKY_RELU": (98, 75),
    "SPLIT_V": (102, 79),
    "QUANTIZE": (114, 0),
    "RELU_0_TO_1": (152, 0),
}
STATEFUL = {
    "CALL_ONCE": (129, 103),
    "VAR_HANDLE": (142, 111),
    "READ_VARIABLE": (143, 0),
    "ASSIGN_VARIABLE": (144, 0),
}
# Those that only openWakeWord's files have.
FLOATING = {
    "DIV": (42, 29),
    "MAXIMUM": (55, 0),
    "GREATER_EQUAL": (62, 0),
    "SQRT": (75, 0),
    "RSQRT": (76, 0),
    "SQUARED_DIFFERENCE": (99, 0),
    "IF": (118, 92),
}
OTHERS = {"CUSTOM": (32, 0), "GELU": (150, 0), "SHAPE": (77, 0)}


@dataclass
class Tensor:
    index: int
    shape: tuple
    dtype: str
    scale: float
    zero: int
    table: dict


@dataclass
class Variable:
    handle: Tensor
    start: Tensor


class Graph:
    def __init__(self, shape, scale=None, zero=0, dtype="int8"):
        self.tensors, self.operators, self.codes, self.buffers = [], [], [], [{}]
        self.names, self.starter, self.branches = set(), None, []
        self.input = self.output = self.tensor(shape, scale, zero, dtype)

    def tensor(self, shape, scale=None, zero=0, dtype="int8", axis=0):
        index = len(self.tensors)
        table = {0: flat.ints(*shape), 1: np.int8(TYPES[dtype]), 3: f"t{index}"}
        if scale is not None:
            scales = np.atleast_1d(scale).astype(np.float32)
            table[4] = {2: scales, 3: np.full(len(scales), zero, np.int64), 6: np.int32(axis)}
        self.tensors.append(table)
        return Tensor(index, tuple(int(size) for size in shape), dtype, scale, zero, table)

    def constant(self, values, scale=None, zero=0, axis=0):
        tensor = self.tensor(values.shape, scale, zero, values.dtype.name, axis)
        tensor.table[2] = np.uint32(len(self.buffers))
        self.buffers.append({0: flat.raw(values)})
        return tensor

    def like(self, tensor, shape):
        return self.tensor(shape, tensor.scale, tensor.zero)

    def add(self, name, inputs, output, options=()):
        """An input is a tensor, a constant array, or None if left out. Outputs may be a list."""
        code, tag = (OPERATORS | STATEFUL | FLOATING | OTHERS)[name]
        outputs = output if isinstance(output, list) else [output]
        inputs = [self.constant(x) if isinstance(x, np.ndarray) else x for x in inputs]
        operator = {
            0: np.uint32(len(self.codes)),
            1: flat.ints(*(x.index if x else -1 for x in inputs)),
            2: flat.ints(*(x.index for x in outputs)),
        }
        if tag:
            operator |= {3: np.uint8(tag), 4: dict(enumerate(options))}
        self.codes.append({0: np.int8(min(code, 127)), 2: np.int32(1), 3: np.int32(code)})
        self.operators.append(operator)
        self.names.add(name)
        self.output = outputs[0] if outputs else self.output
        return output

    def handle(self, name):
        output = self.output
        handle = self.add("VAR_HANDLE", [], self.tensor((), dtype="resource"), ["", name])
        self.output = output
        return handle

    def variable(self, start, scale, zero=0):
        """The first one adds CALL_ONCE, and the subgraph that gives them their starting values."""
        if not self.starter:
            self.starter = Graph((1,), 1.0)
            self.starter.codes, self.starter.buffers = self.codes, self.buffers
            self.add("CALL_ONCE", [], [], flat.ints(1))
        name, start = f"state{len(self.starter.tensors)}", self.starter.constant(start, scale, zero)
        self.starter.assign(Variable(self.starter.handle(name), start), start)
        return Variable(self.handle(name), start)

    def read(self, variable):
        value = self.like(variable.start, variable.start.shape)
        return self.add("READ_VARIABLE", [variable.handle], value)

    def assign(self, variable, value):
        self.add("ASSIGN_VARIABLE", [variable.handle, value], [])

    def branch(self, arguments):
        """A subgraph for IF, whose `inputs` are like these tensors. They are numbered from 1."""
        branch = Graph(arguments[0].shape, dtype=arguments[0].dtype)
        branch.codes, branch.buffers = self.codes, self.buffers
        branch.inputs = [
            branch.input,
            *(branch.tensor(x.shape, dtype=x.dtype) for x in arguments[1:]),
        ]
        self.branches.append(branch)
        return branch

    def root(self):
        ends = {1: flat.ints(self.input.index), 2: flat.ints(self.output.index)}
        graphs = [{0: self.tensors, 3: self.operators, 4: "main"} | ends]
        if self.starter:
            ends = {1: flat.ints(), 2: flat.ints()}
            graphs.append({0: self.starter.tensors, 3: self.starter.operators} | ends)
        for branch in self.branches:
            ends = {
                1: flat.ints(*(x.index for x in branch.inputs)),
                2: flat.ints(branch.output.index),
            }
            graphs.append({0: branch.tensors, 3: branch.operators} | ends)
        return {0: np.uint32(3), 1: self.codes, 2: graphs, 4: self.buffers}

    def serialize(self):
        return flat.serialize(self.root(), b"TFL3")
