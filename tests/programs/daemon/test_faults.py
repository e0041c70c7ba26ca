# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Field cases: devices that overrun, sleep, vanish, stall or are taken."""

import contextlib
import errno
import os
import re
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from support import RATE

from .clips import silence
from .microphone import NEVER
from .waiting import wait_for


def wait_for_attempts(microphone, count):
    """The seconds that `count` more opens take, the first not timed."""
    first = microphone.open_attempts + 1
    wait_for(lambda: microphone.open_attempts >= first)
    begin = time.monotonic()
    wait_for(lambda: microphone.open_attempts >= first + count)
    return time.monotonic() - begin


def time_to_next_timer(process):
    """In seconds. A slow machine can only make it shorter."""
    for path in Path(f"/proc/{process.pid}/fdinfo").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if left := re.search(r"it_value: \((\d+), (\d+)\)", path.read_text()):
                return int(left[1]) + int(left[2]) / 1e9
    raise AssertionError("there is no timerfd")


def test_a_stopped_process_counts_what_it_missed(rig, word, spoken):
    microphone = rig.plug_in(realtime=1)
    client = rig.start()
    microphone.play(silence(0.5))
    client.counters()

    rig.daemon.send_signal(signal.SIGSTOP)
    microphone.play_in_real_time(3)
    rig.daemon.send_signal(signal.SIGCONT)
    microphone.drain()
    for part in np.array_split(spoken, 10):
        microphone.play(part)

    counters = client.counters()
    assert (counters["overruns"], counters["reopens"]) == (1, 0)
    assert counters["lost_samples"] >= 2.4 * RATE
    assert client.take_words() == [word]
    assert any("overruns" in warning for warning in rig.status()["warnings"])


def test_a_failed_recovery_reopens_the_device(client, microphone, word, spoken):
    microphone.break_off(errno.EPIPE, prepare_code=errno.EIO)
    microphone.play(spoken)

    assert client.take_words() == [word]
    assert client.counters()["reopens"] == 1
    assert microphone.connections == 2


def test_ten_thousand_overruns_leave_a_small_log(rig, client, microphone, word, spoken):
    for _ in range(10000):
        microphone.send(bytes(3200))
        microphone.inject(errno.EPIPE)
    microphone.play(spoken)

    assert client.counters()["overruns"] == 10000
    assert client.take_words() == [word]
    assert len(rig.log().splitlines()) < 20


def test_a_flapping_device_leaves_a_small_log(rig, client, microphone):
    for _ in range(45):
        microphone.send(silence(1))
        microphone.break_off(errno.ENODEV)
    assert "too many messages" in rig.log()
    assert len(rig.log().splitlines()) < 70


def test_routine_news_does_not_crowd_a_fault_out_of_the_log(rig, client, microphone):
    for _ in range(20):
        client.call("Pause")
        client.call("Resume")
    assert "too many messages" in rig.log()
    microphone.refuse_opens(errno.ENODEV)
    microphone.break_off(errno.ENODEV)
    client.wait_for_state("absent")
    assert "absent: " in rig.log()


def test_a_default_that_can_only_play_is_an_absent_microphone(rig, word, spoken):
    rig.define("pcm.default { type asym; playback.pcm { type null } }")
    client = rig.start()
    assert client.properties()["State"] == "absent"
    rig.plug_in().play(spoken)
    assert client.take_words() == [word]


def test_listening_returns_after_a_suspend(client, microphone, word, spoken):
    microphone.refuse_opens(errno.EAGAIN)
    microphone.break_off(errno.ESTRPIPE)
    wait_for_attempts(microphone, 1)
    assert client.properties()["State"] == "failed"

    microphone.refuse_opens(0)
    microphone.play(spoken)
    assert client.take_words() == [word]
    assert client.properties()["State"] == "listening"


def test_sigterm_works_during_a_suspend(rig, microphone):
    rig.start()
    microphone.refuse_opens(errno.ESTRPIPE)
    microphone.break_off(errno.ESTRPIPE)
    rig.stop()


def test_an_unplugged_device_is_awaited_without_spinning(rig, client, microphone, word, spoken):
    microphone.play(silence(0.5))
    client.take_changes("State")
    microphone.refuse_opens(errno.ENODEV)
    microphone.break_off(errno.ENODEV)
    wake_ups = rig.process_figure("status", "voluntary_ctxt_switches")
    time.sleep(5)
    assert microphone.open_attempts <= 12
    assert rig.process_figure("status", "voluntary_ctxt_switches") - wake_ups <= 50

    status = rig.status()
    assert status["state"] == "absent"
    assert "No such device" in status["problem"]
    assert "Plug the microphone in" in status["advice"]
    assert rig.log().count("the test refuses this open") == 1

    microphone.refuse_opens(0)
    microphone.play(spoken)
    assert client.take_words() == [word]
    changes = client.take_changes("State")
    assert (changes[0], changes[-1]) == ("absent", "listening")
    assert client.counters()["lost_samples"] >= 3 * RATE


@pytest.mark.parametrize(
    ("code", "state", "cure"),
    [
        (errno.ENODEV, "absent", "Plug the microphone in"),
        (errno.EBUSY, "busy", "dsnoop"),
        (errno.ECONNREFUSED, "unreachable", "sound server"),
        (errno.EHOSTDOWN, "unreachable", "user service"),
        (errno.EACCES, "denied", "audio group"),
    ],
)
def test_status_names_the_cause_and_the_cure(rig, microphone, word, spoken, code, state, cure):
    microphone.refuse_opens(code)
    client = rig.start()
    shown = rig.kwsctl("status").stdout.decode()
    assert f"State:     {state}\nProblem:   device default: " in shown
    assert cure in shown

    microphone.refuse_opens(0)
    microphone.play(spoken)
    assert client.take_words() == [word]
    assert (rig.status()["state"], rig.status()["problem"]) == ("listening", "")


def test_a_busy_device_is_retried_with_backoff(rig, microphone, word, spoken):
    microphone.refuse_opens(errno.EBUSY)
    begin = time.monotonic()
    client = rig.start()
    wait_for(lambda: microphone.open_attempts >= 7)
    # The six pauses double from 50 ms. A slow machine can only make them longer.
    assert time.monotonic() - begin >= 3.15

    microphone.refuse_opens(0)
    microphone.play(spoken)
    assert client.take_words() == [word]


def test_a_second_of_audio_ends_the_backoff(rig, microphone):
    microphone.refuse_opens(errno.EBUSY)
    client = rig.start()
    wait_for(lambda: microphone.open_attempts >= 5)
    microphone.refuse_opens(0)
    microphone.play(silence(1.5))
    microphone.refuse_opens(errno.EBUSY)
    attempts = microphone.open_attempts
    microphone.break_off(errno.ENODEV)
    client.properties()
    assert time_to_next_timer(rig.daemon) <= 0.1 * 2 ** (microphone.open_attempts - attempts)


def test_a_name_is_resolved_again_when_its_card_returns(rig, word, spoken):
    first = rig.plug_in("usb")
    client = rig.start("--device", "usb")
    second = rig.plug_in("usb", rate=RATE, channels=2)
    first.break_off(errno.ENODEV)
    second.play(np.stack([spoken, spoken], axis=1))

    assert client.take_words() == [word]
    assert first.connections == 1


@pytest.mark.parametrize(
    ("device", "warned"),
    [("hw:31,0", True), ("plughw:CARD=31", True), ("hw:CARD=4Mics,DEV=0", False)],
)
def test_status_warns_of_a_card_given_by_number(rig, device, warned):
    environment = {**rig.environment}
    del environment["ALSA_CONFIG_PATH"]
    rig.start("--device", device, env=environment)

    status = rig.status()
    assert status["state"] == "absent"
    assert any("card number" in warning for warning in status["warnings"]) == warned


@pytest.mark.parametrize("always_ready", [False, True])
def test_a_stalled_device_is_noticed_and_reopened(rig, microphone, word, spoken, always_ready):
    microphone.filler = None
    client = rig.start()
    if always_ready:
        microphone.inject(errno.EPIPE, position=NEVER)

    assert "stopped delivering" in client.wait_for_state("stalled")["Problem"]
    wait_for(lambda: microphone.connections > 1 and microphone.is_open())
    assert client.properties()["State"] == "stalled"
    # A busy loop would have taken the whole of the two seconds.
    ticks = Path(f"/proc/{rig.daemon.pid}/stat").read_text().split()[13:15]
    assert sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") < 0.2

    microphone.play(spoken)
    assert client.take_words() == [word]
    assert client.properties()["State"] == "listening"


def test_a_slow_engine_drops_audio_instead_of_lagging(rig):
    microphone = rig.plug_in(realtime=1, delay=250)
    client = rig.start()
    microphone.play_in_real_time(3)
    microphone.drain()
    microphone.play(silence(0.1))

    counters = client.counters()
    assert counters["overruns"] >= 1
    assert counters["lost_samples"] >= 0.5 * RATE
    assert counters["samples"] <= len(microphone.sent) // 2 - RATE


@pytest.mark.parametrize("step", ["open", "transfer", "close"])
def test_a_device_that_hangs_does_not_hang_the_bus(rig, microphone, word, spoken, step):
    client = rig.start()
    with microphone.hanging(step):
        microphone.send(silence(0.2))
        time.sleep(0.1)
        for method in ("Pause", "Resume", "Pause", "Resume"):
            client.call(method)
        assert "does not answer" in client.wait_for_state("stalled")["Problem"]
        wait_for(lambda: rig.process_figure("status", "Threads") <= 3, "the threads to end")
    wait_for(lambda: microphone.connections > 1)
    microphone.play(spoken)
    assert client.take_words() == [word]

    with microphone.hanging("close"):
        rig.stop()


def test_a_queue_that_never_overruns_is_dropped_once_it_is_stale(rig, client, microphone, spoken):
    with microphone.undisturbed():
        microphone.play(silence(0.5))
        client.counters()
        rig.daemon.send_signal(signal.SIGSTOP)
        wait_for(lambda: "(stopped)" in Path(f"/proc/{rig.daemon.pid}/status").read_text())
        microphone.send(spoken)
        time.sleep(1.6)
        rig.daemon.send_signal(signal.SIGCONT)
        microphone.drain()
    assert client.take_words() == []

    microphone.play(spoken)
    assert len(client.take_words()) == 1
    assert client.counters()["overruns"] == 1


def test_overruns_with_no_audio_between_are_one_failure(client, microphone, word, spoken):
    with microphone.undisturbed():
        microphone.inject(errno.EPIPE)
        microphone.break_off(errno.EPIPE)
    microphone.play(spoken)
    assert client.take_words() == [word]
    assert (client.counters()["overruns"], client.counters()["reopens"]) == (0, 1)
