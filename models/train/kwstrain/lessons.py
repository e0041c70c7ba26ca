# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Talk with the phoneme model's answers, which a word model learns beside its keywords.

With a few hundred recordings alone, a long training learns their voices and grows deaf to others.
A network that must also tell the phonemes of many speakers keeps to what was said.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from . import BANDS, WINDOW_ROWS, Bytes, Floats, Random, progress
from .banks import Bank
from .batches import TALKED_OVER, WINDOW_STRIDE
from .device import on_device
from .files import save_arrays
from .levels import to_power
from .libkws import PROJECT
from .phonemes import ANSWERS, DELAY, ENGLISH, ROWS_A_FRAME, network, start
from .pickup import Pickup

TEACHER = PROJECT / "models" / "phonemes.tflite"
PASSAGES, PASSAGE_ROWS = 1800, 2000  # 20 hours
STRETCHES, STRETCH_ROWS = 10, 249  # of a batch
# A window is asked which phonemes it holds in each of these frames and the few that follow it.
SLOTS, SLOT_FRAMES = (2, 6, 10, 14, 18), 5
PHONEMES = len(ENGLISH) - 1
QUESTIONS = len(SLOTS) * PHONEMES
CERTAIN = 255

assert WINDOW_STRIDE == ROWS_A_FRAME, "each window starts a frame after the one before"


def _answers(passages: Bytes) -> NDArray[np.uint8]:
    """[n, frames, PHONEMES]: how likely the teacher finds each, up to CERTAIN."""
    teacher, answers = network.Network(), []
    start.load(teacher, TEACHER, passages[:2])
    with torch.no_grad():
        for rows in progress("asking the phoneme model", list(passages)):
            halves = teacher(on_device(rows)[None])[0, DELAY:, : ANSWERS[0]].softmax(dim=1)
            wholes = halves[:, 1 : 1 + 2 * PHONEMES].unflatten(1, (PHONEMES, 2)).sum(dim=2)
            answers.append((CERTAIN * wholes).round().byte().cpu().numpy())
    return np.stack(answers)


class Lessons(NamedTuple):
    passages: Bytes  # [n, PASSAGE_ROWS, BANDS]
    answers: NDArray[np.uint8]

    @staticmethod
    def load_or_make(talk: Bank, rng: Random, path: Path) -> "Lessons":
        if not path.exists():
            items = rng.permutation(len(talk.length))
            items = items[np.cumsum(talk.length[items]) <= PASSAGES * PASSAGE_ROWS]
            rows = np.concatenate([talk.rows[talk.offset[n] :][: talk.length[n]] for n in items])
            passages = np.resize(rows, (-(-len(rows) // PASSAGE_ROWS), PASSAGE_ROWS, BANDS))
            save_arrays(path, Lessons(passages, _answers(passages))._asdict())
        with np.load(path) as arrays:
            return Lessons(**arrays)

    def batch(self, pickup: Pickup, rng: Random) -> tuple[Bytes, Floats]:
        """Rows with a background that the teacher did not hear, and [n, windows, QUESTIONS]."""
        frames = STRETCH_ROWS // ROWS_A_FRAME
        windows = 1 + (STRETCH_ROWS - WINDOW_ROWS) // WINDOW_STRIDE
        passages = rng.integers(len(self.passages), size=(STRETCHES, 1))
        first = rng.integers(self.answers.shape[1] - frames, size=(STRETCHES, 1))
        voices = to_power(self.passages[passages, ROWS_A_FRAME * first + np.arange(STRETCH_ROWS)])
        answers = self.answers[passages, first + np.arange(frames)]
        held = sliding_window_view(answers, SLOT_FRAMES, axis=1).max(axis=3)
        targets = np.concatenate([held[:, slot : slot + windows] for slot in SLOTS], axis=2)
        rows = pickup.record(voices, np.full(STRETCHES, TALKED_OVER / 2), rng)
        return rows, targets / np.float32(CERTAIN)
