# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A Cortex-A53 with 512 MB, as in a Raspberry Pi Zero 2 W, that boots Debian with the packages."""

import os
import shutil
from pathlib import Path

import initramfs
import pytest
from arm_machine import AGENT_PORT, QEMU, guest_programs
from confirming import small
from guest import RECORDING, Guest
from kernels import Kernel, output
from machine import Machine
from serving.rig import stream
from speech import SPEECH
from support import BUILD

SYSTEM = "systemd-sysv,udev,kmod,passwd,dbus,espeak-ng"
SET_UP = Path(__file__).parent.parent / "service/set-up-guest"


class Board(Machine):
    """Its kernel has 64 bits even under a system of 32, as Raspberry Pi OS has it on a Pi 4."""

    def _board(self, folder, *, apu, files, host_root, arguments, cpus):
        files = files | guest_programs(folder, self.kernel)
        initrd = initramfs.build(folder, self.kernel, files, host_root, None)
        drive = f"if=none,id=host,format=raw,readonly=on,file={host_root.image}"
        command = [
            *(*QEMU, "-M", "virt", "-m", "512M", *AGENT_PORT),
            *("-drive", drive, "-device", "virtio-blk-pci,drive=host"),
        ]
        return command, initrd, ["console=ttyAMA0", *arguments]


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    """apt finds what the packages depend on, as it does on a board."""
    folder, arch = tmp_path_factory.mktemp("board"), os.environ["ARCH"]
    root, image = folder / "root", folder / "root.ext4"
    output(
        *("mmdebstrap", "--variant=apt", f"--architectures={arch}", f"--include={SYSTEM}"),
        "--dpkgopt=force-unsafe-io",
        '--customize-hook=mkdir "$1/packages"',
        f'--customize-hook=cp "{BUILD}"/deb-{arch}/kwsd*.deb "$1/packages"',
        f'--customize-hook=chroot "$1" sh -c "$(cat "{SET_UP}")"',
        *(os.environ["RELEASE"], root),
    )
    (root / "etc/modules-load.d/microphone.conf").unlink()
    (root / "speech.raw").write_bytes(SPEECH.tobytes())
    (root / "request").write_bytes(stream(RECORDING.tobytes()) + b"the end\n")
    small.write(root / "opt/whisper")
    output("/sbin/mkfs.ext4", "-q", "-O", "^has_journal,^metadata_csum", "-d", root, image, "1G")
    shutil.rmtree(root)
    yield image
    image.unlink()


@pytest.fixture(scope="session")
def guest(image, tmp_path_factory):
    system = initramfs.HostRoot(init="/lib/systemd/systemd", image=image)
    with Board(
        Kernel("arm64"), tmp_path_factory.mktemp("guest"), apu=None, host_root=system
    ) as board:
        guest = Guest(board)
        guest.wait_for_boot()
        yield guest
