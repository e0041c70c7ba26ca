# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The network that is trained is the one that is exported, and its optimiser's steps."""

import numpy as np
import pytest
import torch
from kwstrain import fitting, network
from kwstrain.banks import Bank, Item
from kwstrain.corpus import COMMANDS
from kwstrain.libkws import Frontend, Model
from kwstrain.optimiser import orthogonalised
from support import ROOT, speech


@pytest.fixture(scope="module")
def rows():
    return Frontend("logmel").rows(speech(*COMMANDS, gap=0.4).astype(np.float32))


@pytest.fixture(params=["shipped", "random"])
def trainee(request, rows):
    """Those convolutions under a random classifier. Only random ones are normalised."""
    torch.manual_seed(0)
    shipped = network.read_hidden_layers(ROOT / "models/commands.tflite")
    trainee = network.Network(4, shipped if request.param == "shipped" else ())
    with torch.no_grad():
        trainee.head.weight *= 10
        for _ in range(500 * len(trainee.norms[:1])):
            trainee(torch.from_numpy(rows[None]))
    return trainee


def test_the_network_slides_as_it_judges_single_windows(trainee, rows):
    (slid,) = network.probabilities(trainee, rows[None])
    windows = np.stack([rows[2 * n : 2 * n + 49] for n in range(len(slid))])
    assert network.probabilities(trainee, windows)[:, 0] == pytest.approx(slid, abs=1e-4)


def test_libkws_scores_the_export_as_the_float_network_does(trainee, rows):
    windows = np.stack([rows[first : first + 49] for first in range(0, len(rows) - 49, 5)])
    expected = network.probabilities(trainee, windows)[:, 0]
    model = Model(network.export(trainee, windows), ["a", "b", "silence", "unknown"])
    error = (model.stream(rows) + 128.0) / 256 - expected
    assert np.abs(error).mean() < 0.1 * expected.std(axis=0).mean()


def test_a_step_goes_about_as_far_in_every_direction():
    rng = np.random.default_rng(0)
    gradient = (rng.normal(size=(96, 16)) * np.geomspace(1, 0.05, 16)).astype(np.float32)
    left, _, right = np.linalg.svd(gradient, full_matrices=False)
    along = left.T @ np.asarray(orthogonalised(torch.from_numpy(gradient)[None])[0]) @ right.T
    assert along == pytest.approx(np.eye(16), abs=0.35)


@pytest.mark.parametrize(
    ("span", "length", "start"),
    [(fitting.SCANNED_ROWS, 400, 200), (fitting.SCANNED_OF_WORD, 50, 0)],
)
def test_mining_finds_the_window_that_sounds_like_a_keyword(monkeypatch, span, length, start):
    def loud_is_a_keyword(weights, rows):
        level = np.lib.stride_tricks.sliding_window_view(rows.mean(axis=2), 49, axis=1)[:, ::2]
        alarm = (level.mean(axis=2) + 128) / 256
        return np.stack([alarm, 0 * alarm, 1 - alarm], axis=2)

    quiet = np.full((length, 40), -100, np.int8)
    loud = quiet.copy()
    loud[start : start + 49] = 0
    monkeypatch.setattr(fitting, "probabilities", loud_is_a_keyword)
    bank = Bank.of([Item(quiet), Item(loud)])
    mined = fitting.mine([], bank, 16, span, np.random.default_rng(0))
    assert mined[0].tolist() == [1, start]


@pytest.mark.parametrize(
    ("said", "talk_beside", "is_mined"), [(1, False, False), (1, True, True), (0, False, True)]
)
def test_a_keyword_that_a_reader_said_alone_is_not_mined(monkeypatch, said, talk_beside, is_mined):
    def word_in_the_middle(weights, rows):
        alarm = (rows[:, 24:-24:2, 0] == 1).astype(float)
        return np.stack([alarm, 0 * alarm, 1 - alarm], axis=2)

    rows = np.full((400, 40), 0 if talk_beside else -100, np.int8)
    rows[218:232] = 1
    monkeypatch.setattr(fitting, "probabilities", word_in_the_middle)
    bank = Bank.of([Item(rows, said=said)])
    mined = fitting.mine([], bank, 16, fitting.SCANNED_ROWS, np.random.default_rng(0))
    assert (218 <= mined[0, 1] + 24 < 232) == is_mined
