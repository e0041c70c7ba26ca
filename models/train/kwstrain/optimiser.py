# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Muon for the convolutions, and Adam for the other variables.

Muon steps equally far in every direction that a kernel's gradient spans (Jordan et al., 2024).
Keras's own leaves convolutions to Adam.
"""

import math
from collections.abc import Sequence

import tensorflow as tf

from .network import Tensor

MOMENTUM = 0.95
WEIGHT_DECAY = 0.1
ADAM_STEP = 0.2  # the typical size of one of Adam's, so that one rate serves both


def orthogonalised(matrix: Tensor) -> Tensor:
    """The tall `matrix` with its singular values near 1, by Newton-Schulz steps."""
    x = matrix / (tf.norm(matrix) + 1e-12)
    identity = tf.eye(matrix.shape[1])
    for _ in range(5):
        gram = tf.matmul(x, x, transpose_a=True)
        x @= 3.4445 * identity - 4.775 * gram + 2.0315 * gram @ gram
    return x


class Optimiser:
    def __init__(self, kernels: Sequence[Tensor], others: Sequence[Tensor]) -> None:
        self._kernels = [(kernel, tf.Variable(tf.zeros_like(kernel))) for kernel in kernels]
        self._others = [
            (other, tf.Variable(tf.zeros_like(other)), tf.Variable(tf.zeros_like(other)))
            for other in others
        ]
        self._steps = tf.Variable(0.0)
        self.variables = [self._steps]
        for _, *state in self._kernels + self._others:
            self.variables += state

    def descend(self, tape: tf.GradientTape, loss: Tensor, rate: Tensor) -> None:
        of_kernels, of_others = tape.gradient(
            loss, [[entry[0] for entry in entries] for entries in (self._kernels, self._others)]
        )
        for (kernel, momentum), gradient in zip(self._kernels, of_kernels, strict=True):
            ahead = gradient + MOMENTUM * momentum.assign(MOMENTUM * momentum + gradient)
            matrix = tf.reshape(ahead, (-1, kernel.shape[-1]))
            step = tf.reshape(orthogonalised(matrix), kernel.shape)
            size = ADAM_STEP * math.sqrt(max(matrix.shape))
            kernel.assign_sub(rate * size * step + rate * WEIGHT_DECAY * kernel)
        steps = self._steps.assign_add(1)
        for (other, mean, square), gradient in zip(self._others, of_others, strict=True):
            tf.raw_ops.ResourceApplyAdam(
                var=other.handle,
                m=mean.handle,
                v=square.handle,
                beta1_power=0.9**steps,
                beta2_power=0.999**steps,
                lr=rate,
                beta1=0.9,
                beta2=0.999,
                epsilon=1e-7,
                grad=gradient,
            )
