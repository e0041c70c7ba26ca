# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Which matches the confirmer takes for calls, and which for words in running talk."""

import numpy as np
import pytest
import soundfile
from support import RATE, json_lines, said, to_s16

from . import small

# Whatever it hears, the small model speaks for "hey" as a call, and against it in talk.
KEYWORD = "hey=K AH M P Y UW T ER"
TALK = "we walked along the river until the evening brought the fishing boats home"


@pytest.mark.parametrize(
    ("talk_db", "pause", "is_call"), [(0, 0, False), (0, 0.3, False), (0, 1.5, True), (-9, 0, True)]
)
def test_a_call_follows_a_long_pause_or_softer_talk(tmp_path, talk_db, pause, is_call):
    talk, word = (np.trim_zeros(said(text)) for text in (TALK, "computer"))
    talk *= word.std() / talk.std() * 10 ** (talk_db / 20)
    samples = np.concatenate([talk, np.zeros(int(pause * RATE)), word, np.zeros(RATE)])
    soundfile.write(tmp_path / "said.wav", to_s16(samples), RATE)

    flags = ("detect", "--keyword", KEYWORD, tmp_path / "said.wav")
    (alone,) = json_lines(*flags, "--confirmer=none")
    barely = f"--threshold=hey={alone['confidence'] - 0.005}"
    assert len(json_lines(*flags, barely, "--confirmer", small.write(tmp_path))) == is_call
