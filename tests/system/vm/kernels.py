# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The kernels that the guest boots, and the module built for each."""

import functools
import lzma
import os
import shutil
import subprocess
from pathlib import Path

from support import BUILD, ROOT


def output(*command, **options):
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True, **options
    ).stdout.strip()


class Kernel:
    """One that tests/system/vm/kernel knows: "6.1", "6.12", "arm64" or "debug"."""

    def __init__(self, name):
        self.name = name
        self.folder = Path(output(ROOT / "tests/system/vm/kernel", name))
        self.image = self.folder / "vmlinuz"
        self.headers = self.folder / "build"
        (self.modules,) = (self.folder / "lib/modules").iterdir()
        self.release = self.modules.name

    @functools.cached_property
    def driver(self):
        """The path of retrosoc_apu.ko."""
        settings = {"KDIR": str(self.headers), "STAGE": str(BUILD / f"module-{self.release}")}
        cross = ["ARCH=arm64", "CROSS_COMPILE=aarch64-linux-gnu-"] * (self.name == "arm64")
        return Path(output(ROOT / "driver/build-module", "-j2", *cross, env=os.environ | settings))

    @functools.cached_property
    def clock(self):
        """The path of the module in clock/."""
        stage = BUILD / f"clock-{self.release}"
        shutil.copytree(ROOT / "tests/system/vm/clock", stage, dirs_exist_ok=True)
        output("make", "-C", self.headers, f"M={stage}", "CONFIG_DEBUG_INFO_BTF_MODULES=")
        return stage / "apu_test_clock.ko"

    def stock_modules(self, *names):
        """The contents of these modules and of those that they need, in loading order."""
        plan = output(
            "/sbin/modprobe", "-d", self.folder, "-S", self.release, "-a", "--show-depends", *names
        )
        paths = [Path(line.split()[1]) for line in plan.splitlines() if line.startswith("insmod")]
        # Accelerated checksums need a newer CPU than the guest has.
        paths = [path for path in paths if "/kernel/arch/" not in str(path)]
        return [
            lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
            for path in dict.fromkeys(paths)
        ]
