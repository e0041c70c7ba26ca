# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""openWakeWord's heads through kwsctl. tests/interop compares their scores with LiteRT's."""

import json

import numpy as np
import pytest
from graphs import open_wake_word
from graphs.flat import ints
from graphs.open_wake_word import apply, flatten, loudness_head, random_head, save
from graphs.tflite import Graph
from support import RATE, json_lines, kwsctl, refusal
from test_streams import SECOND, WHISTLE, record

EMBEDDING = "embedding_model.tflite"


@pytest.fixture
def whistle(tmp_path):
    """The whistle starts in the step that ends at 1.04 s, and is in four."""
    return record(tmp_path / "whistle.wav", SECOND, WHISTLE, SECOND)


def detect(*arguments, **options):
    events = json_lines("detect", "--confirmer=none", *arguments, **options)
    return [(event["keyword"], event["time"]) for event in events]


def refused(path):
    return refusal("model", "check", path, env={})


@pytest.mark.parametrize(
    ("name", "keyword"),
    [
        ("hey_oven.tflite", "hey oven"),
        ("hey_oven_v0.1.tflite", "hey oven"),
        ("_Mr.__Oven_v2.tflite", "Mr. Oven"),
        ("oven_very.tflite", "oven very"),
        ("silence.tflite", "silence"),
    ],
)
def test_the_keyword_is_the_files_name(tmp_path, whistle, name, keyword):
    assert detect("--model", save(tmp_path, name), whistle) == [(keyword, 1.04)]


def test_the_confidence_is_finer_than_a_byte(tmp_path, whistle):
    head = save(tmp_path, "a.tflite", loudness_head(tops=[0.6035]))
    (event,) = json_lines("detect", "--model", head, whistle)
    assert event["confidence"] == pytest.approx(0.6035, abs=0.0006)
    assert detect("--model", head, "--threshold=0.603", whistle)
    assert not detect("--model", head, "--threshold=0.604", whistle)


def test_heads_and_other_models_give_their_events_in_order(tmp_path, whistle):
    late = save(tmp_path, "late.tflite", loudness_head(age=47, rows=48))
    early = save(tmp_path, "early.tflite")
    audio = record(whistle, SECOND, WHISTLE, *[SECOND] * 4)
    heard = detect("--model", late, "--model=wake-words", "--model", early, audio)
    assert heard == [("early", 1.04), ("late", 4.8)]


def test_each_head_listens_to_its_own_embedding(tmp_path, whistle):
    hearing, deaf = save(tmp_path / "a", "hearing.tflite"), save(tmp_path / "b", "deaf.tflite")
    nothing = open_wake_word.embedding(lambda shape: (np.zeros(shape), np.zeros(shape[0])))
    deaf.with_name(EMBEDDING).write_bytes(nothing.serialize())
    assert detect("--model", deaf, "--model", hearing, whistle) == [("hearing", 1.04)]


def test_a_head_rests_and_must_fall_before_it_fires_again(tmp_path):
    head, path = save(tmp_path, "a.tflite"), tmp_path / "a.wav"
    thrice = record(path, *[SECOND, WHISTLE] * 3)
    assert detect("--model", head, thrice) == [("a", 1.04), ("a", 3.52)]
    assert detect("--model", head, record(path, np.resize(WHISTLE, 5 * RATE))) == [("a", 0.08)]


def test_debounce_counts_scores_in_a_row(tmp_path, whistle):
    head = save(tmp_path, "a.tflite")
    assert detect("--model", head, "--debounce=3", whistle) == [("a", 1.2)]
    assert detect("--model", head, "--debounce=5", whistle) == []


def test_a_head_and_the_embedding_are_found_in_the_folders_of_models(tmp_path, whistle):
    head = save(tmp_path / "heads", "hey_oven_v0.1.tflite")
    (tmp_path / "other").mkdir()
    head.with_name(EMBEDDING).rename(tmp_path / "other" / EMBEDDING)
    folders = {"KWS_MODEL_PATH": f"{tmp_path}/heads:{tmp_path}/other"}
    assert detect("--model=Hey Oven", whistle, env=folders) == [("hey oven", 1.04)]
    assert f"needs {EMBEDDING} beside it or in" in refused(head)


@pytest.mark.parametrize(
    ("fields", "threshold"),
    [
        ({"type": "openWakeWord"}, 0.7),
        ({"type": "openWakeWord", "openWakeWord": {"probability_cutoff": 0.4}}, 0.4),
        ({"type": "micro", "version": 1, "micro": {"probability_cutoff": 0.6}}, 0.6),
    ],
)
def test_a_manifest_gives_the_word_and_the_threshold(tmp_path, whistle, fields, threshold):
    manifest = save(tmp_path, "a.tflite").with_suffix(".json")
    manifest.write_text(json.dumps(fields | {"wake_word": "Hey Oven", "model": "a.tflite"}))
    (info,) = json_lines("model", "info", manifest)
    assert info["thresholds"] == {"hey oven": threshold}
    assert detect("--model", manifest, whistle) == [("hey oven", 1.04)]


def test_several_outputs_need_a_card(tmp_path, whistle):
    head = save(tmp_path, "a.tflite", loudness_head(tops=[0.9, 0.2, 0.9]))
    assert "it has 3 outputs; list one label for each" in refused(head)
    head.with_suffix(".ini").write_text("[model]\nlabels = unknown, one, two\n")
    assert detect("--model", head, whistle) == [("two", 1.04)]
    head.with_suffix(".ini").write_text("[model]\nlabels = a, b, c\nfrontend = logmel\n")
    assert "neither 'frontend' nor 'decoder'" in refused(head)


def test_a_softmax_shares_the_confidence(tmp_path, whistle):
    graph = loudness_head(tops=[np.log(6), 0.0, 0.0])
    apply(graph, "SOFTMAX", [graph.output], options=[np.float32(1)])
    head = save(tmp_path, "a.tflite", graph)
    head.with_suffix(".ini").write_text("[model]\nlabels = a, b, c\n")
    (event,) = json_lines("detect", "--model", head, whistle)
    assert (event["keyword"], event["confidence"]) == ("a", pytest.approx(0.75, abs=0.001))


def test_info_and_bench_describe_a_head(tmp_path):
    head = save(tmp_path, "a.tflite", random_head(0))
    (info,) = json_lines("model", "info", head)
    assert (info["frontend"], info["decoder"], info["multiplies"]) == (
        "embedding",
        "trigger",
        50208,
    )
    assert b"the latest 16 rows of 80 ms" in kwsctl("model", "info", head).stdout
    (figures,) = json_lines("bench", "--model", head)
    assert min(figures["frontend_us"], figures["network_us"]) > 0


def test_onnx_is_named_with_its_cure(tmp_path):
    (tmp_path / "hey_oven.onnx").write_bytes(b"\x08\x07")
    line = refusal("model", "check", "hey_oven", env={"KWS_MODEL_PATH": tmp_path})
    assert "hey_oven.onnx: kwsd does not read ONNX" in line
    assert "onnx2tf" in line


def spoiled(name, operands, shape=None, options=(), rows=16, **more):
    graph = Graph((1, rows, 96), dtype="float32")
    apply(graph, name, [flatten(graph, graph.input), *operands], shape, options, **more)
    return graph


def endless():
    graph = random_head(0, limit=0.5)
    branch = graph.branches[0]
    apply(branch, "IF", [branch.output, *branch.inputs], (1, 1), ints(1, 1))
    return graph


def long():
    graph = Graph((1, 1, 96), dtype="float32")
    for _ in range(1025):
        flatten(graph, graph.output)
    return graph


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (spoiled("TANH", []), "(TANH): it is not supported in an openWakeWord head"),
        (spoiled("FULLY_CONNECTED", [np.ones((1, 96))], (1, 1)), "its sizes do not fit"),
        (spoiled("ADD", [np.ones(2)]), "its sizes do not fit"),
        (spoiled("ADD", [np.nan]), "not a finite number"),
        (spoiled("ADD", [np.ones(1, np.int8)]), "it is not FLOAT32"),
        (spoiled("ADD", [None]), "operand 1 is missing"),
        (spoiled("ADD", [1.0], options=[np.int8(4)]), "only ReLU is"),
        (spoiled("RESHAPE", [ints(1)], (1,)), "has no room for its 1536 values"),
        (spoiled("RELU", [], (1, 1 << 20)), "the limit of 262144 activations"),
        (spoiled("RELU", [], (1, -1)), "it must have 1 to"),
        (spoiled("RELU", [], rows=49), "1 to 48 rows"),
        (spoiled("IF", [], options=ints(0, 0)), "its sizes do not fit"),
        (endless(), "may not branch again"),
        (long(), "the limit of 1024 operators"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_head_is_refused(tmp_path, graph, cause):
    assert cause in refused(save(tmp_path, "a.tflite", graph))


def test_a_bad_embedding_is_refused(tmp_path):
    head = save(tmp_path, "a.tflite")
    for content, cause in [
        (b"<html>", "not a TFLite file"),
        (open_wake_word.loudness()[:5000], "truncated or corrupt"),
        (head.read_bytes(), "operator 0 is not the PAD"),
        (
            open_wake_word.embedding(open_wake_word.pass_newest, 0.3).serialize(),
            "another activation",
        ),
    ]:
        head.with_name(EMBEDDING).write_bytes(content)
        line = refused(head)
        assert EMBEDDING in line
        assert cause in line


@pytest.mark.parametrize("steps_before", range(4))
def test_each_row_counts_whichever_run_reads_the_weights(tmp_path, steps_before):
    """The first layer works for four runs at once. A second stream must not inherit from that."""
    heads = [save(tmp_path, f"{age}.tflite", loudness_head(age, rows=5)) for age in range(5)]
    audio = record(tmp_path / "a.wav", np.zeros(1280 * steps_before), SECOND, WHISTLE, SECOND)
    expected = [(f"{age}", round(1.04 + 0.08 * (steps_before + age), 2)) for age in range(5)]
    flags = [f"--model={head}" for head in heads]
    assert detect(*flags, "--jobs=1", audio, audio) == 2 * expected
