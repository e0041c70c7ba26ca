# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The emulated CPUs, and the builds that run on them."""

import os
import platform
import subprocess
from typing import NamedTuple

import pytest
from support import BUILD, ROOT

SHARED = ROOT.parent / "shared"
FROZEN = SHARED / "data/reference/kws_ref_model.tflite"
# The static builds have no lexicon.
PHRASE = "turn on the kitchen lights=T ER N AA N DH AH K IH CH AH N L AY T S"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="needs the reference data in ../shared"
)


class Machine(NamedTuple):
    arch: str
    cpu: str
    kernels: str  # what libkws must choose there

    def command(self, program, *arguments, qemu=()):
        """x86-64 runs the host's own build, as packaged. The others run the static one."""
        if self.arch == "x86_64" != platform.machine():
            pytest.skip("needs an x86-64 host")
        build = BUILD if self.arch == "x86_64" else ROOT / "build" / self.arch
        return [f"qemu-{self.arch}", "-cpu", self.cpu, *qemu, build / program, *arguments]

    def run(self, program, *arguments, status=0, **variables):
        result = subprocess.run(
            self.command(program, *arguments),
            env=os.environ | variables,
            capture_output=True,
            timeout=900,
            check=False,
        )
        assert result.returncode == status, result.stderr.decode()
        return result


MACHINES = {
    "x86-64-v1": Machine("x86_64", "Opteron_G1,-sse3", "scalar"),
    "avx-without-avx2": Machine("x86_64", "SandyBridge", "scalar"),
    "avx2-without-avx512": Machine("x86_64", "Haswell", "avx2"),
    "armv8.0": Machine("aarch64", "cortex-a53", "neon"),
    "armv8.2-dot": Machine("aarch64", "cortex-a76", "neon-dot"),
    "armv7": Machine("arm", "cortex-a7", "neon"),
    "armv7-without-neon": Machine("arm", "cortex-a9,neon=off", "scalar"),
    "rv64gc": Machine("riscv64", "sifive-u54", "scalar"),
}


def on(*names):
    """Run a test on each of these machines, or on all."""
    names = names or tuple(MACHINES)
    return pytest.mark.parametrize("machine", [MACHINES[name] for name in names], ids=names)
