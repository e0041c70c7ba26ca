# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The module on Arm, probing from a device tree with reserved memory and a clock."""

from errno import ENXIO, EOPNOTSUPP

import abi
import pytest
from arm_machine import ArmMachine
from bench import DRIVER, MC_LOAD_COUNT, READ_BASE, READ_LIMIT, WRITE_BASE, Bench
from kernels import Kernel
from machine import Apu
from support import RATE

STOCK, OPEN, BARE = (f"c000{page}000.accelerator" for page in "024")
REGION = 0x4FE00000
IN_THE_REGION = "4fe00000 4fe1ffff"

MISTAKES = {
    "no-map": "/reserved-memory/apu@4fc00000 must not be no-map or reusable",
    "small": "/reserved-memory/apu@4fd00000 is smaller than 128512 bytes",
    "ragged": "/reserved-memory/apu@4fd40200 is not whole pages",
    "not-reserved": "/clock-pclk is not reserved memory",
    "not-ram": "/reserved-memory/apu@80000000 is not system RAM below 4 GiB",
    "short-reg": "is smaller than 0x1000 bytes",
    "short-slot": "is smaller than 0x10 bytes",
    "no-interrupt": "IRQ index 0 not found",
}


@pytest.fixture(scope="module")
def guest(window_files, tmp_path_factory):
    kernel = Kernel("arm64")
    files = window_files | {"/retrosoc_apu.ko": kernel.driver}
    with ArmMachine(kernel, tmp_path_factory.mktemp("arm"), apu=Apu(), files=files) as machine:
        machine.run("echo 0 >/sys/bus/platform/drivers_autoprobe")
        yield Bench(machine)


@pytest.fixture
def board(guest):
    """The module is loaded, and bound to no node."""
    guest.prepare("open")
    guest.insmod()
    yield guest
    guest.clean_up()


def bind(board, node, status=0):
    return board.run(f"basename /sys/bus/platform/devices/{node} >{DRIVER}/bind", status)


def clock_rate(board):
    return int(board.run("cat /sys/class/misc/apu0/clock_rate").out)


def test_the_stock_node_is_adopted_and_runs_jobs_at_its_clock(board, firmware, works):
    board.control("power-on p9 guarded")
    board.control("clock 72000000")
    board.control(f"boot-firmware {IN_THE_REGION} {firmware}")
    bind(board, STOCK)

    client = board.open()
    assert (client.info()[1:3], clock_rate(board)) == ((abi.READY, abi.ADOPTED), 72_000_000)
    assert client.listen() == -EOPNOTSUPP
    works(board)
    assert not any("fault" in line for line in board.log())


def test_windows_that_miss_the_region_are_named(board, firmware):
    board.control(f"boot-firmware 4fd00000 4fd1ffff {firmware}")
    bind(board, STOCK)
    assert "(read 0x4fd00000-0x4fd1ffff, write" in board.open().info().reason
    assert "the DMA memory is at 0x4fe00000-0x4fe1ffff" in board.log()


def test_linux_provisions_into_the_region_and_listens(board, works, one_word):
    board.control("clock 144000000")
    bind(board, OPEN)
    assert board.peek(READ_BASE) == board.peek(WRITE_BASE) == REGION
    assert board.peek(READ_LIMIT) == REGION + 128512 - 1
    works(board)

    client = board.open()
    assert (client.listen(rate=48000), client.listen()) == (-EOPNOTSUPP, 0)
    board.control(f"i2s play {one_word[0]}")
    hit = client.event()
    assert [(abi.LABELS[hit.class_id], hit.confidence / 256, hit.sample / RATE)] == one_word[1]


def test_a_node_with_no_clock_and_no_region_runs_only_jobs(board, works):
    board.control("clock 144000000")
    bind(board, BARE)
    assert (clock_rate(board), board.open().listen()) == (0, -EOPNOTSUPP)
    works(board)


@pytest.mark.parametrize("node", MISTAKES)
def test_a_bad_node_is_refused_with_its_mistake(board, node):
    assert bind(board, f"*.{node}", None).status != 0
    assert MISTAKES[node] in board.log()[-1]
    board.run("[ ! -e /dev/apu0 ]")
    assert board.peek(MC_LOAD_COUNT) == 0


def test_a_clock_without_a_driver_leaves_the_node_unbound(board):
    assert bind(board, "*.no-clock-driver", None).status != 0
    board.run("[ ! -e /dev/apu0 ]")


def test_an_owner_that_is_locked_to_boot_firmware_is_left_alone(board):
    board.control("lock-owner")
    bind(board, OPEN)
    client = board.open()
    assert client.info().reason.startswith("its owner is locked, so boot firmware must provision")
    assert (client.ioctl(abi.LOAD), client.submit()) == (-ENXIO, -ENXIO)
    assert board.peek(MC_LOAD_COUNT) == 0


def test_an_apu_that_is_locked_to_linux_is_adopted(board, firmware, works):
    board.control(f"boot-firmware {IN_THE_REGION} {firmware}")
    board.control("lock-owner")
    bind(board, OPEN)
    assert board.open().info()[1:3] == (abi.READY, abi.ADOPTED)
    works(board)
