# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Binding: the three builds, both provisioners, and bad firmware."""

import struct
import zlib
from errno import EIO, ENOENT, ENOEXEC, ENXIO

import abi
import pytest
from bench import (
    ALL_MEMORY,
    MC_LOAD_COUNT,
    MODEL_STATUS,
    READ_BASE,
    READ_LIMIT,
    WRITE_BASE,
    WRITE_LIMIT,
    health,
)

MODEL, COEFFICIENTS, MICROCODE = "apu-kws.apum", "apu-kws.apuc", "apu-microcode.bin"
CRC_AT = {MODEL: 0x24, COEFFICIENTS: 0x24, MICROCODE: 0x2C}
BUILDS = {"p8": (0x10001, 0x1FD), "p9": (0x10002, 0x3FD)}


@pytest.mark.parametrize("build", BUILDS)
def test_linux_provisions(bench, works, build):
    bench.control(f"power-on {build} open")
    if build == "p8":
        bench.run(f"rm /lib/firmware/retrosoc/{COEFFICIENTS}")
    bench.insmod()

    assert bench.open().info() == (0, abi.READY, 0, *BUILDS[build], 0xB9034B22, abi.QUOTA, 0, "")
    assert bench.log() == [f"apu0: build {build.upper()}, provisioner: Linux"]
    works(bench)
    # The APU may write its four descriptors, and read those and four jobs' audio.
    assert bench.peek(WRITE_LIMIT) + 1 - bench.peek(WRITE_BASE) == 4 * 128
    assert bench.peek(READ_LIMIT) + 1 - bench.peek(READ_BASE) == 4 * (128 + abi.WINDOW_BYTES)


@pytest.mark.parametrize("build", BUILDS)
def test_linux_adopts(guarded, firmware, works, build):
    guarded.control(f"power-on {build} guarded")
    guarded.control(f"boot-firmware {ALL_MEMORY} {firmware}")
    guarded.run("rm -r /lib/firmware")

    for _ in range(2):
        guarded.insmod()
        assert guarded.open().info()[1:5] == (abi.READY, abi.ADOPTED, *BUILDS[build])
        works(guarded)
        guarded.rmmod()


def test_a_build_without_keywords_is_declined(bench):
    bench.control("power-on none open")
    bench.insmod()
    assert bench.log() == ["this APU was built without the keyword engine; not using it"]
    assert "is the module retrosoc_apu loaded" in bench.refusal("info")
    assert "found no APU" in bench.refusal("stats")


def test_an_unprovisioned_apu_is_not_adopted(guarded):
    guarded.insmod()
    client = guarded.open()
    assert client.info().state == abi.UNPROVISIONED
    assert "boot firmware must provision it: the microcode is not loaded" in client.info().reason
    assert (client.ioctl(abi.LOAD), client.submit(), client.listen()) == (-ENXIO,) * 3


def test_adoption_can_be_tried_again(guarded, firmware, works):
    guarded.control(f"boot-firmware 0 ffff {firmware}")
    guarded.insmod()
    assert "DMA windows (read 0x0-0xffff, write 0x0-0xffff) miss" in guarded.refusal("load")

    guarded.control(f"boot-firmware {ALL_MEMORY} {firmware}")
    assert guarded.apuctl("load")[0]["state"] == "ready"
    works(guarded)


def test_a_half_provisioned_apu_is_not_adopted(guarded, firmware):
    guarded.control("fault corrupt-load")
    with pytest.raises(AssertionError, match="the microcode was refused by the APU"):
        guarded.control(f"boot-firmware {ALL_MEMORY} {firmware}")
    guarded.insmod()
    assert guarded.open().info().state == abi.UNPROVISIONED


def test_without_firmware_the_device_says_why(bench):
    bench.run("rm -r /lib/firmware")
    bench.insmod()
    reason = f"retrosoc/{MICROCODE} is missing"
    assert f"not provisioned: {reason}" in bench.log()
    assert bench.open().info()[1:] == (abi.UNPROVISIONED, 0, *BUILDS["p9"], 0, abi.QUOTA, 0, reason)
    assert bench.stats()["reason"] == reason
    assert bench.refusal("run /windows.wav").endswith(f"the APU is unprovisioned: {reason}")


def damage(path, image, name, at, fix_crc):
    """A script that flips a byte of the guest's copy of an image."""
    changed = bytearray(image)
    changed[at] ^= 0x40
    if fix_crc:
        struct.pack_into("<I", changed, CRC_AT[name], zlib.crc32(changed[64:]))
    return "\n".join(
        f"printf '\\{new:o}' | dd of={path} bs=1 seek={offset} conv=notrunc"
        for offset, (old, new) in enumerate(zip(image, changed, strict=True))
        if old != new
    )


def bad_images(name, image):
    """Scripts that spoil an image, each with the errno and the reason to expect."""
    path = f"/lib/firmware/retrosoc/{name}"
    yield f"rm {path}", ENOENT, "is missing"
    yield f": >{path}", ENOEXEC, "is empty"
    yield f"truncate -s 100 {path}", ENOEXEC, "at byte 0x64"
    yield f"echo >>{path}", ENOEXEC, "at byte"
    yield damage(path, image, name, 0, False), ENOEXEC, "wrong magic, at byte 0x0"
    yield damage(path, image, name, 6, False), ENOEXEC, "wrong ABI version, at byte 0x6"
    yield damage(path, image, name, 0x3F, False), ENOEXEC, "not zero, at byte 0x3f"
    yield damage(path, image, name, 100, False), ENOEXEC, "CRC"
    if name == MICROCODE:
        return
    yield damage(path, image, name, 0x600, True), ENOEXEC, "CRC"

    # Adding the CRC's own polynomial leaves the CRC as it is, so only SHA-256 can tell.
    forged = int.from_bytes(image[0x600:0x605], "little") ^ 0x1DB710641
    octal = "".join(f"\\{byte:o}" for byte in forged.to_bytes(5, "little"))
    yield f"printf '{octal}' | dd of={path} bs=1 seek={0x600} conv=notrunc", ENOEXEC, "SHA-256"


@pytest.mark.parametrize("name", CRC_AT)
def test_bad_images_are_refused_and_a_good_one_then_loads(bench, firmware, works, name):
    restore = f"cp /firmware/retrosoc/{name} /lib/firmware/retrosoc"
    bench.run(f"rm /lib/firmware/retrosoc/{name}")
    bench.insmod()
    client, events = bench.open(), bench.watch()

    cases = list(bad_images(name, (firmware / "retrosoc" / name).read_bytes()))
    for script, error, phrase in cases:
        bench.run(f"{restore}\n{script}")
        assert client.ioctl(abi.LOAD) == -error
        info = client.info()
        assert info.state == abi.UNPROVISIONED
        assert name in info.reason and phrase in info.reason
        assert bench.log()[-1] == f"not provisioned: {info.reason}"
    assert bench.peek(MC_LOAD_COUNT) == 0

    bench.run(restore)
    assert client.ioctl(abi.LOAD) == 0
    assert health(events, len(cases) + 1) == ["firmware"] * len(cases) + ["provisioned"]
    works(bench)


def test_a_corrupted_load_can_be_tried_again(bench, works):
    bench.control("fault corrupt-load 2")
    bench.insmod()
    client, events = bench.open(), bench.watch()
    assert "the microcode was refused by the APU" in client.info().reason

    assert [client.ioctl(abi.LOAD) for _ in range(3)] == [-EIO, 0, 0]
    assert health(events, 2) == ["firmware", "provisioned"]
    works(bench)


def test_a_load_that_never_ends_is_death(bench, firmware):
    bench.control("fault hang")
    bench.insmod()
    assert bench.open().info().state == abi.DEAD
    bench.rmmod()
    assert "leaving it 128512 bytes of DMA memory" in bench.log()[-1]


def test_a_second_insmod_takes_the_apu_back(ready, works):
    ready.rmmod()
    assert ready.peek(MODEL_STATUS) == 6
    ready.run("rm -r /lib/firmware")

    ready.insmod()
    works(ready)
    assert ready.peek(MC_LOAD_COUNT) == 1
