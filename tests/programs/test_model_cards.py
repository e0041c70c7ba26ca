# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Cards, the joining of a model to its front end, and `kwsctl model info`."""

import shutil

import numpy as np
import pytest
from graphs.keyword import (
    CARD,
    MFCC_SCALE,
    MFCC_ZERO,
    TOSA_CARD,
    first_of_tflite,
    first_of_tosa,
    save,
)
from support import json_lines, kwsctl, refusal

EVERY_BYTE = np.arange(-128, 128)


def info(model):
    (line,) = json_lines("model", "info", model)
    return line


def what_the_model_sees(model, size=490):
    """For each byte that the front end can give."""
    records = np.pad(EVERY_BYTE.reshape(64, 4), ((0, 0), (0, size - 4))).astype(np.int8)
    records.tofile(model.with_suffix(".features"))
    lines = json_lines("classify", "--model", model, "--features", model.with_suffix(".features"))
    return [score for line in lines for score in line["scores"]]


def requantised(scale, zero):
    real = (EVERY_BYTE - MFCC_ZERO) * MFCC_SCALE
    return np.clip(np.rint(real / scale) + zero, -128, 127).tolist()


@pytest.mark.parametrize("form", ["tflite", "apum"])
def test_scores_of_mlperfs_own_features(form, shared, frozen_tflite, frozen_apum):
    mlperf, model = shared / "data/mlperf", frozen_apum if form == "apum" else frozen_tflite
    lines = json_lines("classify", "--model", model, "--features", mlperf / "official.features")
    expected = np.fromfile(mlperf / f"official.{form}-scores", np.int8).reshape(1000, 12)
    assert [line["scores"] for line in lines] == expected.tolist()


def test_info_on_the_mlperf_model(frozen_tflite, frozen_apum):
    for model, on_apu in ((frozen_tflite, False), (frozen_apum, True)):
        facts = info(model)
        assert (facts["multiplies"], facts["parameter_bytes"]) == (2_656_768, 29_072)
        assert (facts["apu"], facts["debounce"], facts["release"]) == (on_apu, 3, 1)
        assert facts["labels"][0] == "down"
        assert facts["operators"][0] == {
            "operator": "convolution",
            "inputs": [[1, 49, 10, 1]],
            "output": [1, 25, 5, 64],
            "multiplies": 320_000,
        }
    assert b"kwsctl model convert" in kwsctl("model", "info", frozen_tflite).stdout


def test_a_card_overrides_the_mlperf_models_defaults(frozen_apum, tmp_path):
    model = save(tmp_path, frozen_apum.read_bytes(), "[thresholds]\nstop = 0.9\n")
    assert (info(model)["thresholds"]["stop"], info(model)["thresholds"]["go"]) == (0.9, 0.5)
    model.with_suffix(".ini").write_text("[model]\ninput-scale = 1\ninput-zero-point = 0\n")
    assert "APUM image's input is fixed" in refusal("model", "check", model)


def test_a_changed_mlperf_model_needs_a_card(frozen_tflite, frozen_apum, tmp_path):
    changed = bytearray(frozen_tflite.read_bytes())
    changed[changed.index(frozen_apum.read_bytes()[0x500:0x540])] ^= 1
    assert "needs the card" in refusal("model", "check", save(tmp_path, bytes(changed), None))


def test_a_bad_apum_names_its_first_bad_byte(frozen_apum, tmp_path):
    changed = bytearray(frozen_apum.read_bytes())
    changed[0x31] = 4
    assert "wrong debounce at byte 0x31" in refusal(
        "model", "check", save(tmp_path, bytes(changed), None)
    )


def test_info_needs_no_card_but_running_does(tmp_path):
    model = save(tmp_path, first_of_tflite(), None)
    assert [node["operator"] for node in info(model)["operators"]] == ["reshape", "slice"]
    assert "card" in info(model)["warning"]
    assert f"needs the card {tmp_path}/model.ini" in refusal("model", "check", model)


def test_the_card_of_a_model_without_an_extension(tmp_path):
    folder = tmp_path / "v1.2"
    folder.mkdir()
    model = shutil.move(save(folder, first_of_tflite()), folder / "model")
    assert info(model)["labels"] == ["yes", "no", "silence", "unknown"]


def test_defaults(tmp_path):
    facts = info(save(tmp_path, first_of_tflite()))
    assert (facts["frontend"], facts["debounce"], facts["release"]) == ("mfcc", 3, 3)
    assert facts["thresholds"] == {"yes": 0.5, "no": 0.5}


def test_scores_that_are_no_probabilities_draw_a_warning(tmp_path):
    graph = first_of_tflite()
    assert b"end it with a softmax" in kwsctl("model", "check", save(tmp_path, graph)).stdout
    graph.add("SOFTMAX", [graph.output], graph.tensor((1, 4), 1 / 256, -128), [np.float32(1)])
    model = save(tmp_path, graph)
    assert json_lines("model", "check", model) == [{"model": str(model), "valid": True}]
    logits = TOSA_CARD + "output-scale = 0.14\noutput-zero-point = 14\n"
    assert "softmax" in info(save(tmp_path, first_of_tosa(), logits))["warning"]


def test_a_card_can_name_its_background(tmp_path):
    card = "[model]\nformat = 2\nbackground = Stille\nlabels = ja, noise, stille, _rest\n"
    assert list(info(save(tmp_path, first_of_tflite(), card))["thresholds"]) == ["ja", "noise"]
    card = "[model]\nlabels = none, noise, silence, unknown\n"
    assert list(info(save(tmp_path, first_of_tflite(), card))["thresholds"]) == ["none", "noise"]


CLEAN = """[model]
labels = hey robot, größer, _noise, Unknown
threshold = 0.6
debounce = 2
release = 9
[thresholds]
hey robot = 0.75
"""


@pytest.mark.parametrize(
    "card",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  ; why\n\n\t"),
        CLEAN.replace(", ", ",\u00a0").replace("hey robot,", "hey\u00a0robot,"),
        CLEAN.replace("0.", "0,").replace("Unknown", "Unknown,"),
        CLEAN.replace("hey robot, größer", "\"hey robot\" ,'größer'"),
        CLEAN.replace("_noise, Unknown", "\u201c_noise\u201d, \u2018Unknown\u2019"),
        CLEAN.replace("[model]\nlabels", "[Model]\nformat=1\nLABELS").replace("robot =", "Robot:"),
        "[thresholds]\nhey robot = 0.75\n" + CLEAN.split("[thresholds]")[0].rstrip(),
    ],
)
def test_a_card_as_people_type_it(card, tmp_path):
    facts = info(save(tmp_path, first_of_tflite(), card))
    assert facts["labels"] == ["hey robot", "größer", "_noise", "Unknown"]
    assert facts["thresholds"] == {"hey robot": 0.75, "größer": 0.6}
    assert (facts["debounce"], facts["release"]) == (2, 9)


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        ("", "model.ini: [model] needs 'labels'"),
        ("labels = a, b, c, d", "belong under [model]"),
        ("[model]\nshiny = 1\nformat = 4", "model.ini:3: format: card format 4 needs a newer kwsd"),
        (CARD + "treshold = 0.5", "model.ini:3: treshold: no such setting"),
        (CARD + "threshold = 80", "not a number from 0 to 1"),
        (CARD + "debounce = 0", "from 1 to 5"),
        (CARD + "debounce = 8", "a word does not stay in view"),
        *(
            (f"[model]\nlabels = yes, no, {pair}", "would fire as a keyword")
            for pair in (
                "silence, unknown# all else",
                "silence, unknown words",
                "silence, unkown",
                "Slience, unknown",
                "silence, <unk>",
                "noise, other",
                "background_noise, _rest",
            )
        ),
        (CARD + "frontend = plp", "no front end is called 'plp'"),
        (CARD + "frontend = logmel", "490 values is not the 49 rows of 40"),
        (CARD + "[thresholds]\nmaybe = 0.5", "maybe: not one of the keywords"),
        (CARD + "[thresholds]\nsilence = 0.5", "silence: not one of the keywords"),
        (CARD + "input-scale = 0.5", "needs both its scale and its zero point"),
        (CARD + "input-scale = 0.5\ninput-zero-point = 200", "outside INT8"),
        (CARD + "output-scale = 0.5\noutput-zero-point = 200", "outside the output's type"),
        ("[model]\nlabels = a, b, c", "4 outputs, but its card has 3 labels"),
        ("[model]\nlabels = a b c d", "with commas between"),
        ("[model]\nlabels = a, , c, d", "label 2 is empty"),
        ("[model]\nlabels = a, b, c, A", "'A' is there twice"),
        ("[model]\nlabels = ['a', 'b', 'c', 'd']", "write labels as"),
        ("[model]\nlabels = _a, _b, silence, unknown", "none of its card's labels is a keyword"),
        ("[model]\nlabels = " + "a" * 128, "limit of 127 bytes"),
        ("[model]\nlabels = " + ",".join(f"w{i}" for i in range(257)), "limit of 256"),
        (CARD.encode("utf-16"), "save it as UTF-8"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_card_is_refused_with_its_cause(card, cause, tmp_path):
    assert cause in refusal("model", "check", save(tmp_path, first_of_tflite(), card))


@pytest.mark.parametrize("edge", ["int8", "uint8", "float32"])
@pytest.mark.parametrize("shape", [(1, 49, 10, 1), (1, 490)])
def test_the_front_ends_own_quantisation_passes_unchanged(edge, shape, tmp_path):
    model = save(tmp_path, first_of_tflite(shape, edge=edge))
    assert what_the_model_sees(model) == EVERY_BYTE.tolist()


@pytest.mark.parametrize("edge", ["int8", "uint8", "float32"])
def test_another_quantisation_gets_the_same_real_values(edge, tmp_path):
    model = save(tmp_path, first_of_tflite(scale=0.41, zero=30, edge=edge))
    assert what_the_model_sees(model) == requantised(0.41, 30)
    assert b"requantised" in kwsctl("model", "info", model).stdout


@pytest.mark.parametrize("unsigned", [False, True])
def test_tosa_takes_its_input_scale_from_the_card(unsigned, tmp_path):
    graph = first_of_tosa(unsigned)
    assert "give input-scale" in refusal("model", "check", save(tmp_path, graph))
    card = CARD + f"input_scale = 0.41\ninput_zero_point = {30 + 128 * unsigned}"
    assert what_the_model_sees(save(tmp_path, graph, card)) == requantised(0.41, 30)


def test_a_model_trained_on_raw_bytes_is_told_the_cure(tmp_path):
    graph, card = first_of_tflite((1, 49, 40), 1.0, 0), CARD + "frontend = logmel\n"
    cure = "input-scale = 0.03125 and input-zero-point = 0"
    assert cure in refusal("model", "check", save(tmp_path, graph, card))
    model = save(tmp_path, graph, card + cure.replace(" and ", "\n"))
    assert what_the_model_sees(model, 1960) == EVERY_BYTE.tolist()


def test_columns_before_rows_are_refused(tmp_path):
    model = save(tmp_path, first_of_tflite((1, 10, 49)))
    assert "is not the 49 rows of 10" in refusal("model", "check", model)
