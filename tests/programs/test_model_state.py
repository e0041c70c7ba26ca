# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Graphs with state, SPLIT_V and PACK: what they compute, and what is refused."""

import subprocess

import numpy as np
import pytest
from graphs import streaming, tflite
from graphs.draw import Draw
from graphs.flat import ints
from graphs.keyword import save
from support import BUILD, refusal

RUNS = 40


@pytest.fixture
def evaluate(tmp_path):
    """Runs a graph on each record in turn, on the plain and the tuned kernels."""

    def run(graph, records):
        command = [BUILD / "tests/interop/evaluate", save(tmp_path, graph, None)]
        return np.frombuffer(subprocess.check_output(command, input=records.tobytes()), np.int8)

    return run


@pytest.fixture
def refused(tmp_path):
    def check(graph, *parts):
        line = refusal("model", "info", save(tmp_path, graph, None))
        for part in parts:
            assert part in line

    return check


@pytest.mark.parametrize("build", [streaming.wake_word, streaming.residual])
@pytest.mark.parametrize("seed", range(5))
def test_streaming_equals_taking_all_rows_at_once(build, seed, evaluate):
    graph = build(seed)
    records = Draw(seed).array((RUNS, *graph.input.shape))
    expected = evaluate(build(seed, RUNS), records)
    np.testing.assert_array_equal(evaluate(graph, records), expected)
    assert len(np.unique(expected)) > 10


def test_variables_are_read_and_assigned_in_any_order(evaluate):
    for seed in range(60):
        graph, expect = streaming.shuffle(seed)
        records = Draw(seed).array((8, 6))
        np.testing.assert_array_equal(evaluate(graph, records), np.ravel(list(expect(records))))


def echo():
    """Gives the input of the run before: CALL_ONCE, VAR_HANDLE, READ_VARIABLE, ASSIGN_VARIABLE."""
    graph = tflite.Graph((4,), 0.5)
    variable = graph.variable(np.int8([1, 2, 3, 4]), 0.5)
    graph.read(variable)
    graph.assign(variable, graph.input)
    return graph


def test_a_write_that_the_output_does_not_need_is_kept(evaluate):
    assert list(evaluate(echo(), np.int8([5] * 4 + [6] * 4))) == [1, 2, 3, 4, 5, 5, 5, 5]


def test_a_variable_is_known_by_its_container_and_name(refused):
    for slot in (0, 1):
        graph = echo()
        graph.operators[1][4][slot] = "other"
        refused(graph, "operator 2 (READ_VARIABLE): variable 1", "no starting value")


def test_bad_starts(refused):
    graph = echo()
    del graph.operators[0]
    refused(graph, "variable 0 (state1): it has no starting value")
    for subgraph in (0, 2, -1):
        graph = echo()
        graph.operators[0][4][0] = np.int32(subgraph)
        refused(graph, "(CALL_ONCE): it does not name another subgraph")
    graph = echo()
    graph.starter.operators.append(graph.operators[0])
    refused(graph, "subgraph 1: operator 2 (CALL_ONCE): a model may have only one")
    graph = echo()
    graph.operators.append(graph.operators[0])
    refused(graph, "operator 4 (CALL_ONCE): a model may have only one")
    graph = echo()
    del graph.starter.tensors[1][2]
    refused(graph, "subgraph 1: operator 1 (ASSIGN_VARIABLE): it reads a tensor that nothing")
    graph = echo()
    graph.starter.tensors[1][1] = np.int8(tflite.TYPES["float32"])
    refused(graph, "(ASSIGN_VARIABLE)", "it is floating-point")


def test_bad_uses(refused):
    graph = echo()
    graph.output.table[0] = ints(5)
    refused(graph, "(READ_VARIABLE): variable 0 (state1): its shape changes")
    graph = echo()
    graph.input.table[0] = ints(2, 2)
    refused(graph, "(ASSIGN_VARIABLE): variable 0 (state1): its shape changes")
    graph = echo()
    graph.operators[2][1] = ints(graph.input.index)
    refused(graph, "(READ_VARIABLE): its first input does not come from a VAR_HANDLE")
    graph = echo()
    graph.operators[1][2] = ints(graph.input.index)
    refused(graph, "(VAR_HANDLE): its output is not a resource")
    graph = echo()
    graph.operators[3][1] = ints(1)
    refused(graph, "(ASSIGN_VARIABLE): it has the wrong number of inputs or outputs")


def test_the_limits_of_state(refused, evaluate):
    graph = echo()
    for _ in range(255):
        graph.variable(np.int8([0]), 1.0)
    assert list(evaluate(graph, np.int8([0] * 4))) == [1, 2, 3, 4]
    graph.variable(np.int8([0]), 1.0)
    refused(graph, "limit of 256 variables")
    graph = echo()
    graph.variable(np.zeros(4 << 20, np.int8), 1.0)
    refused(graph, "state passes the limit of 4 MiB")
    graph = echo()
    graph.handle("x" * 1025)
    refused(graph, "name passes the limit of 1024 bytes")


def split(sizes, axis, widths):
    graph = tflite.Graph((2, 6), 0.5)
    parts = [graph.like(graph.input, (2, width)) for width in widths]
    graph.add("SPLIT_V", [graph.input, ints(*sizes), ints(axis)], parts, ints(len(parts)))
    graph.output = parts[-1]
    return graph


def test_split(refused, evaluate):
    record = np.arange(12, dtype=np.int8)
    assert list(evaluate(split([-1, 2], -1, [4, 2]), record)) == [4, 5, 10, 11]
    for sizes in ([4, 3], [3, 2], [-1, -1], [2**31 - 1, 2], [-2, 8]):
        refused(split(sizes, 1, [4, 2]), "(SPLIT_V): its sizes do not add up to its input's 6")
    refused(split([4, 2], 2, [4, 2]), "an axis that its input lacks")
    refused(split([4, 2], 1, [3, 3]), "shape does not follow")
    refused(split([6], 1, [4, 2]), "1 values do not fit")
    refused(split([1] * 33, 1, [1] * 33), "limit of 32 inputs or outputs")


def test_bad_packs(refused):
    def pack(shape, count=2, axis=0, scale=0.5):
        graph = tflite.Graph((2, 3), 0.5)
        graph.add("PACK", [graph.input] * 2, graph.tensor(shape, scale), ints(count, axis))
        return graph

    refused(pack((2, 2, 3), count=3), "(PACK): it has the wrong number of inputs")
    refused(pack((2, 2, 3), axis=3), "its axis does not fit")
    refused(pack((2, 2, 3), scale=1), "its output's scale")
    refused(pack((4, 3)), "shape does not follow")


@pytest.mark.parametrize(
    ("dtype", "shapes", "name"),
    [
        ("float32", [(1, 96, 16), (1, 1)], "an openWakeWord head whose input has been transposed"),
        ("float32", [(1, 76, 32, 1), (1, 1, 1, 96)], "openWakeWord's speech embedding"),
        ("float32", [(1, 1), (1, 1, 1, 32)], "openWakeWord's mel spectrogram"),
        ("int8", [(1, 30, 1, 40), (1, 3)], "MLPerf Tiny's streaming wake-word model"),
    ],
)
def test_the_models_of_other_front_ends_are_named(dtype, shapes, name, refused):
    graph = tflite.Graph(shapes[0], 0.5, dtype=dtype)
    graph.add("RELU", [graph.input], graph.tensor(shapes[1], 0.5, dtype=dtype))
    refused(graph, f"this looks like {name}")
