# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Measure this project against its peers. docs/performance.md has the method."""

import argparse
import importlib.metadata
import io
import json
import os
import platform
import re
import subprocess
import tempfile
from pathlib import Path

import networks
import numpy as np
import programs
import soundfile
import streaming
from figures import Figures

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared/data"
KWSCTL = ROOT / "build/kwsctl"
BUILT_IN = ROOT / "models/commands.tflite"
FROZEN = DATA / "reference/kws_ref_model.tflite"


def cpu_name():
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    name = facts.get("model name", platform.machine())
    if "cpu family" in facts:
        name += f" (family {facts['cpu family']}, model {facts['model']})"
    return name


def read_speech(count):
    """Read English if the reference data is there, else a synthetic voice reading a licence."""
    if DATA.is_dir():
        return np.resize(
            soundfile.read(DATA / "speech/train-1.opus", count, dtype="int16")[0], count
        )
    command = ["espeak-ng", "--stdout", "-f", ROOT / "LICENSES/MIT.txt"]
    wav = subprocess.run(command, capture_output=True, check=True).stdout
    voice, rate = soundfile.read(io.BytesIO(wav), dtype="int16")
    times = np.arange(0, len(voice), rate / programs.RATE)
    return np.resize(np.interp(times, np.arange(len(voice)), voice).astype(np.int16), count)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--minutes", type=int, default=60, help="of audio for PocketSphinx; 0 leaves it out"
    )
    samples = parser.parse_args().minutes * 60 * programs.RATE
    model = FROZEN if DATA.is_dir() else BUILT_IN
    own = subprocess.run([KWSCTL, "bench", "--json"], stdout=subprocess.PIPE, check=True).stdout
    figures = Figures(
        cpu=cpu_name(),
        load=round(os.getloadavg()[0], 1),
        kernels=json.loads(own)["kernels"],
        litert=importlib.metadata.version("ai-edge-litert"),
        model=model.stem,
    )
    for name, value in figures.values.items():
        print(f"{name + ':':<9}{value}")
    if model != FROZEN:
        print("Without the reference data in ../shared, the built-in model stands in for MLPerf's.")

    speech = read_speech(max(samples, networks.SAMPLES_NEEDED))
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        tosa = folder / "frozen.tosa" if model == FROZEN else None
        if tosa:
            subprocess.run([ROOT / "tests/interop/to-tosa", model, tosa], check=True)
        networks.compare(figures, ROOT / "build/lib/libkws.so", speech, model, BUILT_IN, tosa)
        streaming.compare(figures, ROOT / "build/lib/libkws.so", speech)
        if samples:
            programs.compare(figures, KWSCTL, speech[:samples], folder)
    figures.finish()


if __name__ == "__main__":
    main()
