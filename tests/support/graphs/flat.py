# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""FlatBuffers from plain values, with no schema, so that tests can write bad files too."""

import flatbuffers
import numpy as np


def serialize(root, identifier):
    """A table is a dict by slot. It holds NumPy scalars and arrays, strings, tables and lists."""
    builder = flatbuffers.Builder(1024)
    builder.Finish(_write(builder, root), identifier)
    return bytes(builder.Output())


def ints(*values):
    return np.array(values, np.int32)


def raw(array):
    return np.frombuffer(np.ascontiguousarray(array).tobytes(), np.uint8)


def _write(builder, value):
    if isinstance(value, str):
        return builder.CreateString(value)
    if isinstance(value, np.ndarray):
        return builder.CreateNumpyVector(value)
    if isinstance(value, list):
        items = [_write(builder, item) for item in value]
        builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            builder.PrependUOffsetTRelative(item)
        return builder.EndVector()

    offsets = {s: _write(builder, v) for s, v in value.items() if not isinstance(v, np.generic)}
    builder.StartObject(max(value, default=-1) + 1)
    for slot, field in value.items():
        if slot in offsets:
            builder.PrependUOffsetTRelativeSlot(slot, offsets[slot], 0)
        else:
            getattr(builder, f"Prepend{field.dtype.name.capitalize()}")(field.item())
            builder.Slot(slot)
    return builder.EndObject()
