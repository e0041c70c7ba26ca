# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Pauses, gaps and reopens: a word at the edge is heard, and nothing is heard across it."""

import errno
import signal

import numpy as np
import pytest
from support import RATE

from .clips import STEP, bare, detect, hiss, silence
from .waiting import wait_for


def pause_and_resume(rig, microphone):
    rig.client.call("Pause")
    rig.client.call("Resume")


def overrun(rig, microphone):
    microphone.inject(errno.EPIPE)


def unplug(rig, microphone):
    microphone.break_off(errno.ENODEV)


def change_models(rig, microphone):
    rig.config.write_text("" if rig.config.read_text() else "model = commands, wake-words")
    rig.client.call("Reload")


@pytest.mark.parametrize("edge", [pause_and_resume, overrun, unplug, change_models])
def test_a_word_straight_after_an_edge_is_heard(rig, client, microphone, word, edge):
    microphone.filler = None
    microphone.play(hiss(1.5))
    edge(rig, microphone)
    microphone.play(np.concatenate([bare(word), silence(1)]))
    assert client.take_words() == [word]


@pytest.mark.parametrize("edge", [overrun, unplug, change_models])
def test_a_word_straight_before_an_edge_is_heard_once(rig, client, microphone, word, edge):
    microphone.filler = None
    microphone.play(np.concatenate([silence(1), bare(word)]))
    assert client.take_words() == []
    edge(rig, microphone)
    microphone.play(silence(2))
    (event,) = client.take_events()
    assert event["keyword"] == word
    assert event["sample"] <= RATE + len(bare(word))


@pytest.mark.parametrize("edge", [pause_and_resume, overrun, unplug])
def test_no_audio_from_before_an_edge_is_used_after_it(rig, client, microphone, word, edge):
    microphone.filler = None
    first, second = np.array_split(bare(word), 2)
    microphone.play(np.concatenate([silence(1), first]))
    edge(rig, microphone)
    microphone.play(silence(0.01))
    gap = client.counters()["samples"] - RATE // 100
    client.take_events()
    rest = np.concatenate([second, silence(2)])
    microphone.play(rest)

    alone = detect(np.concatenate([silence(0.01), rest]))
    assert [(e["keyword"], e["sample"] - gap) for e in client.take_events()] == [
        (e["keyword"], e["sample"]) for e in alone
    ]


@pytest.mark.parametrize("just_after", [False, True])
def test_a_pause_leaves_no_stale_audio(client, microphone, word, spoken, just_after):
    cut = detect(spoken)[0]["sample"] - STEP * (not just_after)
    with microphone.undisturbed():
        microphone.play(spoken[:cut])
        client.call("Pause")
    assert client.take_words() == [word] * just_after
    client.call("Resume")
    microphone.play(spoken[cut:])
    assert client.take_words() == []


def test_a_hundred_pauses_each_free_the_device(rig, client, microphone, word, spoken):
    for toggle in range(100):
        with microphone.undisturbed():
            microphone.play(bare(word)[: 2 * STEP])
            client.call("Pause")
        assert not microphone.is_open()
        client.call("Resume")
        if toggle == 10:
            footprint = rig.footprint()
    assert client.take_words() == []
    assert rig.footprint()[1] == footprint[1]

    microphone.play(spoken)
    assert client.take_words() == [word]


def test_edges_themselves_fire_nothing(rig, microphone):
    """tests/system/soak makes a thousand starts as well."""
    client = rig.start(config="skip-quiet = no")
    for turn, method in enumerate(["Pause", "Reload"] * 50):
        # Each reload changes the backend, and so starts a new detector.
        rig.config.write_text(f"skip-quiet = no\nbackend = {('cpu', 'auto')[turn // 2 % 2]}")
        microphone.play(hiss(0.3 + turn % 7 / 5, 10 ** -(1 + turn % 3), seed=turn))
        client.call(method)
        client.call("Resume")
    assert client.counters()["windows"] >= client.counters()["samples"] // STEP
    assert client.take_words() == []


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("variable", ["HOME", "XDG_STATE_HOME", "STATE_DIRECTORY"])
def test_a_pause_outlasts_the_daemon(rig, microphone, word, spoken, ending, variable):
    def restart():
        rig.daemon.send_signal(ending)
        wait_for(lambda: not rig.client.sees_daemon())
        return rig.start().properties()["State"]

    rig.environment[variable] = str(rig.folder / "state")
    rig.start().call("Pause")
    assert restart() == restart() == "paused"
    assert microphone.open_attempts == 1
    assert len(list(rig.folder.glob("state/**/paused"))) == 1

    rig.client.call("Resume")
    assert restart() == "listening"
    microphone.play(spoken)
    assert rig.client.take_words() == [word]


def test_a_pause_that_cannot_be_stored_holds_and_says_so(rig, microphone):
    rig.environment["XDG_STATE_HOME"] = str(rig.config)
    client = rig.start()
    client.call("Pause")
    assert not microphone.is_open()
    (warning,) = client.properties()["Warnings"]
    assert "After a restart kwsd will listen again" in warning
    client.call("Resume")
    assert client.properties()["Warnings"] == []
