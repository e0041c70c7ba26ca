# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Building the guest's initramfs."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from kernels import output
from support import BUILD

HERE = Path(__file__).parent
AGENT, BUSYBOX = "/usr/local/bin/vm-agent", "/bin/busybox"


@dataclass
class HostRoot:
    """Run the guest on the host's root, or on an ext4 `image`, read-only under a tmpfs.

    `prepare` is a script that runs in that root first. `init` then replaces the guest's first
    process, for example "/lib/systemd/systemd". On the host's own root, /lib/modules gains the
    guest kernel's modules. It is shared by 9p, which is too slow for all that systemd looks up.
    """

    prepare: str = ""
    init: str = ""
    image: Path | None = None


def program(path):
    """The `files` that run a dynamically linked program without the host's root."""
    libraries = re.findall(r"(/\S+) \(0x", output("ldd", path))
    return {f"/bin/{Path(path).name}": path} | {library: library for library in libraries}


def put(root, files):
    for target, source in files.items():
        path = root / target.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(source, bytes):
            path.write_bytes(source)
        elif Path(source).is_dir():
            shutil.copytree(source, path, dirs_exist_ok=True)
        else:
            shutil.copy(source, path)


def build(folder, kernel, files, host_root, defines):
    """Returns its path. `defines` are those of apu.asl, or None for no ACPI table."""
    root = folder / "initramfs"
    files = {
        AGENT: BUILD / "tests/support/emulator/vm-agent",
        "/usr/local/bin/apu-control": HERE / "apu-control",
    } | files
    put(root, {"/init": HERE / "init", BUSYBOX: files.pop(BUSYBOX, BUSYBOX)})

    if host_root:
        storage = ["virtio_blk", "ext4"] if host_root.image else ["9pnet_virtio", "9p"]
        modules = kernel.stock_modules("virtio_pci", *storage, "overlay")
        prepare = host_root.prepare
        if not host_root.image:
            prepare = f"mkdir -p /lib/modules; ln -sfn '{kernel.modules}' /lib/modules/\n{prepare}"
        put(root / "overlay", files)
        put(root, {f"/boot/{order:02}.ko": module for order, module in enumerate(modules)})
        put(root, {"/boot/prepare": prepare.encode()})
        put(root, {"/boot/init": host_root.init.encode()})
    else:
        put(root, files)

    # microvm ignores -acpitable, but Linux takes tables from an uncompressed initramfs.
    if defines is not None:
        table = root / "kernel/firmware/acpi/apu"
        table.parent.mkdir(parents=True)
        output("iasl", "-we", *(f"-D{name}" for name in defines), "-p", table, HERE / "apu.asl")

    archive = folder / "initramfs.cpio"
    names = "\0".join(str(path.relative_to(root)) for path in sorted(root.rglob("*")))
    cpio = ["cpio", "--quiet", "--null", "-o", "-H", "newc", "-R", "0:0", "-O", archive]
    subprocess.run(cpio, input=names.encode(), cwd=root, check=True)
    shutil.rmtree(root)
    return archive
