# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""seeds.py FOLDER: write each fuzzer's seeds, but for the firmware's, into its subfolders."""

import itertools
import json
import random
import re
import struct
import sys
from pathlib import Path

from graphs import (
    early_tosa,
    keyword,
    lowered,
    open_wake_word,
    random_tflite,
    random_tosa,
    streaming,
    vela,
)

ROOT = Path(__file__).resolve().parents[2]


def models():
    for generator in (random_tflite, random_tosa):
        for seed in range(2 * len(generator.LAYERS)):
            *_, graph = itertools.islice(generator.grow(seed), 1 + seed % 3)
            yield graph.serialize()
    for seed in range(6):
        yield streaming.shuffle(seed)[0].serialize()
    for graph in (streaming.wake_word(0), streaming.wake_word(1, rows=1), streaming.residual(0)):
        yield graph.serialize()
    for edge in ("int8", "uint8", "float32"):
        yield keyword.first_of_tflite(edge=edge).serialize()
    for unsigned in (False, True):
        yield keyword.first_of_tosa(unsigned).serialize()
    for graph in (lowered.softmax((2, 5)), lowered.add((2, 5))):
        yield graph.serialize()
    yield from early_tosa_models()
    for seed in range(3):
        yield open_wake_word.random_head(seed, rows=1, width=2, limit=0.5).serialize()
    yield open_wake_word.loudness()


def early_tosa_models():
    for version in early_tosa.Version:
        for seed in range(len(random_tosa.LAYERS)):
            *_, graph = itertools.islice(random_tosa.grow(seed), 1 + seed % 2)
            root = early_tosa.without_inexact_rounding(graph).root()
            yield early_tosa.Graph(root, version).serialize()
        yield early_tosa.Graph(keyword.first_of_tosa(True).root(), version, True).serialize()
        yield early_tosa.Graph(keyword.layers_of_tosa().root(), version).serialize()


def compiled_models():
    for payload in (vela.cop1(), vela.cop1(npu=vela.U65_256), vela.cop2()):
        yield payload
        yield vela.compiled(payload, payload).serialize()


def cards():
    yield from (path.read_bytes() for path in sorted(ROOT.glob("models/*.ini")))
    outputs = "output-scale = 0.00390625\noutput-zero-point = -128\n"
    yield f'{keyword.TOSA_CARD}{outputs}release = 2 ; why\n[thresholds]\nyes = "0,8"\n'.encode()
    newer = "format = 2\nbackground = no\ndecoder = debounce\naverage = 3\nrow-step = 20\n"
    yield f"{keyword.TOSA_CARD}{newer}lead-in = 0\n".encode()


def manifests():
    common = {"type": "micro", "wake_word": "Hey Änne", "model": "./word.tflite"}
    for version, micro in [
        (1, {"sliding_window_average_size": 10}),
        (2, {"sliding_window_size": 2, "feature_step_size": 10}),
    ]:
        micro["probability_cutoff"] = 0.1
        yield json.dumps(common | {"version": version, "micro": micro}).encode()
    head = {"type": "openWakeWord", "trained_languages": ["en", "de"], "openWakeWord": micro}
    yield json.dumps(common | head).encode()


def phrases():
    for text in ("Hey, Max's café!", "the 2nd TV & 1,205.5%", "x = EH1 K S | ih k s"):
        yield text.encode()


def taught_words():
    """Without the checksum, which the fuzzer adds."""

    def take(kind, margin):
        samples = random.Random(kind).randbytes(2 * (3200 + margin))
        return struct.pack("<4I", kind, 3200 + margin, margin, 3200 + margin) + samples

    for kinds in ((0,), (2,), (0, 1, 2)):
        header = struct.pack("<8s2I128s", b"kwsdword", 1, len(kinds), "Küche".encode())
        yield header + b"".join(take(kind, 100 * kind) for kind in kinds)


def sentences():
    yield (ROOT / "docs/examples/oven.yaml").read_bytes()
    yield rb"""
intents: {A: {data: [{sentences: ["<r> (a;[b];{l:s}) {1..3:n}x\\(", "{f}"], slots: {s: 1.5}}]}}
expansion_rules: {r: &r "(on|off)[s]", q: *r}
lists: {l: {values: ["a [b]", 7]}, f: {range: {from: -1, to: 1, fractions: halves, multiplier: 2}}}
"""


def configurations():
    shipped = (ROOT / "daemon/kwsd/kwsd.conf").read_text()
    bare = re.sub(r"(?m)^(#.*)?\n", "", re.sub(r"(?m)^#(?=\S)", "", shipped))
    for text in (shipped, bare, bare.replace("auto", "2"), bare + "[thresholds]\nyes = 0.8\n"):
        yield text.encode()


def conversations():
    def event(kind, data, payload=b""):
        text = json.dumps(data).encode()
        header = {"type": kind, "data_length": len(text), "payload_length": len(payload)}
        return json.dumps(header).encode() + b"\n" + text + payload

    yield b'{"type": "describe"}\n{"type": "ping", "data": {"text": "a"}}\n'
    for rate, width, channels in ((16000, 2, 1), (1000, 1, 1), (48000, 3, 2)):
        form = {"rate": rate, "width": width, "channels": channels, "timestamp": 5}
        asked = event("detect", {"names": ["Yes", "hey_you"], "context": {"a": [1]}})
        chunk = event("audio-chunk", form, bytes(range(101)))
        yield asked + event("audio-start", form) + chunk * 2 + event("audio-stop", {})


if __name__ == "__main__":
    makers = {
        "model": models,
        "card": cards,
        "manifest": manifests,
        "phrase": phrases,
        "taught": taught_words,
        "sentences": sentences,
        "config": configurations,
        "vela": compiled_models,
        "wyoming": conversations,
    }
    for name, make in makers.items():
        for number, seed in enumerate(make()):
            Path(sys.argv[1], name, f"seed-{number}").write_bytes(seed)
