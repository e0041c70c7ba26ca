# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The product's own front ends, network and decision, so that training cannot drift from them."""

import ctypes
import functools
import os
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import BANDS, RATE, ROW_HOP, WINDOW, WINDOW_HOP, WINDOW_ROWS, Bytes, Floats, TrainingError

PROJECT = Path(__file__).resolve().parents[3]
BUILD = PROJECT / "build"


class _Error(ctypes.Structure):
    _fields_ = (("code", ctypes.c_int), ("message", ctypes.c_char * 1020))


class _Event(ctypes.Structure):
    _fields_ = (
        ("keyword", ctypes.c_char_p),
        ("confidence", ctypes.c_double),
        ("sample", ctypes.c_uint64),
    )


class _Scores(ctypes.Structure):
    _fields_ = (
        ("model", ctypes.c_uint),
        ("position", ctypes.c_uint64),
        ("values", ctypes.c_void_p),
        ("count", ctypes.c_uint),
    )


_OnEvent = ctypes.CFUNCTYPE(None, ctypes.POINTER(_Event), ctypes.c_void_p)
_OnScores = ctypes.CFUNCTYPE(None, ctypes.POINTER(_Scores), ctypes.c_void_p)


class Event(NamedTuple):
    keyword: str
    time: float
    confidence: float = 1


class Heard(NamedTuple):
    """The scores that a detector saw on one stream, a row for each of the positions."""

    positions: NDArray[np.uint64]
    scores: Bytes


@functools.cache
def library() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(BUILD / "lib" / "libkws.so"))
    except OSError as error:
        raise TrainingError(f"{error}; run make") from error


def _new(owner: object, constructor: str, destructor: str, *arguments: object) -> ctypes.c_void_p:
    """A libkws object that lives as long as `owner`."""
    function, error = getattr(library(), constructor), _Error()
    function.restype = ctypes.c_void_p
    handle = ctypes.c_void_p(function(*arguments, ctypes.byref(error)))
    if not handle:
        raise TrainingError(error.message.decode())
    weakref.finalize(owner, getattr(library(), destructor), handle)
    return handle


def _call(name: str, *arguments: object) -> None:
    error = _Error()
    if getattr(library(), name)(*arguments, ctypes.byref(error)) < 0:
        raise TrainingError(error.message.decode())


def to_pcm(audio: Floats) -> NDArray[np.int16]:
    return np.asarray(np.clip(np.rint(audio * 32768), -32768, 32767), np.int16)


class Frontend:
    def __init__(self, name: str) -> None:
        self._handle = _new(self, "kws_frontend_new", "kws_frontend_free", name.encode())
        self._size = library().kws_frontend_get_size(self._handle)

    def window(self, audio: Floats) -> Bytes:
        """The 49 rows of one second, which is padded with silence if it is short."""
        samples = to_pcm(np.pad(audio, (0, WINDOW - len(audio))))
        rows = np.empty((WINDOW_ROWS, self._size // WINDOW_ROWS), np.int8)
        library().kws_frontend_compute(
            self._handle, samples.ctypes, ctypes.c_uint64(0), rows.ctypes
        )
        return rows

    def rows(self, audio: Floats) -> Bytes:
        """A row for every 20 ms. Only for logmel, whose rows do not depend on their window."""
        starts = range(0, len(audio), WINDOW_ROWS * ROW_HOP)
        rows = np.concatenate([self.window(audio[at : at + WINDOW]) for at in starts])
        return rows[: -(-len(audio) // ROW_HOP)]


class Listener:
    """A .tflite and its card in a detector of libkws."""

    def __init__(self, content: bytes, card: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "model.tflite"
            path.write_bytes(content)
            path.with_suffix(".ini").write_text(card, encoding="utf-8")
            self._model = _new(self, "kws_model_open", "kws_model_free", os.fsencode(path))
        events = self._events = list[Event]()
        self._on_event = _OnEvent(
            lambda event, _: events.append(
                Event(event[0].keyword.decode(), event[0].sample / RATE, event[0].confidence)
            )
        )
        self._detector = _new(
            self, "kws_detector_new", "kws_detector_free", self._model, None, self._on_event, None
        )

    def add_phrase(self, phrase: str) -> None:
        _call("kws_detector_add_phrase", self._detector, phrase.encode())

    def remove_phrase(self, phrase: str) -> None:
        _call("kws_detector_remove_phrase", self._detector, phrase.encode())

    def listen(self, *audio: Floats) -> Heard:
        """Plays the audio to a detector as one stream."""
        positions, values = [], bytearray()

        def observe(scores: Any, _: object) -> None:
            positions.append(scores[0].position)
            values.extend(ctypes.string_at(scores[0].values, scores[0].count))

        observer = _OnScores(observe)
        library().kws_detector_set_observer(self._detector, observer, None)
        for samples in map(to_pcm, audio):
            library().kws_detector_feed(
                self._detector, samples.ctypes, ctypes.c_size_t(len(samples))
            )
        library().kws_detector_finish(self._detector)
        library().kws_detector_set_observer(self._detector, None, None)
        rows = np.frombuffer(values, np.int8).reshape(len(positions), -1 if positions else 0)
        return Heard(np.array(positions, np.uint64), rows)

    def decide(self, heard: Heard, threshold: float | None, debounce: int = 1) -> list[Event]:
        """The events that the stream gives with these settings, and the card's release."""
        if threshold is not None:
            _call("kws_detector_set_threshold", self._detector, None, ctypes.c_double(threshold))
        _call("kws_detector_set_debounce", self._detector, debounce)
        self._events.clear()
        count = ctypes.c_size_t(len(heard.positions))
        arrays = heard.positions.ctypes, heard.scores.ctypes
        _call("kws_detector_replay", self._detector, 0, *arrays, count)
        return list(self._events)


class Model(Listener):
    """A windowed model for the logmel front end."""

    def __init__(self, content: bytes, labels: Sequence[str], release: int = 3) -> None:
        card = f"[model]\nformat = 1\nfrontend = logmel\nlabels = {', '.join(labels)}\n"
        super().__init__(content, f"{card}release = {release}\n")
        self._classes = len(labels)
        self._network = _new(self, "kws_network_new", "kws_network_free", self._model)

    def stream(self, rows: Bytes) -> Bytes:
        """The scores of each whole window in these rows, a step apart."""
        rows = np.ascontiguousarray(rows)
        firsts = range(0, len(rows) - WINDOW_ROWS, WINDOW_HOP // ROW_HOP)
        scores = np.empty((len(firsts), self._classes), np.int8)
        run, features, output = library().kws_network_run, rows.ctypes.data, scores.ctypes.data
        run.argtypes = [ctypes.c_void_p] * 3
        for n, first in enumerate(firsts):
            run(self._network, features + first * BANDS, output + n * self._classes)
        return scores
