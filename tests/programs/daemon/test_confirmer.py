# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsd with a confirmer that works, and with one that is absent, slow, dead or damaged."""

import ctypes
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from confirming import small

from .clips import LIGHTS, detect, essence, sentence
from .waiting import wait_for

PTRACE_SEIZE = 0x4206


@pytest.fixture
def model(rig):
    return small.write(rig.folder / "whisper")


@pytest.fixture(scope="module")
def doubtful():
    """A threshold that the phrase passes so narrowly that the confirmer is asked."""
    (event,) = detect(sentence(LIGHTS), "--keyword", LIGHTS, "--confirmer", "none")
    return event["confidence"] - 0.015


@pytest.fixture
def confirmed(rig, microphone, model, doubtful):
    client = rig.start("--keyword", LIGHTS, "--confirmer", model, config=f"threshold={doubtful}")
    wait_for_confirmer(client, "ready")
    yield client
    processes = children(rig)
    rig.stop()
    assert not any(Path(f"/proc/{pid}").exists() for pid in processes)


def children(rig):
    pid = rig.daemon.pid
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def wait_for_confirmer(client, state):
    wait_for(lambda: client.call("GetConfirmer")[0] == state, f"a confirmer that is {state}")


def freeze(rig):
    (pid,) = children(rig)
    os.kill(pid, signal.SIGSTOP)
    wait_for(lambda: "(stopped)" in Path(f"/proc/{pid}/status").read_text())
    return pid


def test_answers_count_as_they_do_in_detect(rig, microphone, model):
    flags = ["--keyword", LIGHTS, "--confirmer"]
    (alone,) = detect(sentence(LIGHTS), *flags, "none")
    threshold = alone["confidence"] - 1e-4
    expected = essence(detect(sentence(LIGHTS), *flags, model, f"--threshold={threshold}"))
    assert expected != essence([alone])

    client = rig.start(*flags, model, config=f"threshold = {threshold}")
    wait_for_confirmer(client, "ready")
    client.call("Pause")
    microphone.filler = None
    client.call("Resume")
    microphone.play(sentence(LIGHTS))
    (pid,) = children(rig)
    client.counters()
    wait_for(lambda: "(sleeping)" in Path(f"/proc/{pid}/status").read_text())
    client.counters()
    assert [e[:2] for e in essence(client.take_events())] == [e[:2] for e in expected]


def test_it_runs_only_while_there_is_something_to_confirm(rig, microphone, model):
    client = rig.start(config="confirmer = whisper")
    assert (client.call("GetConfirmer"), children(rig)) == (("idle", ""), [])
    client.call("AddKeyword", "s", LIGHTS)
    wait_for_confirmer(client, "ready")
    running = children(rig)
    assert str(model) in rig.kwsctl("status").stdout.decode()

    rig.config.write_text("confirmer = whisper\nmodel = wake-words")
    client.call("Reload")
    assert children(rig) == running != []
    client.call("RemoveKeyword", "s", LIGHTS)
    assert (client.call("GetConfirmer")[0], children(rig)) == ("ready", running)
    rig.config.write_text("confirmer = whisper")
    client.call("Reload")
    assert client.call("GetConfirmer")[0] == "idle"
    wait_for(lambda: children(rig) == [], "the confirmer's end")

    rig.config.write_text(f"confirmer = None\nkeyword = {LIGHTS}")
    client.call("Reload")
    assert (client.call("GetConfirmer")[0], children(rig)) == ("off", [])


def test_one_that_is_slow_to_end_does_not_hold_up_the_daemon(rig, microphone, model):
    client = rig.start("--confirmer", model)
    client.call("AddKeyword", "s", LIGHTS)
    wait_for_confirmer(client, "ready")
    (pid,) = children(rig)
    # A parent learns of a traced process's end only after its tracer has.
    assert ctypes.CDLL(None).ptrace(PTRACE_SEIZE, pid, None, None) == 0
    try:
        client.call("RemoveKeyword", "s", LIGHTS)
        assert (client.call("GetConfirmer")[0], children(rig)) == ("idle", [pid])
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    wait_for(lambda: children(rig) == [], "the confirmer's end")


def test_a_download_is_found_without_a_restart(rig, microphone, model):
    client = rig.start("--keyword", LIGHTS)
    assert b"absent (no model is installed" in rig.kwsctl("status").stdout
    (rig.folder / "share/kwsd").mkdir(parents=True)
    (rig.folder / "share/kwsd/confirmer").symlink_to(model)
    wait_for_confirmer(client, "ready")


def test_a_slow_one_costs_no_word_and_no_audio(rig, microphone, confirmed):
    pid, log = freeze(rig), rig.log()
    # More than its queue holds.
    microphone.play(np.tile(sentence(LIGHTS), 20))
    wait_for(lambda: confirmed.counters()["events"] == 20)

    status = rig.status()
    assert (status["confirmer"], status["counters"]["lost_samples"]) == ("slow", 0)
    assert any("is slow, so the models decide alone" in w for w in status["warnings"])
    assert rig.log() == log, "the log would tell when someone spoke"
    os.kill(pid, signal.SIGCONT)
    wait_for(lambda: microphone.play(sentence(LIGHTS)) and rig.status()["confirmer"] == "ready")


def test_a_dead_one_costs_no_word_and_returns(rig, microphone, confirmed):
    pid = freeze(rig)
    microphone.play(sentence(LIGHTS))
    confirmed.counters()
    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: "confirmer failed: kwsd-confirmer has ended" in rig.log())
    assert confirmed.take_words() == [LIGHTS]
    wait_for_confirmer(confirmed, "ready")


def test_it_goes_on_when_its_weights_are_overwritten(rig, microphone, model, confirmed):
    path = model / "model.safetensors"
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
    microphone.play(sentence(LIGHTS))
    wait_for(lambda: confirmed.counters()["scored_matches"] == 1)
    assert confirmed.call("GetConfirmer")[0] == "ready"
    assert b"Matches:   1 scored by the confirmer, 0 judged" in rig.kwsctl("status").stdout


def test_a_word_that_waits_outlives_a_reload_but_not_a_pause(rig, microphone, confirmed):
    freeze(rig)
    microphone.play(sentence(LIGHTS))
    rig.config.write_text(rig.config.read_text() + "\nmodel = phonemes, wake-words")
    confirmed.call("Reload")
    assert confirmed.take_words() == [LIGHTS]

    microphone.play(sentence(LIGHTS))
    confirmed.call("Pause")
    before = confirmed.counters()["events"]
    # Without a confirmer, whatever still waited would be published.
    rig.config.write_text(rig.config.read_text().replace("wake-words", "commands"))
    confirmed.call("Reload")
    assert confirmed.counters()["events"] == before


def test_a_damaged_model_is_named_and_the_first_stage_goes_on(rig, microphone, model):
    os.truncate(model / "model.safetensors", 1000)
    client = rig.start("--keyword", LIGHTS, "--confirmer", model)
    wait_for(lambda: any("model.safetensors" in w for w in rig.status()["warnings"]))
    microphone.play(sentence(LIGHTS))
    wait_for(lambda: client.take_words() == [LIGHTS])
    assert rig.log().count("model.safetensors") == 1
