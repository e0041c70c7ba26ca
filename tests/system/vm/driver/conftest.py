# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Two guests for each kernel: one where Linux provisions the APU, and one where it adopts it."""

import initramfs
import pytest
import soundfile
from bench import MHZ, Bench
from machine import Apu, Machine, tsc_khz
from support import BUILD


@pytest.fixture(scope="session")
def guest_files(window_files, windows, reference_data, tmp_path_factory):
    files = initramfs.program(BUILD / "apuctl") | initramfs.program(BUILD / "kwsctl")
    files |= window_files | {"/windows.wav": windows}
    if reference_data:
        # Decoding FLAC under software emulation would take longer than the jobs.
        clips = tmp_path_factory.mktemp("clips") / "clips.wav"
        soundfile.write(clips, *soundfile.read(reference_data / "mlperf/clips.flac", dtype="int16"))
        files["/clips.wav"] = clips
    return files


def boot(kernel, guest_files, folder, slot, survives=True):
    debug = kernel.name == "debug"
    # A second emulated CPU misjudges its delay loop, so it is given a jiffy's cycles at 100 Hz.
    checks = ["swiotlb=force", "dma_debug_entries=4096", f"lpj={tsc_khz() * 10}"]
    with Machine(
        kernel,
        folder,
        apu=Apu(slot=slot),
        files=guest_files | {"/retrosoc_apu.ko": kernel.driver, "/apu_test_clock.ko": kernel.clock},
        arguments=checks if debug else [],
        cpus=2 if debug else 1,
    ) as machine:
        machine.run("mount -t debugfs debugfs /sys/kernel/debug")
        machine.check()
        yield Bench(machine)
        if debug and survives:
            # kmemleak ignores objects younger than five seconds, and reports on a second look.
            leaks = "/sys/kernel/debug/kmemleak"
            scan = f"sleep 6; echo scan >{leaks}; echo scan >{leaks}; cat {leaks}"
            assert machine.run(scan).out == ""


@pytest.fixture(scope="session")
def guest_with_slot(kernel, guest_files, tmp_path_factory):
    yield from boot(kernel, guest_files, tmp_path_factory.mktemp("with-slot"), slot=True)


@pytest.fixture(scope="session")
def guest_without_slot(kernel, guest_files, tmp_path_factory):
    yield from boot(kernel, guest_files, tmp_path_factory.mktemp("without-slot"), slot=False)


@pytest.fixture
def own_guest(kernel, guest_files, tmp_path):
    """A guest with the slot, which the test may halt."""
    yield from boot(kernel, guest_files, tmp_path, slot=True, survives=False)


@pytest.fixture
def bench(guest_with_slot):
    """A P9 on the open fabric, with the slot and a clock that can listen. No module is loaded."""
    guest_with_slot.prepare("open")
    guest_with_slot.set_clock(144 * MHZ)
    yield guest_with_slot
    guest_with_slot.clean_up()


@pytest.fixture
def guarded(guest_without_slot):
    """A P9 on the stock fabric, whose node lacks the slot. Boot firmware has not run."""
    guest_without_slot.prepare("guarded")
    yield guest_without_slot
    guest_without_slot.clean_up()


@pytest.fixture
def ready(bench, firmware):
    """The bench, with the module loaded and the APU provisioned."""
    bench.insmod()
    return bench
