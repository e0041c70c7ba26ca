# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Measure this project against its peers. docs/performance.md has the method."""

import argparse
import importlib.metadata
import json
import os
import platform
import re
import subprocess
import tempfile
from pathlib import Path

import heads
import networks
import programs
import streaming
from figures import Figures
from speech import DATA, ROOT, read_speech

KWSCTL = ROOT / "build/kwsctl"
BUILT_IN = ROOT / "models/commands.tflite"
FROZEN = DATA / "reference/kws_ref_model.tflite"


def cpu_name():
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    name = facts.get("model name", platform.machine())
    if "cpu family" in facts:
        name += f" (family {facts['cpu family']}, model {facts['model']})"
    return name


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
        heads.compare(figures, ROOT / "build/lib/libkws.so", speech)
        if samples:
            programs.compare(figures, KWSCTL, speech[:samples], folder)
    figures.finish()


if __name__ == "__main__":
    main()
