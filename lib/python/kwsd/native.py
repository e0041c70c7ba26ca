# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The declarations of kws.h, files.h and inbox.h. ctypes releases the GIL during each call."""

import ctypes
import functools
import json
import os
import weakref
from contextlib import ExitStack
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from .event import Event

#: Where the library and kwsd-confirmer lie. In a checkout, set it to build/lib/python before use.
FOLDER = Path(__file__).parent


class Error(OSError):
    """What libkws or the daemon has refused. Its text names the thing and the cause."""

    def __str__(self) -> str:
        return str(self.strerror)


class CError(ctypes.Structure):
    _fields_ = (("code", c_int), ("message", ctypes.c_char * 1020))


class CConfirmerStatus(ctypes.Structure):
    _fields_ = (("state", c_int), ("state_name", c_char_p), ("detail", c_char_p))


class CRating(ctypes.Structure):
    _fields_ = (
        ("keyword", c_char_p),
        ("phonemes", POINTER(c_char_p)),
        ("quality", c_char_p),
        ("advice", c_char_p),
        ("threshold", c_double),
        ("false_an_hour", c_double),
        ("said_an_hour", c_uint),
    )


PACE_RECORDED = 0
# enum kws_sample_format in its order, and the bytes of a sample.
FORMATS = {
    **{"S16_LE": 2, "S16_BE": 2, "S24_LE": 4, "S24_BE": 4, "S24_3LE": 3, "S24_3BE": 3},
    **{"S32_LE": 4, "S32_BE": 4, "FLOAT_LE": 4, "FLOAT_BE": 4, "S8": 1, "U8": 1},
}

_ERROR = POINTER(CError)
# The result, and then the arguments. An object is a void pointer.
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "kws_conditioner_feed": (None, c_void_p, c_void_p, c_size_t),
    "kws_conditioner_flush": (None, c_void_p),
    "kws_conditioner_free": (None, c_void_p),
    "kws_config_free": (None, c_void_p),
    "kws_config_new": (c_void_p, _ERROR),
    "kws_config_read": (c_int, c_void_p, c_char_p, _ERROR),
    "kws_config_set": (c_int, c_void_p, c_char_p, c_char_p, _ERROR),
    "kws_detector_add_phrase": (c_int, c_void_p, c_char_p, _ERROR),
    "kws_detector_check_keyword": (c_int, c_void_p, c_char_p, _ERROR),
    "kws_detector_feed": (None, c_void_p, c_void_p, c_size_t),
    "kws_detector_finish": (None, c_void_p),
    "kws_detector_free": (None, c_void_p),
    "kws_detector_get_keyword": (c_char_p, c_void_p, c_uint),
    "kws_detector_new": (c_void_p, c_void_p, c_void_p, c_void_p, c_void_p, _ERROR),
    "kws_detector_remove_phrase": (c_int, c_void_p, c_char_p, _ERROR),
    "kws_detector_replay": (c_int, c_void_p, c_uint, c_void_p, c_void_p, c_size_t, _ERROR),
    "kws_detector_restart": (None, c_void_p, c_uint64),
    "kws_detector_set_debounce": (c_int, c_void_p, c_uint, _ERROR),
    "kws_detector_set_observer": (None, c_void_p, c_void_p, c_void_p),
    "kws_detector_set_threshold": (c_int, c_void_p, c_char_p, c_double, _ERROR),
    "kws_frontend_compute": (None, c_void_p, c_void_p, c_uint64, c_void_p),
    "kws_frontend_free": (None, c_void_p),
    "kws_frontend_get_size": (c_size_t, c_void_p),
    "kws_frontend_new": (c_void_p, c_char_p, _ERROR),
    "kws_get_version": (c_char_p,),
    "kws_model_free": (None, c_void_p),
    "kws_model_get_class_count": (c_uint, c_void_p),
    "kws_model_get_frontend": (c_char_p, c_void_p),
    "kws_model_open": (c_void_p, c_char_p, _ERROR),
    "kws_network_free": (None, c_void_p),
    "kws_network_new": (c_void_p, c_void_p, _ERROR),
    "kws_network_run": (c_uint, c_void_p, c_void_p, c_void_p),
    "kws_rating_free": (None, c_void_p),
    "kws_runtime_dispatch": (None, c_void_p),
    "kws_runtime_free": (None, c_void_p),
    "kws_runtime_get_confirmer": (POINTER(CConfirmerStatus), c_void_p),
    "kws_runtime_new": (c_void_p, c_void_p, c_int, _ERROR),
    "kws_runtime_new_conditioner": (c_void_p, c_void_p, c_void_p, c_int, c_uint, c_uint, _ERROR),
    "kws_runtime_new_detector": (c_void_p, c_void_p, c_void_p, c_void_p, _ERROR),
    "kws_runtime_rate_phrase": (c_void_p, c_void_p, c_char_p, _ERROR),
    "kwsd_file_feed": (c_int, c_void_p, _ERROR),
    "kwsd_file_free": (None, c_void_p),
    "kwsd_file_new": (c_void_p, c_void_p, c_void_p, c_char_p, _ERROR),
    "kwsd_inbox_clear": (None, c_void_p),
    "kwsd_inbox_free": (None, c_void_p),
    "kwsd_inbox_new": (c_void_p, _ERROR),
    "kwsd_inbox_read": (c_void_p, c_void_p, POINTER(c_size_t), _ERROR),
}


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(FOLDER / "libkws-python.so"))
    for name, (result, *arguments) in _FUNCTIONS.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def encode(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} has a null character")
    return encoded


def call(name: str, *arguments: object) -> int:
    """Call a function whose last argument is its error, and raise that."""
    error, function = CError(), getattr(library(), name)
    result: int | None = function(*arguments, error)
    if result is None or (function.restype is c_int and result < 0):
        raise Error(error.code, error.message.decode())
    return result


class Owner:
    """Holds objects of libkws, and frees them, the latest first, when it is closed or collected."""

    def __init__(self) -> None:
        self._objects = ExitStack()
        self._release = weakref.finalize(self, self._objects.close)
        # At the program's end, a daemon thread may still be in libkws.
        self._release.atexit = False

    def _new(self, constructor: str, destructor: str, *arguments: object) -> int:
        handle = call(constructor, *arguments)
        self._objects.callback(getattr(library(), destructor), handle)
        return handle


class Inbox(Owner):
    """What a detector has reported. Its `handle` is the userdata of `on_event` or `on_scores`."""

    def __init__(self) -> None:
        super().__init__()
        self.handle = self._new("kwsd_inbox_new", "kwsd_inbox_free")
        self.on_event = library().kwsd_inbox_add_event
        self.on_scores = library().kwsd_inbox_add_scores

    def take(self) -> bytes:
        size = c_size_t()
        content = ctypes.string_at(call("kwsd_inbox_read", self.handle, size), size.value)
        library().kwsd_inbox_clear(self.handle)
        return content

    def take_events(self, file: str | None = None) -> list[Event]:
        return [Event(**json.loads(line) | {"file": file}) for line in self.take().splitlines()]
