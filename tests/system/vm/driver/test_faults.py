# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Every fault that the emulator can inject into a job."""

import select
from errno import EAGAIN, EIO, ETIMEDOUT

import abi
import pytest
from bench import DEVICE, DRIVER, health

KINDS = {
    "axi-audio": "dma",
    "axi-descriptor": "dma",
    "axi-write": "dma",
    "dma-timeout": "dma",
    "wrong-cookie": "protocol",
    "wrong-head": "protocol",
    "wrong-class": "protocol",
    "short-input": "protocol",
}


@pytest.mark.parametrize("fault", KINDS)
def test_a_job_runs_again_after_one_fault_and_fails_at_the_second(ready, expect, works, fault):
    client, events = ready.open(), ready.watch()
    ready.control(f"fault {fault}")
    assert client.submit(1, 1) == 0
    expect(client, 1)
    assert health(events, 2) == [KINDS[fault], "recovered"]
    assert [event["state"] for event in events.objects()] == ["recovering", "ready"]

    ready.control(f"fault {fault} 2")
    assert client.submit(2, 2) == 0
    assert client.event() == (abi.JOB, EIO, 2, 0, 0, 0, 0, 0)
    assert health(events, 6) == [KINDS[fault], "recovered"] * 3
    works(ready)
    assert client.read() == -EAGAIN
    stats = ready.stats()
    assert (stats["failed"], stats["faults"], stats["recoveries"]) == (1, 3, 3)


@pytest.mark.parametrize("fault", KINDS)
def test_a_fault_in_a_full_ring_loses_nothing(bench, expect, fault):
    bench.insmod("job_timeout_ms=60000")
    client = bench.open()
    bench.control("fault hang")
    assert [client.submit(n, n) for n in range(abi.QUOTA)] == [0] * abi.QUOTA
    bench.control(f"fault {fault}")
    bench.control("release")

    expect(client, *range(abi.QUOTA))
    assert client.read() == -EAGAIN
    assert bench.stats()["recoveries"] == 1


@pytest.mark.parametrize("fault", ["fft-overflow", "arithmetic"])
def test_an_arithmetic_fault_is_death_without_a_wait(bench, firmware, fault):
    bench.insmod("job_timeout_ms=60000")
    client, events = bench.open(), bench.watch()
    bench.control("fault hang")
    assert [client.submit(n, n) for n in range(5)] == [0] * 5
    bench.control(f"fault {fault}")
    bench.control("release")

    assert [client.event()[1:3] for _ in range(5)] == [(EIO, n) for n in range(5)]
    assert health(events, 2) == ["arithmetic", "dead"]
    bench.rmmod()
    assert "still busy; leaving it 128512 bytes of DMA memory" in bench.log()


def test_a_lost_interrupt(ready, expect, works):
    client, events = ready.open(), ready.watch()
    ready.control("fault lost-irq")
    assert client.submit(1, 1) == 0
    expect(client, 1)
    assert health(events, 1) == ["lost-irq"]
    works(ready)


def test_a_spurious_interrupt(ready, works):
    client, events = ready.open(), ready.watch()
    ready.control("fault spurious-irq")
    assert health(events, 1)[0] == "spurious-irq"
    assert (client.read(), client.info().state) == (-EAGAIN, abi.READY)
    works(ready)


def test_a_slow_job_that_makes_progress_is_left_alone(ready, expect):
    client = ready.open()
    ready.control("latency 2000")
    assert client.submit(1, 1) == 0
    expect(client, 1)
    assert ready.stats()["faults"] == 0


def test_progress_does_not_excuse_a_job_for_ever(bench, firmware, works):
    bench.insmod("job_timeout_ms=500")
    client = bench.open()
    bench.control("latency 20000")
    assert client.submit(1, 1) == 0
    assert client.event()[:3] == (abi.JOB, ETIMEDOUT, 1)
    bench.control("release")
    bench.control("latency 1")
    works(bench)


def test_a_job_that_stalls_times_out_and_the_others_run(bench, expect):
    bench.insmod("job_timeout_ms=60000")
    client, events = bench.open(), bench.watch()
    bench.control("fault hang")
    assert [client.submit(n, n) for n in range(3)] == [0] * 3
    bench.set_timeout(2000)
    assert client.event()[:3] == (abi.JOB, ETIMEDOUT, 0)
    bench.set_timeout(60000)
    assert (client.info().state, client.submit(3, 3)) == (abi.RECOVERING, 0)

    bench.control("release")
    expect(client, 1, 2, 3)
    assert health(events, 2) == ["timeout", "recovered"]


def test_a_job_that_never_ends_is_death(bench, works):
    bench.insmod("job_timeout_ms=60000")
    client, events = bench.open(), bench.watch()
    bench.control("fault hang")
    assert [client.submit(n, n) for n in range(5)] == [0] * 5
    bench.set_timeout(400)
    assert [client.event()[1:3] for _ in range(5)] == [
        (ETIMEDOUT, 0),
        *((EIO, n) for n in range(1, 5)),
    ]
    assert health(events, 2) == ["timeout", "dead"]
    assert (client.info().state, client.poll()) == (abi.DEAD, select.POLLERR)
    assert {client.read(), client.submit(), client.listen(), client.ioctl(abi.LOAD)} == {-EIO}

    # It keeps its memory, and a new driver finds it dead too.
    bench.run(f"echo {DEVICE} >{DRIVER}/unbind; echo {DEVICE} >{DRIVER}/bind")
    assert "still busy; leaving it 128512 bytes of DMA memory" in bench.log()
    assert bench.open().info().state == abi.DEAD

    # The new driver gave the APU no memory, and so leaks none.
    bench.run(f"echo {DEVICE} >{DRIVER}/unbind; echo {DEVICE} >{DRIVER}/bind")
    assert sum("leaving it" in line for line in bench.log()) == 1

    bench.control("reset")
    bench.run(f"echo {DEVICE} >{DRIVER}/unbind; echo {DEVICE} >{DRIVER}/bind")
    works(bench)


def test_unbind_waits_for_slow_jobs_that_make_progress(bench, firmware):
    bench.insmod("job_timeout_ms=400")
    client = bench.open()
    bench.control("latency 1000")
    assert [client.submit(n, n) for n in range(3)] == [0] * 3
    bench.run(f"echo {DEVICE} >{DRIVER}/unbind")
    assert not any("dead" in line for line in bench.log())
