# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Writes the sample of talk on which libkws tries each taught word.

It is log-mel rows and nothing else, so it serves every phoneme model. Kokoro says common words in
short pieces, so that two minutes hold many voices, and none of them is a person's.
"""

from pathlib import Path

import numpy as np

from .. import ROW_HOP, Random, TrainingError, progress
from ..files import write_atomically
from ..libkws import PROJECT, Frontend
from ..recordings import at_speech_level
from .voices import Kokoro, find_kokoro_voices

PIECES = 80
ROWS_A_PIECE = 76
LETTERS_A_PIECE = 36


def write_sample(folder: Path, output: Path, rng: Random) -> None:
    if not (voices := find_kokoro_voices(folder)):
        raise TrainingError(f"{folder}: holds none of Kokoro's voices")
    kokoro, frontend, pieces = Kokoro(voices), Frontend("logmel"), []
    lines = (PROJECT / "models/common-phrases.tsv").read_text().splitlines()
    runs, rates = zip(*(line.split("\t") for line in lines), strict=True)
    # The rare words that the list lacks are a large part of talk, so its own rarest stand in.
    odds = np.sqrt(np.array(rates, float))
    samples = (ROWS_A_PIECE + 1) * ROW_HOP
    for _ in progress("Kokoro's talk", range(PIECES)):
        text = ""
        while len(text) < LETTERS_A_PIECE:
            text += f" {rng.choice(runs, p=odds / odds.sum())}"
        audio = at_speech_level(kokoro.say([text], "en", rng))
        middle = np.resize(audio[max(len(audio) - samples, 0) // 2 :], samples)
        pieces.append(frontend.rows(middle)[:ROWS_A_PIECE])
    write_atomically(output, np.concatenate(pieces).tobytes())
