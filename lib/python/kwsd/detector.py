# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Keywords in files and in samples, through the runtime of libkws."""

import ctypes
import itertools
import os
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Literal, Self, TypedDict, Unpack

from . import native
from .event import RATE, Event
from .native import Error, call, encode, library

Name = str | os.PathLike[str]

_ORDER = "LE" if sys.byteorder == "little" else "BE"
_ARRAY_FORMATS = {"h": f"S16_{_ORDER}", "i": f"S32_{_ORDER}", "f": f"FLOAT_{_ORDER}", "b": "S8"}


class Settings(TypedDict, total=False):
    """The keys of kwsd.conf(5). One that is None or left out keeps its default."""

    #: A kwsd.conf to start from.
    config: Name | None
    models: Name | Iterable[Name] | None
    verifier: Name | None
    #: A Whisper model's folder, or False. The default is the downloaded one, if there is one.
    confirmer: Name | Literal[False] | None
    #: The language of the keywords.
    language: str | None
    #: A file of sentences, and the keywords after which they count.
    sentences: Name | None
    after: str | Iterable[str] | None
    threshold: float | None
    thresholds: Mapping[str, float] | None
    debounce: int | None
    release: int | None
    gain: float | None
    channel: int | None
    reference_channel: int | None
    skip_quiet: bool | None


def _as_list(items: Name | Iterable[Name] | None) -> list[Name]:
    return [items] if isinstance(items, str | os.PathLike) else list(items or ())


def _list_overrides(keywords: str | Iterable[str], settings: Settings) -> Iterator[tuple[str, Any]]:
    if (program := native.FOLDER / "kwsd-confirmer").exists():
        yield "confirmer-program", program
    for key, value in settings.items():
        if key == "confirmer" and value is False:
            yield key, "none"
        elif isinstance(value, bool):
            yield key, "yes" if value else "no"
        elif value is not None and key not in ("after", "config", "models", "thresholds"):
            yield key, value
    yield from (("model", model) for model in _as_list(settings.get("models")))
    yield from (("keyword", keyword) for keyword in _as_list(keywords))
    yield from (("after", phrase) for phrase in _as_list(settings.get("after")))
    for keyword, threshold in (settings.get("thresholds") or {}).items():
        yield "threshold", f"{keyword}={threshold}"


def _new_config(keywords: str | Iterable[str], settings: Settings) -> int:
    config = call("kws_config_new")
    with ExitStack() as failure:
        failure.callback(library().kws_config_free, config)
        if path := settings.get("config"):
            call("kws_config_read", config, encode(path))
        for key, value in _list_overrides(keywords, settings):
            text = value if isinstance(value, os.PathLike) else str(value)
            try:
                call("kws_config_set", config, encode(key), encode(text))
            except Error as error:
                raise Error(error.errno, f"{key}: {error}") from None
        failure.pop_all()
    return config


class _Listener(native.Owner):
    """A runtime with one detector, and the events that it has not handed out yet."""

    def __init__(
        self, keywords: str | Iterable[str], settings: Settings, file: str | None = None
    ) -> None:
        super().__init__()
        self._inbox, self._path = native.Inbox(), file
        config = _new_config(keywords, settings)
        self._runtime = self._new(
            "kws_runtime_new", "kws_runtime_free", config, native.PACE_RECORDED
        )
        self._detector = self._new(
            "kws_runtime_new_detector",
            "kws_detector_free",
            self._runtime,
            self._inbox.on_event,
            self._inbox.handle,
        )
        self._confirmer = library().kws_runtime_get_confirmer(self._runtime).contents
        self._has_warned = False
        try:
            call("kws_detector_check_keyword", self._detector, None)
        except Error as error:
            warnings.warn(f"Turned off: {error}", RuntimeWarning, 4)

    def _take_events(self) -> list[Event]:
        if not self._has_warned and self._confirmer.state_name == b"failed":
            self._has_warned = True
            detail = self._confirmer.detail.decode()
            warnings.warn(f"{detail}; going on without the confirmer", RuntimeWarning, 3)
        return self._inbox.take_events(self._path)


class _Recording(_Listener):
    def __init__(self, path: Name, keywords: str | Iterable[str], settings: Settings) -> None:
        super().__init__(keywords, settings, os.fsdecode(path))
        self._file = self._new(
            "kwsd_file_new", "kwsd_file_free", self._runtime, self._detector, encode(path)
        )

    def read(self) -> Iterator[Event]:
        try:
            while call("kwsd_file_feed", self._file):
                yield from self._take_events()
            yield from self._take_events()
        except Error:
            yield from self._take_events()
            raise
        finally:
            self._release()


def detect(
    path: Name, keywords: str | Iterable[str] = (), **settings: Unpack[Settings]
) -> Iterator[Event]:
    """Yield the events of a recording as they are found, as `kwsctl detect` prints them.

    WAV and FLAC are read directly, and any other format through ffmpeg. A recording that is cut
    short yields its events, and then raises `Error`.
    """
    return _Recording(path, keywords, settings).read()


class Detector(_Listener):
    """Finds keywords in a stream of samples. Its events do not depend on how the stream is cut.

    `format` is that of bytes, by ALSA's name. An array has the format of its type. Threads may
    share a detector, and different detectors run in parallel.
    """

    def __init__(
        self,
        keywords: str | Iterable[str] = (),
        *,
        rate: int = RATE,
        channels: int = 1,
        format: str = "S16_LE",
        **settings: Unpack[Settings],
    ) -> None:
        if format not in native.FORMATS:
            raise ValueError(f"{format!r} is not one of {', '.join(native.FORMATS)}")
        if not (0 < rate < 2**32 and 0 < channels < 2**32):
            raise ValueError(f"a rate of {rate} with {channels} channels is out of range")
        super().__init__(keywords, settings)
        self._lock = threading.Lock()
        self._language = settings.get("language")
        self._rate, self._channels, self._byte_format = rate, channels, format
        self._conditioners = self._objects.enter_context(ExitStack())
        self._is_streaming = False
        self._rest = b""  # of a frame that the last bytes began
        self._use_format(format)

    def _use_format(self, format: str) -> None:
        number = list(native.FORMATS).index(format)
        arguments = self._runtime, self._detector, number, self._rate, self._channels
        conditioner = call("kws_runtime_new_conditioner", *arguments)
        self._conditioners.close()
        self._conditioners.callback(library().kws_conditioner_free, conditioner)
        self._conditioner, self._format = conditioner, format

    def _check_open(self) -> None:
        if not self._release.alive:
            raise ValueError("the detector is closed")

    def _read(self, audio: Any) -> tuple[str, bytes]:
        view = memoryview(audio)
        if view.format == "d" and hasattr(audio, "astype"):
            view = memoryview(audio.astype("f"))
        if view.format == "B" and view.ndim == 1:
            return self._byte_format, view.tobytes()
        code = view.format.lstrip("@=<" if _ORDER == "LE" else "@=>")
        if code not in _ARRAY_FORMATS:
            raise TypeError("samples must be bytes, or an array of int16, int32 or floats")
        if view.ndim != 1 and (view.shape or ())[1:] != (self._channels,):
            raise ValueError(f"the shape {view.shape} is not (frames, {self._channels})")
        return _ARRAY_FORMATS[code], view.tobytes()

    def feed(self, audio: Any) -> list[Event]:
        """Take bytes or an array, and return the events that they complete.

        An array has a row for each frame, or is flat and interleaved. Floats have a full scale of
        1. The call waits while a doubtful match is confirmed.
        """
        format, data = self._read(audio)
        with self._lock:
            self._check_open()
            if format != self._format:
                if self._is_streaming:
                    raise ValueError(f"this stream is {self._format}; finish it before {format}")
                self._use_format(format)
            self._is_streaming = True
            data = self._rest + data
            count, left = divmod(len(data), native.FORMATS[format] * self._channels)
            self._rest = data[len(data) - left :]
            library().kws_conditioner_feed(self._conditioner, data, count)
            return self._take_events()

    def finish(self) -> list[Event]:
        """End the stream, and return its last events. The next stream starts at time 0."""
        with self._lock:
            self._check_open()
            library().kws_conditioner_flush(self._conditioner)
            library().kws_detector_restart(self._detector, 0)
            self._is_streaming, self._rest = False, b""
            return self._take_events()

    @property
    def keywords(self) -> list[str]:
        """Those that can fire at the present thresholds."""
        with self._lock:
            self._check_open()
            get = library().kws_detector_get_keyword
            names = (get(self._detector, index) for index in itertools.count())
            return [name.decode() for name in itertools.takewhile(bool, names)]

    def add_keyword(self, phrase: str, threshold: float | None = None) -> None:
        """Listen for a phrase from now on. One that is too short needs a threshold."""
        if self._language and not phrase.lstrip().startswith("["):
            phrase = f"[{self._language}] {phrase}"
        with self._lock, ExitStack() as failure:
            self._check_open()
            rating = _rate(self._runtime, phrase)
            name = encode(rating.keyword)
            if threshold is not None and not 0 <= threshold <= 1:
                raise ValueError(f"the threshold {threshold} is not from 0 to 1")
            call("kws_detector_add_phrase", self._detector, encode(phrase))
            failure.callback(call, "kws_detector_remove_phrase", self._detector, name)
            if threshold is not None:
                call("kws_detector_set_threshold", self._detector, name, threshold)
            call("kws_detector_check_keyword", self._detector, name)
            failure.pop_all()
            library().kws_runtime_dispatch(self._runtime)

    def remove_keyword(self, phrase: str) -> None:
        with self._lock:
            self._check_open()
            call("kws_detector_remove_phrase", self._detector, encode(phrase))

    def set_threshold(self, keyword: str | None, threshold: float) -> None:
        """Of one keyword, or with None of all. 1 turns a keyword off."""
        with self._lock:
            self._check_open()
            name = None if keyword is None else encode(keyword)
            call("kws_detector_set_threshold", self._detector, name, threshold)

    def close(self) -> None:
        """Free the models, and end the confirmer."""
        with self._lock:
            self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True, slots=True)
class Rating:
    """How a phrase is said and how well it would serve, with the fields of `kwsctl keyword`."""

    keyword: str
    phonemes: tuple[str, ...]
    quality: str
    advice: str
    threshold: float
    false_an_hour: float
    said_an_hour: int


def _rate(runtime: int, phrase: str) -> Rating:
    handle = call("kws_runtime_rate_phrase", runtime, encode(phrase))
    try:
        rating = ctypes.cast(handle, ctypes.POINTER(native.CRating)).contents
        return Rating(
            keyword=rating.keyword.decode(),
            phonemes=tuple(way.decode() for way in itertools.takewhile(bool, rating.phonemes)),
            quality=rating.quality.decode(),
            advice=rating.advice.decode(),
            threshold=rating.threshold,
            false_an_hour=rating.false_an_hour,
            said_an_hour=rating.said_an_hour,
        )
    finally:
        library().kws_rating_free(handle)


def rate_phrase(phrase: str, language: str | None = None) -> Rating:
    config = _new_config((), {"models": "phonemes", "language": language})
    runtime = call("kws_runtime_new", config, native.PACE_RECORDED)
    try:
        return _rate(runtime, phrase)
    finally:
        library().kws_runtime_free(runtime)
