# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The recipe in examples/, on a PipeWire whose speaker reaches its microphone through a room.

The room runs in the server's own thread, as the canceller does. So a busy machine delays both
alike, and the echo keeps its distance from what is played, as it does with a sound card. The words
are counted in recordings, since kwsd would take a server that falls behind for a faulty one.
"""

import re
import shutil

import numpy as np
import pytest
import soundfile
from daemon.clips import bare, detect, hiss, said
from daemon.rig import Rig
from daemon.waiting import DEADLINE, wait_for
from servers import QUIET, PipeWire
from support import RATE, ROOT

RECIPE = ROOT / "docs/examples/kwsd-echo-cancel.conf"
((DEVICE, NODE),) = re.findall(r"device = (pipewire:NODE=(\S+))", RECIPE.read_text())
WORD, OWN_WORD = "stop", "no"
TALK = "The weather will be mild this evening, with some rain later in the week"
TIMES = 5
ROOM = """
# The canceller needs short cycles, which PipeWire by default forbids in a virtual machine.
context.properties = { vm.overrides = { } }
context.modules = [
  { name = libpipewire-module-filter-chain, args = {
    audio.position = [ MONO ]
    filter.graph = { nodes = [ { type = builtin, name = walls, label = convolver
                                 config = { filename = "%s" } } ] }
    # In one link group, WirePlumber would take the room for a loop and leave a link out.
    capture.props = { node.name = speaker, media.class = Audio/Sink, priority.session = 1000 }
    playback.props = { node.name = echo, target.object = room, node.link-group = air }
  } }
  { name = libpipewire-module-loopback, args = {
    audio.position = [ MONO ]
    capture.props = { node.name = room, media.class = Audio/Sink }
    playback.props = { node.name = microphone, media.class = Audio/Source }
  } }
]
"""


def start_server(rig):
    """Sound arrives after 10 ms, and reverberates for another 100."""
    response = np.random.default_rng(1).normal(0, 0.01, 4800) * np.exp(-np.arange(4800) / 700)
    response[0] = 0.7
    soundfile.write(rig.folder / "room.wav", np.pad(response, (480, 0)), 48000, "FLOAT")
    (folder := rig.folder / "pipewire/pipewire.conf.d").mkdir(parents=True)
    (folder / "a-room.conf").write_text(ROOM % (rig.folder / "room.wav"))
    shutil.copy(RECIPE, folder)

    server = PipeWire(rig)
    server.channels = 1
    server.start_without_source()
    wait_for(lambda: "Found" in server.ask("pw-metadata", "-n", "default"), "WirePlumber")
    # As the recipe says, the canceller's output becomes the default one.
    for kind, name in ("sink", "kwsd-echo-cancel-output"), ("source", server.source):
        key, value = f"default.configured.audio.{kind}", f'{{"name": "{name}"}}'
        server.ask("pw-metadata", "0", key, value, "Spa:String:JSON")
    wait_for(lambda: "speaker:playback" in server.ask("pw-link", "--links"), "the recipe's links")
    return server


def repeated(text):
    """As loud as the device's talk."""
    sound = bare(text) * said(TALK).std() / bare(text).std()
    return np.pad(np.tile(np.pad(sound, (RATE, 0)), TIMES), (0, RATE))


def converse(rig, server, prompt, person):
    """The words on the bare microphone and on the recipe's, as the default output plays."""
    recorders = {}
    for source in server.source, NODE:
        path, form = rig.folder / f"{source}.wav", (f"--rate={RATE}", "--channels=1")
        recorders[path] = rig.spawn("pw-record", f"--target={source}", *form, path, **QUIET)
    player = play(rig, prompt)
    server.play(person + np.resize(hiss(5), len(person)))
    assert player.wait(DEADLINE) == 0
    for recorder in recorders.values():
        recorder.terminate()
        recorder.wait(DEADLINE)
    return [[event["keyword"] for event in detect(soundfile.read(path)[0])] for path in recorders]


def play(rig, sound):
    soundfile.write(rig.folder / "prompt.wav", sound, RATE)
    return rig.spawn("pw-play", rig.folder / "prompt.wav", **QUIET)


@pytest.fixture
def rig():
    with Rig() as made:
        yield made


def test_kwsd_opens_the_recipe_and_the_output_works_while_it_is_paused(rig):
    start_server(rig)
    client = rig.start(config=f"device = {DEVICE}")
    wait_for(lambda: client.counters()["samples"] > RATE // 4, "audio")
    client.call("Pause")
    assert play(rig, hiss(1)).wait(DEADLINE) == 0


def test_the_recipe_keeps_the_person_and_removes_the_device(rig):
    server = start_server(rig)
    own, person = np.concatenate([said(TALK), repeated(OWN_WORD)]), repeated(WORD)
    talk, tries = np.resize(said(TALK), len(person) + RATE), []
    # On a busy machine, the players drop audio.
    for _ in range(3):
        uncancelled, left = converse(rig, server, own, own * 0)
        heard = converse(rig, server, talk, person)[1]
        tries.append((uncancelled, left, heard))
        if not left and min(uncancelled.count(OWN_WORD), heard.count(WORD)) > TIMES / 2:
            return
    pytest.fail(f"the device without the recipe and with it, and the person: {tries}")
