# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Arrays, and the device's own sound."""

import json

import numpy as np
import pytest
from support import RATE, json_lines, kwsctl, refusal, speech, to_s16, word

WORDS = ["stop", "left"]
TALK = "The weather will be mild this evening, with some rain later in the week"


def as_input(*channels, rate=RATE):
    flags = ["--format", "s16", "--rate", str(rate), "--channels", str(len(channels)), "-"]
    return flags, to_s16(np.stack(channels, 1)).tobytes()


def events(*channels, flags=(), rate=RATE):
    form, frames = as_input(*channels, rate=rate)
    return json_lines("detect", *flags, *form, input=frames)


def heard(*channels, **options):
    return [(event["keyword"], event["channel"]) for event in events(*channels, **options)]


def windows(*channels, rate=RATE):
    form, frames = as_input(*channels, rate=rate)
    return json.loads(kwsctl("detect", "--stats", *form, input=frames).stderr)["windows"]


def hiss(count, level=1e-3, seed=1):
    return np.random.default_rng(seed).normal(0, level, count)


def placed(seconds, *timed):
    track = np.zeros(int(seconds * RATE))
    for start, sound in timed:
        track[int(start * RATE) :][: len(sound)] += sound
    return track


def echo_of(played, delay=0.03):
    """Through a speaker that distorts slightly, and a room that rings for 0.15 s."""
    room = hiss(2400, 0.03, seed=2) * np.exp(-np.arange(2400) / 400)
    room[0] = 1
    size = 2 * len(played)
    spectrum = np.fft.rfft(np.tanh(played), size) * np.fft.rfft(room, size)
    return np.pad(np.fft.irfft(spectrum), (int(delay * RATE), 0))[: len(played)]


@pytest.mark.parametrize("rate", [16000, 44100])
@pytest.mark.parametrize("other", ["beeps", "crackle", "talk"])
def test_a_livelier_channel_does_not_hide_the_words(other, rate):
    words = speech(*WORDS, rate=rate) / 4
    time = np.arange(len(words)) / rate
    lively = {
        "beeps": 0.5 * np.sin(6000 * time) * (time % 0.5 < 0.1),
        "crackle": hiss(len(time), 0.2) * (time % 0.3 < 0.05),
        "talk": np.resize(word(TALK, rate), len(time)) * 2,
    }[other]
    assert heard(lively, words, words * 0, rate=rate) == [(text, 2) for text in WORDS]


def test_a_channel_of_an_array_is_heard_as_it_is_alone():
    words = speech(*WORDS) + hiss(len(speech(*WORDS)))
    alone = [{**event, "channel": 3} for event in events(words)]
    other = hiss(len(words), 0.1, seed=5)
    assert events(other, other * 0, words) == alone
    assert events(words, other, words, flags=["--channel", "3"]) == alone


def test_a_word_that_every_microphone_hears_gives_one_event():
    words = speech(*WORDS, "stop", "stop", gap=0.8)
    microphones = [np.roll(words, 700 * n) / (1 + n) + hiss(len(words), seed=n) for n in range(8)]
    assert [text for text, _ in heard(*microphones)] == [*WORDS, "stop", "stop"]


def test_people_at_different_microphones_are_each_heard():
    stop, left = word("stop"), word("left")
    first, second = placed(12, (1, stop), (9, left)), placed(12, (2.5, stop), (9.7, stop))
    assert sorted(heard(first, second)) == [("left", 1), ("stop", 1), ("stop", 2), ("stop", 2)]


def test_channels_that_part_in_the_middle_of_a_word():
    whole = placed(4, (1.5, word("left")))
    cut = whole * (np.arange(len(whole)) < 1.65 * RATE) + placed(4, (1.65, hiss(RATE, 0.3)))
    assert [(e["keyword"], e["sample"], e["channel"]) for e in events(cut, whole)] == [
        ("left", events(whole)[0]["sample"], 2)
    ]


@pytest.mark.parametrize("rate", [16000, 48000])
def test_copies_and_silence_are_not_judged(rate):
    words = speech(*WORDS, rate=rate)
    zeros = words * 0
    assert windows(zeros, words, words, zeros, words, rate=rate) == windows(words, rate=rate)


def test_a_channel_that_falls_silent_is_let_go():
    live = hiss(60 * RATE)
    assert windows(live, placed(60, (1, hiss(100, 0.1)))) <= windows(live) + 50
    assert windows(live, live + placed(60, (9, hiss(100, 0.1)))) <= windows(live) + 50


def test_a_word_at_the_very_end_of_any_channel():
    words = speech("stop")[: int(1.5 * RATE) + len(word("stop")) - 2000]
    assert heard(hiss(len(words)), words) == [("stop", 2)]


def test_a_typed_phrase_on_an_array():
    phrase = "turn on the kitchen lights"
    words = speech(phrase)
    flags = ["--keyword", phrase, "--confirmer", "none"]
    assert heard(words, flags=flags) == [(phrase, 1)]
    assert heard(hiss(len(words), 0.1), words, flags=flags) == [(phrase, 2)]
    assert len(heard(words / 2, -words, flags=flags)) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_the_person_is_heard_over_the_device_and_the_device_is_not(order):
    talk = word(TALK)
    played = np.concatenate([placed(2.5, (1, word("left"))), *[talk] * 5])
    person = placed(len(played) / RATE, (len(played) / RATE - 3, word("stop") / 3))
    microphone = echo_of(played) + person + hiss(len(played), 1e-4)
    assert heard(microphone) == [("left", 1)]

    listening, reference = (1, 2)[::order]
    flags = ["--reference-channel", str(reference)]
    assert heard(*[microphone, played][::order], flags=flags) == [("stop", listening)]


@pytest.mark.parametrize("weaker", [1, 30])
def test_the_room_is_learnt_in_seconds_at_any_level_of_the_reference(weaker):
    played = np.resize(word(TALK), 8 * RATE)
    microphone = echo_of(played) + placed(8, (6, word("stop") / 4)) + hiss(len(played), 1e-4)
    assert heard(microphone) == []
    assert heard(microphone, played / weaker, flags=["--reference-channel", "2"]) == [("stop", 1)]


def test_an_idle_reference_changes_nothing():
    words = speech(*WORDS)
    idle = hiss(len(words), 1e-4)
    assert events(words, idle, flags=["--reference-channel", "2"]) == events(words)


def test_a_reference_that_cannot_work_is_refused():
    def cause(channels, *flags):
        form, frames = as_input(*[np.zeros(100)] * channels)
        return refusal("detect", *flags, *form, input=frames)

    assert "no channel 3 to be the reference" in cause(2, "--reference-channel", "3")
    assert "cannot be the microphone too" in cause(1, "--reference-channel", "1")
    assert "microphone too" in cause(2, "--reference-channel", "2", "--channel", "2")
    assert "--reference-channel: 'left'" in cause(2, "--reference-channel", "left")
