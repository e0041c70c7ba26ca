# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Fixtures for the tests that run the built programs."""

import pytest
from support import ROOT, kwsctl


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture(scope="session")
def frozen_tflite(shared):
    return shared / "data/reference/kws_ref_model.tflite"


@pytest.fixture(scope="session")
def frozen_apum(frozen_tflite, tmp_path_factory):
    image = tmp_path_factory.mktemp("frozen") / "frozen.apum"
    kwsctl("model", "convert", frozen_tflite, image)
    return image
