# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Whole models through Arm's tools: the APU model, and the built-in ones."""

import numpy as np
import pytest
import soundfile
from ai_edge_litert.interpreter import Interpreter
from convert import to_tosa
from graphs.draw import Draw
from peers import assert_same, libkws, litert, tosa_reference
from support import RATE, ROOT, json_lines, refusal, speech, to_s16
from vela import TARGETS, compile_model

DATA = ROOT.parent / "shared/data"
PHONEMES = ROOT / "models/phonemes.tflite"
# Arm's converter refuses the phoneme model's state, and Vela leaves it to the CPU.
WINDOWED = sorted({*(ROOT / "models").glob("*.tflite")} - {PHONEMES})
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the reference data in ../shared")
each_windowed = pytest.mark.parametrize("model", WINDOWED, ids=lambda path: path.stem)


def operators(model):
    """The converter adds reshapes, and slices off what a strided kernel never reaches."""
    (info,) = json_lines("model", "info", model)
    names = [node["operator"] for node in info["operators"]]
    return [name for name in names if name not in ("reshape", "slice")]


def shipped_as_tosa(model, folder):
    """With its card, to which the scales that TOSA drops are added."""
    (edge,) = Interpreter(str(model)).get_input_details()
    scale, zero = edge["quantization"]
    scales = f"[model]\ninput-scale = {scale}\ninput-zero-point = {zero}\n"
    converted = folder / f"{model.stem}.tosa"
    converted.write_bytes(to_tosa(model.read_bytes()))
    converted.with_suffix(".ini").write_text(model.with_suffix(".ini").read_text() + scales)
    return converted


@needs_data
def test_mlperf_as_tosa(tmp_path):
    original, features = DATA / "reference/kws_ref_model.tflite", DATA / "mlperf/official.features"
    model = tmp_path / "mlperf.tosa"
    model.write_bytes(to_tosa(original.read_bytes()))
    lines = json_lines("classify", "--model", model, "--features", features)
    ours = np.array([line["scores"] for line in lines], np.int8)
    records = np.fromfile(features, np.int8).reshape(1000, 1, 49, 10, 1)
    assert_same(ours.tobytes(), tosa_reference(model.read_bytes(), records))
    assert operators(model) == operators(original)


@each_windowed
def test_shipped_model_equals_both_references(model):
    tflite = model.read_bytes()
    tosa = to_tosa(tflite)
    records = Draw(0).inputs((1, 49, 40, 1), "int8", 20)
    assert_same(libkws(tflite, records), litert(tflite, records).tobytes())
    assert_same(libkws(tosa, records), tosa_reference(tosa, records))


def test_the_phoneme_model_equals_litert():
    records = Draw(0).inputs((1, 4, 40, 1), "int8", 300)
    expected = litert(PHONEMES.read_bytes(), records)
    assert len(np.unique(expected)) > 20
    assert_same(libkws(PHONEMES.read_bytes(), records), expected.tobytes())


@pytest.mark.parametrize("speaker", ["espeak-ng", pytest.param("people", marks=needs_data)])
def test_built_in_model_as_tosa_hears_the_same(speaker, tmp_path):
    if speaker == "people":
        clips = soundfile.read(DATA / "mlperf/clips.flac", 40 * RATE)[0].reshape(40, RATE)
        samples = np.pad(clips, ((0, 0), (0, RATE // 2))).ravel()
    else:
        words = ["yes", "no", "up", "down", "left", "right", "on", "off", "stop", "go", "table"]
        samples = speech(*words * 3, gap=1.2)
    assert len(samples) >= 60 * RATE
    audio, original = tmp_path / "minute.wav", ROOT / "models/commands.tflite"
    soundfile.write(audio, to_s16(samples), RATE)
    converted = shipped_as_tosa(original, tmp_path)
    events = json_lines("detect", "--model", original, audio)
    assert len(events) >= 10
    assert json_lines("detect", "--model", converted, audio) == [
        event | {"model": str(converted)} for event in events
    ]
    assert operators(converted) == operators(original)


@each_windowed
@pytest.mark.parametrize("target", TARGETS)
def test_vela_leaves_nothing_on_the_cpu(model, target, tmp_path):
    compiled = compile_model(model, target)
    assert compiled.cpu_operators == 0
    assert compiled.npu_operators > 0

    (tmp_path / "compiled.tflite").write_bytes(compiled.model)
    assert "Vela has compiled this file" in refusal("model", "check", tmp_path / "compiled.tflite")
