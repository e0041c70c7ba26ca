# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The micro front end against pymicro-features, and microWakeWord's models against LiteRT."""

import functools
import json
import subprocess

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from peers import assert_same, libkws, litert
from pymicro_features import MicroFrontend
from support import BUILD, RATE, ROOT, speech, to_s16

FOLDER = ROOT.parent / "shared/data/micro-wake-word"
MANIFESTS = sorted(FOLDER.rglob("*.json"))
FRAME, HOP, STEPS = 480, 160, 3000
ROW = np.dtype([("levels", "u2", 40), ("bytes", "i1", 40)])


def frames_of(samples, hop=HOP):
    return np.lib.stride_tricks.sliding_window_view(samples, FRAME)[::hop]


def our_rows(frames, kernels=""):
    result = subprocess.run(
        BUILD / "tests/interop/micro-levels",
        input=frames.tobytes(),
        env={"KWS_KERNELS": kernels},
        stdout=subprocess.PIPE,
        check=True,
    )
    return np.frombuffer(result.stdout, ROW)


def their_levels(samples):
    frontend = MicroFrontend()
    rows = [frontend.process_samples(hop.tobytes()).features for hop in samples.reshape(-1, HOP)]
    return np.rint(25.6 * np.array([row for row in rows if row])).astype(int)


@functools.cache
def talk(phrase):
    """The phrase among others, in hiss that comes and goes, for longer than STEPS runs."""
    words = speech(phrase, "the weather for tomorrow", phrase, "a lexicon of novels", gap=0.7)
    words = np.resize(words, (3 * STEPS + 2) * HOP)
    hiss = np.random.default_rng(1).normal(0, 0.003, len(words))
    return to_s16(words + hiss * np.sin(np.arange(len(words)) / RATE / 7))


def hard_sounds():
    """Half a second each of what makes the arithmetic wrap, saturate or shift furthest."""
    rng, count = np.random.default_rng(1), 50 * HOP
    time = np.arange(count)
    yield from (np.full(count, level) for level in (0, -32768, 32767, -1, 1))
    yield from (rng.integers(-(1 << bits), 1 << bits, count) for bits in range(16))
    yield rng.choice([-32768, 32767], count)
    yield np.where(time % 487 == 0, -32768, rng.integers(-3, 3, count))
    # A sound that undoes the window fills all 16 bits of a whole frame.
    undone = np.minimum(1 / np.sin(np.pi * (time + 0.5) / FRAME) ** 2, 2000)
    for period in (2, 3, 4, 5.3, 8, 16, 31, 64, 100):
        for phase in (0.1, 0.9):
            square = np.sign(np.sin(2 * np.pi * time / period + phase))
            yield from (np.zeros(count), 32767 * square, 15 * square * undone)


SOUNDS = {
    "talk": lambda: talk("alexa"),
    "hard": lambda: np.concatenate(list(hard_sounds())).astype(np.int16),
}


@pytest.mark.parametrize("kernels", ["", "scalar", "plain"])
@pytest.mark.parametrize("sound", SOUNDS)
def test_features(sound, kernels):
    samples = SOUNDS[sound]()
    ours, theirs = our_rows(frames_of(samples), kernels), their_levels(samples)
    np.testing.assert_array_equal(ours["levels"], theirs)
    np.testing.assert_array_equal(ours["bytes"], np.minimum((256 * theirs + 333) // 666 - 128, 127))
    assert len(theirs) > 3000
    assert len(np.unique(theirs)) > 250


def ending_in_logits(content):
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    codes = [code.builtinCode for code in model.operatorCodes]
    logistic = codes.index(schema.BuiltinOperator.LOGISTIC)
    (graph.outputs,) = (op.inputs for op in graph.operators if op.opcodeIndex == logistic)
    model.signatureDefs = None
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


@pytest.mark.skipif(not MANIFESTS, reason="needs the models in ../shared")
@pytest.mark.parametrize(
    "path", MANIFESTS, ids=[str(path.relative_to(FOLDER)) for path in MANIFESTS]
)
def test_scores_of_a_published_model(path):
    manifest = json.loads(path.read_text())
    model = (path.parent / manifest["model"]).read_bytes()
    hop, rows = (2 * HOP, 1) if manifest["version"] == 1 else (HOP, 3)
    features = our_rows(frames_of(talk(manifest["wake_word"]), hop))["bytes"]
    records = features[: STEPS * rows].reshape(STEPS, rows, 40)
    assert_same(libkws(model, records), litert(model, records).tobytes())

    # Most scores are zero, which would hide a fault. The logits vary.
    model = ending_in_logits(model)
    logits = litert(model, records)
    assert_same(libkws(model, records), logits.tobytes())
    assert len(np.unique(logits)) > 20
