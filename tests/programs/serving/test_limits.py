# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Slow, silent and malformed clients get an error, and the others go on."""

import contextlib
import fcntl
import random
import select
import termios

import pytest

from .rig import MONO, Server, event, stream
from .test_protocol import recording


def last_words(client):
    (error,) = iter(client.read, None)
    assert error["type"] == "error"
    return f"{error['code']}: {error['text']}"


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (b"GET / HTTP/1.1\r\n", "malformed: the header is not a JSON object"),
        (b"[]\n", "malformed: the header is not a JSON object"),
        (b'{"type": "\xff"}\n', "malformed: the header is not a JSON object"),
        (b"[" * 60000 + b"\n", "malformed: the header is not a JSON object: maximum"),
        (b'{"type": 1}\n', "malformed: the header has no type"),
        (b'{"type": "ping", "data": 1}\n', "malformed: the header's data is not an object"),
        (b'{"type": "ping", "data_length": 2}\n{]', "malformed: the data is not a JSON object"),
        (b'{"type": "ping", "data_length": -1}\n', "malformed: data_length is not"),
        (b'{"type": "ping", "payload_length": "1"}\n', "malformed: payload_length is not"),
        (b"{" + b" " * 65536, "too-large: the header is over the limit of 65536"),
        (b'{"type": "ping", "data_length": 65537}\n', "too-large: data_length is over"),
        (b'{"type": "ping", "payload_length": 16777217}\n', "too-large: payload_length is over"),
        (event("detect", names="yes"), "malformed: detect: names must be a list"),
        (event("detect", names=[1]), "malformed: detect: names must be a list"),
        (event("audio-chunk", b"ab"), "malformed: audio-chunk: rate must be"),
        (event("audio-start", **MONO | {"rate": 1e30}), "malformed: audio-start: rate must be"),
        (event("audio-start", **MONO | {"width": 5}), "malformed: audio-start: width must be"),
        (event("audio-start", **MONO | {"channels": 0}), "malformed: audio-start: channels must"),
        (event("audio-start", **MONO, timestamp="0"), "malformed: audio-start: timestamp must"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_even_if_more_follows(server, message, cause):
    client = server.connect()
    client.send(message + bytes(300_000))
    assert last_words(client).startswith(cause)


def test_the_largest_sizes_are_taken(server):
    header = b'{"type": "other", "data_length": 65536, "payload_length": 16777216}'
    message = header.ljust(65535) + b"\n" + b"{}".ljust(65536) + bytes(16 << 20)
    assert server.connect().exchange(message) == []


def test_silence_and_a_trickle_time_out_but_audio_does_not():
    with Server("--idle-timeout", "2") as server:
        mute, idle, trickling, busy = (server.connect() for _ in range(4))
        assert idle.exchange() == []
        while not select.select([trickling.socket], [], [], 0.1)[0]:
            trickling.send(b" ")
            busy.send(event("audio-chunk", bytes(320), **MONO))
        assert busy.exchange() == []
        assert last_words(mute) == last_words(trickling) == "timeout: no whole event came in 2 s"
        assert last_words(idle) == "timeout: nothing came in 2 s"


def test_the_limit_on_connections():
    with Server("--max-connections", "2", "--debug") as server:
        first, second, third = (server.connect() for _ in range(3))
        third.send(event("describe"))
        assert last_words(third) == "busy: the limit of 2 connections is reached"
        first.close()
        third.close()
        server.wait_for_log("(?s)disconnected.*disconnected")
        assert second.exchange() == server.connect().exchange() == []


def test_without_descriptors_clients_wait_their_turn():
    with Server(wrapper=["prlimit", "--nofile=20"]) as server:
        server.uri = server.wait_for_log(r"listening on (\S+)")[1]
        *others, last = (server.connect() for _ in range(20))
        server.wait_for_log("cannot accept a client: Too many open files")
        for client in others:
            client.close()
        assert last.exchange() == []


def test_a_client_that_never_reads_stalls_only_itself(server):
    deaf = server.connect()
    deaf.socket.settimeout(0.5)
    with contextlib.suppress(TimeoutError):
        for _ in range(10_000):
            deaf.send(event("describe") * 1000)
        pytest.fail("the server takes requests whose replies are not read")
    audio, events = recording()
    assert server.connect().exchange(stream(audio)) == events
    deaf.close()


def test_hours_of_audio_in_one_chunk_do_not_hold_up_another_client():
    """At 1 kHz and 8 bits, each read is seconds of audio."""
    hours = stream(random.Random(1).randbytes(16 << 20), 16 << 20, rate=1000, width=1)
    with Server(config="skip-quiet = no") as server:
        greedy, other = server.connect(), server.connect()
        sent = greedy.socket.send(event("ping") + hours)
        assert sent > 50_000
        assert greedy.read()["type"] == "pong"
        assert other.exchange() == []
        unread = fcntl.ioctl(greedy.socket, termios.TIOCOUTQ, bytes(4))
        assert any(unread)
