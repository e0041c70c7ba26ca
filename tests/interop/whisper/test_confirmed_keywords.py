# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What the published whisper-tiny adds to kwsctl detect, on Flite's voices."""

import io
import subprocess

import numpy as np
import pytest
import soundfile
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
