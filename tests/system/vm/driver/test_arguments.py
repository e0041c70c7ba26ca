# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Each bad argument, alone, gets its documented errno and changes nothing."""

import contextlib
import os
import socket
import struct
from errno import EACCES, EFAULT, EINVAL, ENODEV, ENOTTY, EOPNOTSUPP, EPERM, ESPIPE

import abi
import pytest
from machine import SCRATCH, SCRATCH_END

NOBODY = 65534
UNMAPPED = SCRATCH_END + 4096

BAD_CALLS = {
    "info: null": (lambda c: c.ioctl(abi.INFO, 0), EFAULT),
    "info: cut short": (lambda c: c.ioctl(abi.INFO, SCRATCH_END - 191), EFAULT),
    "load: argument": (lambda c: c.ioctl(abi.LOAD, 1), EINVAL),
    "submit: null": (lambda c: c.ioctl(abi.SUBMIT, 0), EFAULT),
    "submit: cut short": (lambda c: c.ioctl(abi.SUBMIT, SCRATCH_END - 23), EFAULT),
    "submit: low flag": (lambda c: c.submit(flags=1), EINVAL),
    "submit: high flag": (lambda c: c.submit(flags=1 << 31), EINVAL),
    "submit: no audio": (lambda c: c.submit(size=0), EINVAL),
    "submit: short audio": (lambda c: c.submit(size=31998), EINVAL),
    "submit: long audio": (lambda c: c.submit(size=32002), EINVAL),
    "submit: null audio": (lambda c: c.submit(pcm=0), EFAULT),
    "submit: audio cut short": (lambda c: c.submit(pcm=SCRATCH_END - 31999), EFAULT),
    "submit: audio above 4 GiB": (lambda c: c.submit(pcm=SCRATCH + 2**32), EFAULT),
    "submit: audio not the user's": (lambda c: c.submit(pcm=2**64 - 2**31), EFAULT),
    "listen: null": (lambda c: c.ioctl(abi.LISTEN, 0), EFAULT),
    "listen: cut short": (lambda c: c.ioctl(abi.LISTEN, SCRATCH_END - 11), EFAULT),
    "listen: no rate": (lambda c: c.listen(rate=0), EINVAL),
    "listen: odd rate": (lambda c: c.listen(rate=44100), EINVAL),
    "listen: rate with high bits": (lambda c: c.listen(rate=16000 + 2**17), EINVAL),
    "listen: bits": (lambda c: c.listen(bits=32), EINVAL),
    "listen: debounce": (lambda c: c.listen(debounce=0), EINVAL),
    "listen: pad": (lambda c: c.listen(pad=1), EINVAL),
    "listen: flag": (lambda c: c.listen(flags=1), EINVAL),
    "stop: argument": (lambda c: c.ioctl(abi.STOP, 1), EINVAL),
    "stop: not the listener": (lambda c: c.ioctl(abi.STOP), EINVAL),
    "ioctl: unknown number": (lambda c: c.ioctl(abi.STOP + 1), ENOTTY),
    "ioctl: other size": (lambda c: c.ioctl(abi.SUBMIT + (8 << 16), SCRATCH), ENOTTY),
    "ioctl: other direction": (lambda c: c.ioctl(abi.SUBMIT ^ (3 << 30), SCRATCH), ENOTTY),
    "read: less than a record": (lambda c: c.read(abi.EVENT_BYTES - 1), EINVAL),
    "write": (lambda c: c.machine.call(abi.WRITE, c.fd, SCRATCH, 32)[0], EINVAL),
    "lseek": (lambda c: c.machine.call(abi.LSEEK, c.fd, 0, 0)[0], ESPIPE),
    "mmap": (lambda c: c.machine.call(abi.MMAP, 0, 4096, 1, 1, c.fd, 0)[0], ENODEV),
}


@contextlib.contextmanager
def unprivileged(machine):
    assert machine.call(abi.SETRESUID, -1, NOBODY, -1)[0] == 0
    try:
        yield
    finally:
        machine.call(abi.SETRESUID, -1, 0, -1)


@pytest.mark.parametrize("compat", [False, True], ids=["64-bit", "32-bit"])
def test_bad_calls(bench, compat):
    bench.insmod()
    client = bench.open(compat)
    before = client.info(), bench.stats()

    results = {name: call(client) for name, (call, _) in BAD_CALLS.items()}
    assert results == {name: -error for name, (_, error) in BAD_CALLS.items()}
    assert (client.info(), bench.stats()) == before


def test_a_bad_buffer_loses_no_event(ready, expect):
    client = ready.open()
    assert [client.submit(n, n) for n in range(4)] == [0] * 4
    expect(client, 0)
    other = ready.open()
    assert other.submit() == 0
    expect(other, 0)

    assert client.read(address=UNMAPPED) == -EFAULT
    assert client.read(64, address=SCRATCH_END - 40) == abi.EVENT_BYTES
    expect(client, 2, 3)


def test_loading_needs_privilege_and_so_does_opening(bench):
    bench.insmod()
    client = bench.open()
    with unprivileged(bench.machine):
        assert client.ioctl(abi.LOAD) == -EPERM
        assert abi.open_file(bench.machine, "/dev/apu0", os.O_RDONLY) == -EACCES


def attribute(kind, value):
    return struct.pack("<2H", 4 + len(value), kind) + value + bytes(-len(value) % 4)


def attributes(data):
    found = {}
    while data:
        size, kind = struct.unpack_from("<2H", data)
        found[kind & 0x3FFF] = data[4:size]
        data = data[size + -size % 4 :]
    return found


def ask(machine, family, command, body):
    """One generic netlink request: the attributes of its reply, or a negative errno."""
    fd = machine.call(abi.SOCKET, socket.AF_NETLINK, socket.SOCK_RAW, 16)[0]
    request = struct.pack("<I2H2I2BH", 20 + len(body), family, 1, 1, 0, command, 1, 0) + body
    assert machine.call(abi.WRITE, fd, SCRATCH, len(request), data=request)[0] == len(request)
    reply = machine.call(abi.READ, fd, SCRATCH, 1024, size_out=1024)[1]
    machine.call(abi.CLOSE, fd)
    size, kind, error = struct.unpack_from("<IH10xi", reply)
    return error if kind == 2 else attributes(reply[20:size])


def test_netlink_requests_of_any_user(bench):
    bench.run("rm -r /lib/firmware")
    bench.insmod()
    machine, first = bench.machine, attribute(1, struct.pack("<I", 0))
    with unprivileged(machine):
        (family,) = struct.unpack("<H", ask(machine, 16, 3, attribute(2, b"retrosoc_apu\0"))[1])
        reply = ask(machine, family, 1, first)
        assert ask(machine, family, 1, attribute(1, struct.pack("<I", 1))) == -ENODEV
        assert ask(machine, family, 1, b"") == -EINVAL
        assert ask(machine, family, 1, attribute(1, bytes(8))) == -EINVAL
        assert ask(machine, family, 1, first + attribute(2, bytes(4))) == -EINVAL
        assert ask(machine, family, 2, first) == -EOPNOTSUPP

    assert reply.keys() == {1, 2, 5, 6}
    assert (reply[2], reply[5]) == (bytes(4), b"retrosoc/apu-microcode.bin is missing\0")
    counters = {kind: int.from_bytes(v, "little") for kind, v in attributes(reply[6]).items() if v}
    assert counters == {2: 0, 3: 0, 4: 0, 5: 0, 6: 0, 7: 1, 8: 0}
