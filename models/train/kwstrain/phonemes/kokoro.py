# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Kokoro's English voices, which call out far more naturally than espeak-ng's and Flite's."""

import json
import subprocess
from pathlib import Path

import numpy as np
import soxr

from .. import RATE, Floats, Random, TrainingError

MODEL = "onnx-community/Kokoro-82M-v1.0-ONNX"
VOICE_FILES = "[ab][fm]_*.bin"  # American and British
SPOKEN_RATE = 24000
STYLE_SIZE = 256
# espeak-ng's IPA, and what Kokoro has for it.
LETTERS = {
    "eɪ": "A", "aɪ": "I", "aʊ": "W", "ɔɪ": "Y", "oʊ": "O", "əʊ": "Q",  # noqa: RUF001
    "dʒ": "ʤ", "tʃ": "ʧ",
    "ɚ": "əɹ", "ɾ": "T", "r": "ɹ",
}  # fmt: skip


def find_voices(folder: Path) -> list[Path]:
    return sorted(folder.rglob(VOICE_FILES))


class Kokoro:
    def __init__(self, voices: list[Path]) -> None:
        import huggingface_hub
        import onnxruntime

        try:
            model = huggingface_hub.hf_hub_download(MODEL, "onnx/model.onnx")
            tokens = Path(huggingface_hub.hf_hub_download(MODEL, "tokenizer.json"))
        except OSError as error:
            raise TrainingError(f"{MODEL} cannot be downloaded: {error}") from error
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._network = onnxruntime.InferenceSession(model, options)
        self._tokens = json.loads(tokens.read_bytes())["model"]["vocab"]
        self._voices = voices

    def say(self, phrases: list[str], rng: Random) -> Floats:
        """In a blend of two voices, with a pause after each phrase."""
        first, second = (self._voices[n] for n in rng.integers(len(self._voices), size=2))
        accent = "en-gb" if first.name.startswith("b") else "en-us"
        command = ["espeak-ng", "-q", "--ipa", "-v", accent]
        lines = subprocess.check_output(command, input=".\n\n".join(phrases), text=True)
        sounds = " ".join(
            line.strip() + rng.choice([*"..!?"]) for line in lines.splitlines() if line
        )
        for written, letter in LETTERS.items():
            sounds = sounds.replace(written, letter)
        tokens = [self._tokens[letter] for letter in sounds if letter in self._tokens]
        # A short text's style gives the slow speech of a call.
        row, share = rng.integers(8, 40), rng.uniform(-0.2, 0.5)
        styles = [np.fromfile(path, np.float32).reshape(-1, STYLE_SIZE) for path in (first, second)]
        inputs = {
            "input_ids": np.array([[0, *tokens, 0]]),
            "style": ((1 - share) * styles[0][row] + share * styles[1][row])[None].astype("f"),
            "speed": np.array([rng.uniform(0.85, 1.1)], np.float32),
        }
        return np.asarray(soxr.resample(self._network.run(None, inputs)[0][0], SPOKEN_RATE, RATE))
