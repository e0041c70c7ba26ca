# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The network, and its way to and from an INT8 .tflite file.

No layer pads, so the network slides: on 49 rows it judges one window, and on more it
judges a window every second row while sharing the work between them.
"""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from . import BANDS, INPUT_SCALE, WINDOW_ROWS, Bytes, Floats, Random, TrainingError

EPSILON = 1e-3
Tensor = Any


class Layer(NamedTuple):
    channels: int
    kernel: tuple[int, int]  # rows, bands
    stride: tuple[int, int] = (1, 1)
    pool: int = 1  # rows over which the largest output is then taken


LAYERS = (
    Layer(16, (5, 4), (2, 2)),
    Layer(32, (3, 3), (1, 2)),
    Layer(32, (3, 3)),
    Layer(48, (3, 3), (1, 2)),
    Layer(96, (3, 3)),
    Layer(96, (3, 1), pool=3),
    Layer(112, (4, 1), pool=5),
    Layer(128, (4, 1)),
)


class Weights(NamedTuple):
    kernel: Floats
    bias: Floats


class Network:
    """Convolutions with ReLU, then a linear classifier.

    From scratch it trains with batch normalisation. Given the `hidden` layers of a
    finished model it needs none, and only the classifier is new.
    """

    def __init__(self, classes: int, rng: Random, hidden: Sequence[Weights] = ()) -> None:
        self.normalised = not hidden
        hidden = hidden or list(_random_layers(rng))
        head = rng.normal(0, 0.02, (1, 1, LAYERS[-1].channels, classes)).astype(np.float32)
        layers = [*hidden, Weights(head, np.zeros(classes, np.float32))]
        self.kernels = [tf.Variable(layer.kernel) for layer in layers]
        self.biases = [tf.Variable(layer.bias) for layer in layers]
        widths = [layer.channels for layer in LAYERS] if self.normalised else []
        self.gains = [tf.Variable(tf.ones(width)) for width in widths]
        self.means = [tf.Variable(tf.zeros(width)) for width in widths]
        self.variances = [tf.Variable(tf.ones(width)) for width in widths]
        self.trainable = self.kernels + self.biases + self.gains
        self.variables = self.trainable + self.means + self.variances

    def training_logits(self, rows: Tensor) -> Tensor:
        """Logits [n, windows, classes] for rows [n, t, BANDS]; updates the running statistics."""
        x = _time_last(rows)
        for n, layer in enumerate(LAYERS):
            x = _convolve(x, self.kernels[n], layer)
            if self.normalised:
                x, mean, variance = tf.compat.v1.nn.fused_batch_norm(
                    x, self.gains[n], self.biases[n], epsilon=EPSILON
                )
                self.means[n].assign_add(0.01 * (mean - self.means[n]))
                self.variances[n].assign_add(0.01 * (variance - self.variances[n]))
            else:
                x = tf.nn.bias_add(x, self.biases[n])
            x = _activate(x, layer)
        return tf.nn.conv2d(x, self.kernels[-1], 1, "VALID")[:, 0] + self.biases[-1]

    def folded(self) -> list[Weights]:
        """The weights for inference, with batch normalisation folded in."""
        layers = []
        for n, (kernel, bias) in enumerate(zip(self.kernels, self.biases, strict=True)):
            if n < len(self.gains):
                scale = self.gains[n] * tf.math.rsqrt(self.variances[n] + EPSILON)
                layers.append(
                    Weights(np.array(kernel * scale), np.array(bias - self.means[n] * scale))
                )
            else:
                layers.append(Weights(kernel.numpy(), bias.numpy()))
        return layers


def _random_layers(rng: Random) -> Iterator[Weights]:
    inputs = 1
    for layer in LAYERS:
        shape = (*layer.kernel, inputs, layer.channels)
        kernel = rng.normal(0, np.sqrt(1 / np.prod(shape[:3])), shape).astype(np.float32)
        if inputs == 1:
            # Filters that sum to zero answer the same at every level.
            kernel[..., 4:] -= kernel[..., 4:].mean(axis=(0, 1))
        yield Weights(kernel, np.zeros(layer.channels, np.float32))
        inputs = layer.channels


def _time_last(rows: Tensor) -> Tensor:
    """The input as [n, BANDS, t, 1]. oneDNN is twice as fast with the long axis there."""
    return tf.transpose(tf.cast(rows, tf.float32), (0, 2, 1))[..., None] * INPUT_SCALE


def _convolve(x: Tensor, kernel: Tensor, layer: Layer) -> Tensor:
    return tf.nn.conv2d(x, tf.transpose(kernel, (1, 0, 2, 3)), layer.stride[::-1], "VALID")


def _activate(x: Tensor, layer: Layer) -> Tensor:
    x = tf.nn.relu(x)
    return tf.nn.max_pool2d(x, (1, layer.pool), 1, "VALID") if layer.pool > 1 else x


def probabilities(weights: Sequence[Weights], rows: Bytes) -> Floats:
    """Float inference: [n, windows, classes] for rows [n, t, BANDS]."""
    x = _time_last(rows)
    for layer, (kernel, bias) in zip(LAYERS, weights[:-1], strict=True):
        x = _activate(tf.nn.bias_add(_convolve(x, kernel, layer), bias), layer)
    logits = tf.nn.conv2d(x, weights[-1].kernel, 1, "VALID")[:, 0] + weights[-1].bias
    return np.asarray(tf.nn.softmax(logits))


@contextlib.contextmanager
def _without_chatter() -> Iterator[None]:
    """The converter logs from C++ whatever the log level. Its errors are exceptions."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as null:
            os.dup2(null.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def export(weights: Sequence[Weights], windows: Bytes) -> bytes:
    """Quantises, with `windows` [n, 49, BANDS] to find the activations' ranges."""

    def model(x: Tensor) -> Tensor:
        for layer, (kernel, bias) in zip(LAYERS, weights[:-1], strict=True):
            x = tf.nn.relu(tf.nn.bias_add(tf.nn.conv2d(x, kernel, layer.stride, "VALID"), bias))
            if layer.pool > 1:
                x = tf.nn.max_pool2d(x, (layer.pool, 1), 1, "VALID")
        x = tf.reshape(x, (1, -1))
        return tf.nn.softmax(tf.matmul(x, weights[-1].kernel[0, 0]) + weights[-1].bias)

    def samples() -> Iterator[list[Floats]]:
        # With both extremes present, the input's bytes come out as the front end's own.
        loudest = windows[windows.max(axis=(1, 2)).argmax()].astype(np.float32)
        for window in (np.full_like(loudest, -128), loudest + 127 - loudest.max(), *windows):
            yield [window[None, :, :, None] * np.float32(INPUT_SCALE)]

    function = tf.function(model, autograph=False)
    graph = function.get_concrete_function(tf.TensorSpec((1, WINDOW_ROWS, BANDS, 1), name="logmel"))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([graph], function)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = samples
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    converter._experimental_disable_per_channel_quantization_for_dense_layers = True
    with _without_chatter():
        return bytes(converter.convert())


def read_hidden_layers(path: Path) -> list[Weights]:
    """The convolutions of a model that export() wrote, as floats again."""
    from tensorflow.lite.tools import flatbuffer_utils

    model = flatbuffer_utils.read_model(str(path))
    graph = model.subgraphs[0]

    def constant(index: int, dtype: str) -> Floats:
        tensor = graph.tensors[index]
        values = np.frombuffer(bytes(model.buffers[tensor.buffer].data), dtype)
        by_channel = np.moveaxis(values.reshape(tensor.shape), 0, -1)
        return np.asarray(by_channel * tensor.quantization.scale, np.float32)

    layers = []
    weighted = (operator for operator in graph.operators if len(operator.inputs) == 3)
    for layer, operator in zip(LAYERS, weighted, strict=False):
        kernel = constant(operator.inputs[1], "i1")
        if (*kernel.shape[:2], kernel.shape[-1]) != (*layer.kernel, layer.channels):
            raise TrainingError(f"{path}: not the network that this version trains")
        layers.append(Weights(kernel, constant(operator.inputs[2], "<i4")))
    return layers
