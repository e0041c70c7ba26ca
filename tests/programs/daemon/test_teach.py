# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Teaching by speaking, and taught words in kwsd."""

import subprocess

import numpy as np
import pytest
from support import RATE
from teaching import PACES, say, spaced, teach

from .waiting import DEADLINE

NAME, WORDS = "oye cocina", "oh yay coseena"


def start_teaching(rig, *flags):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return rig.spawn("kwsctl", "teach", *flags, NAME, text=True, **pipes)


def answer(teaching, microphone, takes):
    """Says each take when it is asked for, and returns all that was printed."""
    lines = []
    for take in takes:
        for line in teaching.stdout:
            lines.append(line)
            if line.startswith("Say "):
                break
        microphone.send(spaced([take], 1))
    return "".join(lines) + teaching.stdout.read()


def test_a_word_is_taught_through_kwsd_and_then_heard_by_it(rig, microphone, client):
    teaching = start_teaching(rig)
    shown = answer(teaching, microphone, [say(WORDS, pace) for pace in PACES])
    assert teaching.wait(DEADLINE) == 0, shown
    assert (shown.count("Take "), microphone.connections) == (3, 1)

    rig.config.write_text(f"model = {NAME}\n")
    client.call("Reload")
    microphone.play(spaced([say(WORDS, 1.05)], 1.5))
    assert client.take_words() == [NAME]


def test_without_kwsd_it_takes_the_microphone_and_asks_again_for_bad_takes(rig, microphone):
    first, second, third = (say(WORDS, pace) for pace in PACES)
    teaching = start_teaching(rig, "--output", rig.folder / "word")
    takes = [first, np.clip(second * 30, -1, 1), say("something else"), second, third]
    shown = answer(teaching, microphone, takes)
    assert teaching.wait(DEADLINE) == 0, shown
    refused = [line for line in shown.splitlines() if "refused" in line]
    assert ["take 2" in refused[0], "clipped" in refused[0]] == [True, True]
    assert ["take 3" in refused[1], "unlike" in refused[1]] == [True, True]
    assert rig.kwsctl("model", "info", rig.folder / "word").stdout.count(b"of voice 1") == 3


def test_a_silent_microphone_is_given_up(rig, microphone):
    teaching = start_teaching(rig, "--device", "default")
    assert "silent" in answer(teaching, microphone, [np.zeros(8 * RATE)])
    assert teaching.wait(DEADLINE) == 1
    assert list(rig.folder.rglob("*.taught")) == []


@pytest.mark.parametrize(
    ("flags", "cause"), [((), "cannot open the microphone"), (("--bus=user",), "not running")]
)
def test_with_nothing_to_listen_through_it_says_so(rig, flags, cause):
    assert cause in rig.kwsctl("teach", *flags, NAME, status=1).stderr.decode()


def test_a_reload_follows_a_word_that_was_taught_again(rig, microphone):
    client = rig.start(config=f"model = {teach(rig.folder, NAME, WORDS)}\nkeywords = stop timer")
    spoken = spaced([say(WORDS), say("stop timer"), say("hola horno")], 1.5)
    microphone.play(spoken)
    assert client.take_words() == [NAME, "stop timer"]
    teach(rig.folder, NAME, "hola horno")
    client.call("Reload")
    microphone.play(spoken)
    assert client.take_words() == ["stop timer", NAME]
    rig.stop()
