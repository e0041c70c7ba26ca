# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""ALSA's file plugin, with which people feed kwsd from a file or a FIFO."""

import os
import random
import subprocess
import time

import pytest
from support import ROOT, speech, to_s16

from .clips import WORDS, bare, clip, detect, essence, sure_words
from .microphone import encode
from .waiting import DEADLINE, wait_for


@pytest.fixture
def infile(rig):
    path = rig.folder / "infile"
    rig.define(
        f'pcm.file {{ type file; slave.pcm {{ type null }}; file /dev/null; infile "{path}" }}\n'
        "pcm.default { type plug; slave.pcm file }"
    )
    return path


@pytest.mark.parametrize("device", ["file", "default"])
def test_a_file_is_heard_once_to_its_end(rig, infile, device):
    samples = to_s16(speech(*WORDS))
    infile.write_bytes(samples.tobytes())
    client = rig.start("--device", device)
    wait_for(lambda: "no more audio" in client.properties()["Problem"])

    assert essence(client.take_events()) == essence(detect(samples)) != []
    assert client.counters()["samples"] == len(samples)
    rig.stop()


def wait_for_end(client, count):
    wait_for(lambda: client.counters()["samples"] == count)
    wait_for(lambda: "no more audio" in client.properties()["Problem"])


@pytest.mark.parametrize("sizes", [(1001, 1002), (1, 9000)])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_fifo_may_be_written_in_any_pieces(rig, infile, sizes, channels):
    os.mkfifo(infile)
    client = rig.start(config=f"channels = {channels}")
    assert "start the writer" in client.properties()["Advice"]

    samples = to_s16(speech(*sure_words()[:2]))
    data, chance, at = samples.repeat(channels).tobytes(), random.Random(1), 0
    with infile.open("wb", buffering=0) as fifo:
        while at < len(data):
            at += fifo.write(data[at : at + chance.randrange(*sizes)])
            time.sleep(0.001)
    wait_for_end(client, len(samples))
    assert essence(client.take_events()) == essence(detect(samples)) != []


@pytest.mark.parametrize("stays", [False, True])
def test_the_last_word_of_each_writer_is_heard(rig, infile, stays):
    os.mkfifo(infile)
    if stays:
        rig.callback(os.close, os.open(infile, os.O_RDWR))
    client, count = rig.start(), 0
    for word in sure_words()[: 2 - stays]:
        # The writer dies in the middle of a frame.
        infile.write_bytes(to_s16(bare(word)).tobytes() + b"x")
        count += len(bare(word))
        wait_for_end(client, count)
        (event,) = client.take_events()
        assert event["keyword"] == word
        client.open_audio(event["sequence"], 1000)[0].close()
    assert client.counters()["lost_samples"] == 0


def test_a_plug_may_give_the_form_of_the_file(rig, infile, word):
    rig.define(
        f'pcm.raw {{ type file; slave.pcm {{ type null }}; file /dev/null; infile "{infile}" }}\n'
        "pcm_slave.wide { pcm raw; rate 48000; channels 2; format S32_LE }\n"
        "pcm.default { type asym; capture.pcm { type plug; slave wide } }"
    )
    infile.write_bytes(encode(clip(word, 48000).repeat(2), "S32_LE"))
    client = rig.start()
    wait_for(lambda: "no more audio" in client.properties()["Problem"])
    assert client.take_words() == [word]


def test_a_missing_file_is_awaited(rig, infile, word, spoken):
    client = rig.start()
    assert "Create the file" in client.wait_for_state("absent")["Advice"]
    infile.write_bytes(to_s16(spoken).tobytes())
    assert wait_for(client.take_words) == [word]


@pytest.mark.parametrize("writer", [False, True])
def test_an_idle_fifo_blocks_neither_the_bus_nor_sigterm(rig, infile, writer):
    os.mkfifo(infile)
    if writer:
        rig.callback(os.close, os.open(infile, os.O_RDWR))
    client = rig.start()
    client.call("Pause")
    client.call("Resume")
    assert client.counters()["samples"] == 0
    rig.stop()


def test_the_demo_shows_keywords(rig):
    shown = subprocess.run(
        [ROOT / "tools/scripts/demo"],
        env={**os.environ, "KWSD_DEMO_PAUSE": "0", "HOME": str(rig.folder)},
        capture_output=True,
        text=True,
        timeout=3 * DEADLINE,
        check=True,
    ).stdout
    heard = [line.split()[3] for line in shown.splitlines() if "Detected:" in line]
    assert len(set(heard)) >= 5
    assert "State:     listening" in shown
