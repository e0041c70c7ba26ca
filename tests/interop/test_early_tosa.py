# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""TOSA 0.80 and the drafts after it.

Nothing on PyPI runs these versions. So a graph is rewritten in each, and libkws must give what the
references give for the original. An older Vela vouches for the rewriting.
"""

import csv
import functools
import itertools
from pathlib import Path

import numpy as np
import pytest
from convert import to_tosa
from graphs import early_tosa, random_tosa, tosa
from graphs.draw import Draw
from graphs.early_tosa import Version
from peers import assert_same, libkws, litert, tosa_reference
from read_tosa import read_tosa
from support import ROOT, output
from test_tosa import TYPES, is_legal, rescale_graph, zero_points

MODEL = ROOT / "models/commands.tflite"
SEEDS = range(2 * len(random_tosa.LAYERS))


@functools.cache
def keyword_network():
    return read_tosa(to_tosa(MODEL.read_bytes()))


@functools.cache
def inputs_and_scores():
    """Noise of every level and spread, since full-scale noise always gives the same word."""
    rng = np.random.default_rng(0)
    level, spread = (
        rng.uniform(-110, 20, (1000, 1, 1, 1, 1)),
        rng.uniform(2, 60, (1000, 1, 1, 1, 1)),
    )
    shapes = np.repeat(np.repeat(rng.normal(size=(1000, 1, 7, 8, 1)), 7, 2), 5, 3)
    records = np.clip(level + spread * shapes, -128, 127).astype(np.int8)
    return records, litert(MODEL.read_bytes(), records)


@pytest.mark.parametrize("version", Version, ids=lambda version: version.name)
def test_a_keyword_network_equals_its_tflite_form(version):
    records, scores = inputs_and_scores()
    assert len(np.unique(scores, axis=0)) > 300
    graph = early_tosa.Graph(keyword_network(), version)
    assert ("FULLY_CONNECTED" in graph.names) == (version < Version.V1_1_JANUARY)
    assert_same(libkws(graph.serialize(), records), scores.tobytes())


@pytest.mark.parametrize("seed", SEEDS)
def test_random_graph(seed):
    """The first layer alone, so that no later one hides it, and then all."""
    first = next(random_tosa.grow(seed))
    *_, whole = random_tosa.grow(seed)
    for graph in map(early_tosa.without_inexact_rounding, (first, whole)):
        records = Draw(seed).inputs(graph.input.shape, "int8", 4)
        theirs = tosa_reference(graph.serialize(), records)
        for version in Version:
            model = early_tosa.Graph(graph.root(), version).serialize()
            assert_same(libkws(model, records), theirs, graph.output.dtype)


@pytest.mark.parametrize("source", TYPES)
@pytest.mark.parametrize("target", TYPES)
@pytest.mark.parametrize(
    ("scale", "rounding"), [("int16", tosa.SINGLE), ("int32", tosa.SINGLE), ("int32", tosa.DOUBLE)]
)
def test_rescale(source, target, scale, rounding):
    draw = Draw(0)
    for unsigned in itertools.product([False, True], repeat=2):
        for zeros in itertools.product(*map(zero_points, (source, target), unsigned)):
            mix = (source, target, scale, rounding, unsigned, zeros)
            if not is_legal(*mix):
                continue
            model, records = rescale_graph(draw, *mix, draw.pick(1, 12))
            theirs = tosa_reference(model, records)
            for form in itertools.product(
                (Version.V0_80, Version.V0_100_MARCH), {False, any(unsigned)}
            ):
                rewritten = early_tosa.Graph(read_tosa(model), *form).serialize()
                assert_same(libkws(rewritten, records), theirs, target)


def test_unsigned_bytes_to_and_from_int32():
    """1.0 forbids these two, so the reference cannot show them."""
    every = np.arange(256, dtype=np.uint8)
    graph = tosa.Graph((256,))
    x = graph.rescale(
        graph.input, "int32", np.int32([3 << 29]), [29], zeros=(200, 0), unsigned=(True, False)
    )
    model = early_tosa.Graph(graph.root(), Version.V0_80).serialize()
    assert_same(libkws(model, every), np.int32(3 * (every.astype(int) - 200)).tobytes(), "int32")
    graph.rescale(x, "int8", np.int32([1 << 30]), [30], zeros=(0, 150), unsigned=(False, True))
    model = early_tosa.Graph(graph.root(), Version.V0_80, unsigned_types=True).serialize()
    expected = np.clip(3 * (every.astype(int) - 200) + 150, 0, 255).astype(np.uint8)
    assert_same(libkws(model, every), expected.tobytes(), "uint8")


def test_an_older_vela_sees_the_same_network_in_0_80(tmp_path):
    venv = output(
        ROOT / "tools/scripts/venv", Path(__file__).with_name("requirements-0.80.txt")
    ).strip()
    rewritten = tmp_path / "rewritten.tosa"
    rewritten.write_bytes(early_tosa.Graph(keyword_network(), Version.V0_80).serialize())

    def summary(model):
        options = ["--accelerator-config", "ethos-u85-256", "--output-dir", tmp_path]
        output(Path(venv, "bin/vela"), model, *options)
        (path,) = tmp_path.glob(f"{model.stem}_summary*.csv")
        (row,) = csv.DictReader(path.read_text().splitlines())
        return row

    ours, original = summary(rewritten), summary(MODEL)
    for key in ("total_original_weights", "total_npu_encoded_weights"):
        assert float(ours[key]) == float(original[key]) > 100_000
