# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""`kwsctl model info` on files in the form of Vela's output, whole and damaged."""

import pytest
from graphs import vela
from graphs.flat import ints
from graphs.keyword import save
from graphs.vela import COMMANDS, STOP, compiled, cop1, cop2, words
from support import json_lines, kwsctl, refusal


def test_a_compiled_model_is_described_but_not_run(tmp_path):
    model = save(tmp_path, compiled(cop1(), cop1()))
    (info,) = json_lines("model", "info", model)
    assert "use the .tflite that Vela was given" in info.pop("warning")
    counts = {"convolution": 4, "depthwise": 4, "pool": 2, "elementwise": 0, "resize": 0, "dma": 4}
    assert info == {
        "model": str(model),
        "format": "TFLite",
        "apu": False,
        "npu": "ethos-u55-128",
        "architecture": "1.0.6",
        "payloads": 2,
        "payload_version": 1,
        "command_stream_bytes": 8 * len(COMMANDS),
        "encoded_weight_bytes": 96,
        "constant_bytes": 144,
        "scratch_bytes": 2000,
        "fast_scratch_bytes": 1048,
        "cpu_operators": ["GELU"],
        "npu_operations": counts,
    }
    text = kwsctl("model", "info", model).stdout.decode()
    for part in ("ethos-u55-128, architecture 1.0.6", "96 bytes", "1 operator: GELU", "1048"):
        assert part in text
    for command in (["model", "check"], ["classify", "--features", "/dev/null", "--model"]):
        assert "use the .tflite that Vela was given" in refusal(*command, model)


@pytest.mark.parametrize(
    ("payload", "npu"),
    [(cop1(npu=vela.U65_256), "ethos-u65-256"), (cop2(), "ethos-u85-256")],
    ids=["COP1", "COP2"],
)
def test_a_payload_on_its_own(payload, npu, tmp_path):
    model = save(tmp_path, payload)
    (info,) = json_lines("model", "info", model)
    assert (info["npu"], info["encoded_weight_bytes"]) == (npu, 96)
    assert "scratch_bytes" not in info
    for size in range(4, len(payload), 7):
        assert "payload is damaged" in refusal("model", "info", save(tmp_path, payload[:size]))


def test_the_cure_comes_before_what_the_cpu_lacks(tmp_path):
    graph = compiled(cop1(), cop1())
    graph.operators[1][1] = ints(graph.input.index)
    del graph.operators[0]
    assert "Vela has compiled this file" in refusal("model", "check", save(tmp_path, graph))


def test_a_long_stream(tmp_path):
    (info,) = json_lines("model", "info", save(tmp_path, cop1(vela.POOL * 70_000 + STOP)))
    assert info["npu_operations"]["pool"] == 70_000


def test_a_custom_operators_name_stays_text(tmp_path):
    graph = compiled(cop1(), cop1(), between="CUSTOM")
    graph.codes[1][1] = 'a\n"b'
    model = save(tmp_path, graph)
    assert json_lines("model", "info", model)[0]["cpu_operators"] == ['a\n"b']
    assert rb'a\x0a"b' in kwsctl("model", "info", model).stdout


def changed(payload, at, word):
    return payload[:at] + words(word) + payload[at + 4 :]


DAMAGED = {
    "does not start with COP1 or COP2": b"COP3" + cop1()[4:],
    "cut short by 4 bytes": cop1()[:-4],
    "action 9 at byte 16 is unknown": changed(cop1(), 16, 9),
    "names no NPU": b"COP1" + cop1()[16:],
    "holds no commands": cop1()[:16],
    "does not know: product 3 with 128 MACs": cop1(npu=(3 << 28 | 7, 0)),
    "does not know: product 0 with 512 MACs": cop1(npu=(9, 0)),
    "does not end with a STOP": cop1(COMMANDS[:-1]),
    "goes on after a STOP at byte 0": cop1([0, 0, *COMMANDS]),
    "last command is cut short": cop1([0x4020]),
    "command 0x0004 at byte 0": cop1([4, *STOP]),
    "command 0x8100 at byte 0": cop1([0x8100, *STOP]),
    "weights lie outside": cop1(vela.weights(0, 128, 32) + vela.CONVOLUTION + STOP),
    "longer than its header says": cop2() + bytes(4),
    "COP2 version 2": changed(cop2(), 4, 2),
    "entry 7 at byte 16 is unknown": changed(cop2(), 16, 7),
    "entry at byte 16 is cut short": changed(cop2(), 20, 2**32 - 1),
    "metadata does not fit": changed(cop2(), 24, 2**32 - 1),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_payload(cause, tmp_path):
    model = save(tmp_path, compiled(DAMAGED[cause]))
    line = refusal("model", "info", model)
    assert f"{model}: operator 0: the Ethos-U payload is damaged" in line
    assert cause in line


def test_a_damaged_file(tmp_path):
    def cause(graph):
        return refusal("model", "info", save(tmp_path, graph))

    assert "for ethos-u85-256 2.0.0, but an earlier" in cause(compiled(cop1(), cop2()))
    graph = compiled(cop1())
    assert "truncated or corrupt" in cause(graph.serialize()[:-200])
    graph.tensors[2][0] = ints(-1)
    assert "scratch memory has no size" in cause(graph)
    graph.operators[0][1] = ints(4, 1, 2)
    assert "lacks its payload" in cause(graph)
    graph = compiled(cop1(vela.POOL * 300_000 + STOP))
    graph.operators *= 60
    assert "limit of 64 MiB" in cause(graph)
