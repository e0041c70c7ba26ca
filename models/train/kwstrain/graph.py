# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Writes an INT8 TFLite graph, running each operator on sample scenes to quantise it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import flatbuffers
import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from torch import Tensor, nn
from torch.nn import functional

from . import BANDS, INPUT_SCALE, Bytes

CLIPPED = 2e-5  # the share of an activation's values that may fall outside its range, at each end
TYPES = {"int8": schema.TensorType.INT8, "int32": schema.TensorType.INT32}


@dataclass(frozen=True)
class Value:
    index: int
    rows: int  # in one run
    samples: Tensor  # [scenes, channels, time, bands], as the network in floats gives them
    gains: Tensor  # a channel is stored divided by its gain, which evens out their ranges
    scale: float
    zero: int

    @property
    def shape(self) -> list[int]:
        return [1, self.rows, self.samples.shape[3], self.samples.shape[1]]


def _table(kind: str, **fields: object) -> Any:
    table = getattr(schema, f"{kind}T")()
    vars(table).update(fields)
    return table


def folded(kernel: Tensor, norm: nn.BatchNorm1d | nn.BatchNorm2d) -> tuple[Tensor, Tensor]:
    """The kernel and the bias that do the work of both."""
    assert norm.running_mean is not None and norm.running_var is not None
    gain = norm.weight / torch.sqrt(norm.running_var + norm.eps)
    return kernel * gain[:, None, None, None], norm.bias - norm.running_mean * gain


def _range_of(samples: Tensor) -> tuple[float, int]:
    """The scale and the zero point."""
    low, high = np.quantile(samples.numpy(), [CLIPPED, 1 - CLIPPED])
    low, high = min(low, 0), max(high, 1e-3)
    scale = float(np.float32((high - low) / 255))
    return scale, round(-128 - low / scale)


class Graph:
    def __init__(self, scenes: Bytes, rows: int) -> None:
        self._buffers, self._codes = [_table("Buffer")], list[int]()
        self._main, self._start = (
            _table("SubGraph", tensors=[], operators=[], inputs=[], outputs=[]) for _ in range(2)
        )
        index = self._tensor([1, rows, BANDS, 1], "int8", [INPUT_SCALE])
        samples = torch.from_numpy(scenes)[:, None] * INPUT_SCALE
        self.input = Value(index, rows, samples, torch.ones(1), INPUT_SCALE, 0)

    def _tensor(
        self,
        shape: Sequence[int],
        kind: str,
        scales: Sequence[float] = (),
        zero: int = 0,
        axis: int = 0,
        content: bytes = b"",
        graph: Any = None,
    ) -> int:
        tensor = _table(
            "Tensor", shape=list(shape), type=TYPES.get(kind, schema.TensorType.RESOURCE)
        )
        if len(scales):
            tensor.quantization = _table(
                "QuantizationParameters",
                scale=list(scales),
                zeroPoint=[zero] * len(scales),
                quantizedDimension=axis,
            )
        if content:
            tensor.buffer = len(self._buffers)
            self._buffers.append(_table("Buffer", data=np.frombuffer(content, np.uint8)))
        tensors = (graph or self._main).tensors
        tensors.append(tensor)
        return len(tensors) - 1

    def _integers(self, *values: int) -> int:
        return self._tensor([len(values)], "int32", content=np.array(values, "<i4").tobytes())

    def _operator(
        self,
        name: str,
        inputs: list[int],
        outputs: list[int],
        options: Any = None,
        graph: Any = None,
    ) -> None:
        code = getattr(schema.BuiltinOperator, name)
        if code not in self._codes:
            self._codes.append(code)
        operator = _table(
            "Operator", opcodeIndex=self._codes.index(code), inputs=inputs, outputs=outputs
        )
        if options:
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(
                schema.BuiltinOptions, type(options).__name__[:-1]
            )
        (graph or self._main).operators.append(operator)

    def _declared(self, value: Value) -> Value:
        return replace(value, index=self._tensor(value.shape, "int8", [value.scale], value.zero))

    def _quantised(self, samples: Tensor, rows: int, gains: Tensor | None) -> Value:
        if gains is None:
            peaks = samples.abs().amax(dim=(0, 2, 3))
            gains = (peaks / peaks.max()).clamp(min=1e-2).sqrt()
        scale, zero = _range_of(samples / gains[:, None, None])
        return self._declared(Value(0, rows, samples, gains, scale, zero))

    def _weighted(
        self, name: str, x: Value, y: Value, kernel: Tensor, bias: Tensor, options: Any
    ) -> Value:
        """`kernel` is [outputs, height, width, inputs], and has the input's gains already."""
        kernel = kernel / y.gains[:, None, None, None]
        scales = kernel.abs().amax(dim=(1, 2, 3)).clamp(min=1e-4) / 127
        weights = (kernel / scales[:, None, None, None]).round().to(torch.int8)
        axis = 3 if name == "DEPTHWISE_CONV_2D" else 0
        weights = weights.transpose(0, axis)
        biases = (bias / y.gains / (scales * x.scale)).round().int()
        constants = [
            self._tensor(
                weights.shape, "int8", scales.tolist(), 0, axis, weights.numpy().tobytes()
            ),
            self._tensor(
                biases.shape, "int32", (scales * x.scale).tolist(), 0, 0, biases.numpy().tobytes()
            ),
        ]
        options.padding = schema.Padding.VALID
        self._operator(name, [x.index, *constants], [y.index], options)
        return y

    def convolve(
        self,
        x: Value,
        kernel: Tensor,
        bias: Tensor | None,
        stride: tuple[int, int] = (1, 1),
        relu: bool = False,
        gains: Tensor | None = None,
    ) -> Value:
        bias = torch.zeros(len(kernel)) if bias is None else bias
        samples = functional.conv2d(x.samples, kernel, bias, stride)
        rows = (x.rows - kernel.shape[2]) // stride[0] + 1
        y = self._quantised(samples.relu() if relu else samples, rows, gains)
        options = _table(
            "Conv2DOptions", strideH=stride[0], strideW=stride[1], fusedActivationFunction=int(relu)
        )
        return self._weighted("CONV_2D", x, y, kernel.permute(0, 2, 3, 1) * x.gains, bias, options)

    def depthwise(self, x: Value, taps: Tensor) -> Value:
        """Along time, with `taps` [height, channels]."""
        samples = functional.conv2d(x.samples, taps.T[:, None, :, None], groups=len(x.gains))
        y = self._quantised(samples, x.rows - len(taps) + 1, None)
        options = _table("DepthwiseConv2DOptions", strideH=1, strideW=1, depthMultiplier=1)
        kernel = (taps * x.gains).T[:, :, None, None]
        return self._weighted("DEPTHWISE_CONV_2D", x, y, kernel, torch.zeros(len(kernel)), options)

    def add(self, a: Value, b: Value) -> Value:
        y = self._quantised(a.samples + b.samples, a.rows, a.gains)
        self._operator("ADD", [a.index, b.index], [y.index], _table("AddOptions"))
        return y

    def max_pool(self, x: Value, rows: int) -> Value:
        samples = functional.max_pool2d(x.samples, (rows, 1), 1)
        y = self._declared(replace(x, rows=x.rows - rows + 1, samples=samples))
        options = _table("Pool2DOptions", strideH=1, strideW=1, filterHeight=rows, filterWidth=1)
        options.padding = schema.Padding.VALID
        self._operator("MAX_POOL_2D", [x.index], [y.index], options)
        return y

    def classify(self, x: Value, matrix: Tensor, bias: Tensor) -> int:
        """A dense layer and a softmax on the one row of `x`, as an Ethos-U and TOSA take them."""
        flat = self._tensor([1, len(x.gains)], "int8", [x.scale], x.zero)
        self._operator("RESHAPE", [x.index, self._integers(1, len(x.gains))], [flat])
        logits = functional.linear(x.samples.flatten(1), matrix, bias)
        matrix = matrix * x.gains
        scale, shape = float(matrix.abs().max()) / 127, [1, len(matrix)]
        weights = (matrix / scale).round().to(torch.int8).numpy().tobytes()
        biases = (bias / (scale * x.scale)).round().int().numpy().tobytes()
        inputs = [
            flat,
            self._tensor(matrix.shape, "int8", [scale], content=weights),
            self._tensor(bias.shape, "int32", [scale * x.scale], content=biases),
        ]
        step, zero = _range_of(logits)
        dense = self._tensor(shape, "int8", [step], zero)
        self._operator("FULLY_CONNECTED", inputs, [dense], _table("FullyConnectedOptions"))
        scores = self._tensor(shape, "int8", [1 / 256], -128)
        self._operator("SOFTMAX", [dense], [scores], _table("SoftmaxOptions", beta=1.0))
        return scores

    def flatten(self, x: Value) -> Value:
        """Bands become channels."""
        samples = x.samples.permute(0, 3, 1, 2).flatten(1, 2)[..., None]
        y = self._declared(replace(x, samples=samples, gains=x.gains.repeat(x.samples.shape[3])))
        self._operator("RESHAPE", [x.index, self._integers(*y.shape)], [y.index])
        return y

    def slice(self, x: Value, first: int, rows: int) -> Value:
        samples = x.samples[:, :, first : x.samples.shape[2] - (x.rows - first - rows)]
        y = self._declared(replace(x, rows=rows, samples=samples))
        bounds = (0, first, 0, 0), (1, first + rows, *x.shape[2:]), (1, 1, 1, 1)
        inputs = [x.index, *(self._integers(*bound) for bound in bounds)]
        self._operator("STRIDED_SLICE", inputs, [y.index], _table("StridedSliceOptions"))
        return y

    def delay_line(self, x: Value, rows: int) -> Value:
        """`x` after the `rows` rows that came before it, which start as zeros."""
        if not self._start.operators:
            self._operator("CALL_ONCE", [], [], _table("CallOnceOptions", initSubgraphIndex=1))
        past = self._declared(replace(x, rows=rows))
        variable = _table("VarHandleOptions", container="", sharedName=f"past{past.index}")
        handle = self._tensor([], "resource", graph=self._start)
        zeros = np.full(past.shape, x.zero, np.int8).tobytes()
        initial = self._tensor(past.shape, "int8", [x.scale], x.zero, 0, zeros, self._start)
        self._operator("VAR_HANDLE", [], [handle], variable, self._start)
        self._operator("ASSIGN_VARIABLE", [handle, initial], [], None, self._start)

        handle = self._tensor([], "resource")
        samples = functional.pad(x.samples, (0, 0, rows, 0))
        line = self._declared(replace(x, rows=rows + x.rows, samples=samples))
        self._operator("VAR_HANDLE", [], [handle], variable)
        self._operator("READ_VARIABLE", [handle], [past.index])
        joining = _table("ConcatenationOptions", axis=1)
        self._operator("CONCATENATION", [past.index, x.index], [line.index], joining)
        self._operator("ASSIGN_VARIABLE", [handle, self.slice(line, x.rows, rows).index], [])
        return line

    def serialise(self, output: int) -> bytes:
        self._main.inputs, self._main.outputs = [self.input.index], [output]
        if not self._start.operators:
            # Vela tells tensors apart by their names, and takes no model with state.
            for number, tensor in enumerate(self._main.tensors):
                tensor.name = f"t{number}"
        codes = [
            _table("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127))
            for code in self._codes
        ]
        graphs = [self._main, self._start] if self._start.operators else [self._main]
        model = _table(
            "Model", version=3, operatorCodes=codes, subgraphs=graphs, buffers=self._buffers
        )
        builder = flatbuffers.Builder(0)
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())
