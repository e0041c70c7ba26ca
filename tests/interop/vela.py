# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Compiles models with Vela, and prints its estimates as a Markdown table."""

import csv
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


def print_table(paths):
    print("| Model | NPU | CPU operators | SRAM, KiB | Flash or DRAM, KiB | Cycles | Time, ms |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    for path in paths:
        for target in TARGETS:
            compiled = compile_model(path, target)
            sram, flash, dram, cycles, seconds = (
                float(compiled.summary[key])
                for key in (
                    "sram_memory_used",
                    "off_chip_flash_memory_used",
                    "dram_memory_used",
                    "cycles_total",
                    "inference_time",
                )
            )
            print(
                f"| `{path.stem}` | {target} | {compiled.cpu_operators} | {sram:.1f} "
                f"| {flash + dram:.1f} | {cycles:,.0f} | {1000 * seconds:.2f} |"
            )


if __name__ == "__main__":
    print_table(map(Path, sys.argv[1:]))
