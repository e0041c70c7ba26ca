# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Reads a TOSA 1.x file into the plain tables that `graphs.flat` writes."""

import numpy as np
from graphs import tosa

# A table is a dict by slot, a list holds the kind of its elements, and a scalar is a NumPy type.
WINDOW = {0: [np.int32], 1: [np.int32], 2: [np.int32]}
AXIS = {0: np.int32}
ATTRIBUTES = {
    **dict.fromkeys(["AVG_POOL2D", "MAX_POOL2D", "CONV2D", "DEPTHWISE_CONV2D"], WINDOW),
    **dict.fromkeys(["REDUCE_MAX", "REDUCE_SUM", "CONCAT", "REVERSE"], AXIS),
    "CLAMP": {0: [np.uint8], 1: [np.uint8]},
    "ARITHMETIC_RIGHT_SHIFT": {0: np.bool_},
    "TRANSPOSE": {0: [np.int32]},
    "RESCALE": {0: np.bool_, 1: np.uint32, 2: np.bool_, 3: np.bool_, 4: np.bool_},
}
BY_CODE = {tosa.OPERATORS[name]: fields for name, fields in ATTRIBUTES.items()}
OPERATOR = {0: np.uint32, 2: "attribute", 3: [str], 4: [str]}
TENSOR = {0: str, 1: [np.int32], 2: np.uint32, 3: [np.uint8]}
BLOCK = {1: [OPERATOR], 2: [TENSOR], 3: [str], 4: [str], 5: [{0: str, 2: [np.uint8]}]}


def read_tosa(data):
    def number(at, dtype=np.int32):
        return int(np.frombuffer(data, dtype, 1, at)[0])

    def read(at, kind):
        if kind is not str and isinstance(kind, type):
            return np.frombuffer(data, kind, 1, at)[0]
        at += number(at)
        if isinstance(kind, dict):
            return table(at, kind)
        if kind is str:
            return data[at + 4 : at + 4 + number(at)].decode()
        if kind[0] is str or isinstance(kind[0], dict):
            return [read(at + 4 + 4 * index, kind[0]) for index in range(number(at))]
        return np.frombuffer(data, kind[0], number(at), at + 4)

    def table(at, kinds):
        vtable, fields = at - number(at), {}
        offsets = np.frombuffer(data, np.uint16, number(vtable, np.uint16) // 2, vtable)[2:]
        for slot, kind in kinds.items():
            if slot < len(offsets) and offsets[slot]:
                actual = BY_CODE.get(fields[0], {}) if kind == "attribute" else kind
                fields[slot] = read(at + int(offsets[slot]), actual)
        return fields

    return read(0, {1: [{1: [BLOCK]}]})
