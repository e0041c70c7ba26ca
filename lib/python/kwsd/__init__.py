# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Keyword spotting: typed phrases and wake words.

    for event in kwsd.detect("speech.wav", keywords=["hey oven"]):
        print(event.keyword, event.time)

`detect` reads a file, a `Detector` takes samples, and a `Client` or an `AsyncClient` gets the
events of the running daemon.
"""

from typing import TYPE_CHECKING, Any

from .detector import Detector, Rating, detect, rate_phrase
from .event import Event
from .native import Error, library

if TYPE_CHECKING:
    from .client import AsyncClient, Client

__all__ = ["AsyncClient", "Client", "Detector", "Error", "Event", "Rating", "detect", "rate_phrase"]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return library().kws_get_version().decode()
    # D-Bus and asyncio take longer to import than a short recording takes to search.
    if name in ("AsyncClient", "Client"):
        from . import client

        return getattr(client, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
