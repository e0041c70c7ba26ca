# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""libkws's logmel front end in floats, for many scenes at once and on any device.

It can listen at other times and other pitches than the sound has. That makes another speaker,
and needs no resampling, which would blur the rows.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .. import BANDS, RATE, Floats, Random
from ..device import DEVICE, on_device
from ..levels import EDGE_HERTZ, FLOOR

FRAME, POINTS = 480, 512
FULL_SCALE = 16 * 32768  # what the front end's shifts make of a sample of 1


def frames_at(audio: Tensor, starts: Tensor) -> Tensor:
    """[n, rows, POINTS] from the samples `starts` [n, rows] of audio [n, samples]."""
    scenes = torch.arange(len(audio), device=DEVICE)[:, None]
    return torch.as_tensor(audio.unfold(1, POINTS, 1)[scenes, starts])


def other_mouths(count: int, rng: Random) -> Floats:
    """Edges of the bands [count, BANDS + 2] that move pitch and formants, up to a child's."""
    kind = rng.random((count, 1))
    child, other = rng.uniform(0.14, 0.3, (count, 1)), rng.uniform(-0.16, 0.16, (count, 1))
    ripples = np.cos(np.pi * np.outer(np.arange(1, 5), np.linspace(0, 1, BANDS + 2)))
    uneven = rng.normal(0, 0.025, (count, len(ripples))) @ ripples * (rng.random((count, 1)) < 0.6)
    edges = EDGE_HERTZ / np.exp(np.where(kind < 0.1, child, other * (kind < 0.8)) + uneven)
    # The highest bands move closer together, so as to stay within the sound.
    return np.asarray(np.minimum(edges, RATE / 2 - (EDGE_HERTZ[-1] - EDGE_HERTZ) / 3), np.float32)


def band_powers(frames: Tensor, edges: Floats) -> Tensor:
    """[n, rows, BANDS], as levels.to_power() gives them, for bands with these `edges`."""
    window = functional.pad(torch.hann_window(FRAME, device=DEVICE), (0, POINTS - FRAME))
    hertz = torch.linspace(0, RATE / 2, POINTS // 2 + 1, device=DEVICE)[:, None]
    left, centre, right = on_device(edges)[:, None].unfold(2, 3, 1).unbind(3)
    slopes = torch.minimum((hertz - left) / (centre - left), (right - hertz) / (right - centre))
    widths = on_device(FULL_SCALE * (EDGE_HERTZ[2:] - EDGE_HERTZ[:-2]))
    filters = slopes.clamp(min=0) * (widths / (right - left))
    return torch.as_tensor(torch.fft.rfft(frames * window).abs() @ filters).square()


def to_rows(powers: Tensor) -> Tensor:
    """As levels.to_rows(), but the bytes are held in floats."""
    return (12 * torch.log2(powers.sqrt() / FLOOR + 1) - 128).round().clamp(max=127)
