# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Waiting for a condition, on a machine that may be very busy."""

import time

DEADLINE = 60


def wait_for(condition, what="the condition"):
    """The condition's first true value."""
    deadline = time.monotonic() + DEADLINE
    pause = 0.002
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(pause)
        pause = min(pause * 2, 0.05)
    return value
