# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What well-behaved clients get."""

import functools
import io
import json
import socket
import subprocess

import numpy as np
import pytest
import soundfile
from support import RATE, json_lines, speech, to_s16

from .rig import MONO, Server, chunks, event, stream

WORDS = ["left", "off", "right"]
NOT_DETECTED = {"type": "not-detected"}


def run_detect(samples, *flags, rate=RATE, subtype="PCM_16"):
    wav = io.BytesIO()
    soundfile.write(wav, samples, rate, subtype, format="WAV")
    flags = flags or ("--model", "commands", "--model", "wake-words")
    return json_lines("detect", *flags, "-", input=wav.getvalue())


def detect(*arguments, **options):
    """What `kwsctl detect` hears, as Wyoming's events."""
    return [
        {"type": "detection", "name": found["keyword"], "timestamp": found["sample"] // 16}
        for found in run_detect(*arguments, **options)
    ]


@functools.cache
def recording():
    """The audio, and its events. The last word ends with the stream."""
    samples = to_s16(speech(*WORDS))[: -RATE * 3 // 2]
    events = detect(samples)
    assert [found["name"] for found in events] == WORDS
    return samples.tobytes(), events


def read_aloud(*texts):
    """In a voice that suits models which were trained on people."""
    command = ["flite", "-voice", "rms", "-o", "/dev/stdout", "-t"]
    files = (subprocess.check_output([*command, text]) for text in texts)
    parts = (soundfile.read(io.BytesIO(file), dtype="int16")[0] for file in files)
    return np.concatenate([np.pad(part, RATE) for part in parts])


def shifted(events, ms):
    return [found | {"timestamp": found["timestamp"] + ms} for found in events]


def test_each_keyword_that_can_fire_is_a_model():
    with Server(config="model = wake-words\n[thresholds]\ncomputer = 1\n") as server:
        (info,) = server.connect().exchange(event("describe"))
    (program,) = info["wake"]
    assert (program["name"], program["installed"]) == ("kwsd", True)
    assert [(model["name"], model["phrase"]) for model in program["models"]] == [("jarvis",) * 2]


@pytest.mark.parametrize("size", [320, 333, 10**6])
def test_the_events_are_those_of_detect_however_the_audio_is_cut(server, size):
    audio, events = recording()
    assert server.connect().exchange(stream(audio, size)) == events


@pytest.mark.parametrize(
    ("rate", "width", "channels"), [(8000, 2, 1), (16000, 1, 1), (44100, 3, 2), (48000, 4, 6)]
)
def test_any_format(server, rate, width, channels):
    frames = np.outer(speech(*WORDS, rate=rate), np.arange(channels) == channels - 1)
    subtype, raw = ["PCM_U8", "PCM_16", "PCM_24", "PCM_32"][width - 1], io.BytesIO()
    soundfile.write(raw, frames, rate, subtype, format="RAW")
    audio = stream(raw.getvalue(), 4001, rate=rate, width=width, channels=channels)
    events = detect(frames, rate=rate, subtype=subtype)
    assert len(events) >= 2
    assert server.connect().exchange(audio) == events


def test_up_to_eight_channels_are_each_judged_and_more_are_followed(server):
    first, second = to_s16(speech("left")), to_s16(speech("off"))
    length = min(len(first), len(second))
    frames = np.stack([first[:length], second[:length] // 4], axis=1)
    events = detect(frames)
    assert sorted(found["name"] for found in events) == ["left", "off"]
    client = server.connect()
    assert client.exchange(stream(frames.tobytes(), channels=2)) == events
    many = np.pad(frames, ((0, 0), (7, 0))).tobytes()
    assert [found["name"] for found in client.exchange(stream(many, channels=9))] == ["left"]


def test_the_format_may_change_and_no_start_is_needed(server):
    audio, events = recording()
    before = chunks(bytes(2 * 48000 * 4), rate=48000, channels=2)
    replies = server.connect().exchange(before, chunks(audio), event("audio-stop"))
    assert replies == shifted(events, 2000)


def test_timestamps_follow_the_clients_clock(server):
    audio, events = recording()
    client, start = server.connect(), 2**60 + 1
    begun = event("audio-start", **MONO, timestamp=start)
    assert client.exchange(begun, chunks(audio), event("audio-stop")) == shifted(events, start)

    # This clock runs twice as fast as the audio, so each chunk of 10 ms is a jump.
    stamped = (
        event("audio-chunk", audio[at : at + 320], **MONO, timestamp=at // 16)
        for at in range(0, len(audio), 320)
    )
    replies = client.exchange(*stamped)
    assert [found["timestamp"] for found in replies[:2]] == [
        found["timestamp"] + (found["timestamp"] - 1) // 10 * 10 for found in events[:2]
    ]


def test_streams_on_one_connection_start_afresh(server):
    audio, events = recording()
    cut_off = event("audio-start", **MONO) + chunks(audio[: 2 * RATE + 1])
    replies = server.connect().exchange(stream(audio), stream(bytes(RATE)), cut_off, stream(audio))
    assert replies == [*events, NOT_DETECTED, *events]


def test_names_select_and_come_back_as_they_were_sent(server):
    audio, events = recording()
    client, context = server.connect(), {"context": {"id": ["é\n", 1]}}
    replies = client.exchange(event("detect", names=["OFF", "other"], **context), stream(audio))
    assert replies == [events[1] | {"name": "OFF"} | context]
    assert client.exchange(event("detect", names=["jarvis"], **context), stream(audio)) == [
        NOT_DETECTED | context
    ]
    assert client.exchange(event("detect", names=None), stream(audio)) == events


def test_names_may_change_in_mid_stream(server):
    audio, events = recording()
    replies = server.connect().exchange(
        event("detect", names=["jarvis"]),
        chunks(audio[: 6 * RATE]),
        event("detect", names=["left", "right"]),
        chunks(audio[6 * RATE :]),
        event("audio-stop"),
    )
    assert replies == events[2:]


def test_data_in_the_header_and_unknown_events(server):
    header = {
        "type": "ping",
        "data": {"text": "a" * 1000},
        "data_length": 2,
        "payload_length": None,
    }
    replies = server.connect().exchange(
        event("audio-start", **MONO),
        event("transcript", recording()[0], text="not audio"),
        json.dumps(header).encode() + b"\r\n{}",
        b'{"type": "ping"}\n',
    )
    assert replies == [{"type": "pong", "text": "a" * 1000}, {"type": "pong", "text": None}]


def test_a_client_that_has_finished_writing_is_answered(server):
    audio, events = recording()
    client = server.connect()
    client.send(stream(audio))
    client.socket.shutdown(socket.SHUT_WR)
    assert list(iter(client.read, None)) == events


def test_interleaved_clients_share_nothing(server):
    audio, events = recording()
    clients = [server.connect() for _ in range(20)]
    for number, client in enumerate(clients):
        client.send(chunks(bytes(3200 * number)))
    for at in range(0, len(audio), 4000):
        for client in clients:
            client.send(chunks(audio[at : at + 4000]))
    for number, client in enumerate(clients):
        assert client.exchange(event("audio-stop")) == shifted(events, 100 * number)


def test_refractory_seconds():
    samples = to_s16(speech("off", "off", "left", "off"))
    first, _, *rest = detect(samples)
    with Server("--model", "commands", "--refractory-seconds", "4") as server:
        assert server.connect().exchange(stream(samples.tobytes()) * 2) == [first, *rest] * 2


def test_the_communitys_models_by_their_usual_names(shared):
    folder = shared / "data/micro-wake-word"
    samples = read_aloud("alexa", "okay nabu")
    expected = detect(samples, "--model", folder / "okay_nabu.json")
    assert [found["name"] for found in expected] == ["okay nabu"]
    with Server("--custom-model-dir", folder, "--preload-model", "okay_nabu") as server:
        asked = event("detect", names=["okay_nabu"])
        replies = server.connect().exchange(asked, stream(samples.tobytes()))
    assert replies == [expected[0] | {"name": "okay_nabu"}]
