# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""TOSA 0.80 and the drafts after it: they load as 1.x does, and bad ones are refused by name."""

import numpy as np
import pytest
from graphs import early_tosa, lowered
from graphs.draw import Draw
from graphs.early_tosa import Version
from graphs.flat import ints
from graphs.keyword import TOSA_CARD, first_of_tosa, layers_of_tosa, save
from support import json_lines, refusal

each_version = pytest.mark.parametrize("version", Version, ids=lambda version: version.name)
FEATURES = Draw(0).inputs((490,), "int8").tobytes()


def early(graph, version=Version.V0_80, **options):
    return early_tosa.Graph(graph.root(), version, **options)


def scores(folder, graph):
    model = save(folder, graph, TOSA_CARD)
    lines = json_lines("classify", "--model", model, "--features", "-", input=FEATURES)
    return [line["scores"] for line in lines]


def cause(folder, graph):
    return refusal("model", "check", save(folder, graph, TOSA_CARD))


@each_version
def test_scores_equal_those_of_1_x(version, tmp_path):
    expected = scores(tmp_path, layers_of_tosa())
    assert len(np.unique(expected)) > 12
    assert scores(tmp_path, early(layers_of_tosa(), version)) == expected


@each_version
@pytest.mark.parametrize("unsigned_types", [False, True])
def test_unsigned_edges(version, unsigned_types, tmp_path):
    graph = first_of_tosa(unsigned=True)
    rewritten = early(graph, version, unsigned_types=unsigned_types)
    assert scores(tmp_path, rewritten) == scores(tmp_path, graph)


@each_version
def test_groups_are_fused(version, tmp_path):
    (info,) = json_lines(
        "model", "info", save(tmp_path, early(lowered.softmax((1, 12)), version), None)
    )
    assert [node["operator"] for node in info["operators"]] == ["softmax"]


def test_a_bound_beyond_its_type_is_open(tmp_path):
    graph = first_of_tosa()
    graph.clamp(graph.output, 3, 127)
    rewritten = early(graph)
    rewritten.find("CLAMP")[2][1] = np.int32(2**31 - 1)
    assert scores(tmp_path, rewritten) == scores(tmp_path, graph)


@pytest.mark.parametrize(
    ("version", "name", "fields", "message"),
    [
        (Version.V0_80, "CONV2D", {3: np.int32(128)}, "holds 128, which is outside INT8"),
        (Version.V0_80, "FULLY_CONNECTED", {1: np.int32(1)}, "quantise weights symmetrically"),
        (Version.V0_80, "PAD", {1: np.int32(-129)}, "holds -129, which is outside INT8"),
        (Version.V0_80, "PAD", {0: ints(0, 0)}, "2 values where 8 are needed"),
        (Version.V0_80, "TABLE", {0: np.full(256, 200, np.int16)}, "holds 200"),
        (Version.V0_80, "RESCALE", {2: ints(1)}, "1 values where 4 are needed"),
        (Version.V0_80, "RESCALE", {3: ints(*[256 + 31] * 4)}, "holds 287"),
        (Version.V0_80, "RESCALE", {7: np.bool_(True)}, "an unsigned INT32"),
        (Version.V0_80, "RESCALE", {1: np.int32(256), 8: np.bool_(True)}, "256 is outside"),
        (Version.V0_100_MARCH, "PAD", {0: np.uint8([])}, "its value has 0 bytes"),
        (Version.V0_100_MARCH, "RESCALE", {2: ints(), 3: ints()}, "a draft that is not supported"),
    ],
)
def test_a_bad_attribute(version, name, fields, message, tmp_path):
    graph = early(layers_of_tosa(), version)
    graph.find(name)[2] |= fields
    line = cause(tmp_path, graph)
    assert f"({name}): " in line
    assert message in line


def test_bad_operators(tmp_path):
    graph = early(layers_of_tosa())
    graph.find("CLAMP")[1] = np.uint8(7)
    assert "(CLAMP): it has the attribute of another operator" in cause(tmp_path, graph)
    graph = early(layers_of_tosa())
    graph.find("SLICE")[3] *= 2
    assert "(SLICE): it has the wrong number of inputs" in cause(tmp_path, graph)
    graph = early(layers_of_tosa())
    graph.find("SLICE")[0] = np.uint32(59)
    assert "(GATHER): operator code 59 is not supported" in cause(tmp_path, graph)


@pytest.mark.parametrize(("name", "slot", "index"), [("CLAMP", 4, 0), ("CONV2D", 3, 1)])
def test_an_unsigned_tensor_is_never_read_as_signed(name, slot, index, tmp_path):
    graph = early(layers_of_tosa())
    graph.tensors[graph.find(name)[slot][index]][2] = np.uint32(early_tosa.TYPES["uint8"])
    assert f"({name}): it has an unsigned tensor" in cause(tmp_path, graph)
