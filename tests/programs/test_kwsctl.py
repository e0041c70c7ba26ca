# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsctl's commands for recordings, with the built-in model."""

import json
import os
import pty
import re
import select
import subprocess

import numpy as np
import pytest
import soundfile
from support import BUILD, RATE, json_lines, kwsctl, refusal, speech, to_s16, word

COMMANDS = ["down", "go", "left", "no", "off", "on", "right", "stop", "up", "yes"]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("kwsctl") / "stop-left.wav"
    soundfile.write(path, to_s16(speech("stop", "left")), RATE)
    return path


def keywords(*arguments):
    return [event["keyword"] for event in json_lines("detect", *arguments)]


def test_the_built_in_model_hears_its_words_and_no_others(tmp_path):
    soundfile.write(tmp_path / "a.wav", speech(*COMMANDS, "window", "seven", "marvin"), RATE)
    assert keywords(tmp_path / "a.wav") == COMMANDS


def test_an_event(recording):
    event = json_lines("detect", recording)[0]
    assert 1.5 < event["time"] < 1.5 + len(word("stop")) / RATE + 0.5
    assert event["sample"] == round(event["time"] * RATE)
    assert 0.5 <= event["confidence"] < 1
    assert -35 < event["level"] < -12
    assert (event["backend"], event["file"]) == ("cpu", str(recording))
    line = kwsctl("detect", recording).stdout.decode().splitlines()[0]
    assert line.split() == [f"{event['time']:.1f}", "s", "stop", f"{event['confidence']:.2f}"]


def test_each_file_is_a_stream_of_its_own(recording, tmp_path):
    events = json_lines("detect", recording, tmp_path / "no.wav", recording, status=1)
    assert events == json_lines("detect", recording) * 2


def test_a_path_stays_text(recording, tmp_path):
    odd = tmp_path / 'a "%s"\n\\.wav'
    odd.symlink_to(recording)
    assert json_lines("detect", odd)[0]["file"] == str(odd)
    assert len(kwsctl("detect", odd, odd).stdout.splitlines()) == 4
    latin = os.fsencode(tmp_path) + b"/caf\xe9"
    assert "caf\\xe9: No such file" in refusal("detect", latin)
    os.symlink(recording, latin)
    assert json_lines("detect", latin)[0]["file"].endswith("caf\\xe9")


def test_flags_override_the_card(recording):
    assert keywords("--threshold", "stop=1", recording) == ["left"]
    assert keywords("--threshold", "1", "--threshold", "Stop=0,5", recording) == ["stop"]
    assert json_lines("detect", "--debounce=4", recording)[0]["time"] == pytest.approx(
        json_lines("detect", "--debounce=1", recording)[0]["time"] + 0.3
    )
    assert keywords("--model", "Commands", "--gain", "6 dB", recording) == ["stop", "left"]
    assert keywords("--verifier", "none", recording) == ["stop", "left"]
    assert keywords("--release", "255", recording) == ["stop", "left"]


def test_auto_means_what_it_does_in_the_file(recording):
    names = ("model", "verifier", "confirmer", "threshold", "debounce", "release", "channel")
    flags = [f"--{name}=auto" for name in names]
    bare = os.environ | {"KWSD_FIRMWARE_DIR": str(recording.parent)}
    assert json_lines("detect", *flags, recording, env=bare) == json_lines("detect", recording)


def test_flags_override_the_configuration(recording, tmp_path):
    config = tmp_path / "kwsd.conf"
    config.write_text(
        "device = usb\nrate = 8000\nkeywords = left, stop, egg\n[thresholds]\nleft = 1"
    )
    assert keywords("--config", config, "--confirmer=none", recording) == ["stop"]
    assert b"Turned off: the phrase 'egg'" in kwsctl("detect", "--config", config, recording).stderr
    flags = ("--keyword", "Left", "--threshold", "left=0.5")
    assert keywords("--config", config, *flags, recording) == ["Left"]
    config.write_text("\ngain = loud")
    assert "kwsd.conf:2: gain: " in refusal("detect", "--config", config, recording)


def test_silence_and_hiss_cost_nothing_and_never_fire(tmp_path):
    hiss = np.random.default_rng(1).normal(0, 3e-4, 60 * RATE)
    for audio in [hiss, 0 * hiss]:
        soundfile.write(tmp_path / "a.wav", audio, RATE)
        stats = json.loads(kwsctl("detect", "--stats", tmp_path / "a.wav").stderr)
        assert (stats["windows"], stats["skipped"], stats["events"]) == (605, 605, 0)
        stats = json.loads(kwsctl("detect", "--stats", "--no-skip", tmp_path / "a.wav").stderr)
        assert (stats["cpu"], stats["events"]) == (591, 0)


@pytest.mark.parametrize(
    ("flag", "value", "cause"),
    [
        ("--threshold", "2", "not a number from 0 to 1"),
        ("--threshold", "jump=0.5", "no keyword 'jump'"),
        ("--debounce", "0", "not a whole number from 1 to 5"),
        ("--debounce", "8", "a word does not stay in view"),
        ("--release", "x", "not a whole number from 1 to 255"),
        ("--gain", "99", "not a number from -60 to 60"),
        ("--channel", "2", "there is no channel 2"),
        ("--backend", "gpu", "is not auto, apu or cpu"),
        ("--backend", "apu", "only the APU model"),
        ("--backend", "apu-listen", "not a recording"),
        ("--model", "comands", "the models that ship are commands"),
        ("--verifier", "no.tflite", "No such file"),
    ],
)
def test_a_bad_setting_is_named(flag, value, cause, recording):
    line = refusal("detect", flag, value, recording)
    assert value in line
    assert cause in line


def test_classify_takes_audio_or_its_features(tmp_path):
    clip = np.pad(word("yes"), (RATE * 3 // 8, 0))[: RATE - 100]
    soundfile.write(tmp_path / "a.wav", np.concatenate([np.zeros(RATE), clip]), RATE)
    lines = json_lines("classify", tmp_path / "a.wav")
    assert [line["index"] for line in lines] == [0, 1]
    assert lines[0]["label"] not in COMMANDS
    assert lines[1]["label"] == "yes"
    assert lines[1]["confidence"] == (max(lines[1]["scores"]) + 128) / 256

    features = kwsctl("features", "--frontend", "logmel", tmp_path / "a.wav").stdout
    assert json_lines("classify", "--features", "-", input=features) == lines
    assert "has 490 bytes" in refusal("classify", "--features", "-", input=features[:490])


def test_every_command_has_help_and_checks_its_usage():
    commands = re.findall(r"^  (\w+)", kwsctl("--help").stdout.decode(), re.MULTILINE)
    assert "detect" in commands
    for command in commands:
        assert kwsctl(command, "--help").stdout.startswith(f"Usage: kwsctl {command}".encode())
        assert "unknown option '--nope'" in refusal(command, "--nope", status=2)
    assert "unknown command 'nope'" in refusal("nope", status=2)
    assert "expected a recording" in refusal("detect", status=2)
    assert "--model needs a value" in refusal("detect", "--model", status=2)


@pytest.mark.parametrize("command", ["detect", "classify", "features"])
def test_a_full_disk_is_an_error(command, recording):
    with open("/dev/full", "wb") as full:
        arguments = [BUILD / "kwsctl", command, recording]
        result = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, check=False)
    assert result.returncode == 1
    assert result.stderr == b"kwsctl: standard output: No space left on device\n"


def test_progress_shows_on_a_terminal(recording):
    terminal, other_end = pty.openpty()
    command = [BUILD / "kwsctl", "detect", "-"]
    shown = b""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=other_end) as tool:
        tool.stdin.write(recording.read_bytes()[:40] + bytes(4))
        while not shown and tool.poll() is None:
            tool.stdin.write(bytes(2 * RATE))
            if select.select([terminal], [], [], 0.05)[0]:
                shown = os.read(terminal, 99)
    os.close(terminal)
    os.close(other_end)
    assert re.match(rb"0:\d\d:\d\d", shown)
