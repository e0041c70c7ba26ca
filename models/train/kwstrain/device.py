# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Where the training computes, and in which type."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# A CPU that only emulates bfloat16 is many times slower with it.
HAS_BFLOAT16 = DEVICE == "cuda" or "bf16" in Path("/proc/cpuinfo").read_text()
FAST_TYPE = torch.bfloat16 if HAS_BFLOAT16 else torch.float32
CORES = len(os.sched_getaffinity(0))

T = TypeVar("T")
_work: Callable[[int], Any]


def in_fast_type() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=HAS_BFLOAT16)


def on_device(array: NDArray[Any]) -> Tensor:
    """Without waiting for the work that a GPU still has. Doubles become floats."""
    tensor = torch.from_numpy(array.astype(np.float32) if array.dtype == float else array)
    return tensor if DEVICE == "cpu" else tensor.pin_memory().to(DEVICE, non_blocking=True)


def _start_worker(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _call(number: int) -> Any:
    return _work(number)


def on_all_cores(work: Callable[[int], T], numbers: Sequence[int]) -> Iterator[T]:
    """The results in order. The workers are forked, so `work` and what it holds are not copied."""
    with multiprocessing.get_context("fork").Pool(CORES, _start_worker, [work]) as pool:
        yield from pool.imap(_call, numbers)
