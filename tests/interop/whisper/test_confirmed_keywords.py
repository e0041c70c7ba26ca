# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What the published whisper-tiny adds to kwsctl detect, on Flite's voices."""

import io
import subprocess

import numpy as np
import pytest
import soundfile
from phrase_cases import CASES, assert_heard_like_control, needs_cases, score_case
from reference import download
from support import RATE, json_lines, to_s16

VOICES = ("slt", "rms", "awb")


@pytest.fixture
def detect(tmp_path):
    def run(text, voice, *flags, confirmed=True):
        command = ["flite", "-voice", voice, "-t", text, "-o", "/dev/stdout"]
        samples = np.pad(soundfile.read(io.BytesIO(subprocess.check_output(command)))[0] / 2, RATE)
        samples += np.random.default_rng(1).normal(0, 0.001, len(samples))
        soundfile.write(tmp_path / "said.wav", to_s16(samples), RATE)
        confirmer = download("tiny") if confirmed else "none"
        events = json_lines("detect", "--confirmer", confirmer, *flags, tmp_path / "said.wav")
        return [event["keyword"] for event in events]

    return run


@pytest.mark.parametrize("voice", VOICES)
def test_the_phrase_of_the_readme_is_heard(detect, voice):
    assert detect("hey oven", voice, "--keyword", "hey oven") == ["hey oven"]
    assert detect("the weather is heavy and grey", voice, "--keyword", "hey oven") == []


@pytest.mark.parametrize("voice", VOICES)
def test_a_near_miss_of_a_model_fires_once(detect, voice):
    too_strict = ("--model", "wake-words", "--threshold", "0.996")
    assert detect("jarvis", voice, *too_strict, confirmed=False) == []
    assert detect("jarvis", voice, *too_strict) == ["jarvis"]
    assert detect("jarvis", voice, "--model", "wake-words") == ["jarvis"]
    assert detect("harvest", voice, *too_strict) == []


@needs_cases
@pytest.mark.parametrize(
    ("case", "stem", "lost"),
    [("spelling", "as-written", 1), ("gate", "gated", 3), ("pause", "paused", 1)],
)
def test_the_reference_cases_are_heard(case, stem, lost):
    assert_heard_like_control(case, stem, lost, download("tiny"))


@needs_cases
@pytest.mark.parametrize(
    ("case", "stem", "spoken"), [("bare-name", "name-alone", 4), ("number", "unlisted", 5)]
)
def test_the_reference_cases_of_near_phrases(case, stem, spoken):
    assert score_case(case, "control", download("tiny")) == (spoken, 0)
    assert score_case(case, stem, download("tiny")).wrong <= 1


def heard_in_kitchen(stem, phrases):
    flags = [flag for phrase in phrases for flag in ("--keyword", phrase)]
    path = CASES / f"kitchen/{stem}.flac"
    events = json_lines("detect", "--confirmer", download("tiny"), *flags, path)
    return [event["keyword"] for event in events]


@needs_cases
@pytest.mark.parametrize(
    ("stem", "phrases", "right"),
    [
        ("five-room", ["set a timer for five minutes", "cancel the timer"], True),
        ("one-noise", ["set a timer for one minute", "turn the oven on"], True),
        ("oven-off", ["turn the oven off", "turn the fan off"], True),
        ("thirty", [f"set a timer for {n} minutes" for n in ("thirty", "thirteen")], True),
        ("preheat", ["preheat the oven"], True),
        ("bedroom", ["turn the kitchen lights on"], False),
        ("ten-seconds", ["set a timer for ten minutes"], False),
        ("twenty-five", ["set a timer for twenty minutes", "set a timer for five minutes"], False),
    ],
)
def test_the_reference_cases_of_a_kitchen(stem, phrases, right):
    """With `right`, the first phrase was said. Otherwise none was."""
    assert heard_in_kitchen(stem, phrases) == phrases[:right]


@needs_cases
def test_a_room_that_blurs_on_does_not_give_off():
    """Where twins cannot be told apart, nothing may fire."""
    on, off = (f"turn the kitchen lights {way}" for way in ("on", "off"))
    assert heard_in_kitchen("lights-on-room", [on, off]) in ([on], [])
