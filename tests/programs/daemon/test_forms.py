# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Field cases: the rates, formats and channels that microphones come in."""

import errno
import socket

import numpy as np
import pytest
from support import RATE, to_s16

from .clips import clip, detect, essence, hiss, silence, sure_words


def conditioned(client, microphone, samples):
    """What kwsd makes of the samples, up to what its resampler still holds."""
    stream, _ = client.open_audio()
    with stream:
        microphone.play(samples)
        client.call("Pause")
        return np.frombuffer(stream.recv(1 << 20, socket.MSG_WAITALL), "=i2") / 32768


@pytest.mark.parametrize("rate", [8000, 44100, 48000, 96000])
def test_any_rate_gives_one_event(rig, word, rate):
    microphone = rig.plug_in(rate=rate)
    client = rig.start()
    start = microphone.play(clip(word, rate)) / rate

    (event,) = client.take_events()
    assert event["keyword"] == word
    assert event["sample"] / RATE - start == pytest.approx(detect(clip(word))[0]["time"], abs=0.25)
    assert client.properties()["Format"] == f"S16_LE, {rate} Hz, 1 channel"


@pytest.mark.parametrize(
    ("rate", "other"), [(16000, 48000), (44100, 96000), (48000, 8000), (11025, 8000)]
)
def test_the_lowest_rate_that_loses_nothing_is_taken_or_else_the_highest(rig, rate, other):
    rig.plug_in(rate=rate, other_rate=other)
    assert f", {rate} Hz, " in rig.start().properties()["Format"]


@pytest.mark.parametrize("rate", [44100, 48000, 96000])
@pytest.mark.parametrize(("pitch", "least", "most"), [(1000, 0.85, 0.95), (12000, 0, 1e-3)])
def test_a_loud_tone_passes_only_inside_the_band(rig, rate, pitch, least, most):
    microphone = rig.plug_in(rate=rate)
    tone = 0.9 * np.sin(2 * np.pi * pitch * np.arange(rate) / rate) * np.hanning(rate)
    heard = conditioned(rig.start(), microphone, tone)

    assert len(heard) > 0.9 * RATE
    assert least <= np.abs(heard).max() <= most


@pytest.mark.parametrize("format", ["S16_BE", "S24_3LE", "S24_LE", "S32_LE", "FLOAT_LE"])
def test_any_format_gives_the_event_of_s16(rig, spoken, format):
    microphone = rig.plug_in(format=format)
    client = rig.start()
    start = microphone.play(to_s16(spoken) / 32768)

    expected = detect(np.concatenate([np.zeros(start), spoken]))
    assert essence(client.take_events()) == essence(expected) != []


@pytest.mark.parametrize("buffer_bytes", [2048, 4096])
def test_a_small_buffer_is_split_into_periods(rig, word, spoken, buffer_bytes):
    microphone = rig.plug_in(buffer_bytes=buffer_bytes)
    client = rig.start()
    microphone.play(spoken)

    assert client.counters()["overruns"] == 0
    assert client.take_words() == [word]


@pytest.mark.parametrize("channels", [2, 4, 8])
def test_speech_is_found_on_whichever_channel_has_it(rig, word, spoken, channels):
    microphone = rig.plug_in(channels=channels)
    client = rig.start()
    for live in (channels - 1, 0, 1):
        frames = hiss(len(spoken) * channels / RATE, 3e-4).reshape(-1, channels)
        frames[:, live] += spoken
        microphone.play(frames)
        assert client.take_words() == [word]


def test_status_shows_the_channel_that_is_heard(rig, spoken):
    microphone = rig.plug_in(channels=4)
    client = rig.start()
    for channel in (3, 1):
        microphone.play(np.outer(spoken, np.arange(1, 5) == channel))
        assert client.counters()["channel"] == channel
        assert f", channel {channel}\n" in rig.kwsctl("status").stdout.decode()

    microphone.refuse_opens(errno.ENODEV)
    microphone.break_off(errno.ENODEV)
    assert client.counters()["channel"] == 0
    client.call("Pause")
    assert ", channel " not in rig.kwsctl("status").stdout.decode()


@pytest.mark.parametrize(
    ("most", "config", "taken"),
    [(4, "", 4), (4, "channels = 2", 2), (32, "", 1), (32, "channel = 3", 3)],
)
def test_all_channels_of_a_card_are_taken_but_few_of_a_virtual_device(rig, most, config, taken):
    rig.plug_in(channels=most, or_fewer=1).filler = None
    assert f"Hz, {taken} channel" in rig.start(config=config).properties()["Format"]


@pytest.mark.parametrize("device", ["default", "plugged"])
def test_channels_in_opposite_phase_do_not_cancel(rig, word, spoken, device):
    microphone = rig.plug_in(channels=2)
    rig.define(microphone.definition("default") + "pcm.plugged { type plug; slave.pcm default }")
    client = rig.start("--device", device)
    microphone.play(np.stack([spoken, -spoken], axis=1))

    assert client.take_words() == [word]
    assert client.properties()["Format"].endswith("2 channels")


@pytest.mark.parametrize("channel", [1, 2])
def test_a_channel_can_be_chosen(rig, channel):
    words = sure_words()[:2]
    microphone = rig.plug_in(channels=2)
    client = rig.start(config=f"channel = {channel}")
    microphone.play(np.stack([clip(text)[: 3 * RATE] for text in words], axis=1))

    assert client.take_words() == [words[channel - 1]]


@pytest.mark.parametrize("gain", [0, 24])
def test_an_i2s_microphone_is_heard_above_its_offset(rig, word, spoken, gain):
    microphone = rig.plug_in(format="S32_LE")
    microphone.filler = microphone.filler + 0.4
    client = rig.start(config=f"gain = {gain}")
    microphone.play(0.4 + spoken * 10 ** (-30 / 20))

    (event,) = client.take_events()
    assert event["keyword"] == word
    assert event["level"] == pytest.approx(detect(spoken)[0]["level"] - 30 + gain, abs=2)
    assert client.counters()["clipped_samples"] == 0


def test_silence_and_hiss_give_no_event_and_do_not_deafen(client, microphone, word, spoken):
    microphone.play(silence(120))
    assert client.take_words() == []
    microphone.play(spoken)
    assert client.take_words() == [word]

    ten_minutes = to_s16(hiss(600, 2e-4)).tobytes()
    for _ in range(12):
        microphone.send(ten_minutes)
    microphone.drain()
    assert client.take_words() == []
    microphone.play(spoken + hiss(len(spoken) / RATE, 2e-4))
    assert client.take_words() == [word]


def test_one_utterance_fires_once_even_at_the_loosest_settings(rig, microphone, word, spoken):
    client = rig.start(config=f"debounce = 1\nthreshold = 1\n[thresholds]\n{word} = 0.3")
    microphone.play(np.tile(spoken, 3))
    assert client.take_words() == [word] * 3
