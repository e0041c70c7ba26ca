# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The talk that the benchmarks listen to."""

import io
import subprocess
from pathlib import Path

import numpy as np
import soundfile

ROOT = Path(__file__).resolve().parents[3]
DATA = ROOT.parent / "shared/data"
RATE = 16000


def read_speech(count):
    """Read English if the reference data is there, else a synthetic voice reading a licence."""
    if DATA.is_dir():
        return np.resize(
            soundfile.read(DATA / "speech/train-1.opus", count, dtype="int16")[0], count
        )
    command = ["espeak-ng", "--stdout", "-f", ROOT / "LICENSES/MIT.txt"]
    wav = subprocess.run(command, capture_output=True, check=True).stdout
    voice, rate = soundfile.read(io.BytesIO(wav), dtype="int16")
    times = np.arange(0, len(voice), rate / RATE)
    return np.resize(np.interp(times, np.arange(len(voice)), voice).astype(np.int16), count)
