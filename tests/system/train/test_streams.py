# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The one mixer and scorer, which both tuning and tests/measure use."""

import numpy as np
import pytest
from kwstrain import RATE, amplitude, streams
from kwstrain.libkws import Event
from kwstrain.recordings import Clip


def hiss(seconds, dbfs, seed=0):
    noise = np.random.default_rng(seed).standard_normal(int(seconds * RATE), dtype=np.float32)
    return noise * amplitude(dbfs)


def test_repeated_late_and_mistaken_events_are_wrong():
    truth = [
        streams.Spoken(label, at, at + 1, at + 0.5)
        for label, at in zip("aab_", (1, 5, 9, 13), strict=True)
    ]
    events = [("a", 0.5), ("a", 1.7), ("a", 1.9), ("a", 7.5), ("a", 9.7), ("b", 9.9)]
    outcome = streams.judge([Event(*event) for event in events], truth, ["a", "b"])
    assert outcome.missed_by_word == {"a": 50, "b": 0}
    assert (outcome.missed, outcome.wrong, outcome.delay) == pytest.approx((25, 100, 0.3))
    assert outcome.wrong_by_word == {"a": 4}


@pytest.mark.parametrize("style", [streams.TUNING, streams.TESTING])
@pytest.mark.parametrize("snr", [30, 10])
def test_a_stream_has_its_words_where_it_says_and_that_far_above_the_noise(snr, style):
    clips = [Clip(label, "", hiss(0.5, dbfs)) for label, dbfs in (("a", -50), ("b", -10))]
    bed = Clip("noise", "", hiss(2, -35, seed=1))
    audio, truth = streams.lay_out(clips, [bed], snr, np.random.default_rng(0), style=style)
    assert sorted(spoken.label for spoken in truth) == ["a", "b"]
    assert style.gaps[0] <= truth[1].start - truth[0].end <= style.gaps[1]
    for spoken in truth:
        start, end = round(spoken.start * RATE), round(spoken.end * RATE)
        ratio = audio[start:end].var() / audio[end : end + RATE].var() - 1
        assert 10 * np.log10(ratio) == pytest.approx(snr, abs=1)


def test_clips_take_the_rooms_in_turn():
    delays = (100, 3000)
    rooms = [Clip("", "", np.pad(np.ones(1, np.float32), (delay, 0))) for delay in delays]
    clips = [Clip(label, "", hiss(0.5, -40)) for label in "abc"]
    track, truth = streams.place(clips, [2 * RATE, 0, RATE], 3 * RATE, rooms)
    assert [spoken.label for spoken in truth] == ["b", "c", "a"]
    assert list(np.argmax(abs(track.reshape(3, RATE)) > 1e-4, axis=1)) == [3000, 100, 100]


def test_babble_has_every_reader_at_once_and_equally_loud():
    pitches, time = np.arange(1, 9) * 300, np.arange(2 * RATE, dtype=np.float32) / RATE
    talk = [Clip("", "", np.sin(2 * np.pi * hertz * time) / hertz) for hertz in pitches]
    audio = streams.babble(talk, 8, 5 * RATE, np.random.default_rng(0))
    assert not np.allclose(audio[:RATE], audio[2 * RATE : 3 * RATE], atol=1e-3)
    spectra = abs(np.fft.rfft(audio.reshape(5, RATE))) * 2 / RATE
    assert spectra[:, pitches] == pytest.approx(amplitude(-26) / 2, rel=0.01)


def test_an_event_in_talk_is_false_unless_its_sentence_has_the_whole_words():
    texts = ("turn the light on", "a delight only", "light on the water", "nothing more")
    talk = [streams.Spoken(text, 5 * n, 5 * n + 5, 5 * n + 5) for n, text in enumerate(texts)]
    events = [("light on", 5.3), ("light on", 8), ("oven", 12), ("oven", 17), ("other", 1)]
    missed, false = streams.judge_talk([Event(*e) for e in events], talk, ["light on", "oven"])
    assert missed == {"light on": 50}
    assert false == {"light on": 1, "oven": 2}
