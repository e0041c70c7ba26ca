# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What listening costs, counted and not timed."""

import os
import time
from pathlib import Path

import numpy as np
import pytest
import results
from confirming import small
from support import BUILD, RATE, resample, speech

from .clips import LIGHTS, MUSIC, copy_model, hiss, sentence
from .waiting import wait_for

TALK = "the quick brown fox jumps over the lazy dog"


in_each_form = pytest.mark.parametrize(
    "form", [{}, {"rate": 48000, "channels": 2, "format": "S32_LE"}], ids=["plain", "48k"]
)


def as_flags(models):
    return [word for model in models for word in ("--model", model)]


@pytest.fixture
def one_model():
    return []


@pytest.fixture
def gated_model(frozen_apum):
    return ["--model", frozen_apum, "--verifier", "commands"]


@pytest.fixture
def five_windowed(rig):
    copies = [copy_model(rig.folder / name) for name in "abc"]
    return as_flags(["commands", "wake-words", *copies])


@pytest.fixture
def five_mixed(shared):
    manifests = sorted((shared / "data/micro-wake-word").glob("**/*.json"))
    assert len(manifests) >= 4
    return as_flags(["commands", *manifests[:4]])


def private_dirty_bytes(rig, name):
    # Pages of a program that was just built count as dirty until they are on the disk.
    for path in (BUILD / "kwsd", BUILD / "tests/programs/libmicrophone.so"):
        with path.open("rb") as file:
            os.fsync(file.fileno())
    dirty = rig.process_figure("smaps_rollup", "Private_Dirty")
    results.report(f"dirty_{name}_mb", round(dirty * 1.024e-3, 1))
    return dirty * 1024


def talk(microphone):
    samples = speech(TALK, rate=microphone.rate)
    return np.repeat(samples[:, None], microphone.channels, axis=1)


@in_each_form
@pytest.mark.parametrize(
    ("models", "megabytes"),
    [("one_model", 2), ("gated_model", 2), ("five_windowed", 3), ("five_mixed", 3)],
)
def test_private_dirty_memory(request, rig, form, models, megabytes):
    flags = request.getfixturevalue(models)
    microphone = rig.plug_in(**form)
    client = rig.start(*flags)
    for _ in range(3):
        microphone.play(talk(microphone))
        client.call("Reload")
    microphone.play(talk(microphone))
    rig.status()

    assert private_dirty_bytes(rig, f"{models}_{microphone.rate}") <= megabytes * 1_000_000


@pytest.mark.parametrize(
    ("others", "limit"),
    [("", 4_000_000), ("model = commands", 4_000_000), ("model = commands, wake-words", 4 << 20)],
)
def test_private_dirty_memory_with_a_hundred_phrases(rig, others, limit):
    microphone = rig.plug_in(rate=48000, channels=2, format="S32_LE")
    small.write(rig.folder / "whisper")
    phrases = ", ".join(f"open door {number}" for number in range(98))
    client = rig.start(config=f"keywords = {LIGHTS}, {phrases}\nconfirmer = whisper\n{others}")
    client.call("AddKeyword", "s", MUSIC)
    for text in (LIGHTS, MUSIC, LIGHTS):
        client.call("Reload")
        microphone.play(np.repeat(resample(sentence(text), RATE, 48000)[:, None], 2, axis=1))
    wait_for(lambda: rig.status()["confirmer"] == "ready")

    assert private_dirty_bytes(rig, f"phrases_{len(others.split()[2:])}_models") <= limit


@in_each_form
@pytest.mark.parametrize("models", ["five_windowed", "five_mixed"])
def test_listening_allocates_nothing(request, rig, form, models):
    flags = [*request.getfixturevalue(models), "--verifier", "commands"]
    counter = rig.folder / "allocations"
    counter.write_bytes(bytes(8))
    microphone = rig.plug_in(**form)
    environment = {
        **rig.environment,
        "LD_PRELOAD": str(BUILD / "tests/programs/libcount-allocations.so"),
        "ALLOCATION_COUNT": str(counter),
    }
    # sd-bus allocates each message that it sends, so no keyword may fire.
    client = rig.start(*flags, config="threshold = 1", env=environment)
    stream = rig.enter_context(client.open_audio()[0])

    def listen(turns):
        for _ in range(turns):
            for part in np.array_split(talk(microphone), 3):
                microphone.play(part)
                assert stream.recv(1 << 20)
        return int.from_bytes(counter.read_bytes(), "little")

    warm = listen(2)
    assert listen(4) == warm > 0
    assert client.counters()["cpu_windows"] > 200
    assert listen(0) > warm, "the counter sees a bus call's allocations"


def test_each_of_its_two_threads_wakes_once_for_each_tenth_of_a_second(rig, client, microphone):
    def wake_ups():
        wait_for(lambda: "(sleeping)" in Path(f"/proc/{rig.daemon.pid}/status").read_text())
        return rig.thread_figure("voluntary_ctxt_switches")

    def in_thirty_periods():
        with microphone.undisturbed():
            before = wake_ups()
            for period in np.split(np.resize(speech(TALK), 30 * 1600), 30):
                microphone.send(period)
                time.sleep(0.1)
            microphone.drain()
            count = wake_ups() - before
        print(f"{count} wake-ups for 30 periods")
        return count

    microphone.play(hiss(1.5))
    # A busy kernel adds a sleep of its own now and then, but kwsd's would show in every round.
    assert any(0 < in_thirty_periods() <= 2 * 30 for _ in range(3))

    client.call("Pause")
    before = wake_ups()
    time.sleep(0.5)
    assert wake_ups() == before
