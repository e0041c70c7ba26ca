# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Compiles models with Vela, and prints its estimates as JSON."""

import csv
import itertools
import json
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from convert import tool

# Each NPU with the system that Vela's own Arm/vela.ini describes for it.
TARGETS = {
    "ethos-u55-128": ("Ethos_U55_High_End_Embedded", "Shared_Sram"),
    "ethos-u65-256": ("Ethos_U65_High_End", "Dedicated_Sram"),
}


@dataclass
class Compiled:
    model: bytes
    cpu_operators: int
    npu_operators: int
    summary: dict
    report: str


def run_vela(path, target, *options):
    with tempfile.TemporaryDirectory() as folder:
        report = tool(
            "vela", path, "--accelerator-config", target, "--output-dir", folder, *options
        )
        (model,), (summary,) = Path(folder).glob("*.tflite"), Path(folder).glob("*summary*.csv")
        counts = [
            int(re.search(rf"{unit} operators = (\d+)", report)[1]) for unit in ("CPU", "NPU")
        ]
        (row,) = csv.DictReader(summary.read_text().splitlines())
        return Compiled(model.read_bytes(), *counts, row, report)


def compile_model(path, target):
    system, memory = TARGETS[target]
    options = ["--config", "Arm/vela.ini", "--system-config", system, "--memory-mode", memory]
    return run_vela(path, target, *options)


def estimate(path, target):
    compiled = compile_model(path, target)
    summary = compiled.summary
    return {
        "cpu_operators": compiled.cpu_operators,
        "sram_kib": float(summary["sram_memory_used"]),
        "flash_kib": sum(float(summary[f"{m}_memory_used"]) for m in ("off_chip_flash", "dram")),
        "cycles": float(summary["cycles_total"]),
        "ms": 1000 * float(summary["inference_time"]),
    }


if __name__ == "__main__":
    for model, npu in itertools.product(map(Path, sys.argv[1:]), TARGETS):
        figures = estimate(model, npu).items()
        print(json.dumps({f"{model.stem}_{npu}_{name}": value for name, value in figures}))
