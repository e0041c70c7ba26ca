# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The TFLite loader and the kernels against LiteRT's reference kernels, byte for byte."""

import numpy as np
import pytest
from graphs import random_tflite, streaming, tflite
from graphs.draw import Draw
from peers import assert_same, libkws, litert

SEEDS = range(200)


def compare(graph, records):
    """At a floating-point edge, libkws takes or gives the INT8 side. Returns the outputs."""
    model, given = graph.serialize(), records
    if graph.input.dtype == "float32":
        quantisation = graph.tensors[1][4]
        given = (records - np.float32(quantisation[3][0])) * quantisation[2][0]
    theirs = litert(model, given)
    ours = libkws(model, records)
    if graph.output.dtype == "float32":
        quantisation = graph.tensors[graph.operators[-1][1][0]][4]
        theirs = (np.rint(theirs / quantisation[2][0]) + quantisation[3][0]).astype(np.int8)
    assert_same(ours, theirs.tobytes())
    return theirs


def records_for(graph, seed):
    return Draw(seed).inputs(graph.input.shape, graph.input.dtype.replace("float32", "int8"))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_graph(seed):
    for graph in random_tflite.grow(seed):
        compare(graph, records_for(graph, seed))


def test_random_graphs_show_every_operator_with_varied_outputs():
    varied = set()
    for seed in SEEDS:
        seen = set()
        for graph in random_tflite.grow(seed):
            if (
                not graph.names - seen <= varied
                and len(np.unique(compare(graph, records_for(graph, seed)))) > 20
            ):
                varied |= graph.names - seen
            seen |= graph.names
    assert varied == set(tflite.OPERATORS)


@pytest.mark.parametrize("seed", range(20))
def test_graphs_with_state(seed):
    for graph in (streaming.wake_word(seed), streaming.residual(seed), streaming.shuffle(seed)[0]):
        compare(graph, Draw(seed).inputs(graph.input.shape, "int8", 100))


@pytest.mark.parametrize("name", ["ADD", "SUB", "MUL"])
def test_every_pair_of_bytes(name):
    """The last bits of a multiplier decide about one result in a million."""
    every = np.arange(-128, 128, dtype=np.int8)
    for seed in range(60):
        draw = Draw(seed)
        first, second = draw.around(0.05, 4, 2)
        graph = tflite.Graph((256, 1), first, draw.between(-128, 127))
        other = graph.constant(every[None], second, draw.between(-128, 127))
        scale = draw.around(100 * first * second if name == "MUL" else first + second)
        graph.add(
            name, [graph.input, other], graph.tensor((256, 256), scale, draw.between(-20, 20))
        )
        compare(graph, every[None])


@pytest.mark.parametrize("scales", [1, 64], ids=["per-tensor", "per-channel"])
def test_millions_of_fully_connected_sums(scales):
    for seed in range(6):
        draw = Draw(seed)
        graph = tflite.Graph((16384, 8), draw.around(0.05))
        weights = graph.constant(draw.array((64, 8), least=-127), draw.around(0.01, count=scales))
        biases = draw.array([64], "int32", -(10**6), 10**6)
        biases = graph.constant(biases, weights.scale * graph.input.scale)
        graph.add(
            "FULLY_CONNECTED",
            [graph.input, weights, biases],
            graph.tensor((16384, 64), draw.around(5)),
        )
        compare(graph, draw.array((1, 16384, 8)))


@pytest.mark.parametrize("scale", [0.002, 0.03, 0.145, 0.9, 40])
def test_softmax_rows(scale):
    graph = tflite.Graph((20_000, 12), scale, 14)
    graph.add("SOFTMAX", [graph.input], graph.tensor((20_000, 12), 1 / 256, -128), [np.float32(1)])
    compare(graph, Draw(0).inputs((20_000, 12), "int8", 3))
