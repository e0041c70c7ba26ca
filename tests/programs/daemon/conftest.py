# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Fixtures for the tests of kwsd."""

import pytest

from .clips import clip, sure_words
from .rig import Rig


@pytest.fixture
def rig():
    with Rig() as made:
        yield made


@pytest.fixture
def microphone(rig):
    """The default device: 16 kHz mono S16."""
    return rig.plug_in()


@pytest.fixture
def client(rig, microphone):
    """Of a kwsd that listens to `microphone`, and that must exit cleanly afterwards."""
    yield rig.start()
    rig.stop()


@pytest.fixture
def word():
    return sure_words()[0]


@pytest.fixture
def spoken(word):
    """A clip that gives exactly one event."""
    return clip(word)
