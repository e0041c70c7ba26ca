# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The APU listening to I2S."""

from errno import EAGAIN, EBUSY, EINVAL, EIO, ENOBUFS, ENODEV, EPIPE

import abi
import numpy as np
import pytest
import soundfile
from bench import (
    DEVICE,
    DRIVER,
    KWS_CONFIG,
    KWS_CONTROL,
    KWS_HIT_COUNT,
    KWS_INPUT_CONFIG,
    MHZ,
    STREAM_ROUTE,
    health,
    record,
)
from machine import wait_until
from support import RATE, to_s16, word


def hit(client):
    event = client.event()
    assert (event.type, event.error) == (abi.HIT, 0)
    return abi.LABELS[event.class_id], event.confidence / 256, event.sample / RATE


def play(bench, path):
    bench.control(f"i2s play {path}")
    wait_until(lambda: bench.control("i2s left") == 0, "the end of the audio")


def test_the_hits_are_those_of_kwsctl_detect(ready, model, works, tmp_path):
    path, expected = record(tmp_path, model, "yes", "stop", "banana", "left", "no", "right")
    assert len(expected) >= 4
    listen = ready.start("apuctl listen --rate 16000 --json")
    assert listen.wait_for(1)[0]["event"] == "listening"
    play(ready, path)
    ready.control("i2s stop")
    listen.wait_for(1 + len(expected))

    assert listen.kill("TERM") == 0
    _, *hits, last = listen.objects()
    assert [(line["keyword"], line["confidence"], line["time"]) for line in hits] == expected
    assert [hit["sample"] for hit in hits] == [round(16000 * hit["time"]) for hit in hits]
    assert {hit["event"] for hit in hits} == {"hit"} and last["message"]
    assert (last["event"], ready.peek(STREAM_ROUTE)) == ("stopped", 0)
    works(ready)


def test_the_settings_reach_the_apu(ready):
    client = ready.open()
    ready.set_clock(1680 * MHZ)
    assert client.listen(rate=96000, bits=24, threshold=200, debounce=5) == 0
    assert ready.peek(KWS_INPUT_CONFIG) == 96000 | 2 << 17 | 24 << 20
    assert ready.peek(KWS_CONFIG) == 200 | 5 << 8


def test_listening_and_jobs_exclude_each_other(bench, one_word, expect):
    bench.insmod("job_timeout_ms=60000")
    listener, other = bench.open(), bench.open()
    bench.control("fault hang")
    assert (other.submit(), listener.listen()) == (0, -EBUSY)
    bench.control("release")
    expect(other, 0)

    assert listener.listen() == 0
    assert {other.listen(), other.submit(), listener.listen(), listener.submit()} == {-EBUSY}
    assert (other.ioctl(abi.STOP), other.info().flags) == (-EINVAL, abi.LISTENING)
    play(bench, one_word[0])
    assert [hit(listener)] == one_word[1]
    assert other.read() == -EAGAIN


def test_it_does_not_stop_while_i2s_runs(ready, one_word, works):
    client = ready.open()
    assert client.listen() == 0
    ready.control(f"i2s play {one_word[0]}")
    while ready.control("i2s left"):
        assert client.ioctl(abi.STOP) == -EBUSY
    assert [hit(client)] == one_word[1]

    ready.control("i2s stop")
    assert client.ioctl(abi.STOP) == 0
    works(ready)


def test_an_abandoned_listener_is_taken_over_or_stops_with_i2s(ready, one_word, works):
    first, second, third = ready.open(), ready.open(), ready.open()
    assert first.listen() == 0
    ready.control("i2s start")
    first.close()
    assert (second.submit(), second.listen(debounce=2)) == (-EBUSY, -EBUSY)

    assert second.listen() == 0
    play(ready, one_word[0])
    assert hit(second)[0] == "yes"
    second.close()

    ready.control("i2s stop")
    wait_until(lambda: not third.info().flags, "the listener to stop")
    works(ready)


def overrun(bench):
    """Starts I2S at a clock that loses words, on a block that survives it."""
    bench.control("i2s repair")
    bench.control(f"clock {72 * MHZ}")
    bench.control("i2s start")


def test_recovery_from_an_overrun(ready, one_word):
    client, events = ready.open(), ready.watch()
    assert client.listen() == 0
    overrun(ready)
    assert client.event()[:2] == (abi.GAP, EPIPE)

    ready.control(f"clock {144 * MHZ}")
    ready.control("i2s stop")
    assert client.ioctl(abi.STOP) == client.listen() == 0
    assert health(events, 2) == ["overrun", "recovered"]
    play(ready, one_word[0])
    assert [hit(client)] == one_word[1]
    assert client.read() == -EAGAIN


def test_apuctl_starts_again_after_an_overrun(ready, one_word):
    listen = ready.start("apuctl listen --rate 16000 --count 1 --json")
    listen.wait_for(1)
    overrun(ready)
    listen.wait_for(2)
    ready.control(f"clock {144 * MHZ}")
    ready.control("i2s stop")
    listen.wait_for(3)
    play(ready, one_word[0])

    assert listen.wait() == 0
    story = [line["event"] for line in listen.objects()]
    assert story == ["listening", "overrun", "listening", "hit", "left"]


def test_a_lost_interrupt_only_delays_a_hit(ready, one_word):
    client, events = ready.open(), ready.watch()
    assert client.listen() == 0
    ready.control("fault lost-irq")
    play(ready, one_word[0])
    assert [hit(client)] == one_word[1]
    assert health(events, 1) == ["lost-irq"]


def test_hits_that_nobody_reads_are_dropped_with_a_gap(ready, tmp_path):
    # With no threshold and no debounce, each change of winner is a hit.
    words = [word(text)[: RATE * 2 // 5] for text in ("yes", "left", "no", "right", "up", "down")]
    soundfile.write(tmp_path / "babble.wav", to_s16(np.concatenate(words * 3)), RATE)
    client = ready.open()
    assert client.listen(threshold=0, debounce=1) == 0
    while ready.peek(KWS_HIT_COUNT) < 52:
        play(ready, tmp_path / "babble.wav")
    ready.control("i2s stop")
    assert client.ioctl(abi.STOP) == 0

    events = [client.event()[:2] for _ in range(49)]
    assert events == [(abi.HIT, 0)] * 48 + [(abi.GAP, ENOBUFS)]
    assert client.read() == -EAGAIN


def test_unbind_while_i2s_runs_leaves_it_listening(ready, works):
    client = ready.open()
    assert client.listen() == 0
    ready.control("i2s start")
    ready.run(f"echo {DEVICE} >{DRIVER}/unbind; echo {DEVICE} >{DRIVER}/bind")
    assert (client.read(), ready.peek(KWS_CONTROL)) == (-ENODEV, 1)
    assert ready.open().ioctl(abi.LOAD) == -EBUSY

    ready.control("i2s stop")
    assert ready.apuctl("load")[0]["state"] == "ready"
    works(ready)


def test_starting_while_i2s_runs_is_fatal_but_raises_no_bus_error(ready):
    client = ready.open()
    ready.control("i2s start")
    assert client.listen() == -EBUSY
    assert client.info().state == abi.DEAD
    assert client.info().reason == "I2S was already running when listening started"
    (violation,) = ready.machine.take_violations()
    assert violation.startswith("I2S reached a disabled engine")


def test_samples_count_from_the_start_of_listening_whatever_came_before(ready, one_word, works):
    client = ready.open()
    for _ in range(2):
        works(ready)
        assert client.listen() == 0
        play(ready, one_word[0])
        assert [hit(client)] == one_word[1]
        ready.control("i2s stop")
        assert client.ioctl(abi.STOP) == 0


@pytest.mark.parametrize("fault", ["fft-overflow", "arithmetic"])
def test_an_engine_that_stops_under_running_i2s_is_dead(ready, fault):
    client, events = ready.open(), ready.watch()
    assert client.listen() == 0
    ready.control("i2s start")
    ready.control(f"fault {fault}")
    assert health(events, 2) == ["arithmetic", "dead"]
    assert client.event()[:2] == (abi.GAP, EIO)
    assert client.read() == -EIO
