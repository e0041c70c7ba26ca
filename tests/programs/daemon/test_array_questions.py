# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What a scripted confirmer is asked on an array, and while the device talks."""

import shutil
import sys

import numpy as np
import pytest
from support import BUILD, RATE

from .clips import LIGHTS, MUSIC, detect, hiss, said, sentence
from .waiting import wait_for

YES, NO = 20, -20
SCRIPT = """#!{python}
import pathlib, socket, struct, sys, time
parent, folder = socket.socket(fileno=0), pathlib.Path(sys.argv[-1])
parent.send(struct.pack("Iid1024s", 2, 0, 0, b"script"))
for number, score in enumerate({scores}):
    request = parent.recv(200000) or sys.exit()
    (folder / f"question{{number}}").write_bytes(request[514:])
    while (folder / "hold").exists():
        time.sleep(0.005)
    parent.send(struct.pack("Iid1024s", 2, 0, score, b""))
"""


def start(rig, scores, settings=""):
    """kwsd runs the confirmer that lies beside it. Every match is doubtful at this threshold."""
    script = rig.folder / "kwsd-confirmer"
    script.write_text(SCRIPT.format(python=sys.executable, scores=scores + [NO] * 99))
    script.chmod(0o755)
    (event,) = detect(sentence(LIGHTS), "--keyword", LIGHTS, "--confirmer", "none")
    config = f"keywords = {LIGHTS}\nthreshold = {event['confidence'] + 0.01}\n{settings}"
    program = shutil.copy(BUILD / "kwsd", rig.folder)
    client = rig.start("--confirmer", rig.folder, config=config, program=program)
    wait_for(lambda: client.call("GetConfirmer")[0] == "ready", "the confirmer")
    return client


def questions(rig):
    return [np.fromfile(path, "<i2") / 32768 for path in sorted(rig.folder.glob("question*"))]


@pytest.mark.parametrize("scores", [[YES], [NO, NO, YES]])
def test_channels_are_asked_about_only_until_one_is_confirmed(rig, scores):
    microphone = rig.plug_in(channels=4)
    client = start(rig, [*scores, YES])
    phrase = sentence(LIGHTS)[: -RATE // 2]
    frames = np.stack([phrase + hiss(9, 3e-5, seed=n)[: len(phrase)] for n in range(4)], 1)
    (rig.folder / "hold").touch()
    microphone.play(frames)
    client.counters()
    (rig.folder / "hold").unlink()
    wait_for(lambda: client.counters()["events"] == 1, "the first event")

    # Answers come in order, so this one shows that no question about the first word is left.
    microphone.play(frames)
    wait_for(lambda: client.counters()["events"] == 2, "the second event")
    assert len(questions(rig)) == len(scores) + 1


def test_it_hears_the_person_without_the_echo_and_never_the_device(rig):
    microphone = rig.plug_in(channels=2)
    client = start(rig, [YES] * 9, "reference-channel = 2")
    played = np.concatenate([sentence(LIGHTS), np.resize(said(MUSIC), 12 * RATE)])
    person = np.pad(sentence(LIGHTS) / 2, (len(played) - len(sentence(LIGHTS)), 0))
    echo = np.pad(played, (500, 0))[:-500]
    microphone.play(np.stack([echo + person, played], 1))

    wait_for(lambda: client.counters()["events"] == 1, "the event")
    (sound,) = questions(rig)
    assert np.sum(sound**2) == pytest.approx(np.sum(person**2), rel=0.3)
