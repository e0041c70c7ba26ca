# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The APU model against the reference data: every byte from audio to event."""

import csv
import hashlib
import importlib.util
import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from support import RATE, json_lines, kwsctl, refusal, speech, to_s16

KEYWORDS = ["down", "go", "left", "no", "off", "on", "right", "stop", "up", "yes"]


@pytest.fixture(scope="module")
def oracle(shared):
    spec = importlib.util.spec_from_file_location("oracle", shared / "oracle/apu_oracle.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_features_of_the_mlperf_clips(shared):
    expected = (shared / "data/mlperf/clips.features").read_bytes()
    assert kwsctl("features", shared / "data/mlperf/clips.flac").stdout == expected


def test_scores_of_the_mlperf_clips(shared, frozen_apum):
    mlperf = shared / "data/mlperf"
    lines = json_lines("classify", "--model", frozen_apum, mlperf / "clips.flac")
    expected = np.fromfile(mlperf / "clips.apum-scores", np.int8).reshape(1000, 12)
    assert [line["scores"] for line in lines] == expected.tolist()

    with open(mlperf / "clips.tsv", encoding="utf-8") as index:
        labels = [row["label"] for row in csv.DictReader(index, delimiter="\t")]
    labels = [label if label in [*KEYWORDS, "silence"] else "unknown" for label in labels]
    assert sum(line["label"] == label for line, label in zip(lines, labels, strict=True)) == 901


def test_extreme_signals_equal_the_oracle(oracle, frozen_apum, tmp_path):
    noise = np.random.default_rng(1).integers(-32768, 32768, RATE)
    zeros = np.zeros(RATE, int)
    impulse = np.where(np.arange(RATE) == 8000, 32767, 0)
    windows = [zeros, zeros + 32767, zeros - 32768, -1 - np.abs(noise) // 2, impulse, noise]
    soundfile.write(tmp_path / "a.wav", np.concatenate(windows).astype(np.int16), RATE)

    features = [oracle.features(window) for window in windows]
    assert kwsctl("features", tmp_path / "a.wav").stdout == np.array(features).tobytes()
    lines = json_lines("classify", "--model", frozen_apum, tmp_path / "a.wav")
    image = frozen_apum.read_bytes()
    assert [line["scores"] for line in lines] == [
        oracle.infer(image, record)[-1].tolist() for record in features
    ]


def test_a_stream_follows_the_apus_rule(shared, oracle, frozen_apum, tmp_path):
    audio, _ = soundfile.read(shared / "data/speech/validation.opus", 40 * RATE, dtype="int16")
    # The APU's rule knows no edges, so the silence around a stream is written out.
    audio = np.pad(audio, RATE)
    soundfile.write(tmp_path / "a.wav", audio, RATE)
    image, rows = frozen_apum.read_bytes(), oracle.mel_rows(audio)

    expected, word, run = [], None, 0
    for end in range(RATE, len(audio) + 1, 1600):
        peak = max(1, int(audio[end - RATE : end].max()))
        features = oracle.rows_to_features(rows[end // 320 - 50 : end // 320 - 1], peak)
        scores = oracle.infer(image, features)[-1]
        winner = int(scores.argmax()) if scores.max() >= 0 and scores.argmax() < 10 else None
        word, run = winner, run + 1 if winner == word else 1
        if word is not None and run == 3:
            expected.append((KEYWORDS[word], (int(scores.max()) + 128) / 256, end / RATE))

    events = json_lines("detect", "--no-skip", "--model", frozen_apum, tmp_path / "a.wav")
    assert expected
    assert [(e["keyword"], e["confidence"], e["time"]) for e in events] == expected


def test_streaming_accuracy_is_the_oracles(shared, frozen_apum, tmp_path):
    streams = [sys.executable, shared / "eval/streams.py"]
    noise, clips = shared / "data/noise/eval.opus", shared / "data/mlperf/clips.flac"
    make = ["make", tmp_path / "s.wav", "--snr", "30", "--noise", noise, clips]
    subprocess.run([*streams, *make], check=True)
    events = kwsctl("detect", "--json", "--model", frozen_apum, tmp_path / "s.wav").stdout
    score = subprocess.check_output([*streams, "score", tmp_path / "s.tsv"], input=events)
    assert json.loads(score)["missed_percent"] == pytest.approx(15.8, abs=1)


def test_the_frozen_model_gates_a_verifier(frozen_apum, tmp_path):
    soundfile.write(tmp_path / "a.wav", to_s16(speech("down", "banana", "left")), RATE)
    arguments = ["--model", frozen_apum, "--verifier", "commands", tmp_path / "a.wav"]
    result = kwsctl("detect", "--json", "--stats", *arguments)
    assert [json.loads(line) for line in result.stdout.splitlines()] == [
        event | {"model": str(frozen_apum)} for event in json_lines("detect", tmp_path / "a.wav")
    ]
    stats = json.loads(result.stderr)
    assert stats["events"] == 2
    assert 0 < stats["verified"] < stats["cpu"] < stats["windows"]


def test_firmware(frozen_tflite, frozen_apum, tmp_path):
    kwsctl("firmware", frozen_tflite, tmp_path / "lib/firmware")
    images = (tmp_path / "lib/firmware/retrosoc").iterdir()
    assert {path.name: hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in images} == {
        "apu-kws.apum": "87861b5f86618296",
        "apu-kws.apuc": "d670688442ea6efe",
        "apu-microcode.bin": "424d145c924837d4",
    }
    assert (
        tmp_path / "lib/firmware/retrosoc/apu-kws.apum"
    ).read_bytes() == frozen_apum.read_bytes()


def test_an_image_converts_to_itself(frozen_apum, tmp_path):
    kwsctl("model", "convert", frozen_apum, tmp_path / "again.apum")
    assert (tmp_path / "again.apum").read_bytes() == frozen_apum.read_bytes()


def test_a_failed_conversion_leaves_things_as_they_were(frozen_tflite, tmp_path):
    out, bad = tmp_path / "out.apum", tmp_path / "bad.tflite"
    out.write_bytes(b"old")
    bad.write_bytes(frozen_tflite.read_bytes()[:20000])
    assert str(bad) in refusal("model", "convert", bad, out)
    bad.write_bytes(frozen_tflite.read_bytes() + b"\0")
    assert "only the APU model" in refusal("model", "convert", bad, out)
    assert "only the APU model" in refusal("firmware", bad, tmp_path / "firmware")
    assert "No such file" in refusal("model", "convert", frozen_tflite, tmp_path / "no/out.apum")
    assert "not a regular file" in refusal("model", "convert", frozen_tflite, tmp_path)
    assert out.read_bytes() == b"old"
    assert sorted(tmp_path.iterdir()) == [bad, out]
