# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Microphone arrays: an event's channel, the audio that follows it, and the reference."""

import numpy as np
import pytest
from support import RATE, to_s16

from .clips import hiss, silence
from .test_audio import read_exactly


def read_samples(client, count, *arguments):
    stream, first = client.open_audio(*arguments)
    with stream:
        return first, np.frombuffer(read_exactly(stream, 2 * count), "<i2")


def test_each_event_names_its_channel_and_its_audio_stays_there(rig, word, spoken):
    microphone = rig.plug_in(channels=4)
    microphone.filler = None
    client = rig.start()
    said, seconds = spoken[: 3 * RATE], 6.5
    frames = np.zeros((int(seconds * RATE), 4))
    frames[:, 0] = hiss(seconds, 0.2) * (np.arange(len(frames)) % 4000 < 800)
    frames[:, 1], frames[:, 3] = hiss(seconds, seed=2), hiss(seconds, seed=3)
    frames[: len(said), 1] += said
    frames[3 * RATE :][: len(said), 3] += said
    microphone.play(frames)

    events = client.take_events()
    assert [(event["keyword"], event["channel"]) for event in events] == [(word, 2), (word, 4)]
    assert client.counters()["channel"] == 4
    for event in events:
        count = len(frames) - event["sample"] + RATE
        first, samples = read_samples(client, count, event["sequence"], 1000)
        assert np.array_equal(samples, to_s16(frames[first:, event["channel"] - 1]))


def test_another_model_takes_over_the_channels(rig, word, spoken):
    microphone = rig.plug_in(channels=2)
    client = rig.start(config="model = wake-words")
    microphone.play(np.outer(spoken, [0, 1]))
    rig.config.write_text("model = commands")
    client.call("Reload")
    microphone.play(np.outer(spoken, [0, 1]))
    assert [(event["keyword"], event["channel"]) for event in client.take_events()] == [(word, 2)]


def test_copies_take_no_memory(rig, spoken):
    def memory(weights):
        microphone = rig.plug_in(channels=len(weights))
        client = rig.start(config=f"channels = {len(weights)}")
        microphone.play(np.outer(np.resize(spoken, 9 * RATE), weights))
        client.counters()
        kilobytes = rig.footprint()[0]
        rig.stop()
        return kilobytes

    # The device's buffers and the blocks are wider; one more stream with its ring takes 400 kB.
    assert memory([1, 1, 1, 1, 0, 0, 0, 0]) - memory([1]) < 250


def test_the_echo_is_gone_from_the_events_and_the_audio(rig, word, spoken):
    microphone = rig.plug_in(channels=2)
    microphone.filler = None
    client = rig.start("--reference-channel", "1")
    assert "played too little" in rig.kwsctl("status").stdout.decode()

    played = np.concatenate([spoken, hiss(15, 0.1) * (np.arange(15 * RATE) % 8000 < 6000)])
    microphone.play(np.stack([played, np.roll(played, 500) / 2], 1))
    assert client.take_words() == []
    assert client.counters()["echo_reduction"] >= 15
    assert rig.status()["warnings"] == []

    played = hiss(len(spoken) / RATE + 1, 0.1, seed=4)
    person = np.concatenate([spoken, silence(1)]) / 2
    microphone.play(np.stack([played, np.pad(played, (500, 0))[:-500] / 2 + person], 1))
    (event,) = client.take_events()
    assert (event["keyword"], event["channel"]) == (word, 2)
    after = read_samples(client, RATE, event["sequence"], 0)[1][RATE // 2 :]
    assert after.std() < 0.05 * 32768 / 5


def test_status_says_when_cancelling_achieves_nothing(rig):
    microphone = rig.plug_in(channels=2)
    rig.start(config="reference-channel = 2")
    microphone.play(np.stack([hiss(6, 0.05), hiss(6, 0.05, seed=2)], 1))
    (warning,) = rig.status()["warnings"]
    assert "achieved nothing" in warning


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("reference-channel = 3", "not a microphone and reference-channel = 3"),
        ("reference-channel = 2\nchannel = 2", "cannot be the microphone too"),
        ("reference-channel = left", "reference-channel"),
    ],
)
def test_a_reference_that_cannot_work_is_refused(rig, config, cause):
    rig.plug_in(channels=2)
    assert cause in rig.refusal(config=config)
