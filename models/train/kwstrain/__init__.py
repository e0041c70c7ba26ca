# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Trains keyword models for kwsd. docs/training.md describes the method."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

RATE = 16000
WINDOW = 16000  # samples that one decision sees
WINDOW_HOP = 1600
WINDOW_ROWS = 49
ROW_HOP = 320
BANDS = 40
INPUT_SCALE = 1 / 32  # what one step of a logmel byte is to the network

Floats = NDArray[np.float32]
Samples = NDArray[np.int16]
Bytes = NDArray[np.int8]
Indices = NDArray[np.int64]
Random = np.random.Generator

T = TypeVar("T")


class TrainingError(Exception):
    """A fault that the user can cure; the message says how."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def progress(title: str, items: Sequence[T]) -> Iterator[T]:
    """Yields the items, with a line at the start and then every 15 seconds."""
    due = 0.0
    for done, item in enumerate(items):
        if time.monotonic() >= due:
            say(f"{title}: {done} of {len(items)}")
            due = time.monotonic() + 15
        yield item


def amplitude(decibels: float) -> float:
    return float(10 ** (decibels / 20))
