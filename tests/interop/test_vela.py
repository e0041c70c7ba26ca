# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What `kwsctl model info` says of Vela's output, against what Vela itself reported."""

import re
from collections import Counter

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ethosu.vela import api
from graphs import tflite
from graphs.draw import Draw
from graphs.flat import ints
from support import ROOT, json_lines, refusal
from vela import run_vela

MODEL = ROOT / "models/commands.tflite"
MACS = {"u55": (32, 64, 128, 256), "u65": (256, 512), "u85": (128, 256, 512, 1024, 2048)}
NPUS = [f"ethos-{product}-{macs}" for product, sizes in MACS.items() for macs in sizes]
ARCHITECTURES = {"u55": "1.0.6", "u65": "1.0.6", "u85": "2.0.0"}
KINDS = {
    "CONV": "convolution",
    "DEPTHWISE": "depthwise",
    "POOL": "pool",
    "ELEMENTWISE": "elementwise",
    "RESIZE": "resize",
    "DMA_START": "dma",
}


def describe(folder, data):
    path = folder / "compiled"
    path.write_bytes(data)
    (info,) = json_lines("model", "info", path)
    return info


def compare(folder, model, npu, *options):
    verbose = ["--verbose-register-command-stream", "--verbose-weights", "--show-cpu-operations"]
    compiled = run_vela(model, npu, *verbose, *options)
    info, report = describe(folder, compiled.model), compiled.report
    assert (info["npu"], info["architecture"]) == (npu, ARCHITECTURES[npu.split("-")[1]])

    streams = [int(words) for words in re.findall(r"Register command stream: (\d+) words", report)]
    assert (info["payloads"], info["command_stream_bytes"]) == (len(streams), 4 * sum(streams))
    listed = Counter(re.findall(r" - NPU_OP_(\w+)", report))
    assert info["npu_operations"] == {kind: listed[name] for name, kind in KINDS.items()}
    assert info["encoded_weight_bytes"] == int(compiled.summary["total_npu_encoded_weights"])
    assert len(info["cpu_operators"]) == compiled.cpu_operators

    tensors = schema.ModelT.InitFromPackedBuf(compiled.model, 0).subgraphs[0].tensors
    sizes = {tensor.name.decode(): int(np.prod(tensor.shape)) for tensor in tensors}
    assert info["constant_bytes"] == sizes["read_only"]
    assert info["scratch_bytes"] == sizes["scratch"]
    assert info["fast_scratch_bytes"] == sizes.get("scratch_fast", 0)
    if not info["cpu_operators"] and "--separate-io-regions" not in options:
        used = [float(kib) for key, kib in compiled.summary.items() if key.endswith("memory_used")]
        memory = info["constant_bytes"] + info["scratch_bytes"] + info["fast_scratch_bytes"]
        assert memory == 1024 * sum(used)
    assert "Vela has compiled this file" in refusal("model", "check", folder / "compiled")
    return info


@pytest.mark.parametrize("npu", NPUS)
def test_every_npu(npu, tmp_path):
    assert compare(tmp_path, MODEL, npu)["encoded_weight_bytes"] > 100_000


@pytest.mark.parametrize("npu", ["ethos-u55-64", "ethos-u65-512", "ethos-u85-1024"])
def test_cop2_and_little_memory(npu, tmp_path):
    options = ["--cop-format", "COP2", "--separate-io-regions", "--optimise", "Size"]
    assert compare(tmp_path, MODEL, npu, *options)["payload_version"] == 2


@pytest.mark.parametrize("npu", ["ethos-u55-128", "ethos-u65-512", "ethos-u85-512"])
def test_a_network_that_the_cpu_interrupts(npu, tmp_path):
    draw, graph = Draw(0), tflite.Graph((1, 8, 8, 32), 0.05)

    def depthwise(x):
        weights = graph.constant(draw.array((1, 3, 3, 32), least=-127), 0.01)
        biases = graph.constant(ints(*range(32)), 0.0005)
        options = [np.int8(0), *ints(1, 1, 1)]
        return graph.add("DEPTHWISE_CONV_2D", [x, weights, biases], graph.like(x, x.shape), options)

    x = depthwise(graph.input)
    x = graph.add("CUSTOM", [x], graph.like(x, x.shape))
    graph.codes[-1][1] = "mine"
    depthwise(x)
    model = tmp_path / "split.tflite"
    model.write_bytes(graph.serialize())
    info = compare(tmp_path, model, npu)
    assert (info["payloads"], info["cpu_operators"]) == (2, ["mine"])


@pytest.mark.parametrize("npu", ["ethos-u55-128", "ethos-u65-512"])
def test_the_older_compiler(npu, tmp_path):
    """Vela 4.3 still used it for these NPUs."""
    compiled = run_vela(MODEL, npu, "--debug-force-legacy-core")
    info = describe(tmp_path, compiled.model)
    assert info["npu"] == npu
    assert info["encoded_weight_bytes"] == int(compiled.summary["total_npu_encoded_weights"])
    assert (info["fast_scratch_bytes"] > 0) == ("u65" in npu)
    sram = info["fast_scratch_bytes"] or info["scratch_bytes"]
    assert sram == 1024 * float(compiled.summary["sram_memory_used"])


def feature_map(address):
    result = api.NpuFeatureMap()
    result.data_type, result.region, result.layout = api.NpuDataType.INT8, 1, api.NpuLayout.NHWC
    result.shape = api.NpuShape3D(height=8, width=8, depth=16)
    result.tiles = api.NpuTileBox(height_0=8, height_1=8, width_0=8, addresses=[address, 0, 0, 0])
    result.quantization = api.NpuQuantization(scale_f32=0.5, zero_point=0)
    return result


def operations(accelerator):
    """320 bytes of weights are copied and then read, and 160 are read twice where they lie."""
    area = api.NpuAddressRange
    convolution, depthwise = api.NpuConv2DOperation(), api.NpuConvDepthWiseOperation()
    convolution.weights, depthwise.weights = [area(2, 4096, 320)], [area(0, 1024, 160)]
    convolution.block_traversal = api.NpuBlockTraversal.DEPTH_FIRST
    pool = api.NpuPoolingOperation(api.NpuPoolingOp.MAX)
    add = api.NpuElementWiseOperation(api.NpuElementWiseOp.ADD)
    add.ifm2 = feature_map(2048)
    for operation in (convolution, depthwise, pool, add):
        operation.ifm, operation.ofm = feature_map(0), feature_map(1024)
        if operation is not add:
            operation.kernel, operation.padding = api.NpuKernel(1, 1), api.NpuPadding(0, 0, 0, 0)
        operation.block_config = api.npu_find_block_configs(operation, accelerator)[0]
    copy = api.NpuDmaOperation(area(0, 0, 320), area(2, 4096, 320))
    return [copy, convolution, depthwise, depthwise, pool, add, add, add]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("accelerator", api.NpuAccelerator, ids=lambda npu: npu.name)
def test_a_payload_from_the_external_api(accelerator, tmp_path):
    commands = api.npu_generate_register_command_stream(operations(accelerator), accelerator)
    payload = api.npu_create_driver_payload(commands, accelerator)
    info = describe(tmp_path, payload)
    assert info["npu"] == accelerator.name.lower().replace("_", "-")
    assert info["architecture"] == "1.0.6"
    assert (info["command_stream_bytes"], info["encoded_weight_bytes"]) == (4 * len(commands), 480)
    assert info["npu_operations"] == dict(zip(KINDS.values(), [1, 2, 1, 3, 0, 1], strict=True))

    (tmp_path / "compiled").write_bytes(payload[:-4])
    assert "payload is damaged: it is cut short" in refusal("model", "info", tmp_path / "compiled")
