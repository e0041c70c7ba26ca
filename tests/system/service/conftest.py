# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The packages, a Debian system that has them installed, and guests that boot it."""

import contextlib
import shutil
from pathlib import Path

import pytest
from guest import Guest, run_in_root, write_speech
from initramfs import HostRoot
from kernels import Kernel, output
from machine import Machine
from support import BUILD

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def kernel():
    return Kernel("6.1")


@pytest.fixture(scope="session")
def packages():
    """The folder that `run` has built them into."""
    return BUILD / "deb"


@pytest.fixture(scope="session")
def firmware(packages):
    if not any(packages.glob("retrosoc-apu-firmware_*.deb")):
        pytest.skip("needs the MLPerf Tiny model in ../shared, the only one that the APU runs")


@pytest.fixture(scope="session")
def debian(kernel, tmp_path_factory):
    """A plain Debian system, whose changes go to memory and not to the cache."""
    folder = tmp_path_factory.mktemp("debian")
    output("mount", "-t", "tmpfs", "tmpfs", folder)
    layers = {name: folder / name for name in ("root", "upperdir", "workdir")}
    for layer in layers.values():
        layer.mkdir(0o755)
    root = layers.pop("root")
    layers["lowerdir"] = output(HERE / "debian-root", kernel.release)
    options = ",".join(f"{name}={layer}" for name, layer in layers.items())
    output("mount", "-t", "overlay", "-o", options, "overlay", root)
    yield root
    output("umount", "--recursive", folder)


@pytest.fixture(scope="session")
def root(debian, kernel, packages):
    """The packages are installed in a chroot, where DKMS compiles at the host's speed."""
    root = debian
    shutil.copytree(packages, root / "packages")
    shutil.copy(kernel.folder / f"boot/config-{kernel.release}", root / "boot")
    sound = ["kernel/sound/soundcore.ko", "kernel/sound/core", "kernel/sound/drivers"]
    indexes = [path.name for path in kernel.modules.glob("modules.*")]
    modules = root / "usr/lib/modules" / kernel.release
    output("cp", "-a", "--parents", *sound, *indexes, modules, cwd=kernel.modules)
    write_speech(root)

    run_in_root(root, (HERE / "set-up-guest").read_text())
    return root


@pytest.fixture(scope="session")
def image(root, tmp_path_factory):
    path = tmp_path_factory.mktemp("image") / "root.ext4"
    output("/sbin/mkfs.ext4", "-q", "-O", "^has_journal,^metadata_csum", "-d", root, path, "3G")
    yield path
    path.unlink()


@pytest.fixture(scope="session")
def boot(kernel, image, tmp_path_factory):
    """Each guest has a tmpfs over the root, so none sees what another did."""

    @contextlib.contextmanager
    def boot(apu, prepare="", files=None):
        system = HostRoot(prepare=prepare, init="/lib/systemd/systemd", image=image)
        folder = tmp_path_factory.mktemp("guest")
        with Machine(kernel, folder, apu=apu, files=files, host_root=system) as machine:
            guest = Guest(machine)
            guest.wait_for_boot()
            try:
                yield guest
            finally:
                (folder / "journal.log").write_text(guest.out("journalctl -o short-monotonic"))

    return boot
