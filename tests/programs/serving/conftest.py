# SPDX-License-Identifier: GPL-2.0-only OR MIT
import pytest

from .rig import Server


@pytest.fixture(scope="module")
def server():
    with Server("--model", "commands", "--model", "wake-words") as running:
        yield running
