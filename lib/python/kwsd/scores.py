# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Features and scores, for training a model and for choosing its thresholds.

Samples are native 16-bit integers at 16 kHz. Features and scores are signed bytes. An object here
serves one thread at a time.
"""

import ctypes
import functools
import os
import struct
from array import array
from collections.abc import Iterable, Sequence

from . import native
from .event import RATE, Event
from .native import call, encode, library

_RUN_HEADER = struct.Struct("=QI")


def _split_scores(records: bytes) -> tuple["array[int]", bytearray]:
    positions, values, at = array("Q"), bytearray(), 0
    while at < len(records):
        position, count = _RUN_HEADER.unpack_from(records, at)
        at += _RUN_HEADER.size + count
        positions.append(position)
        values += records[at - count : at]
    return positions, values


class Frontend(native.Owner):
    """The front end mfcc, logmel or micro."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._handle = self._new("kws_frontend_new", "kws_frontend_free", encode(name))
        self.size: int = library().kws_frontend_get_size(self._handle)

    def compute(self, window: bytes) -> bytearray:
        """The features of one second."""
        if len(window) != 2 * RATE:
            raise ValueError(f"a window has {2 * RATE} bytes, not {len(window)}")
        features = ctypes.create_string_buffer(self.size)
        library().kws_frontend_compute(self._handle, window, 0, features)
        return bytearray(features)


class Scorer(native.Owner):
    """One model in a detector that has no confirmer."""

    def __init__(self, model: str | os.PathLike[str]) -> None:
        super().__init__()
        self._events = native.Inbox()
        self._model = self._new("kws_model_open", "kws_model_free", encode(model))
        self._detector = self._new(
            "kws_detector_new",
            "kws_detector_free",
            self._model,
            None,
            self._events.on_event,
            self._events.handle,
        )

    def add_phrase(self, phrase: str) -> None:
        call("kws_detector_add_phrase", self._detector, encode(phrase))

    def remove_phrase(self, phrase: str) -> None:
        call("kws_detector_remove_phrase", self._detector, encode(phrase))

    def listen(self, audio: Iterable[bytes]) -> tuple["array[int]", bytearray]:
        """The position of each run of the model on this stream, and the scores of all runs."""
        inbox = native.Inbox()
        library().kws_detector_set_observer(self._detector, inbox.on_scores, inbox.handle)
        try:
            for samples in audio:
                library().kws_detector_feed(self._detector, samples, len(samples) // 2)
        finally:
            library().kws_detector_finish(self._detector)
            library().kws_detector_set_observer(self._detector, None, None)
            self._events.take()
        return _split_scores(inbox.take())

    def decide(
        self, positions: bytes, scores: bytes, threshold: float | None, debounce: int
    ) -> list[Event]:
        """The events that the results of `listen` give with these settings."""
        count = len(positions) // 8
        if len(scores) < count * library().kws_model_get_class_count(self._model):
            raise ValueError("there are fewer scores than the positions need")
        if threshold is not None:
            call("kws_detector_set_threshold", self._detector, None, threshold)
        call("kws_detector_set_debounce", self._detector, debounce)
        call("kws_detector_replay", self._detector, 0, positions, scores, count)
        return self._events.take_events()

    @functools.cached_property
    def _network(self) -> int:
        return self._new("kws_network_new", "kws_network_free", self._model)

    @functools.cached_property
    def _window_size(self) -> int:
        return Frontend(library().kws_model_get_frontend(self._model).decode()).size

    def run(self, features: bytes, offsets: Sequence[int]) -> bytearray:
        """A windowed model's scores for the window that starts at each offset of the features."""
        if offsets and not 0 <= min(offsets) <= max(offsets) <= len(features) - self._window_size:
            raise ValueError("a window lies outside the features")
        classes = library().kws_model_get_class_count(self._model)
        scores = ctypes.create_string_buffer(classes * len(offsets))
        source = ctypes.cast(ctypes.c_char_p(features), ctypes.c_void_p).value or 0
        run, network, target = library().kws_network_run, self._network, ctypes.addressof(scores)
        for index, offset in enumerate(offsets):
            run(network, source + offset, target + index * classes)
        return bytearray(scores)
