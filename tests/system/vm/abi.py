# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""/dev/apuN as a program built today sees it, spelt out so that a change to the header shows."""

import os
import select
import struct
from collections import namedtuple

from machine import PATIENCE, SCRATCH

INFO, LOAD, SUBMIT, LISTEN, STOP = 0x80C0B900, 0xB901, 0x4018B902, 0x400CB903, 0xB904
UNPROVISIONED, READY, RECOVERING, DEAD = range(4)
ADOPTED, LISTENING = 1, 2
JOB, HIT, GAP = 1, 2, 3
WINDOW_BYTES = 32000
EVENT_BYTES = 32
QUOTA = 8
LABELS = ["down", "go", "left", "no", "off", "on", "right", "stop", "up", "yes"]
LABELS += ["silence", "unknown"]

# x86-64's system calls.
READ, WRITE, CLOSE, LSEEK, MMAP, IOCTL, OPENAT, PPOLL = 0, 1, 3, 8, 9, 16, 257, 271
SOCKET, SETRESUID = 41, 117
EPOLL_WAIT, EPOLL_CTL, EPOLL_CREATE1 = 232, 233, 291
IOCTL_32 = 54

Info = namedtuple("Info", "index state flags version capabilities crc quota pad reason")
Event = namedtuple("Event", "type error cookie sample cycles class_id confidence pad")


def open_file(machine, path, flags):
    return machine.call(OPENAT, -1, SCRATCH, flags | os.O_CLOEXEC, data=path.encode() + b"\0")[0]


class Client:
    """An open /dev/apu0. Calls return 0 or a negative errno, as the kernel does."""

    def __init__(self, machine, windows, compat=False):
        self.machine, self.windows, self.compat = machine, windows, compat
        self.fd = open_file(machine, "/dev/apu0", os.O_RDWR | os.O_NONBLOCK)
        assert self.fd >= 0

    def close(self):
        if self.fd >= 0:
            assert self.machine.call(CLOSE, self.fd)[0] == 0
        self.fd = -1

    def _ioctl(self, command, argument, **options):
        number = IOCTL_32 if self.compat else IOCTL
        return self.machine.call(number, self.fd, command, argument, compat=self.compat, **options)

    def ioctl(self, command, argument=0, data=b""):
        return self._ioctl(command, argument, data=data)[0]

    def info(self):
        result, data = self._ioctl(INFO, SCRATCH, data=b"\xff" * 192, size_out=192)
        assert result == 0
        *numbers, reason = struct.unpack("<8I160s", data)
        return Info(*numbers, reason.rstrip(b"\0").decode())

    def submit(self, cookie=0, window=0, *, pcm=None, size=WINDOW_BYTES, flags=0):
        pcm = self.windows + window * WINDOW_BYTES if pcm is None else pcm
        return self.ioctl(SUBMIT, SCRATCH, struct.pack("<2Q2I", pcm, cookie, size, flags))

    def listen(self, rate=16000, bits=16, threshold=128, debounce=3, pad=0, flags=0):
        settings = struct.pack("<I4BI", rate, bits, threshold, debounce, pad, flags)
        return self.ioctl(LISTEN, SCRATCH, settings)

    def poll(self, events=select.POLLIN | select.POLLOUT, seconds=0):
        request = struct.pack("<i2h2q", self.fd, events, 0, seconds, 0)
        reply = self.machine.call(PPOLL, SCRATCH, 1, SCRATCH + 8, data=request, size_out=8)[1]
        return struct.unpack("<i2h", reply)[2]

    def read(self, size=EVENT_BYTES, address=SCRATCH):
        return self.machine.call(READ, self.fd, address, size)[0]

    def event(self):
        """Waits for the next."""
        assert self.poll(select.POLLIN, PATIENCE // 5) & select.POLLIN
        result, data = self.machine.call(READ, self.fd, SCRATCH, EVENT_BYTES, size_out=EVENT_BYTES)
        assert result == EVENT_BYTES
        return Event(*struct.unpack("<2I2QI2BH", data))
