# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A microWakeWord model at the start of a stream: talk that is cut, and words with no lead."""

import numpy as np
import pytest
import soundfile
from support import RATE, json_lines, said, to_s16

VOICES = ("slt", "rms", "awb")
TALK = (
    "the old captain thought that a lot of the stock had been sold off to a doctor "
    "who was starting a small shop at the top of the town and wanted all of it at once"
)


@pytest.fixture
def detect(shared, tmp_path):
    def run(model, clips):
        """The events of each clip."""
        paths = [str(tmp_path / f"{index}.wav") for index in range(len(clips))]
        for path, samples in zip(paths, clips, strict=True):
            soundfile.write(path, to_s16(samples), RATE)
        manifest = shared / f"data/micro-wake-word/{model}.json"
        events = json_lines("detect", "--confirmer", "none", "--model", manifest, *paths)
        return [[event for event in events if event["file"] == path] for path in paths]

    return run


@pytest.mark.parametrize("voice", VOICES)
def test_talk_that_is_cut_does_not_fire(detect, voice):
    talk = said(TALK, voice)
    cuts = [talk[at : at + 3 * RATE] for at in range(0, len(talk) - 3 * RATE, RATE // 30)]
    # The control: after a real pause, the model takes some of these for its word.
    assert any(detect("linux-voice-assistant/stop", [np.pad(cut, (RATE, 0)) for cut in cuts]))
    assert not any(detect("linux-voice-assistant/stop", cuts))


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize(
    ("model", "text"), [("linux-voice-assistant/stop", "stop"), ("alexa", "alexa")]
)
def test_a_word_at_the_start_is_heard(detect, model, text, voice):
    word = said(text, voice)
    clips = [np.pad(word, (lead, tail)) for lead in (0, 700, 2500) for tail in (0, 2 * RATE)]
    for events in detect(model, clips):
        (event,) = events
        assert event["sample"] < 2500 + len(word) + RATE / 2
        assert event["level"] > -30


@pytest.mark.parametrize("voice", VOICES)
def test_a_wake_word_at_the_start_is_heard_with_a_request_after_it(detect, voice):
    (events,) = detect("alexa", [said("alexa, turn on the lights", voice)])
    assert len(events) == 1
