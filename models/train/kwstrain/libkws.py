# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The product's own front ends, network and decision, so that training cannot drift from them."""

import contextlib
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import BANDS, ROW_HOP, WINDOW, WINDOW_HOP, WINDOW_ROWS, Bytes, Floats, Samples, TrainingError

PROJECT = Path(__file__).resolve().parents[3]
BUILD = PROJECT / "build"

# The package of this checkout, with the library that make has built.
sys.path.insert(0, str(PROJECT / "lib/python"))
from kwsd import native, scores  # noqa: E402

native.FOLDER = BUILD / "lib/python"


class Event(NamedTuple):
    keyword: str
    time: float
    confidence: float = 1


class Heard(NamedTuple):
    """The scores that a detector saw on one stream, a row for each of the positions."""

    positions: NDArray[np.uint64]
    scores: Bytes


def library() -> object:
    try:
        return native.library()
    except OSError as error:
        raise TrainingError(f"{error}; run make") from error


@contextlib.contextmanager
def _refusals() -> Iterator[None]:
    library()
    try:
        yield
    except native.Error as error:
        raise TrainingError(str(error)) from error


def from_pcm(samples: Samples) -> Floats:
    return np.asarray(samples.astype(np.float32) * np.float32(2**-15))


def to_pcm(audio: Floats) -> Samples:
    return np.asarray(np.clip(np.rint(audio * 32768), -32768, 32767), np.int16)


class Frontend:
    def __init__(self, name: str) -> None:
        with _refusals():
            self._frontend = scores.Frontend(name)

    def window(self, audio: Floats) -> Bytes:
        """The 49 rows of one second, which is padded with silence if it is short."""
        samples = to_pcm(np.pad(audio, (0, WINDOW - len(audio))))
        features = self._frontend.compute(samples.tobytes())
        return np.frombuffer(features, np.int8).reshape(WINDOW_ROWS, -1)

    def rows(self, audio: Floats) -> Bytes:
        """A row for every 20 ms. Only for logmel, whose rows do not depend on their window."""
        starts = range(0, len(audio), WINDOW_ROWS * ROW_HOP)
        samples = np.zeros(len(audio) + WINDOW, np.int16)
        samples[: len(audio)] = to_pcm(audio)
        windows = (self._frontend.compute(samples[at : at + WINDOW].tobytes()) for at in starts)
        rows = np.frombuffer(bytearray().join(windows), np.int8).reshape(-1, BANDS)
        return rows[: -(-len(audio) // ROW_HOP)]


class Listener:
    """A .tflite and its card in a detector of libkws."""

    def __init__(self, content: bytes, card: str) -> None:
        with tempfile.TemporaryDirectory() as folder, _refusals():
            path = Path(folder) / "model.tflite"
            path.write_bytes(content)
            path.with_suffix(".ini").write_text(card, encoding="utf-8")
            self._scorer = scores.Scorer(path)

    def add_phrase(self, phrase: str) -> None:
        with _refusals():
            self._scorer.add_phrase(phrase)

    def remove_phrase(self, phrase: str) -> None:
        with _refusals():
            self._scorer.remove_phrase(phrase)

    def listen(self, *audio: Floats) -> Heard:
        """Plays the audio to a detector as one stream."""
        positions, values = self._scorer.listen(to_pcm(part).tobytes() for part in audio)
        rows = np.frombuffer(values, np.int8).reshape(len(positions), -1 if positions else 0)
        return Heard(np.array(positions, np.uint64), rows)

    def decide(self, heard: Heard, threshold: float | None, debounce: int = 1) -> list[Event]:
        """The events that the stream gives with these settings, and the card's release."""
        seen = heard.positions.tobytes(), heard.scores.tobytes()
        with _refusals():
            events = self._scorer.decide(*seen, threshold, debounce)
        return [Event(event.keyword, event.time, event.confidence) for event in events]


class Model(Listener):
    """A windowed model for the logmel front end."""

    def __init__(self, content: bytes, labels: Sequence[str], release: int = 3) -> None:
        card = f"[model]\nformat = 1\nfrontend = logmel\nlabels = {', '.join(labels)}\n"
        super().__init__(content, f"{card}release = {release}\n")
        self._classes = len(labels)

    def stream(self, rows: Bytes) -> Bytes:
        """The scores of each whole window in these rows, a step apart."""
        offsets = range(0, (len(rows) - WINDOW_ROWS) * BANDS, WINDOW_HOP // ROW_HOP * BANDS)
        values = self._scorer.run(rows.tobytes(), offsets)
        return np.frombuffer(values, np.int8).reshape(len(offsets), self._classes)
