# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Kokoro's and Piper's voices, which call out far more naturally than espeak-ng's and Flite's."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from .. import RATE, Floats, Random, TrainingError
from .languages import ipa_of

KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
KOKORO_RATE = 24000
STYLE_SIZE = 256
CALLED, HURRIED = (0.85, 1.1), (1.2, 1.7)  # the lowest and the highest speed
# A voice's file starts with a letter for its language.
KOKORO_LETTERS = {"en": "ab", "es": "e", "fr": "f", "it": "i", "pt": "p"}
# espeak-ng's IPA, and what Kokoro has for it.
LETTERS = {
    "eɪ": "A", "aɪ": "I", "aʊ": "W", "ɔɪ": "Y", "oʊ": "O", "əʊ": "Q", "dʒ": "ʤ", "tʃ": "ʧ",
}  # fmt: skip
ENGLISH_LETTERS = {"ɚ": "əɹ", "ɾ": "T", "r": "ɹ"}

PIPER = "rhasspy/piper-voices"
PIPER_VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")


def _download(repository: str, name: str) -> Path:
    import huggingface_hub

    try:
        return Path(huggingface_hub.hf_hub_download(repository, name))
    except OSError as error:
        raise TrainingError(f"{repository} cannot be downloaded: {error}") from error


def _network(repository: str, name: str) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(_download(repository, name), options)


def _sounds(phrases: list[str], accent: str, rng: Random) -> str:
    return " ".join(ipa_of(phrase, accent) + rng.choice([*"..!?"]) for phrase in phrases)


def find_kokoro_voices(folder: Path) -> list[Path]:
    return sorted(folder.rglob("[a-z][fm]_*.bin"))


class Kokoro:
    def __init__(self, voices: list[Path]) -> None:
        self._network = _network(KOKORO, "onnx/model.onnx")
        tokens = json.loads(_download(KOKORO, "tokenizer.json").read_bytes())
        self._tokens = tokens["model"]["vocab"]
        self._voices = voices

    def native_voices(self, language: str) -> list[Path]:
        return [voice for voice in self._voices if voice.name[0] in KOKORO_LETTERS[language]]

    def say(
        self, phrases: list[str], language: str, rng: Random, pace: tuple[float, float] = CALLED
    ) -> Floats:
        """In a blend of a native voice and any other, with a pause after each phrase."""
        native = self.native_voices(language)
        first, second = (each[rng.integers(len(each))] for each in (native, self._voices))
        accent = {"a": "en-us", "b": "en-gb"}.get(first.name[0], language)
        sounds = _sounds(phrases, accent, rng)
        for written, letter in (LETTERS | (ENGLISH_LETTERS if language == "en" else {})).items():
            sounds = sounds.replace(written, letter)
        tokens = [self._tokens[letter] for letter in sounds if letter in self._tokens]
        # A short text's style gives the slow speech of a call.
        row, share = rng.integers(8, 40), rng.uniform(-0.2, 0.6)
        styles = [np.fromfile(path, np.float32).reshape(-1, STYLE_SIZE) for path in (first, second)]
        inputs = {
            "input_ids": np.array([[0, *tokens, 0]]),
            "style": ((1 - share) * styles[0][row] + share * styles[1][row])[None].astype("f"),
            "speed": np.array([rng.uniform(*pace)], np.float32),
        }
        return np.asarray(soxr.resample(self._network.run(None, inputs)[0][0], KOKORO_RATE, RATE))


class Piper:
    def __init__(self, voice: str) -> None:
        path = f"en/{voice.replace('-', '/')}/{voice}.onnx"
        self._network = _network(PIPER, path)
        self._config = json.loads(_download(PIPER, f"{path}.json").read_bytes())

    def say(self, phrase: str, rng: Random) -> Floats:
        numbers = self._config["phoneme_id_map"]
        sounds = _sounds([phrase], self._config["espeak"]["voice"], rng)
        spaced = "_".join(["^", *(letter for letter in sounds if letter in numbers), "$"])
        inputs = {
            "input": np.array([[numbers[letter][0] for letter in spaced]]),
            "input_lengths": np.array([len(spaced)]),
            # The noise of the sound, the length, and the noise of the lengths.
            "scales": np.array([0.667, rng.uniform(0.9, 1.3), rng.uniform(0.3, 0.8)], np.float32),
        }
        audio = self._network.run(None, inputs)[0].ravel()
        return np.pad(soxr.resample(audio, self._config["audio"]["sample_rate"], RATE), RATE // 10)
