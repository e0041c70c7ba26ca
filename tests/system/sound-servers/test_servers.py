# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsd behind a sound server, as on a desktop. All audio runs in real time."""

import signal
import time

import numpy as np
import pytest
from daemon.clips import bare, sure_words
from daemon.rig import Rig
from daemon.waiting import wait_for
from servers import PipeWire, PulseAudio
from support import RATE

WORD, OTHER_WORD = sure_words()[:2]


@pytest.fixture
def rig():
    with Rig() as made:
        yield made


@pytest.fixture(params=[PipeWire, PulseAudio])
def server(request, rig):
    return request.param(rig)


def short(word):
    return np.pad(bare(word), (RATE // 4, RATE // 2))


def wait_for_audio(client):
    before = client.counters()["samples"]
    wait_for(lambda: client.counters()["samples"] > before + RATE // 4, "audio")


def hear(server, client, frames):
    """The words heard. A busy machine makes a server drop audio, so it may take another try."""
    for _ in range(3):
        wait_for_audio(client)
        server.play(frames)
        wait_for_audio(client)
        if words := client.take_words():
            return words
    return []


@pytest.mark.parametrize(
    ("weights", "placed"),
    [([1], True), ([1, -1], True), ([0, 0, 1, 0, -1, 0], True), ([0, 0, 1, -1], False)],
    ids=["mono", "stereo", "surround", "array"],
)
def test_the_server_mixes_no_channels(rig, server, weights, placed):
    server.channels, server.placed = len(weights), placed
    server.start()
    client = rig.start()
    assert hear(server, client, np.outer(short(WORD), weights)) == [WORD]
    assert client.counters()["peak"] >= 0.8 * 32768 * np.abs(short(WORD)).max()
    assert rig.status()["warnings"] == []
    rig.stop()


def test_memory_is_flat_while_the_server_is_unreachable(rig, server):
    client = rig.start()
    assert "sound server" in client.wait_for_state("unreachable")["Advice"]

    def footprint_after(attempts):
        for _ in range(attempts):
            client.call("Resume")
            client.call("Pause")
        return rig.footprint()

    memory, descriptors = footprint_after(10)
    # These attempts are five minutes of waiting.
    later = footprint_after(150)
    assert later[0] - memory <= 32
    assert later[1] == descriptors

    client.call("Resume")
    server.start()
    assert hear(server, client, short(WORD)) == [WORD]


def test_a_frozen_server_hangs_neither_the_bus_nor_the_exit(rig, server):
    def longest_answer(*methods):
        times = []
        for method in methods:
            begin = time.monotonic()
            client.call(method)
            times.append(time.monotonic() - begin)
        return max(times)

    server.start()
    client = rig.start()
    wait_for_audio(client)
    with server.frozen():
        until = time.monotonic() + 5.5
        while time.monotonic() < until:
            assert longest_answer("GetCounters") < 1
            time.sleep(0.1)
        status = rig.status()
        assert status["state"] in ("unreachable", "stalled")
        assert "sound server" in status["advice"]
        rig.config.write_text("gain = 1")
        assert longest_answer("Reload", "Pause", "Resume") < 1
    assert hear(server, client, short(WORD)) == [WORD]

    with server.frozen():
        rig.stop()


def test_audio_that_waited_in_the_server_is_dropped_and_counted(rig, server):
    server.start()
    client = rig.start()
    wait_for_audio(client)
    rig.daemon.send_signal(signal.SIGSTOP)
    server.play(np.concatenate([short(OTHER_WORD), np.zeros(3 * RATE)]))
    rig.daemon.send_signal(signal.SIGCONT)

    assert hear(server, client, short(WORD)) == [WORD]
    counters = client.counters()
    assert counters["overruns"] >= 1
    assert counters["lost_samples"] >= 3 * RATE


def test_a_restart_of_the_server_is_one_outage_and_no_overrun(rig, server):
    server.start()
    client = rig.start()
    wait_for_audio(client)
    server.stop()
    assert "sound server" in client.wait_for_state("unreachable")["Advice"]
    assert client.counters()["reopens"] == 1
    server.start()

    assert hear(server, client, short(WORD)) == [WORD]
    assert client.counters()["overruns"] == 0
    assert rig.status()["warnings"] == []


def test_a_source_that_is_named_is_the_only_one_heard(rig, server):
    server.start()
    client = rig.start("--device", server.device("nosuch"))
    advice = client.wait_for_state("absent")["Advice"]
    assert "sound server has no such source" in advice
    server.play(short(WORD))
    assert client.counters()["samples"] == 0
    rig.stop()

    client = rig.start("--device", server.device(server.source))
    assert hear(server, client, short(WORD)) == [WORD]


def test_pulseaudio_does_not_replace_a_named_source_that_vanishes(rig):
    def plug_in():
        return server.ask("pactl", "load-module", "module-null-sink", "sink_name=usb").strip()

    server = PulseAudio(rig)
    server.start()
    module = plug_in()
    client = rig.start("--device", server.device("usb.monitor"))
    wait_for_audio(client)
    server.ask("pactl", "unload-module", module)
    assert "sound server has no such source" in client.wait_for_state("absent")["Advice"]
    before = client.counters()["samples"]
    server.play(short(WORD))
    assert (client.counters()["samples"], client.take_words()) == (before, [])

    plug_in()
    client.wait_for_state("listening")
