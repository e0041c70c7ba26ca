# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Where PyTorch computes, and in which type."""

from pathlib import Path

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# A CPU that only emulates bfloat16 is many times slower with it.
HAS_BFLOAT16 = DEVICE == "cuda" or "bf16" in Path("/proc/cpuinfo").read_text()
FAST_TYPE = torch.bfloat16 if HAS_BFLOAT16 else torch.float32


def in_fast_type() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=HAS_BFLOAT16)
