# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What apuctl says without an APU. tests/system/vm runs it with one."""

import subprocess

import pytest
from support import BUILD

COMMANDS = ["info", "load", "run", "listen", "events", "stats", "stress"]


def apuctl(*arguments):
    return subprocess.run(
        [BUILD / "apuctl", *arguments], capture_output=True, text=True, timeout=240, check=False
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    result = apuctl(command, "--help")
    assert result.returncode == 0
    assert result.stdout.startswith(f"Usage: apuctl {command}") and "--json" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("info extra", "unexpected argument 'extra'"),
        ("info --kill", "unknown option '--kill'"),
        ("run", "expected one recording"),
        ("listen --rate 44100", "16000, 48000 or 96000"),
        ("listen --bits 8", "16 or 24"),
        ("listen --threshold 128", "from 0 to 1, not '128'"),
        ("listen --threshold nan", "from 0 to 1"),
        ("listen --debounce 256", "from 1 to 255"),
        ("stress --clients 0", "from 1 to 256"),
        ("stress --jobs -1", "a whole number"),
        ("events --count", "needs a value"),
    ],
)
def test_bad_usage(arguments, cause):
    result = apuctl(*arguments.split())
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize("command", [["info"], ["load"], ["run", "x.wav"], ["listen"], ["stress"]])
def test_a_path_that_is_no_apu(command, tmp_path):
    path = tmp_path / "apu0"
    result = apuctl(*command, "--device", path)
    assert result.returncode == 1 and f"{path}: No such file" in result.stderr

    path.touch()
    result = apuctl(*command, "--device", path)
    assert (result.returncode, result.stderr) == (1, f"apuctl: {path}: not an APU\n")
