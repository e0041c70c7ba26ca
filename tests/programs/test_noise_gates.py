# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A noise gate that opens late may hide the first sound of a typed phrase, and no more."""

import numpy as np
import pytest
import soundfile
from support import RATE, json_lines, said, to_s16

VOICES = ("slt", "rms", "awb")
OFFSETS = (0, 210, 420)
LATE = RATE // 10


@pytest.fixture
def count_events(tmp_path):
    def run(text, phrase):
        takes = []
        for samples in (said(text, voice) for voice in VOICES):
            start = np.argmax(np.abs(samples) > np.abs(samples).max() / 30) + LATE
            takes += [np.pad(samples[start:], (RATE + offset, RATE)) for offset in OFFSETS]
        soundfile.write(tmp_path / "a.wav", to_s16(np.concatenate(takes)), RATE)
        flags = ("--confirmer", "none", "--threshold", "0.5", "--keyword", phrase)
        return len(json_lines("detect", *flags, tmp_path / "a.wav"))

    return run


def test_the_first_sound_may_be_cut_off(count_events):
    words = ("jarvis", "marvin", "computer")
    heard = sum(count_events(word, word) for word in words)
    assert heard >= len(words) * len(VOICES) * len(OFFSETS) * 5 / 6


@pytest.mark.parametrize(
    ("text", "phrase"), [("jarvis", "hey jarvis"), ("lock the door", "unlock the door")]
)
def test_a_cut_stands_for_no_syllable(count_events, text, phrase):
    assert count_events(text, phrase) == 0
