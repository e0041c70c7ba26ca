# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What the APU's clock allows. Here jobs take the time that the clock gives them."""

from errno import EOPNOTSUPP

import abi
import pytest
from bench import CLOCK_PARAMETER, DEVICE, DRIVER, KWS_CONTROL, KWS_INFERENCE_COUNT, MHZ, health
from machine import wait_until


@pytest.mark.parametrize("mhz", [24, 48, 72])
def test_the_clocks_of_the_soc_run_jobs_and_do_not_listen(bench, firmware, works, mhz):
    bench.set_clock(mhz * MHZ)
    bench.control("latency off")
    bench.insmod("job_timeout_ms=200")
    client = bench.open()
    assert {client.listen(rate) for rate in (16000, 48000, 96000)} == {-EOPNOTSUPP}
    assert (client.info()[1:3], bench.peek(KWS_CONTROL)) == ((abi.READY, 0), 3)

    works(bench)
    assert bench.stats()["faults"] == 0
    info = bench.apuctl("info")[0]
    assert (info["clock_hz"], info["jobs_per_second"]) == (mhz * MHZ, round(mhz / 5.224, 1))


@pytest.mark.parametrize(
    ("rate", "bits", "mhz"),
    [(16000, 16, 140), (16000, 24, 280), (48000, 16, 420), (96000, 24, 1680)],
)
def test_the_least_clock_that_is_accepted_keeps_up(ready, rate, bits, mhz):
    client = ready.open()
    ready.set_clock(mhz * MHZ - 1)
    assert client.listen(rate, bits) == -EOPNOTSUPP

    ready.set_clock(mhz * MHZ)
    assert client.listen(rate, bits) == 0
    ready.control(f"i2s format {rate} {bits}")
    ready.control("i2s start")
    wait_until(lambda: ready.peek(KWS_INFERENCE_COUNT) > 2 or client.info().reason, "three windows")
    assert ready.stats()["faults"] == 0


def test_a_clock_that_is_slower_than_it_claims_hangs_the_apu(ready):
    client, events = ready.open(), ready.watch()
    ready.control(f"clock {139 * MHZ}")
    assert client.listen() == 0
    ready.control("i2s start")
    assert health(events, 2) == ["overrun", "dead"]
    (violation,) = ready.machine.take_violations()
    assert violation.startswith("the input queues are full")


def test_the_clock_cannot_be_slowed_under_a_listener(ready):
    def slow_down():
        ready.run(f"echo {24 * MHZ} >{CLOCK_PARAMETER}", None)
        return ready.apuctl("info")[0]["clock_hz"] == 24 * MHZ

    client = ready.open()
    assert client.listen() == 0
    assert not slow_down()
    assert client.ioctl(abi.STOP) == 0
    assert slow_down()


def test_apuctl_says_why_it_cannot_listen_and_what_to_use(ready):
    ready.set_clock(72 * MHZ)
    refusal = ready.refusal("listen --rate 16000")
    assert "runs at 72 MHz" in refusal and "needs 140 MHz" in refusal and "apuctl run" in refusal

    ready.run(f"echo {DEVICE} >{DRIVER}/unbind; rmmod apu_test_clock; echo {DEVICE} >{DRIVER}/bind")
    assert "clock is unknown" in ready.refusal("listen")
    assert "clock_hz" not in ready.apuctl("info")[0]
