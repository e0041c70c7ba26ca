# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Writes the sample of talk on which libkws tries each taught word.

It is log-mel rows and nothing else, so it serves every phoneme model. Its pieces are short, so
that two minutes hold many voices.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .. import RATE, ROW_HOP, Random, TrainingError
from ..files import write_atomically
from ..libkws import Frontend
from ..recordings import at_speech_level, list_files, read_audio

PIECES = 80
ROWS_A_PIECE = 76


def write_sample(folders: Sequence[Path], output: Path, rng: Random) -> None:
    files, frontend, pieces = list_files(folders), Frontend("logmel"), []
    samples = (ROWS_A_PIECE + 1) * ROW_HOP
    for index in rng.permutation(len(files)):
        audio = read_audio(files[index])
        if len(audio) < samples + RATE:
            continue
        start = rng.integers(len(audio) - samples)
        pieces.append(frontend.rows(at_speech_level(audio)[start : start + samples])[:ROWS_A_PIECE])
        if len(pieces) == PIECES:
            write_atomically(output, np.concatenate(pieces).tobytes())
            return
    raise TrainingError(f"the talk needs {PIECES} recordings of three seconds or more")
