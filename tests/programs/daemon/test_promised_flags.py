# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Each command of each version still runs with all the flags that it had."""

import json
import select
import shutil
from pathlib import Path

import pytest
import soundfile
from confirming import small
from support import types

from .clips import clip, silence
from .test_tools import PIPES
from .waiting import DEADLINE, wait_for

HERE = Path(__file__).parent
LINES = [
    line
    for path in sorted(HERE.parent.glob("*/flags.txt"))
    for line in path.read_text().splitlines()
]
# A flag or a command that is not named takes nothing more.
VALUES = {
    **dict.fromkeys(["--channel", "--clients", "--count", "--jobs", "--limit"], "1"),
    **dict.fromkeys(["--channels", "--debounce", "--reference-channel", "--release"], "2"),
    **dict.fromkeys(["--model", "--verifier"], "commands"),
    **{"--after": "{word}", "--backend": "cpu", "--bits": "16", "--bus": "user"},
    **{"--confirmer": "none", "--device": "no-apu", "--format": "S16_LE", "--frontend": "logmel"},
    **{"--gain": "-1.5", "--keyword": "kitchen-window", "--rate": "16000"},
    **{"--threshold": "0.5", "--timeout": str(DEADLINE)},
    **{"--at": "2", "--clips": "clips", "--config": "empty", "--language": "en"},
    **{"--phrases": "phrases", "--picture": "picture.svg", "--sentences": "sentences.yaml"},
}
OPERANDS = {
    **dict.fromkeys(["detect", "explain", "classify", "features", "run"], "audio"),
    **{"check": "whisper", "firmware": "apu.tflite firmware", "keyword": "kitchen"},
    **{"model": "info commands", "on": "{word} -- true", "record": "said.wav"},
    **{"threshold": "{word} 0.5", "wait": "{word}"},
}
EVENT = {"keyword": str, "confidence": float, "sequence": int, "model": str, "start": float}
SETTINGS = {"models": list, "thresholds": dict}
# Of the commands that 1.1 added.
FIELDS = {
    "check": {"model": str, "folder": str},
    "on": EVENT | {"status": int},
    "record": EVENT | {"file": str, "first_sample": int, "seconds": float, "end": str},
    "reload": SETTINGS,
    "threshold": SETTINGS,
    "wait": EVENT,
}


def write_files(request, folder, line, word):
    if "--features" in line:
        (folder / "audio").write_bytes(bytes(1960))
    else:
        form = "RAW" if "--format" in line else "WAV"
        soundfile.write(folder / "audio", clip(word), 16000, "PCM_16", format=form)
    if " firmware" in line:
        shutil.copy(request.getfixturevalue("frozen_tflite"), folder / "apu.tflite")
    small.write(folder / "whisper")
    (folder / "empty").touch()
    (folder / "phrases").write_text("kitchen window\n")
    shutil.copy(HERE.parent / "1.2/sentences.yaml", folder)


@pytest.mark.parametrize("line", LINES, ids=lambda line: "-".join(line.split()[:2]))
def test_a_command_runs_with_its_flags(request, rig, microphone, word, line):
    program, command, *flags = line.split()
    typed = " ".join(f"{flag} {VALUES.get(flag, '')}" for flag in flags)
    arguments = f"{command} {typed} {OPERANDS.get(command, '')}".format(word=word).split()
    write_files(request, rig.folder, line, word)
    if "--bus" in flags:
        rig.start()
    if command == "meter":
        # It needs a terminal, which script(1) gives it.
        program, arguments = "script", ["-qec", " ".join([program, *arguments]), "/dev/null"]
    process = rig.spawn(program, *arguments, cwd=rig.folder, errors="replace", **PIPES)

    def has_answered():
        microphone.play(clip(word))
        microphone.play(silence(1))
        return select.select([process.stdout], [], [], 0.05)[0]

    if command in ("meter", "monitor", "on", "record", "wait"):
        wait_for(has_answered, line)
    first = process.stdout.readline()
    if command == "meter":
        assert "listening" in first + process.stdout.readline()
    if command in ("meter", "on"):
        assert process.poll() is None, process.stderr.read()
        process.kill()
    elif program == "apuctl":
        # tests/system/vm has an APU. Here a command that is understood says that there is none.
        assert process.wait(DEADLINE) == 1, process.stderr.read()
    else:
        errors = process.communicate(timeout=DEADLINE)[1]
        assert process.returncode == 0, errors
    if command in FIELDS:
        assert FIELDS[command].items() <= types(json.loads(first)).items()
