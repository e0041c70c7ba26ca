# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The warnings of `kwsctl status` describe the recent past, and following them helps."""

import errno
import time

import numpy as np
import pytest
from jeepney import DBusErrorResponse
from support import RATE

from .clips import hiss, silence
from .waiting import wait_for


def flicker(seconds):
    """A dead input, whose last bit still moves."""
    return np.random.default_rng(1).integers(-1, 2, seconds * RATE) / 32768


def test_dead_input_is_named_until_sound_returns(rig, client, microphone):
    microphone.play(silence(2))
    assert "muted" in rig.status()["warnings"][0]

    microphone.play(silence(60))
    status = rig.status()
    assert status["state"] == "silent"
    assert "alsamixer" in status["advice"]

    microphone.play(hiss(0.2, 0.01))
    status = rig.status()
    assert (status["state"], status["problem"], status["warnings"]) == ("listening", "", [])


def test_a_device_that_has_just_resumed_is_not_called_muted(rig, client, microphone, spoken):
    microphone.filler = None
    microphone.play(spoken)
    client.call("Pause")
    client.call("Resume")
    assert rig.status()["warnings"] == []
    microphone.play(silence(1.5))
    assert "muted" in rig.status()["warnings"][0]


@pytest.mark.parametrize(("level", "warning"), [(1e-4, "very faint"), (1, "clips")])
def test_a_warning_comes_and_goes_with_its_cause(rig, client, microphone, level, warning):
    for _ in range(2):
        microphone.play(hiss(11, level))
        (shown,) = rig.status()["warnings"]
        assert warning in shown
        microphone.play(hiss(11, 0.01))
        assert rig.status()["warnings"] == []


def test_lost_audio_is_forgotten_too(rig, client, microphone):
    with microphone.undisturbed():
        microphone.play(hiss(0.1, 0.01))
        microphone.inject(errno.EPIPE)
        time.sleep(0.5)
        microphone.play(hiss(0.1, 0.01))
    assert "overruns" in rig.status()["warnings"][0]
    microphone.play(hiss(11, 0.01))
    assert rig.status()["warnings"] == []


@pytest.mark.parametrize("gain", [0, 40])
def test_neither_a_click_nor_gain_hides_a_dead_microphone(rig, microphone, gain):
    rig.start(config=f"gain = {gain}")
    dead = flicker(3)
    dead[RATE] = 0.003 if gain else 0.3
    microphone.play(dead)
    (shown,) = rig.status()["warnings"]
    assert "very faint" in shown


@pytest.mark.parametrize(
    ("level", "gain", "cure"),
    [(1, 0, "alsamixer"), (1, -12, "alsamixer"), (1, 6, "alsamixer"), (0.05, 30, "gain")],
)
@pytest.mark.parametrize("form", [{}, {"format": "S32_LE", "rate": 48000}], ids=["plain", "48k"])
def test_clipping_is_blamed_on_what_causes_it(rig, form, level, gain, cure):
    microphone = rig.plug_in(**form)
    rig.start(config=f"gain = {gain}")
    microphone.play(hiss(3, level))
    (shown,) = rig.status()["warnings"]
    assert "clips" in shown
    assert [name for name in ("alsamixer", "gain") if name in shown] == [cure]


def test_a_problem_does_not_hide_the_warnings(rig, client, microphone):
    microphone.play(hiss(2, 1e-4))
    microphone.refuse_opens(errno.ENODEV)
    microphone.break_off(errno.ENODEV)
    status = rig.status()
    assert "No such device" in status["problem"]
    assert "very faint" in status["warnings"][0]


@pytest.mark.parametrize("speed", [0.5, 3])
def test_a_device_that_runs_at_the_wrong_rate_is_named(rig, client, microphone, speed):
    def measured():
        microphone.play_in_real_time(4.6, speed)
        return client.counters()["measured_rate"]

    assert wait_for(measured) == pytest.approx(speed * RATE, rel=0.1)
    assert any("states a rate of 16000 Hz" in warning for warning in rig.status()["warnings"])


def test_failed_reloads_leave_a_small_log(rig, client):
    rig.config.write_text("rate = fast")
    for _ in range(100):
        with pytest.raises(DBusErrorResponse):
            client.call("Reload")
    assert "reload failed" in rig.log()
    assert len(rig.log().splitlines()) < 40
