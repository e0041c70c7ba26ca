# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A QEMU guest with an emulated APU, driven from the host.

    with Machine(Kernel("6.12"), tmp_path, apu=Apu(), files={"/apu.ko": driver}) as machine:
        machine.run("insmod /apu.ko")
        machine.control("fault axi-audio")

Leaving the block fails if the kernel warned or the emulator saw a violation. Inside the guest,
`apu-control` takes the same commands as `control`; tests/support/emulator/control.c lists them.
"""

import contextlib
import re
import socket
import struct
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import initramfs
from support import BUILD

PATIENCE = 600  # seconds; only a hang should ever reach it
SCRATCH = 0x100000  # where a system call's data lies in the agent
SCRATCH_END = SCRATCH + 0x100000
RUN, CALL, CALL_32 = range(3)
KERNEL_TROUBLE = re.compile(
    r"WARNING:|BUG:|Oops|Kernel panic|Call Trace:|INFO: task|nobody cared|DMA-API: .*device"
    r"|suspected memory leak|lockdep is turned off|turning off the locking"
)


@dataclass
class Apu:
    """The APU at power-on, and whether its node has the resource controller's slot."""

    build: str = "p9"
    fabric: str = "open"
    slot: bool = True


@dataclass
class Result:
    status: int
    out: str
    err: str


def wait_until(condition, what, patience=PATIENCE, interval=0.05):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting for {what}"
        time.sleep(interval)
    return value


def tsc_khz():
    return int(float(re.search(r"cpu MHz\s*: (\S+)", Path("/proc/cpuinfo").read_text())[1]) * 1000)


def stop(process):
    process.kill()
    process.wait()


class Machine:
    """`files` maps the guest's paths to bytes, or to the host's files or folders.

    The guest's root holds those and BusyBox, unless `host_root` is an initramfs.HostRoot; then a
    path must not pass through a symbolic link, so write /usr/lib for /lib. `apu` may be None.
    """

    def __init__(self, kernel, folder, *, apu, files=None, host_root=None, arguments=(), cpus=1):
        self.kernel = kernel
        self.console = folder / "console.log"
        self._violations = folder / "violations.log"
        self._seen = {self.console: 0, self._violations: 0}
        for log in self._seen:
            log.touch()

        self._memory = None
        with contextlib.ExitStack() as self._cleanup:
            command, initrd, arguments = self._board(
                folder,
                apu=apu,
                files=files or {},
                host_root=host_root,
                arguments=arguments,
                cpus=cpus,
            )
            self._cleanup.callback(initrd.unlink)
            arguments = ["loglevel=5 panic=-1 mitigations=off cryptomgr.notests", *arguments]
            command += ["-kernel", kernel.image, "-initrd", initrd, "-append", " ".join(arguments)]
            self._start([*command, "-serial", f"file:{self.console}"], apu)
            self._reply()
            self._cleanup = self._cleanup.pop_all()

    def _board(self, folder, *, apu, files, host_root, arguments, cpus):
        """QEMU's command, the initramfs and the kernel's arguments. Another board replaces this."""
        self._irq_input = "ioapic unnamed-gpio-in 5"
        initrd = initramfs.build(folder, self.kernel, files, host_root, apu and ["SLOT"] * apu.slot)
        command = [
            *("qemu-system-x86_64", "-nodefaults", "-nic", "none", "-display", "none"),
            *("-no-reboot", "-accel", "tcg,thread=single", "-smp", str(cpus), "-m", "1G"),
            *("-M", "microvm,pcie=on,acpi=on,rtc=on,memory-backend=ram"),
            *("-object", "memory-backend-memfd,id=ram,size=1G,share=on"),
            *("-device", "isa-serial,chardev=agent,index=1"),
        ]
        if host_root and host_root.image:
            drive = f"if=none,id=host,format=raw,readonly=on,file={host_root.image}"
            command += ["-drive", drive, "-device", "virtio-blk-pci,drive=host"]
        elif host_root:
            share = "local,id=host,path=/,security_model=none,readonly=on,multidevs=remap"
            command += ["-fsdev", share, "-device", "virtio-9p-pci,fsdev=host,mount_tag=host"]
        # Without the two TSC arguments, boots under software emulation often hang.
        own = f"console=ttyS0 reboot=t tsc_early_khz={tsc_khz()} tsc=reliable"
        return command, initrd, [own, *arguments]

    def _wire_apu(self, bus):
        """What QEMU needs in order to send the APU's accesses to the socket `bus`."""
        return [
            *("-device", f"x-pci-proxy-dev,id=apu,fd={bus},addr=0x10"),
            *("-device", "isa-serial,chardev=guest,index=2,irq=6"),
        ]

    def _connect(self):
        """Returns a stream for this process, and the socket for a child."""
        ours, theirs = socket.socketpair()
        with ours:
            ours.settimeout(PATIENCE)
            return self._cleanup.enter_context(ours.makefile("rwb")), theirs

    def _spawn(self, command, sockets, **options):
        fds = [end.fileno() for end in sockets] + [self._memory] * bool(self._memory)
        process = subprocess.Popen(command, pass_fds=fds, stdin=subprocess.DEVNULL, **options)
        self._cleanup.callback(stop, process)
        for end in sockets:
            end.close()

    def _start(self, command, apu):
        self._agent, agent = self._connect()
        chardevs, others, devices = {"agent": agent}, [], []
        if apu:
            self._control, control = self._connect()
            qtest, bus, guest = (socket.socketpair() for _ in range(3))
            theirs = [qtest[0], bus[0], control, guest[0]]
            fds = [end.fileno() for end in theirs] + [self._memory] * bool(self._memory)
            emulator = [
                BUILD / "tests/support/emulator/apu-emulator",
                self._irq_input,
                *map(str, fds),
            ]
            with self._violations.open("w") as log:
                self._spawn(emulator, theirs, stdout=log, stderr=log)
            self.control(f"power-on {apu.build} {apu.fabric}")

            chardevs |= {"qtest": qtest[1], "guest": guest[1]}
            others = [bus[1]]
            devices = ["-object", "qtest,id=qtest0,chardev=qtest,log=none"]
            devices += self._wire_apu(bus[1].fileno())
        for name, end in chardevs.items():
            command += ["-chardev", f"socket,id={name},fd={end.fileno()}"]
        self._spawn(command + devices, [*chardevs.values(), *others])

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        self._cleanup.close()
        if not error:
            self.check()

    def _reply(self):
        try:
            result, *sizes = struct.unpack("<q2Q", self._agent.read(24))
        except (OSError, struct.error) as error:
            logs = self._violations.read_text() + self.console.read_text(errors="replace")[-6000:]
            raise AssertionError(f"the guest does not answer:\n{logs}") from error
        return result, *(self._agent.read(size) for size in sizes)

    def _ask(self, kind, data, size_out=0, number=0, arguments=()):
        words = [value % 2**64 for value in (*arguments, *[0] * (6 - len(arguments)))]
        self._agent.write(struct.pack("<2I8Q", kind, len(data), size_out, number, *words) + data)
        self._agent.flush()
        return self._reply()

    def run(self, script, status=0):
        """Runs `sh -e` as root, and checks its status unless that is None.

        Programs that it starts in the background keep running.
        """
        code, out, err = self._ask(RUN, script.encode() + b"\0")
        result = Result(code, out.decode(errors="replace"), err.decode(errors="replace"))
        assert status in (None, code), f"{script}\nended with {code}:\n{result.out}{result.err}"
        return result

    def call(self, number, *arguments, data=b"", size_out=0, compat=False):
        """One system call, with `data` at SCRATCH; `compat` makes it as a 32-bit program does.

        Returns its result or negative errno, and the `size_out` bytes then at SCRATCH.
        """
        return self._ask(CALL_32 if compat else CALL, data, size_out, number, arguments)[:2]

    def control(self, command):
        self._control.write(command.encode() + b"\n")
        self._control.flush()
        verdict, _, rest = self._control.readline().decode().partition(" ")
        assert verdict == "ok", f"{command}: {rest or self._violations.read_text()}"
        return int(rest)

    def _news(self, log):
        text = log.read_bytes()
        seen, self._seen[log] = self._seen[log], text.rfind(b"\n") + 1
        return text[seen : self._seen[log]].decode(errors="replace")

    def take_violations(self):
        """Those since the last call, which then do not fail `check`."""
        return self._news(self._violations).splitlines()

    def check(self):
        """Fails on any kernel warning or violation since the last call."""
        console, violations = self._news(self.console), self.take_violations()
        assert not KERNEL_TROUBLE.search(console), f"the kernel warned:\n{console}"
        assert not violations, f"the APU was misused: {violations}"
