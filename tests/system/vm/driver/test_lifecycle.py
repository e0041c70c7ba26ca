# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Unbinding, unloading, signals, system sleep and shutdown."""

import select
from errno import EIO, ENODEV

import abi
from bench import ALL_MEMORY, DEVICE, DRIVER, KWS_CONTROL, MC_LOAD_COUNT, READ_BASE, health
from machine import SCRATCH, wait_until

UNBIND, BIND = (f"echo {DEVICE} >{DRIVER}/{verb}" for verb in ("unbind", "bind"))
# Suspends and resumes every device, with a second between.
SLEEP = """
    echo 1 >/sys/module/suspend/parameters/pm_test_delay
    echo devices >/sys/power/pm_test
    echo freeze >/sys/power/state
"""


def test_unbind_with_jobs_in_flight_and_files_open(ready, works):
    client, idle = ready.open(), ready.open()
    reader = ready.start("cat /dev/apu0")
    ready.control("latency 1500")
    assert [client.submit(n, n) for n in range(abi.QUOTA)] == [0] * abi.QUOTA
    ready.run(UNBIND)

    assert client.poll() == select.POLLIN | select.POLLHUP
    events = [client.event() for _ in range(abi.QUOTA)]
    assert [event.cookie for event in events] == list(range(abi.QUOTA))
    assert {event.error for event in events} - {0} == {ENODEV}
    assert reader.wait() == 1 and "No such device" in reader.errors()
    assert not any("leaving it" in line for line in ready.log())

    # The old files stay cut off from the device that replaces theirs.
    ready.control("latency 1")
    ready.run(BIND)
    works(ready)
    for file in client, idle:
        assert file.poll() == select.POLLHUP
        calls = [file.ioctl(abi.INFO, SCRATCH), file.ioctl(abi.LOAD), file.ioctl(abi.STOP)]
        assert {*calls, file.submit(), file.listen(), file.read()} == {-ENODEV}


def test_unbind_and_bind_under_load(ready, works):
    for _ in range(5):
        stress = ready.start("apuctl stress --clients 4 --jobs 1000000 --kill")
        wait_until(lambda: ready.stats()["completed"] > 100, "the clients")
        ready.run(UNBIND)
        assert stress.wait() == 1 and "No such device" in stress.errors()
        ready.run(BIND)
    works(ready)


def test_unbind_during_recovery(ready, works):
    client = ready.open()
    ready.set_timeout(2000)
    ready.control("fault hang")
    assert client.submit() == client.submit() == 0
    client.event()
    ready.set_timeout(60000)
    unbind = ready.start(UNBIND.replace(">", "| tee "))
    ready.control("release")
    assert unbind.wait() == 0
    assert client.event().error in (0, ENODEV)
    ready.run(BIND)
    works(ready)


def test_an_open_file_holds_the_module(ready):
    ready.open()
    assert ready.run("rmmod retrosoc_apu", None).status != 0


def test_a_watcher_is_told_when_the_module_goes(ready):
    events = ready.watch()
    ready.run("rmmod retrosoc_apu")
    wait_until(lambda: "the module was unloaded" in events.errors(), "the message", patience=60)
    assert events.wait() == 1


def test_fifty_loads_and_unloads(kernel, bench, firmware, works):
    def bounce_buffers():
        return int(bench.run("cat /sys/kernel/debug/swiotlb/io_tlb_used").out)

    # The APUs that died in other tests were left their memory, on purpose.
    before = bounce_buffers() if kernel.name == "debug" else None
    addresses = set()
    for _ in range(50):
        bench.insmod()
        client = bench.open()
        assert client.submit() == client.submit() == 0
        addresses.add(bench.peek(READ_BASE))
        bench.rmmod()

    if kernel.name == "debug":
        # Bounce buffers are handed out in turn, so their addresses say nothing; their count does.
        assert bounce_buffers() == before
    else:
        assert len(addresses) < 25, "the DMA memory is never used again, so it has leaked"
    assert bench.run("cat /proc/interrupts /proc/misc; ls /dev").out.count("apu0") == 0
    assert bench.peek(KWS_CONTROL) == 0
    bench.insmod()
    works(bench)


def test_a_blocked_reader_can_be_killed(ready):
    reader = ready.start("cat /dev/apu0")
    wait_until(lambda: ready.run("cat /sys/module/retrosoc_apu/refcnt").out == "1\n", "the open")
    assert reader.kill("TERM") == 128 + 15


def test_jobs_survive_suspend(ready, expect):
    client = ready.open()
    ready.control("latency 400")
    assert [client.submit(n, n) for n in range(6)] == [0] * 6
    ready.run(SLEEP)
    ready.control("latency 1")
    expect(client, *range(6))
    assert ready.stats()["faults"] == 0


def test_an_apu_that_lost_power_in_suspend_is_provisioned_again(ready, works):
    events = ready.watch()
    ready.control("fault power-loss")
    ready.control("fault corrupt-load")
    ready.run(SLEEP)
    assert ready.peek(MC_LOAD_COUNT) == 0
    assert ready.apuctl("load")[0]["state"] == "ready"

    ready.control("fault power-loss")
    ready.run(SLEEP)
    assert health(events, 3) == ["firmware", "provisioned", "provisioned"]
    works(ready)


def test_an_adopted_apu_survives_suspend_or_says_who_must_provision_it(guarded, firmware, works):
    guarded.control(f"boot-firmware {ALL_MEMORY} {firmware}")
    guarded.insmod()
    guarded.run(SLEEP)
    works(guarded)

    guarded.control("fault power-loss")
    guarded.run(SLEEP)
    assert "boot firmware must provision it" in guarded.refusal("run /windows.wav")
    guarded.control(f"boot-firmware {ALL_MEMORY} {firmware}")
    assert guarded.apuctl("load")[0]["state"] == "ready"
    works(guarded)


def test_a_listener_survives_suspend_or_is_told(ready, works):
    client = ready.open()
    assert client.listen() == 0
    ready.control("i2s start")
    ready.run(SLEEP)
    assert (client.info().flags, client.poll(select.POLLIN)) == (abi.LISTENING, 0)

    ready.control("fault power-loss")
    ready.run(SLEEP)
    assert client.event()[:2] == (abi.GAP, EIO)
    assert client.ioctl(abi.STOP) == 0
    works(ready)


def test_a_shutdown_leaves_the_apu_at_rest(own_guest, firmware):
    own_guest.prepare("open")
    own_guest.insmod()
    client = own_guest.open()
    own_guest.control("latency 700")
    assert [client.submit(n, n) for n in range(abi.QUOTA)] == [0] * abi.QUOTA
    assert own_guest.peek(KWS_CONTROL) != 0

    own_guest.run("(sleep 1; halt -fn) &")
    console = own_guest.machine.console
    wait_until(lambda: b"System halted" in console.read_bytes(), "the halt")
    assert own_guest.peek(KWS_CONTROL) == 0
