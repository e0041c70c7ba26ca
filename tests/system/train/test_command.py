# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""train/run as a user runs it, on recordings from espeak-ng."""

import io
import shutil
import signal
import subprocess

import numpy as np
import pytest
import soundfile
from kwstrain.corpus import COMMANDS
from kwstrain.network import read_hidden_layers
from support import RATE, ROOT, json_lines, resample, speech, to_s16, word

RUN = ROOT / "train/run"
WORDS = ("banana", "hey robot")


def train(*arguments, status=0):
    result = subprocess.run([RUN, *arguments], capture_output=True, text=True, timeout=900)
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr


def write_pack(path, labels):
    clips = [word(label) for label in labels]
    ends = np.cumsum([len(clip) for clip in clips])
    rows = [
        f"{e - len(c)}\t{e}\t{label}\n" for e, c, label in zip(ends, clips, labels, strict=True)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".tsv").write_text("start\tend\tlabel\n" + "".join(rows))
    soundfile.write(path, np.concatenate(clips), RATE)


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """Ten of each word, in stereo at 44.1 kHz, among other files."""
    root = tmp_path_factory.mktemp("recordings")
    for text in WORDS:
        (root / text).mkdir()
        (root / text / ".DS_Store").write_text("not audio")
        for n in range(10):
            command = ["espeak-ng", "--stdout", "-s", str(150 + 5 * n), "-p", str(35 + 3 * n), text]
            samples, rate = soundfile.read(io.BytesIO(subprocess.check_output(command)))
            samples = np.pad(resample(samples, rate, 44100) / 2, 20000)
            soundfile.write(root / text / f"take {n}.flac", np.stack([samples] * 2, axis=1), 44100)
    return root


def test_own_keywords_are_heard(recordings, tmp_path):
    model = tmp_path / "new folder/mine.tflite"
    train("keywords", recordings, "-o", model, "--effort=0.04", "--work", tmp_path)
    said = speech("banana", "window", "hey robot", "stop")
    soundfile.write(tmp_path / "a.wav", to_s16(said), RATE)
    events = json_lines("detect", "--model", model, tmp_path / "a.wav")
    assert [event["keyword"] for event in events] == list(WORDS)
    assert model.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    assert "synthetic" in model.with_suffix(".ini").read_text()


@pytest.fixture
def data(tmp_path):
    data = tmp_path / "data"
    for part in ("train", "validation"):
        write_pack(data / "commands" / f"{part}.wav", [*COMMANDS, "cat"])
        write_pack(data / "speech" / f"{part}.wav", ["the kitchen window is open again"])
    for never_read in ("commands/test.wav", "speech/test.wav"):
        (data / never_read).write_text("not audio")
    return data


def test_an_earlier_model_is_a_start_that_random_weights_are_not(data, tmp_path):
    model, start = tmp_path / "model.tflite", ROOT / "models/commands.tflite"
    train(
        "commands", data, "--effort=0.001", "--work", tmp_path, "-o", model, "--start-from", start
    )
    pairs = zip(read_hidden_layers(start), read_hidden_layers(model), strict=True)
    assert min(np.corrcoef(a.kernel.ravel(), b.kernel.ravel())[0, 1] for a, b in pairs) > 0.8


def test_an_interrupted_run_ends_with_the_same_model(data, tmp_path):
    def arguments(name):
        output = tmp_path / name / "model.tflite"
        return ["commands", data, "--effort=0.001", "--work", tmp_path / name, "-o", output]

    train(*arguments("whole"))
    with subprocess.Popen([RUN, *arguments("parts")], stderr=subprocess.PIPE, text=True) as first:
        next(line for line in first.stderr if line.startswith("step "))
        first.kill()
    assert first.returncode == -signal.SIGKILL
    assert not (tmp_path / "parts/model.tflite").exists()
    messages = train(*arguments("parts"))
    assert "resuming at step" in messages
    assert "\nstep " in messages
    assert "rendering" not in messages
    for name in ("model.tflite", "model.ini"):
        assert (tmp_path / "parts" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_one_message_names_every_bad_recording(recordings, tmp_path):
    bad = shutil.copytree(recordings, tmp_path / "bad")
    (bad / "banana/broken.wav").write_text("not audio")
    soundfile.write(bad / "banana/mute.wav", np.zeros(RATE), RATE)
    soundfile.write(bad / "banana/empty.wav", np.zeros(0), RATE)
    (bad / "hey robot/take 0.flac").unlink()
    (bad / "nothing").mkdir()
    shutil.copytree(recordings / "banana", bad / "lights/kitchen")
    shutil.copytree(recordings / "banana", bad / "a, b")
    shutil.copytree(recordings / "banana", bad / "Banana")
    write_pack(bad / "long.wav", ["antidisestablishmentarianism"] * 10)
    messages = train("keywords", bad, "-o", tmp_path / "m.tflite", status=1)
    for fault in (
        "broken.wav: not readable as audio",
        "mute.wav: silent",
        "empty.wav: silent",
        "'hey robot' has 9 recordings and needs at least 10",
        "nothing: holds no recordings",
        "lights: holds folders",
        "'a, b' cannot name a keyword",
        "'banana' and 'Banana' differ only in case",
        "'antidisestablishmentarianism' lasts",
    ):
        assert fault in messages
    assert not list(tmp_path.glob("m.*"))


@pytest.mark.parametrize(
    ("index", "fault"),
    [
        ("0\t100\tyes\n1\t2\tyes\n", "train.tsv:2: need tab-separated columns"),
        ("start\tend\tlabel\n0\t99999999\tyes\n", "train.tsv:2: 0 to 99999999 is not within"),
    ],
)
def test_a_bad_index_is_named_with_its_line(tmp_path, index, fault):
    write_pack(tmp_path / "speech/train.wav", ["yes"])
    (tmp_path / "speech/train.tsv").write_text(index)
    assert fault in train("commands", tmp_path, "-o", tmp_path / "m.tflite", status=1)


def test_missing_input_and_bad_usage(tmp_path):
    output = tmp_path / "m.tflite"
    assert "gone: no such file" in train("keywords", tmp_path / "gone", "-o", output, status=1)
    assert "no audio named train*" in train("commands", tmp_path, "-o", output, status=1)
    assert "does not end in .tflite" in train("commands", tmp_path, "-o", "m.ini", status=2)
