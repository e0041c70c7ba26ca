# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""OpenAudio: handing over what was said after the keyword."""

import errno
import socket

import numpy as np
import pytest
from jeepney import DBusErrorResponse
from support import RATE

from .clips import hiss, silence
from .waiting import wait_for


def read_all(stream):
    """The bytes up to the end, and whether that end was an orderly one."""
    data = bytearray()
    with stream:
        try:
            while part := stream.recv(1 << 16):
                data += part
        except ConnectionResetError:
            return bytes(data), False
    return bytes(data), True


def read_exactly(stream, size):
    data = bytearray()
    while len(data) < size:
        part = stream.recv(size - len(data))
        assert part
        data += part
    return bytes(data)


def refusal(client, *arguments):
    with pytest.raises(DBusErrorResponse) as raised:
        client.open_audio(*arguments)
    return raised.value.name.rpartition(".")[2]


@pytest.mark.parametrize("lead_ms", [0, 1234, 4000])
def test_stored_and_live_audio_join_sample_for_sample(client, microphone, spoken, lead_ms):
    microphone.play(hiss(9))
    microphone.play(spoken + hiss(len(spoken) / RATE))
    microphone.play(hiss(0.5))
    (event,) = client.take_events()
    assert client.counters()["samples"] - event["sample"] >= RATE, "the client is a second late"

    stream, start = client.open_audio(event["sequence"], lead_ms)
    assert start == event["sample"] - lead_ms * 16
    received = b""
    for seed in range(8):
        microphone.play(hiss(1, seed=seed))
        received += read_exactly(stream, 2 * RATE)
    with microphone.undisturbed():
        microphone.drain()
        received += read_exactly(stream, len(microphone.sent) - 2 * start - len(received))
        client.call("Pause")
        assert read_all(stream) == (b"", True)
        assert received == microphone.sent[2 * start :]


def test_audio_from_now_has_nothing_earlier(client, microphone):
    with microphone.undisturbed():
        microphone.play(hiss(2))
        stream, start = client.open_audio()
        assert start == microphone.play(hiss(1, seed=2))
        client.call("Pause")
        assert read_all(stream) == (microphone.sent[2 * start :], True)


def test_a_lead_stops_at_a_gap(client, microphone, spoken):
    with microphone.undisturbed():
        microphone.send(hiss(2))
        microphone.inject(errno.EPIPE)
        gap = microphone.play(spoken[RATE:])
    (event,) = client.take_events()

    stream, start = client.open_audio(event["sequence"], 2000)
    stream.close()
    assert start == gap > event["sample"] - 2 * RATE


def test_a_reader_can_tell_that_the_device_lost_audio(client, microphone):
    with microphone.undisturbed():
        stream, start = client.open_audio()
        microphone.send(hiss(1))
        microphone.inject(errno.EPIPE)
        assert read_all(stream) == (microphone.sent[2 * start :], False)


def test_a_reader_that_falls_behind_is_cut_off_alone(client, microphone):
    with microphone.undisturbed():
        microphone.drain()
        idle, start = client.open_audio()
        keen, _ = client.open_audio()
        for seed in range(30):
            at = microphone.send(hiss(1, seed=seed))
            assert read_exactly(keen, 2 * RATE) == microphone.sent[2 * at :]
    keen.close()

    received, in_order = read_all(idle)
    assert not in_order
    assert received == microphone.sent[2 * start :][: len(received)] != b""
    assert client.counters()["slow_readers"] == 1


def test_a_property_shows_who_listens(client):
    client.take_changes("AudioReaders")
    first, second = client.open_audio()[0], client.open_audio()[0]
    assert client.properties()["AudioReaders"] == 2
    with pytest.raises(BrokenPipeError):
        first.send(b"nothing can be sent to kwsd", socket.MSG_NOSIGNAL)

    first.close()
    second.close()
    wait_for(lambda: client.properties()["AudioReaders"] == 0)
    assert client.take_changes("AudioReaders") == [1, 2, 1, 0]


def test_the_system_bus_does_not_show_everyone_a_stream_from_an_event(rig, microphone, spoken):
    rig.environment["DBUS_SYSTEM_BUS_ADDRESS"] = rig.address
    client = rig.start("--bus", "system")
    notices = client.watch("AudioReadersChanged")
    microphone.play(spoken)
    (event,) = client.take_events()
    client.take_changes("AudioReaders")

    with client.open_audio(event["sequence"])[0]:
        assert client.properties()["AudioReaders"] == 0
        assert client.counters()["audio_readers"] == rig.status()["audio_readers"] == 1
    wait_for(lambda: client.counters()["audio_readers"] == 0)
    assert (client.take_changes("AudioReaders"), len(notices)) == ([], 2)

    with client.open_audio()[0]:
        assert client.take_changes("AudioReaders") == [1]


def test_streams_have_quotas(rig, client):
    streams = [rig.enter_context(client.open_audio()[0]) for _ in range(4)]
    assert refusal(client) == "LimitsExceeded"
    for other in [rig.connect() for _ in range(15)]:
        streams += [rig.enter_context(other.open_audio()[0]) for _ in range(4)]
    assert refusal(rig.connect()) == "LimitsExceeded"

    streams[0].close()
    wait_for(lambda: client.properties()["AudioReaders"] == 63)
    client.open_audio()[0].close()


def test_audio_that_is_not_there_is_refused(client, microphone, spoken):
    assert refusal(client, 1, 0) == "InvalidArgs"
    assert refusal(client, 0, 100) == "InvalidArgs"
    microphone.play(spoken)
    assert refusal(client, 1, 4001) == "InvalidArgs"
    microphone.play(silence(8))
    assert refusal(client, 1, 0) == "Expired"

    microphone.play(np.tile(spoken, 61))
    assert len(client.take_events()) == 62
    assert refusal(client, 2, 0) == "Expired"
    client.open_audio(62, 0)[0].close()

    client.call("Pause")
    assert refusal(client, 0, 0) == "Paused"
    client.call("Resume")
    assert refusal(client, 62, 0) == "Expired"
