# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What is on offer, the names that stored pipelines have for it, and what a selection hears."""

import functools
import json
import subprocess

import numpy as np
import pytest
import soundfile
from graphs.open_wake_word import loudness_head, save
from support import RATE, ROOT, speech, to_s16
from test_streams import SECOND, WHISTLE, save_manifest

from .rig import PROGRAM, Server, chunks, event, stream
from .test_phrases import LIGHTS, MUSIC, said
from .test_protocol import NOT_DETECTED, detect, read_aloud
from .test_starting import names

ALONE = ("--confirmer", "none")


@functools.cache
def whistle():
    return to_s16(np.concatenate([SECOND, WHISTLE, SECOND])).tobytes()


def menu(server):
    (info,) = server.connect().exchange(event("describe"))
    return {
        model["name"]: (model["phrase"], model["languages"]) for model in info["wake"][0]["models"]
    }


def heard(server, *asked, audio=None):
    """Each reply's name and timestamp. Any other reply than a detection fails."""
    replies = server.connect().exchange(event("detect", names=asked), stream(audio or whistle()))
    return [(reply["name"], reply["timestamp"]) for reply in replies if reply != NOT_DETECTED]


def manifest(path, word, model, **more):
    path.write_text(json.dumps({"type": "openWakeWord", "wake_word": word, "model": model} | more))


@pytest.fixture(scope="module")
def heads(tmp_path_factory):
    """Each hears the whistle 80 ms later than the one before."""
    folder = tmp_path_factory.mktemp("heads")
    stems = ["okay_nabu", "hey_GERTY_v0.1", "hal_v1", "hal_v2", "ok_oven", "trained"]
    for age, stem in enumerate(stems):
        save(folder, f"{stem}.tflite", loudness_head(age))
    manifest(folder / "kitchen.json", "Hej KØKKEN", "trained.tflite", trained_languages=["da", 1])
    for name in ("hal_v1.onnx", "lonely.onnx", "melspectrogram.tflite", "ok_oven.json"):
        (folder / name).write_text("{}")
    with Server("--custom-model-dir", folder, *ALONE) as server:
        yield server


def test_a_folder_offers_each_head_once_and_names_what_it_cannot_run(heads):
    assert menu(heads) == {
        "hal": ("Hal", []),
        "hey GERTY": ("Hey Gerty", []),
        "hej køkken": ("Hej KØKKEN", ["da"]),
        "ok oven": ("Ok Oven", []),
        "okay nabu": ("Okay Nabu", []),
    }
    onnx, other = (line for line in heads.log().splitlines() if "passing over" in line)
    assert "lonely.onnx: kwsd does not read ONNX" in onnx
    assert "ok_oven.json: not a manifest" in other


@pytest.mark.parametrize(
    ("name", "age"),
    [
        ("okay_nabu", 0),
        ("ok_nabu", 0),
        ("ok_nabu_v0.1", 0),
        ("hey_gerty", 1),
        ("hey_GERTY_v0.1", 1),
        ("hal", 2),
        ("hal_v1", 2),
        ("hal_v2", 3),
        ("Okay, oven!", 4),
        ("kitchen", 5),
    ],
)
def test_stored_names_are_known_and_come_back_as_they_were_sent(heads, name, age):
    assert heard(heads, name) == [(name, 1040 + 80 * age)]


def test_an_unknown_name_is_logged_and_one_keyword_stands_in(heads):
    assert heard(heads, "no\nsuch") == [("okay nabu", 1040)]
    assert r"there is no keyword 'no\x0asuch'" in heads.log()
    assert "listening for 'okay nabu' in its place" in heads.log()
    assert heard(heads, "", "x" * 1000, "kitchen") == [("kitchen", 1440)]


def test_without_okay_nabu_the_first_keyword_stands_in():
    with Server("--keyword", MUSIC, "--keyword", LIGHTS, *ALONE) as server:
        assert [name for name, _ in heard(server, "ok_nabu", audio=said().tobytes())] == [MUSIC]


def test_a_manifest_gives_the_spelling_and_the_languages(tmp_path):
    model = save_manifest(tmp_path, wake_word="Hey Kitchen", trained_languages=["de", "en"])
    flags = ("--model=wake-words", "--model", model, "--keyword=hey kitchen", "--keyword", LIGHTS)
    with Server(*flags) as server:
        assert menu(server) == {
            "computer": ("computer", ["en"]),
            "jarvis": ("jarvis", ["en"]),
            "hey kitchen": ("Hey Kitchen", ["de", "en"]),
            LIGHTS: (LIGHTS, ["en"]),
        }


def test_the_reported_cases(shared):
    samples, _ = soundfile.read(shared / "cases/phrases/names/words.flac", dtype="int16")
    folders = {"KWS_MODEL_PATH": shared / "data/micro-wake-word"}
    with Server(*ALONE, config="model = okay_nabu", variables=folders) as server:
        assert menu(server)["okay nabu"][0] == "Okay Nabu"
        found = heard(server, "ok_nabu", audio=samples.tobytes())
    assert [name for name, _ in found] == ["ok_nabu"] * 2


@pytest.mark.parametrize("config", ["", "model = auto", "[thresholds]\nyes = 0.8"])
def test_the_commands_are_not_offered_unless_asked_for(config):
    with Server(config=config) as server:
        assert names(server) == ["computer", "jarvis"]
        assert heard(server, audio=to_s16(speech("yes", "stop")).tobytes()) == []


def test_a_folder_without_a_usable_model_has_nothing_in_its_place(tmp_path):
    (tmp_path / "a.onnx").write_text("")
    command = [PROGRAM, "--config=/dev/null", "--uri=tcp://127.0.0.1:0"]
    flags = ("--custom-model-dir", tmp_path)
    result = subprocess.run([*command, *flags], capture_output=True, timeout=60, check=False)
    assert result.returncode == 1
    assert b"has no model that can run" in result.stderr
    with Server(*flags, "--keyword", LIGHTS) as server:
        assert names(server) == [LIGHTS]


def test_phrases_that_are_not_selected_swallow_nothing():
    short, samples = "kitchen lights", read_aloud(LIGHTS)
    both = ("--keyword", short, "--keyword", LIGHTS, *ALONE)
    assert [found["name"] for found in detect(samples, *both)] == [LIGHTS]
    (alone,) = detect(samples, "--keyword", short, *ALONE)
    with Server(*both) as server:
        assert heard(server, short, audio=samples.tobytes()) == [(short, alone["timestamp"])]


def test_a_detection_is_sent_with_the_chunk_that_decides_it(heads):
    """Home Assistant drops whatever it has sent before that."""
    client, decided = heads.connect(), 2 * RATE * 1040 // 1000
    asked = event("detect", names=["okay_nabu"])
    assert client.exchange(asked, chunks(whistle()[: decided - 320], 320)) == []
    (reply,) = client.exchange(chunks(whistle()[decided - 320 : decided]))
    assert reply["timestamp"] == 1040


def test_the_wake_phrase_of_sentences_is_heard_when_it_is_selected():
    config = f"sentences = {ROOT}/docs/examples/oven.yaml\nafter = {LIGHTS}"
    audio = said().tobytes()
    with Server(*ALONE, config=config) as server:
        (found,) = heard(server, audio=audio)
        assert found[0] == LIGHTS
        assert heard(server, LIGHTS, audio=audio) == [found]
        assert heard(server, "jarvis", audio=audio) == []


def test_a_folder_with_too_many_models_is_named(tmp_path):
    head = save(tmp_path, "a.tflite")
    command = [PROGRAM, "--config=/dev/null", *["--model=wake-words"] * 64]
    command += ["--uri=tcp://127.0.0.1:0", "--custom-model-dir", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert result.returncode == 1
    assert f"--custom-model-dir: {head} passes the limit of 64 models" in result.stderr
