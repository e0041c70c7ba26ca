# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A 64-bit Arm guest, which finds the emulated APU in a device tree. arm/ has its parts."""

import os
import re
from pathlib import Path

import initramfs
from kernels import output
from machine import Machine

HERE = Path(__file__).parent
MEMORY_MIB = 256
MONITOR_ADDRESS = 0x4FFF0000
INTERRUPT = 120
QEMU = [
    *("qemu-system-aarch64", "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"),
    *("-cpu", "cortex-a53"),
]
VIRT = [*QEMU, "-M", "virt,virtualization=on,highmem=off", "-m", f"{MEMORY_MIB}M"]
AGENT_PORT = ["-device", "pci-serial-2x,chardev2=agent"]  # the agent uses the second
COMPILER = ["aarch64-linux-gnu-gcc", "-static"]
# Tests name system calls by x86-64's numbers: read, close, mmap, ioctl, openat and ppoll.
SYSTEM_CALLS = {0: 63, 3: 57, 9: 222, 16: 29, 257: 56, 271: 73}


def guest_programs(folder, kernel):
    """The `files` that replace the host's programs in an initramfs."""
    agent = folder / "vm-agent"
    output(*COMPILER, "-O2", "-D_GNU_SOURCE", "-o", agent, HERE / "agent.c")
    return {initramfs.BUSYBOX: kernel.folder / "bin/busybox", initramfs.AGENT: agent}


def compile_tree(folder):
    """QEMU's own tree, with the APU's nodes added."""
    tree = folder / "board.dtb"
    output(*VIRT, "-M", f"dumpdtb={tree}")
    source = output("dtc", "-q", "-I", "dtb", "-O", "dts", tree)
    source += "".join((HERE / f"arm/{name}.dtsi").read_text() for name in ("board", "bad-nodes"))
    output("dtc", "-q", "-o", tree, input=source)
    return tree


def interrupt_controller():
    objects = output(*VIRT, "-S", "-monitor", "stdio", input="info qom-tree\nquit\n")
    return "/machine/unattached" + re.search(r"(/device\[\d+\]) \(arm_gic\)", objects)[1]


class ArmMachine(Machine):
    """Always has an APU, whose nodes are those of arm/board.dtsi, and never the host's root."""

    def _board(self, folder, *, apu, files, host_root, arguments, cpus):
        monitor = folder / "monitor.elf"
        placed = f"-Wl,-Ttext={MONITOR_ADDRESS:#x},--nmagic,--build-id=none"
        output(*COMPILER, "-nostdlib", placed, "-o", monitor, HERE / "arm/monitor.S")

        files = files | guest_programs(folder, self.kernel)
        initrd = initramfs.build(folder, self.kernel, files, None, None)
        self._memory = os.memfd_create("ram")
        self._cleanup.callback(os.close, self._memory)
        os.truncate(self._memory, MEMORY_MIB << 20)
        memory = f"id=ram,size={MEMORY_MIB}M,share=on,mem-path=/dev/fd/{self._memory}"
        self._irq_input = f"{interrupt_controller()} unnamed-gpio-in {INTERRUPT}"

        command = [
            *VIRT,
            *("-object", f"memory-backend-file,{memory}", "-M", "memory-backend=ram"),
            *("-dtb", compile_tree(folder), "-device", f"loader,file={monitor},cpu-num=0"),
            *("-semihosting-config", "enable=on,target=native,chardev=bus"),
            *AGENT_PORT,
        ]
        return command, initrd, ["console=ttyAMA0", *arguments]

    def _wire_apu(self, bus):
        return ["-chardev", f"socket,id=bus,fd={bus}"]

    def call(self, number, *arguments, **options):
        return super().call(SYSTEM_CALLS[number], *arguments, **options)
