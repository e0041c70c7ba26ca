# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Reads the weights of a file that graph.py wrote, as floats again."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from torch import Tensor

from . import TrainingError

WEIGHTED = (schema.BuiltinOperator.CONV_2D, schema.BuiltinOperator.DEPTHWISE_CONV_2D)


class Layer(NamedTuple):
    kernel: Tensor  # [outputs, rows, bands, inputs]
    bias: Tensor


def _constant(model: Any, index: int, kind: type[np.int8 | np.int32]) -> Tensor:
    tensor = model.subgraphs[0].tensors[index]
    values = np.frombuffer(model.buffers[tensor.buffer].data, kind).reshape(tensor.shape)
    axis = tensor.quantization.quantizedDimension if tensor.quantization else 0
    scales = tensor.quantization.scale if tensor.quantization else np.ones(1)
    scaled = np.multiply(values.swapaxes(axis, -1), scales)
    return torch.tensor(scaled.swapaxes(axis, -1), dtype=torch.float)


def count_outputs(content: bytes) -> int:
    """The channels of a model's output."""
    if content[4:8] != b"TFL3":
        raise TrainingError("the model is not a TFLite file")
    graph = schema.Model.GetRootAs(content).Subgraphs(0)
    return int(graph.Tensors(graph.Outputs(0)).ShapeAsNumpy()[-1])


def read_layers(path: Path) -> tuple[list[Layer], list[int]]:
    """The convolutions in order, and the tap that each residual block's shortcut takes."""
    content = path.read_bytes()
    if content[4:8] != b"TFL3":
        raise TrainingError(f"{path}: not a TFLite file")
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    layers, shortcuts = [], []
    operators = model.subgraphs[0].operators
    for before, operator in zip([None, *operators], operators, strict=False):
        code = model.operatorCodes[operator.opcodeIndex].builtinCode
        if code in WEIGHTED:
            _, kernel, bias = operator.inputs
            layers.append(
                Layer(_constant(model, kernel, np.int8), _constant(model, bias, np.int32))
            )
        elif code == schema.BuiltinOperator.ADD and before:
            shortcuts.append(int(_constant(model, before.inputs[1], np.int32)[1]))
    return layers, shortcuts
