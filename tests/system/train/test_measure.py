# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""tests/measure, on synthetic corpora in the layouts that real ones have."""

import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from support import BUILD, RATE, ROOT, said

PHRASE = "open the garage"


def write(path, audio):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, audio, RATE)


@pytest.fixture
def measure(tmp_path):
    """One take is of another word, and one transcript leaves out the phrase that was read."""
    hum = 0.1 * np.sin(2 * np.pi * 50 * np.arange(RATE) / RATE)
    write(tmp_path / "data/noise/eval.wav", hum)
    write(tmp_path / "data/rooms/eval.wav", np.array([0.5, 0]))
    write(tmp_path / "voices" / PHRASE / "said.wav", said(PHRASE))
    write(tmp_path / "voices" / PHRASE / "other.wav", said("banana"))
    for n in range(3):
        write(tmp_path / f"books/1/2/1-2-{n}.flac", np.pad(said(PHRASE), 2 * RATE))
    transcripts = f"1-2-0 {PHRASE.upper()}\n1-2-1 SOMETHING ELSE\n1-2-2 {PHRASE.upper()}\n"
    (tmp_path / "books/1/2/1-2.trans.txt").write_text(transcripts)

    def run(*options):
        command = [sys.executable, ROOT / "tests/measure/main.py", "data", "--table=words"]
        command += ["--talk=books", "--takes=voices", "--confirmer=none", f"--build={BUILD}"]
        variables = {
            "XDG_CACHE_HOME": str(tmp_path),
            "PYTHONPATH": f"{ROOT}/tests/support:{ROOT}/models/train",
        }
        settings = {"cwd": tmp_path, "env": os.environ | variables, "text": True}
        return subprocess.run([*command, *options], capture_output=True, **settings)

    return run


def test_it_counts_misses_and_false_events_and_mixes_only_once(measure):
    first, second = measure(), measure()
    assert first.returncode == 0, first.stderr
    title, noise, *_, false = first.stdout.splitlines()[2].strip("| ").split(" | ")
    assert (title, noise) == (f"{PHRASE} (voices, 2)", "50%; 0")
    assert false.endswith(" (1)")
    assert second.stdout == first.stdout
    assert "Making" in first.stderr
    assert "Making" not in second.stderr


def test_validation_does_not_fall_back_on_test_audio(measure):
    result = measure("--part=validation")
    assert result.returncode == 1
    assert "no audio named noise/train" in result.stderr
