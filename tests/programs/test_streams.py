# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Whole streams through kwsctl: their edges, several models at once, and streaming models."""

import json
import os

import numpy as np
import pytest
import soundfile
from graphs import keyword, streaming
from graphs.flat import ints
from support import RATE, ROOT, json_lines, kwsctl, refusal, speech, to_s16, word

MICRO = {"probability_cutoff": 0.5, "feature_step_size": 10, "sliding_window_size": 5}
MANIFEST = {
    "type": "micro",
    "version": 2,
    "wake_word": "Höher PFEIFEN Ä",
    "model": "whistle.tflite",
    "micro": MICRO,
}
WHISTLE = 0.2 * np.sin(2 * np.pi * 1000 * np.arange(RATE // 4) / RATE)
WHISTLE_BAND = 12
SECOND = np.zeros(RATE)


def whistle_model(rows=3, delay=1):
    """Its score is the band of the whistle as it was `delay` rows before the run."""
    layers = streaming.Layers(0, rows)
    graph = layers.graph
    x = layers.reshape(graph.input, 1, rows, 1, 40)
    variable = graph.variable(np.full((1, delay, 1, 40), -128, np.int8), x.scale, x.zero)
    line = layers.join([graph.read(variable), x], 1)
    graph.assign(variable, layers.newest(line, delay))
    corner = [ints(0, 0, 0, WHISTLE_BAND), ints(1, 1, 1, 1)]
    graph.add("SLICE", [line, *corner], graph.like(x, (1, 1, 1, 1)))
    return graph.serialize()


def save_manifest(folder, content=None, model=None, **changes):
    (folder / "whistle.tflite").write_bytes(model or whistle_model())
    path = folder / "whistle.json"
    path.write_bytes(content or json.dumps(MANIFEST | changes, ensure_ascii=False).encode())
    return path


def record(path, *parts):
    soundfile.write(path, to_s16(np.concatenate(parts)), RATE)
    return path


def detect(models, *arguments, **options):
    return json_lines("detect", *(f"--model={model}" for model in models), *arguments, **options)


def trimmed(text):
    loud = np.flatnonzero(np.abs(word(text)) > 0.003)
    return word(text)[loud[0] : loud[-1]]


@pytest.fixture
def whistle(tmp_path):
    return record(tmp_path / "whistle.wav", SECOND, WHISTLE, SECOND)


@pytest.mark.parametrize("text", ["yes", "stop", "left", "down"])
def test_a_word_is_heard_at_any_edge(tmp_path, text):
    sound = trimmed(text)
    for parts in ([sound], [sound, SECOND], [SECOND, sound]):
        (event,) = json_lines("detect", record(tmp_path / "a.wav", *parts))
        assert event["keyword"] == text
        assert 0 <= event["start"] < event["time"] <= sum(map(len, parts)) / RATE


@pytest.mark.parametrize("flags", [[], ["--no-skip"]])
def test_an_edge_fires_nothing(tmp_path, flags):
    rng, files = np.random.default_rng(1), []
    for level in (0.001, 0.01, 0.1):
        for seconds in (0.05, 0.3, 0.55, 1.5):
            for smoothing in (1, 8, 64):
                noise = rng.normal(0, level, int(seconds * RATE))
                sound = np.convolve(noise, np.ones(smoothing) / smoothing**0.5, "same")
                files.append(record(tmp_path / f"{len(files)}.wav", sound))
    assert json_lines("detect", *flags, *files) == []


def test_several_models_give_the_events_of_each_in_order(tmp_path):
    models = ["wake-words", save_manifest(tmp_path), "commands", ROOT / "models/commands.tflite"]
    audio = record(tmp_path / "a.wav", speech("stop", "computer"), WHISTLE, SECOND, trimmed("yes"))
    flags = ["--threshold=0.5", audio]
    alone = [detect([model], *flags) for model in models]
    for model, events in zip(models, alone, strict=True):
        assert {event["model"] for event in events} == {str(model)}
    merged = sorted((event for events in alone for event in events), key=lambda e: e["sample"])
    assert detect(models, *flags) == merged
    assert "stop" not in [e["keyword"] for e in detect(models, "--threshold=stop=1", audio)]
    lines = kwsctl("detect", "--model=commands", "--model=wake-words", audio).stdout.splitlines()
    assert lines[0].split()[-1] == b"commands"


def test_the_number_of_models_has_a_limit(tmp_path, whistle):
    flag = f"--model={save_manifest(tmp_path)}"
    assert len(json_lines("detect", *[flag] * 64, whistle)) == 64
    assert "limit of 64" in refusal("detect", *[flag] * 65, whistle, status=2)


def test_a_pair_that_cannot_work_is_refused(tmp_path, whistle):
    assert "would miss 'computer'" in refusal("detect", "--verifier=wake-words", whistle)
    manifest = save_manifest(tmp_path)
    for flags in ([f"--verifier={manifest}"], [f"--model={manifest}", "--verifier=commands"]):
        assert "neither a gate nor a verifier" in refusal("detect", *flags, whistle)


def test_a_keyword_that_fires_in_silence_is_refused(tmp_path, whistle):
    content = (ROOT / "models/commands.tflite").read_bytes()
    card = (ROOT / "models/commands.ini").read_text().replace("silence, unknown", "Ruhe, Rest")
    model = keyword.save(tmp_path, content, card)
    assert "fires in silence" in refusal("model", "check", model)
    assert "fires in silence" in refusal("detect", "--model", model, whistle)
    cured = "[model]\nformat = 2\nbackground = Ruhe, Rest\nfrontend = logmel\n"
    cured += next(line for line in card.splitlines() if line.startswith("labels"))
    assert detect([keyword.save(tmp_path, content, cured)], whistle) == []


def test_several_models_are_measured_together(tmp_path):
    manifest = save_manifest(tmp_path)
    (figures,) = json_lines("bench", "--model", manifest, "--model=commands")
    assert figures["models"] == [str(manifest), "commands"]
    assert figures["network_us"] > 0


def test_a_manifest_names_its_word(tmp_path, whistle):
    manifest = save_manifest(tmp_path)
    (event,) = detect([manifest], whistle)
    assert event["keyword"] == "höher pfeifen ä"
    assert event["start"] <= 1 < event["time"] < 1.2
    assert event["level"] > -25
    assert detect([tmp_path / "whistle.tflite"], whistle)[0]["sample"] == event["sample"]
    assert json_lines("model", "check", manifest)[0]["valid"]
    assert json_lines("model", "info", manifest)[0]["decoder"] == "average"
    assert "streaming model" in refusal("classify", "--model", manifest, whistle)


def test_version_1_steps_by_20_ms(tmp_path, whistle):
    micro = {"probability_cutoff": 0.5, "sliding_window_average_size": 10}
    model = whistle_model(rows=1, delay=25)
    manifest = save_manifest(tmp_path, None, model, version=1, micro=micro)
    (event,) = detect([manifest], whistle)
    assert 1.55 < event["time"] < 1.75


def test_a_card_can_say_what_a_manifest_does(tmp_path, whistle):
    card = "[model]\nformat = 2\nlabels = a\nfrontend = micro\ndecoder = average\nrow-step = 10\n"
    (expected,) = detect([save_manifest(tmp_path)], whistle)
    (event,) = detect([keyword.save(tmp_path, whistle_model(), card)], whistle)
    assert (event["sample"], event["confidence"]) == (expected["sample"], expected["confidence"])
    for text, cause in [
        (card.replace("format = 2", ""), "needs format = 2"),
        (card.replace("micro", "logmel"), "another row-step"),
        ("[model]\nlabels = a\nfrontend = micro", "it keeps state"),
        (None, "needs its microWakeWord manifest"),
    ]:
        (tmp_path / "model.ini").unlink()
        assert cause in refusal("model", "check", keyword.save(tmp_path, whistle_model(), text))


def test_a_streaming_model_hears_at_the_edges_and_forgets_at_a_gap(tmp_path):
    only = record(tmp_path / "only.wav", WHISTLE)
    assert len(detect([save_manifest(tmp_path, model=whistle_model(delay=30))], only, only)) == 2

    slow = save_manifest(tmp_path, model=whistle_model(delay=400))
    assert len(detect([slow], record(tmp_path / "whole.wav", WHISTLE, *[SECOND] * 5))) == 1
    assert detect([slow], only, record(tmp_path / "rest.wav", *[SECOND] * 5)) == []


def test_a_windowed_model_can_take_micro_features(tmp_path):
    graph = keyword.first_of_tflite((1, 1960), 0.10171568, -128)
    wrong = keyword.save(tmp_path, graph, keyword.CARD + "frontend = logmel")
    assert "set frontend = micro" in refusal("model", "check", wrong)

    model = keyword.save(tmp_path, graph, keyword.CARD + "frontend = micro")
    audio = record(tmp_path / "a.wav", np.random.default_rng(1).normal(0, 0.1, RATE))
    features = np.frombuffer(kwsctl("features", "--frontend=micro", audio).stdout, np.int8)
    assert len(features) == 1960
    assert json_lines("classify", "--model", model, audio)[0]["scores"] == list(features[:4])


@pytest.mark.parametrize("name", ["whistle", "Whistle", "whistle.json"])
@pytest.mark.parametrize(
    ("variable", "below"),
    [
        ("KWS_MODEL_PATH", "."),
        ("XDG_DATA_HOME", "kwsd/models"),
        ("HOME", ".local/share/kwsd/models"),
    ],
)
def test_a_name_is_looked_up(tmp_path, whistle, name, variable, below):
    environment = os.environ | {"XDG_DATA_HOME": "", variable: str(tmp_path)}
    folder = tmp_path / below
    folder.mkdir(parents=True, exist_ok=True)
    assert "/kwsd/models" in refusal("detect", "--model", name, whistle, env=environment)
    save_manifest(folder)
    assert [event["model"] for event in detect([name], whistle, env=environment)] == [name]


def test_a_manifest_as_people_save_it(tmp_path, whistle):
    for changes in ({}, {"model": "https://example.org/v2/whistle.tflite", "new": [1]}):
        text = json.dumps(MANIFEST | changes, indent="\t").replace("\n", "\r\n")
        assert len(detect([save_manifest(tmp_path, text.encode("utf-8-sig"))], whistle)) == 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"content": b'{"type":\n"micro",}'}, "whistle.json:2: not valid JSON"),
        ({"content": b"<!DOCTYPE html><html>"}, "download the raw file"),
        ({"content": json.dumps(MANIFEST).encode("utf-16")}, "save it as UTF-8"),
        ({"content": b"[" * 100000}, "not valid JSON"),
        ({"content": b" " * 300000}, "larger than the limit"),
        ({"type": "porcupine"}, "not a manifest"),
        ({"type": "openWakeWord"}, "its model is not one of openWakeWord's heads"),
        ({"version": 3}, '"version" must be a whole number from 1 to 2'),
        ({"wake_word": "a\nb"}, '"wake_word" must be printable'),
        ({"wake_word": "vad"}, "voice detector"),
        ({"micro": None}, '"probability_cutoff"'),
        ({"micro": MICRO | {"probability_cutoff": 97}}, "from 0 to 1"),
        ({"micro": MICRO | {"sliding_window_size": 10**6}}, "from 1 to 255"),
        ({"micro": MICRO | {"feature_step_size": 0}}, "from 1 to 30"),
        ({"model": keyword.first_of_tflite().serialize()}, "is not 1 to 49 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_manifest_is_refused(tmp_path, changes, cause):
    line = refusal("model", "check", save_manifest(tmp_path, **changes))
    assert "whistle.json" in line
    assert cause in line


def test_a_manifest_without_its_model_is_refused(tmp_path):
    manifest = save_manifest(tmp_path)
    (tmp_path / "whistle.tflite").unlink()
    assert "whistle.tflite: No such file" in refusal("model", "check", manifest)


def test_the_published_models_hear_their_words_and_no_others(shared, tmp_path):
    folder = shared / "data/micro-wake-word"
    models = [path for path in sorted(folder.rglob("*.json")) if path.stem != "vad"]
    assert len(models) == 8
    audio = record(tmp_path / "a.wav", speech("okay nabu", "good morning", "hey mycroft", gap=2))
    events = detect(models, audio)
    assert {"okay nabu"} <= {event["keyword"] for event in events} <= {"okay nabu", "hey mycroft"}
    for event in events:
        assert detect([event["model"]], audio) == [event]
    alone = record(tmp_path / "alone.wav", trimmed("okay nabu"))
    assert len(detect([folder / "okay_nabu.json"], alone)) == 1


def test_a_phrases_level_is_that_of_the_second_before_it():
    phrase = "turn on the kitchen lights"
    said = speech(phrase, gap=1)
    # A fading hum is loudest at the start of any second, so a later second has another level.
    hum = np.sin(2 * np.pi * 50 * np.arange(len(said)) / RATE) * np.linspace(0.6, 0, len(said))
    samples = to_s16(said + hum)
    flags = ["--keyword", phrase, "--confirmer", "none"]
    form = ["--format", "s16", "--rate", str(RATE), "--channels", "1", "-"]
    (event,) = json_lines("detect", *flags, *form, input=samples.tobytes())
    steps = samples[event["sample"] - RATE : event["sample"]].reshape(10, -1) / 32768
    assert event["level"] == pytest.approx(10 * np.log10((steps**2).mean(1).max()), abs=0.06)


def test_phrases_have_no_verifier():
    flags = ["--keyword", "hey oven", "--verifier", "commands"]
    assert "no model to verify" in refusal("detect", *flags, os.devnull)
