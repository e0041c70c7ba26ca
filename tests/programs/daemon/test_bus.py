# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Events on the bus, the methods, and clients and buses that misbehave."""

import json
import math
import signal
import subprocess
import time

import numpy as np
import pytest
from jeepney import DBusAddress, DBusErrorResponse, new_method_call
from support import RATE, speech

from .clips import WORDS, clip, detect, essence, sure_words
from .rig import NAME, SPOTTER, Rig
from .waiting import DEADLINE, wait_for

INTROSPECT = new_method_call(
    DBusAddress(SPOTTER.object_path, NAME, "org.freedesktop.DBus.Introspectable"), "Introspect"
)


def test_a_minute_of_speech_gives_the_events_of_detect(rig, client, microphone, word):
    monitor = rig.spawn(
        *("dbus-monitor", "--session", f"member=Detected,arg0='{word}'"),
        stdout=subprocess.PIPE,
        text=True,
    )
    # It loses its own name as it becomes a monitor.
    assert any("NameLost" in line for line in monitor.stdout)
    one_word = rig.connect(keyword=word)
    minute = speech(*WORDS * 3)
    assert len(minute) >= 60 * RATE
    microphone.play(minute)

    events = client.take_events()
    assert essence(events) == essence(detect(microphone.heard()))
    assert len({event["keyword"] for event in events}) >= 2
    assert [event["sequence"] for event in events] == list(range(1, len(events) + 1))
    assert one_word.take_words() == [word] * 3
    for _ in range(3):
        assert any("member=Detected" in line for line in monitor.stdout)
        assert monitor.stdout.readline().split() == ["string", f'"{word}"']


def test_an_event_is_dated_by_its_audio(client, microphone, spoken):
    end = detect(spoken)[0]["sample"]
    with microphone.undisturbed():
        microphone.play(spoken[: end - 1600])
        client.counters()
        before = time.monotonic()
        # The event's sample is followed by half a second, all of it captured by now.
        microphone.play(spoken[end - 1600 : end + RATE // 2])
    (event,) = client.take_events()
    assert before - 0.5 <= event["monotonic_usec"] / 1e6 <= time.monotonic() - 0.5


def test_thresholds_can_be_set(client, microphone, word, spoken):
    client.take_changes("Keywords")
    client.call("SetThreshold", "sd", word.upper(), 1.0)
    (keywords,) = client.take_changes("Keywords")
    assert sorted([*keywords, word]) == sorted(WORDS)
    microphone.play(spoken)
    assert client.take_words() == []

    client.call("SetThreshold", "sd", "", 1.0)
    assert "No keyword can fire" in client.properties()["Warnings"][0]
    client.call("SetThreshold", "sd", word, 0.5)
    assert client.take_changes("Thresholds")[-1][word] == 0.5
    microphone.play(spoken)
    assert client.take_words() == [word]

    for keyword, threshold, cause in [
        ("banana", 0.5, "no keyword 'banana'"),
        ("silence", 0.5, "no keyword 'silence'"),
        (word, 1.5, "not from 0 to 1"),
        (word, math.nan, "not from 0 to 1"),
    ]:
        with pytest.raises(DBusErrorResponse, match=cause):
            client.call("SetThreshold", "sd", keyword, threshold)
    assert client.properties()["Thresholds"][word] == 0.5


def test_a_hundred_subscribers_and_one_that_never_reads(rig, client, microphone):
    words = sure_words()[:2] * 20
    subscribers = [rig.connect() for _ in range(100)]
    deaf = rig.connect()
    rig.enter_context(deaf.open_audio()[0])
    for _ in range(300):
        deaf.connection.send(INTROSPECT)

    with microphone.undisturbed():
        microphone.play(np.concatenate([clip(text) for text in words]))
        counters = client.counters()
        assert counters["samples"] == len(microphone.sent) // 2
    assert (counters["overruns"], counters["lost_samples"]) == (0, 0)
    for subscriber in subscribers:
        assert subscriber.take_words() == words


def test_a_flood_of_calls_neither_stalls_nor_grows_it(rig, client, microphone, word, spoken):
    microphone.play(spoken)
    client.take_events()
    peak = rig.process_figure("status", "VmHWM")
    flooder = rig.connect()
    # 30 MB of replies, which nobody reads.
    flood = b"".join(INTROSPECT.serialise(serial=100 + i) for i in range(6000))
    flooder.connection.sock.setblocking(True)
    flooder.connection.sock.sendall(flood)
    microphone.play(spoken)

    # A call may be shed while the flood lasts; a signal may not.
    client.connection.recv_until_filtered(client.events, timeout=DEADLINE)
    assert rig.process_figure("status", "VmHWM") - peak < 2000


def test_a_frozen_bus_does_not_stop_capture(rig, client, microphone, word, spoken):
    rig.bus.send_signal(signal.SIGSTOP)
    microphone.play(np.tile(spoken, 5))
    rig.bus.send_signal(signal.SIGCONT)
    assert client.take_words() == [word] * 5


@pytest.mark.parametrize("paused", [False, True])
def test_it_returns_to_a_restarted_bus(rig, microphone, word, spoken, paused):
    if rig.start() and paused:
        rig.client.call("Pause")
    rig.bus.terminate()
    rig.bus.wait()
    wait_for(lambda: "the bus has gone" in rig.log())
    rig.start_bus()
    wait_for(rig.client.sees_daemon)

    assert rig.client.properties()["State"] == ("paused" if paused else "listening")
    rig.client.call("Resume")
    microphone.play(spoken)
    assert rig.client.take_words() == [word]
    rig.stop()


def test_what_was_said_stays_out_of_the_log_and_the_properties(rig, client, microphone, spoken):
    before, log = client.properties(), rig.log()
    client.take_changes("State")
    microphone.play(spoken)

    assert len(client.take_events()) == 1
    assert (client.properties(), rig.log()) == (before, log)
    assert not client.changes


def test_an_outsider_sees_the_state_and_is_told_what_it_lacks():
    with Rig(bus_rules=f'<deny send_interface="{NAME}" send_type="method_call"/>') as rig:
        rig.plug_in()
        rig.start()
        status = json.loads(rig.kwsctl("status", "--json").stdout)
        assert status["state"] == "listening"
        assert "counters" not in status
        assert b"kwsd group" in rig.kwsctl("status").stdout
        for command in ("pause", "resume", "monitor"):
            assert b"root or the kwsd group" in rig.kwsctl(command, status=1).stderr


def test_a_second_daemon_and_a_missing_bus_are_refused(rig, client, microphone):
    assert "another kwsd has the name" in rig.refusal()
    assert microphone.open_attempts == 1
    environment = {**rig.environment, "DBUS_SESSION_BUS_ADDRESS": f"unix:path={rig.folder}/none"}
    assert "the user bus: cannot connect" in rig.refusal(env=environment)
