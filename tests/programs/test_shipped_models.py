# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The models that ship hear their words on any device, and keep quiet otherwise."""

import numpy as np
import pytest
import soundfile
from support import RATE, ROOT, json_lines, resample, speech, to_s16

KEYWORDS = {
    "commands": ["down", "go", "left", "no", "off", "on", "right", "stop", "up", "yes"],
    "wake-words": ["computer", "jarvis"],
}
pytestmark = pytest.mark.parametrize("model", KEYWORDS)


def heard(model, path, samples, rate=RATE):
    soundfile.write(path, to_s16(samples), rate)
    return [event["keyword"] for event in json_lines("detect", "--no-skip", "--model", model, path)]


def hiss(count, dbfs):
    return np.random.default_rng(1).normal(0, 10 ** (dbfs / 20), count)


@pytest.mark.parametrize("gain", [12, 0, -20, -40])
@pytest.mark.parametrize("noise", [-200, -50])
def test_every_word_at_every_level(model, gain, noise, tmp_path):
    words = speech(*KEYWORDS[model])
    samples = (words + hiss(len(words), noise)) * 10 ** (gain / 20)
    assert heard(model, tmp_path / "a.wav", samples) == KEYWORDS[model]


@pytest.mark.parametrize(("name", "rate"), [("a.wav", 8000), ("a.ogg", RATE), ("a.mp3", RATE)])
def test_narrow_and_lossy_audio(model, name, rate, tmp_path):
    samples = resample(speech(*KEYWORDS[model]), RATE, rate)
    assert heard(model, tmp_path / name, samples, rate) == KEYWORDS[model]


def test_silence_and_hiss_are_no_words(model, tmp_path):
    samples = np.concatenate([hiss(3 * RATE, dbfs) for dbfs in (-200, -96, -90, -70, -40, -200)])
    assert heard(model, tmp_path / "a.wav", samples) == []


def test_talk_is_no_command(model, tmp_path):
    talk = speech("they go down to the river and sit on the left bank until the evening", "seven")
    assert heard(model, tmp_path / "a.wav", talk) == []


def test_size(model):
    assert (ROOT / "models" / f"{model}.tflite").stat().st_size <= 256 * 1024
