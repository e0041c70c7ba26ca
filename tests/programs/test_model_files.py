# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Model files that must be refused at load, by name, quickly and within a cap on memory."""

import os
import resource

import numpy as np
import pytest
from graphs import flat, lowered, tflite, tosa
from graphs.flat import ints
from graphs.keyword import TOSA_CARD, first_of_tflite, first_of_tosa, save
from support import json_lines, refusal

ZERO = tosa.wrap(0, "int8")


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


@pytest.fixture
def refused(tmp_path):
    def check(graph, *parts):
        model = save(tmp_path, graph, TOSA_CARD)
        line = refusal("model", "check", model, preexec_fn=cap)
        for part in (str(model), *parts):
            assert part in line

    return check


def operators(folder, graph):
    (info,) = json_lines("model", "info", save(folder, graph, None))
    return [node["operator"] for node in info["operators"]]


def dense(weights, biases, scale=0.01, zero=0):
    graph = first_of_tflite()
    operands = [graph.output, graph.constant(weights, scale, zero), biases]
    graph.add("FULLY_CONNECTED", operands, graph.tensor((1, 4), 1.0))
    return graph


def convolve(graph, x, weights, weight_zero=ZERO):
    attribute = [ints(0, 0, 0, 0), ints(1, 1), ints(1, 1), np.bool_(False), tosa.INT32]
    shape = (1, *(np.subtract(x.shape[1:3], weights.shape[1:3]) + 1), len(weights))
    return graph.add("CONV2D", [x, weights, ints(0), ZERO, weight_zero], attribute, shape, "int32")


def test_what_is_no_model(refused, tmp_path):
    refused(b"", "the file is empty")
    refused(b"PK\3\4" + bytes(100), "not an APUM, TFLite or TOSA model")
    refused(b"APUM", "too short")
    assert "No such file" in refusal("model", "check", tmp_path / "absent.tflite")
    assert "Is a directory" in refusal("model", "check", tmp_path)
    os.mkfifo(tmp_path / "fifo")
    assert "not a regular file" in refusal("model", "check", tmp_path / "fifo")


@pytest.mark.parametrize("graph", [first_of_tflite(), first_of_tosa()], ids=["tflite", "tosa"])
def test_a_truncated_file(graph, refused):
    data = graph.serialize()
    for size in range(8, len(data) - 8, 23):
        refused(data[:size], "truncated or corrupt")


def test_tflite_operators_that_are_not_supported(refused):
    graph = first_of_tflite()
    graph.add("GELU", [graph.output], graph.like(graph.output, (1, 4)))
    refused(graph, "operator 2 (GELU)", "docs/models.md")
    graph.codes[-1] = {0: np.int8(32), 1: "ethos-u"}
    refused(graph, "operator 2 (CUSTOM)", "use the .tflite that Vela was given")
    graph.codes[-1][1] = "Flex\nRFFT"
    refused(graph, r"'Flex\x0aRFFT' is not supported")
    graph.codes[-1] = {0: np.int8(38)}
    refused(graph, "(SPACE_TO_BATCH_ND)", "export the model with batch_size=1")
    graph.codes[-1] = {3: np.int32(9999)}
    refused(graph, "operator 2 (unknown)", "code 9999")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({1: np.int8(0)}, "floating-point; convert the model with full INT8"),
        ({1: np.int8(3)}, "it is UINT8"),
        ({1: np.int8(7)}, "it is not INT8"),
        ({0: ints(1, 0)}, "empty or dynamic"),
        ({7: ints(1, -1)}, "dimension 1 is dynamic"),
        ({4: {}}, "needs one scale"),
        ({4: {2: np.float32([np.nan]), 3: np.int64([0])}}, "out of range"),
        ({4: {2: np.float32([1]), 3: np.int64([128])}}, "out of range"),
        ({5: np.bool_(True)}, "non-streaming"),
        ({6: {}}, "sparse"),
        ({0: ints(*[1] * 6, 490)}, "limit of 6 dimensions"),
        ({0: ints(2**31 - 1, 2**31 - 1, 4)}, "limit of 4194304 elements"),
    ],
)
def test_a_bad_tflite_tensor(fields, cause, refused):
    graph = first_of_tflite()
    graph.tensors[1] |= fields
    refused(graph, "operator 0 (RESHAPE): tensor 1 (t1)", cause)


def test_a_float_tflite_model(refused):
    graph = tflite.Graph((1, 490), dtype="float32")
    graph.add("RELU", [graph.input], graph.tensor((1, 490), dtype="float32"))
    refused(graph, "tensor 0 (t0): it is floating-point")

    graph = first_of_tflite(edge="float32")
    graph.add("RELU", [graph.output], graph.tensor((1, 4), dtype="float32"))
    refused(graph, "(DEQUANTIZE): part of the model is floating-point")


def test_an_open_batch_with_shape_arithmetic_loads(tmp_path):
    graph = tflite.Graph((1, 49, 10), 0.5)
    graph.input.table[7] = ints(-1, 49, 10)
    dims = graph.add("SHAPE", [graph.input], graph.tensor([3], dtype="int32"))
    batch = graph.add(
        "STRIDED_SLICE", [dims, ints(0), ints(1), ints(1)], graph.tensor([], dtype="int32")
    )
    shape = graph.add("PACK", [batch, ints(490)], graph.tensor([2], dtype="int32"))
    graph.add("RESHAPE", [graph.input, shape], graph.like(graph.input, (1, 490)))
    assert operators(tmp_path, graph) == ["reshape"]


def test_bad_tflite_wiring(refused):
    graph = first_of_tflite()
    root = graph.root()
    root[2][0][1] = ints(0, 1)
    refused(flat.serialize(root, b"TFL3"), "2 inputs and 1 outputs")
    graph.operators[0][1] = ints(graph.output.index, 2)
    graph.tensors[1][0] = ints(1, 4)
    refused(graph, "reads a tensor that nothing has written")
    graph = first_of_tflite()
    graph.operators.append(graph.operators[1])
    refused(graph, "already has a value")


def test_a_grouped_convolution(refused):
    graph = tflite.Graph((1, 1, 49, 10), 0.5)
    weights = graph.constant(np.ones((4, 1, 49, 5), np.int8), 0.01)
    graph.add("CONV_2D", [graph.input, weights], graph.tensor((1, 1, 1, 4), 1.0))
    refused(graph, "(CONV_2D): groups are not supported")


def test_bad_tflite_weights(refused):
    weights, biases = np.ones((4, 4), np.int8), ints(0, 0, 0, 0)
    refused(dense(weights, biases, zero=3), "(FULLY_CONNECTED)", "quantise weights symmetrically")
    refused(dense(weights[:, :3], biases), "weights do not fit")
    refused(dense(weights, biases[:3]), "one bias for each")
    refused(dense(weights, biases, scale=[1, 1]), "one for each output channel")
    refused(dense(weights, biases, scale=-1), "out of range")
    refused(dense(weights, biases + np.int32(2**31 - 100)), "accumulator could overflow")
    graph = dense(weights, biases)
    graph.operators[-1][4] = {1: np.int8(1)}
    refused(graph, "its weights are shuffled")
    graph = dense(weights, biases)
    graph.buffers[-2][0] = flat.raw(weights[:3])
    refused(graph, "12 bytes of data where its shape needs 16")


@pytest.mark.parametrize(
    ("version", "cause"),
    [
        ({0: np.int32(0), 1: np.int32(70)}, "TOSA 0.70 is not supported"),
        ({1: np.int32(50)}, "TOSA 0.50 is not supported"),
        ({}, "gives no version, like those of TOSA 0.60"),
        ({0: np.int32(2), 1: np.int32(0)}, "TOSA 2.0 needs a newer kwsd"),
    ],
)
def test_another_tosa_version(version, cause, refused):
    graph = first_of_tosa()
    graph.version = version
    refused(graph, cause)


def test_bad_tosa_operators(refused):
    graph = first_of_tosa()
    graph.add("GATHER", [graph.output, ints(0)])
    refused(graph, "(GATHER)", "docs/models.md")
    graph = first_of_tosa()
    graph.operators[1][1] = np.uint8(6)
    refused(graph, "(RESHAPE)", "early draft")
    graph = first_of_tosa()
    del graph.operators[1][3][1]
    refused(graph, "wrong number of inputs")
    graph = first_of_tosa()
    graph.operators[1][3][0] = "ghost"
    refused(graph, "there is no tensor 'ghost'")
    graph = tosa.Graph((1, 49, 10, 1))
    convolve(graph, graph.input, np.ones((1, 1, 1, 1), np.int8), tosa.wrap(1, "int8"))
    refused(graph, "(CONV2D)", "quantise weights symmetrically")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({2: np.uint32(7)}, "floating-point"),
        ({2: np.uint32(6)}, "not INT8, INT16 or INT32"),
        ({1: ints(-1, 490)}, "dynamic"),
        ({5: np.bool_(True)}, "dynamic"),
        ({4: np.bool_(True)}, "non-streaming"),
        ({0: "t0"}, "its name is used twice"),
        ({7: np.uint64(2**63), 8: np.uint64(2**63)}, "truncated or corrupt"),
    ],
)
def test_a_bad_tosa_tensor(fields, cause, refused):
    graph = first_of_tosa()
    graph.tensors[1] |= fields
    refused(graph, cause)


def test_clamps_bounds(refused):
    graph = first_of_tosa()
    graph.clamp(graph.output, 5, -5)
    refused(graph, "(CLAMP): its maximum is below its minimum")
    graph.operators[-1][2][0] = np.uint8([])
    refused(graph, "(CLAMP): a bound has 0 bytes where its type needs 1")
    graph = first_of_tosa()
    graph.clamp(graph.add("CAST", [graph.output], dtype="int16"), -5, 5)
    graph.operators[-1][2][1] = np.uint8([5])
    refused(graph, "a bound has 1 bytes where its type needs 2")


def test_padded_bounds_and_constants_and_those_stored_outside(tmp_path):
    graph = first_of_tosa()
    addend = graph.constant(np.int8([[1, 2, 3, 4]]))
    addend.table[3] = flat.raw(np.int8([1, 2, 3, 4, 0, 0, 0, 0]))
    outside = graph.tensor((1, 4), "int8")
    outside.table |= {7: np.uint64(4096), 8: np.uint64(4)}
    x = graph.add("MAXIMUM", [graph.add("MAXIMUM", [graph.output, addend]), outside])
    graph.add("CLAMP", [x], [np.uint8([0xFE, *[0] * 7]), np.uint8([9, *[0] * 7])])
    model = save(tmp_path, graph.serialize().ljust(4096, b"\0") + bytes([0, 0, 7, 70]), TOSA_CARD)
    (line,) = json_lines("classify", "--model", model, "--features", "-", input=bytes(490))
    assert line["scores"] == [1, 2, 7, 9]


@pytest.mark.parametrize(("multiplier", "shift"), [(-1, 30), (1, 1), (1, 63)])
def test_a_rescale_out_of_range(multiplier, shift, refused):
    graph = first_of_tosa()
    graph.rescale(graph.output, "int8", ints(multiplier), [shift])
    refused(graph, "(RESCALE)", "shift")


def test_tosa_is_folded_and_fused(tmp_path):
    graph = tosa.Graph((1, 5, 5, 2))
    weights = graph.reshape(graph.constant(np.ones(24, np.int8)), (3, 2, 2, 2))
    attribute = [ints(0, 0, 0, 0), ints(1, 1), ints(1, 1)]
    sums = graph.add(
        "CONV2D", [graph.input, weights, ints(0), ZERO, ZERO], attribute, (1, 4, 4, 3), "int32"
    )
    x = graph.rescale(graph.reshape(sums, (16, 3)), "int8", ints(1 << 30, 5, 6), [33, 33, 33])
    graph.clamp(x, 0, 100)
    assert operators(tmp_path, graph) == ["convolution", "reshape"]
    graph.add("ADD", [sums, graph.add("CAST", [graph.reshape(x, sums.shape)], dtype="int32")])
    assert "rescale" in operators(tmp_path, graph)


def test_only_exact_groups_become_a_softmax_or_an_add(tmp_path):
    assert operators(tmp_path, lowered.softmax((1, 12))) == ["softmax"]
    assert len(operators(tmp_path, lowered.softmax((1, 12), newton_gain=1))) == 41
    assert operators(tmp_path, lowered.add((2, 5))) == ["slice", "add"]
    assert "int-add" in operators(tmp_path, lowered.add((2, 5), headroom=4))


def test_the_limit_of_a_files_size(tmp_path):
    model = tmp_path / "huge.tflite"
    with model.open("wb") as file:
        file.truncate(8 << 30)
    assert "limit of 33554432 bytes" in refusal("model", "check", model, preexec_fn=cap)


def test_the_limits_of_counts(refused):
    graph = first_of_tosa()
    for _ in range(4095):
        graph.add("IDENTITY", [graph.output])
    refused(graph, "limit of 4096 operators")
    graph = first_of_tflite()
    graph.operators += [{}] * 16384
    refused(graph, "limit of 16384 operators")
    graph = first_of_tosa()
    graph.tensors += [{}] * 32768
    refused(graph, "limit of 32768 tensors")
    graph = first_of_tosa()
    graph.add("CONCAT", [graph.output] * 33, shape=(33, 4))
    refused(graph, "limit of 32 inputs")


def grown(graph, x):
    """The tensor padded to the largest size."""
    padding = [0, 0, 0, 2048 - x.shape[1], 0, 2048 - x.shape[2], 0, 0]
    return graph.add("PAD", [x, padding, tosa.wrap(0, x.dtype)], shape=(1, 2048, 2048, 1))


def test_the_limits_of_work_and_memory(refused):
    graph = tosa.Graph((1, 49, 10, 1))
    convolve(graph, grown(graph, graph.input), np.ones((1, 12, 12, 1), np.int8))
    refused(graph, "(CONV2D)", "limit of 500 million operations")

    graph = tosa.Graph((1, 49, 10, 1))
    graph.add("MAX_POOL2D", [graph.input], [ints(4097, 1), ints(1, 1), ints(0, 0, 0, 0)])
    refused(graph, "limit of 4096")

    graph = tosa.Graph((1, 49, 10, 1))
    for _ in range(5):
        grown(graph, graph.constant(np.ones((1, 1, 1, 1), np.int32)))
    refused(graph, "constants pass the limit of 64 MiB")

    graph = tosa.Graph((1, 49, 10, 1))
    total, *others = [grown(graph, graph.input) for _ in range(16)]
    for other in others:
        total = graph.add("MAXIMUM", [total, other])
    graph.add("SLICE", [total, [0, 0, 0, 0], [1, 1, 4, 1]], shape=(1, 1, 4, 1))
    refused(graph, "activations pass the limit of 64 MiB")
