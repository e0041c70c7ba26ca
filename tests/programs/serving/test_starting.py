# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Flags, sockets and the units."""

import re
import shutil
import socket
import subprocess

import pytest
from support import BUILD, ROOT
from test_completion import offered

from .rig import DEADLINE, PROGRAM, Server, event, stream
from .test_protocol import recording


def refusal(*flags):
    command = [PROGRAM, "--config", "/dev/null", "--uri", "tcp://127.0.0.1:0", *flags]
    result = subprocess.run(command, capture_output=True, text=True, timeout=DEADLINE, check=False)
    (line,) = result.stderr.splitlines()
    return result.returncode, line.removeprefix("kwsd-wyoming: ")


def names(server):
    (info,) = server.connect().exchange(event("describe"))
    return [model["name"] for model in info["wake"][0]["models"]]


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("--uri stdio://", 1, "stdio://: not tcp://HOST:PORT or unix://PATH"),
        ("--uri tcp://:10400", 1, "tcp://:10400: give a host and a port"),
        ("--uri tcp://127.0.0.1", 1, "tcp://127.0.0.1: give a host and a port"),
        ("--uri tcp://127.0.0.1:65536", 1, "tcp://127.0.0.1:65536: give a host and a port"),
        ("--uri unix:///no/such", 1, "unix:///no/such: No such file"),
        ("--model nothing.tflite", 1, "nothing.tflite: No such file"),
        ("--custom-model-dir /no/such", 1, "--custom-model-dir: /no/such: No such file"),
        ("--config /no/such", 1, "/no/such: No such file"),
        ("--threshold 1", 1, "no keyword can fire"),
        ("--trigger-level x", 1, "--trigger-level: "),
        (
            "--model commands --zeroconf kitchen",
            1,
            "--zeroconf needs an address that other machines reach",
        ),
        ("--idle-timeout 0", 2, "--idle-timeout: '0' is not a number from 1 to 86400"),
        ("--idle-timeout 1,000", 2, "'1,000' may mark thousands or decimals"),
        ("--refractory-seconds 0,500 --threshold 1", 1, "no keyword can fire"),
        ("--max-connections 1,000", 2, "'1,000' is not a whole number"),
        ("--max-connections 1.5", 2, "'1.5' is not a whole number"),
        ("--output-dir /tmp", 2, "unknown option '--output-dir'"),
        ("--model", 2, "a value is missing after '--model'"),
        ("extra", 2, "unexpected argument 'extra'"),
    ],
)
def test_refusals(flags, status, cause):
    code, line = refusal(*flags.split())
    assert code == status
    assert cause in line


def test_an_address_in_use_is_left_to_its_server(server):
    assert refusal("--uri", server.uri) == (1, f"{server.uri}: Address already in use")


def test_a_unix_socket_replaces_only_a_dead_one(server):
    path = server.folder / "socket"
    path.write_text("kept")
    assert "in use" in refusal("--uri", f"unix://{path}")[1]
    path.unlink()

    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(path))
    with Server(uri=f"unix://{path}") as local:
        assert "in use" in refusal("--uri", local.uri)[1]
        assert "jarvis" in names(local)
    assert not path.exists()


def test_the_default_is_loopback_in_the_program_and_in_the_unit():
    assert "by default tcp://127.0.0.1:10400" in subprocess.getoutput(f"{PROGRAM} --help")
    unit = (ROOT / "daemon/wyoming/kwsd-wyoming.socket").read_text()
    assert re.findall("(?m)^Listen.*", unit) == ["ListenStream=127.0.0.1:10400"]


def test_socket_activation(server):
    paths = [server.folder / "first", server.folder / "second"]
    activate = ["systemd-socket-activate", *(f"--listen={path}" for path in paths)]
    isolate = [f"--setenv={name}" for name in ("XDG_DATA_DIRS", "KWSD_FIRMWARE_DIR")]
    audio, events = recording()
    with Server("--model", "commands", uri=None, wrapper=activate + isolate) as activated:
        activated.wait_for_log("Listening on .*second")
        for path in paths:
            activated.uri = f"unix://{path}"
            assert activated.connect().exchange(stream(audio)) == events
        assert "tcp://" not in activated.log()
    assert all(path.exists() for path in paths)


def test_the_unit_is_sandboxed():
    unit = BUILD / "daemon/wyoming/kwsd-wyoming.service"
    subprocess.run(
        ["systemd-analyze", "security", "--offline=yes", "--threshold=10", unit], check=True
    )


def test_a_folder_of_models_passes_over_what_cannot_run(tmp_path):
    for suffix in (".tflite", ".ini"):
        shutil.copy(ROOT / f"models/wake-words{suffix}", tmp_path / f"my, own{suffix}")
    for name in ("foreign.tflite", "notes.txt", "._my.tflite"):
        (tmp_path / name).write_text("something else")
    with Server("--custom-model-dir", tmp_path) as server:
        assert sorted(names(server)) == ["computer", "jarvis"]
        assert re.findall(r"passing over \S*/(.*?):", server.log()) == ["foreign.tflite"]


def test_thresholds_apply_to_a_stream_with_some_of_the_models():
    audio, events = recording()
    config = "model = wake-words, commands\n[thresholds]\njarvis = 0.5\nleft = 1\n"
    with Server(config=config) as server:
        asked = event("detect", names=["left", "off"])
        assert server.connect().exchange(asked, stream(audio)) == events[1:2]
        assert "off" not in server.log()


def test_bash_offers_every_flag_that_the_manual_has():
    page = (ROOT / "docs/man/kwsd-wyoming.8.scd").read_text()
    assert offered("kwsd-wyoming --") == set(re.findall(r"\*(--[a-z-]+)\*", page))
    assert "wake-words" in offered("kwsd-wyoming --model ")
