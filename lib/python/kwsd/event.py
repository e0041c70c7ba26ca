# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What a file, a detector and the daemon all report."""

from dataclasses import dataclass, field

RATE = 16000

SlotValue = str | int | float | bool


@dataclass(frozen=True, slots=True)
class Event:
    """A keyword that was said, with the JSON fields of `kwsctl detect` and `kwsctl monitor`."""

    keyword: str
    confidence: float
    #: The point by which it had been said, in seconds and in 16 kHz samples.
    time: float
    sample: int
    #: The earliest that it can have begun, in seconds.
    start: float
    model: str
    backend: str
    #: The loudest 100 ms of the last second, in dBFS. Backend apu-listen gives neither of these.
    level: float | None
    channel: int | None
    #: Only from `detect`.
    file: str | None = None
    #: Only from the daemon: the event's number, and its time on CLOCK_MONOTONIC.
    sequence: int | None = None
    monotonic_usec: int | None = None
    #: Of a sentence, whose words are the keyword. The intent is None if it was not understood.
    intent: str | None = None
    slots: dict[str, SlotValue] | None = field(default=None, hash=False)
