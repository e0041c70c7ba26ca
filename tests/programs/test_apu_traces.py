# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The emulator against bus traces of the APU's logic, which a Verilog simulator ran."""

import re
import subprocess
import zlib

import pytest
import soundfile
from support import BUILD, RATE, ROOT, kwsctl

SHARED = ROOT.parent / "shared"
TRACES = sorted((SHARED / "apu-traces").glob("*.txt"))
pytestmark = pytest.mark.skipif(not TRACES, reason="needs the traces and the model in ../shared")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """The folder that tests/support/emulator/replay.c describes."""
    folder = tmp_path_factory.mktemp("replay")
    kwsctl("firmware", SHARED / "data/reference/kws_ref_model.tflite", folder)
    clips = soundfile.read(SHARED / "data/mlperf/clips.flac", 16 * RATE, dtype="int16")[0]
    contents = [image.read_bytes() for image in (folder / "retrosoc").iterdir()]
    contents += [clip.tobytes() for clip in clips.reshape(-1, RATE)] + [bytes(512)]
    for content in contents:
        (folder / f"{zlib.crc32(content):#010x}").write_bytes(content)
    (folder / "i2s").write_bytes(clips[: 4 * RATE].tobytes())
    return folder


def differences(name, text, inputs):
    listening = re.match(r"listen-(\d+)khz-(\d+)mhz", name)
    khz, mhz = listening.groups() if listening else (16, 48)
    i2s = "repaired" if "without-flush-busy" in name else "stock"
    command = [
        BUILD / "tests/support/emulator/apu-replay",
        f"{mhz}000000",
        f"{khz}000",
        i2s,
        inputs,
    ]
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert result.returncode == bool(result.stdout), result.stderr
    return result.stdout.splitlines()


@pytest.mark.parametrize("trace", TRACES, ids=[trace.stem for trace in TRACES])
def test_the_emulator_does_what_the_logic_did(trace, inputs):
    assert differences(trace.name, trace.read_text(), inputs) == []


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (" R 0x194 0x00000005", " R 0x194 0x00000004"),
        (" MW 0x3bc00058 0x0001f907", " MW 0x3bc00058 0x0001f807"),
        (" MW 0x3bc00038 0x004fb4bc", " MW 0x3bc00038 0x004fb6bc"),
        (" W 0x18c 0x00000001\n", " W 0x18c 0x00000001\n144785 REFUSED\n"),
        (" IRQ 1", " IRQ 0"),
    ],
)
def test_the_replay_notices_a_difference(inputs, true, false):
    text = (SHARED / "apu-traces/provision-one-job-register-dumps.txt").read_text()
    assert true in text
    assert differences("", text.replace(true, false, 1), inputs)
