# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Fixtures for every test that boots a guest. Those on x86 run once for each kernel."""

import abi
import numpy as np
import pytest
import soundfile
from bench import record
from kernels import Kernel
from support import RATE, ROOT, json_lines, kwsctl, to_s16, word

WORDS = ["yes", "no", "stop", "left", "right", "down", "up", "go"]


def pytest_addoption(parser):
    parser.addoption("--kernel", action="append", help="6.1, 6.12 or debug; may be repeated")


def pytest_generate_tests(metafunc):
    if "kernel" in metafunc.fixturenames:
        names = metafunc.config.getoption("kernel") or ["6.1", "6.12"]
        metafunc.parametrize("kernel", names, indirect=True, scope="session")


@pytest.fixture(scope="session")
def kernel(request):
    return Kernel(request.param)


@pytest.fixture(scope="session")
def reference_data():
    """../shared/data, or None."""
    folder = ROOT.parent / "shared/data"
    return folder if folder.is_dir() else None


@pytest.fixture(scope="session")
def firmware(reference_data, tmp_path_factory):
    """A folder like /lib/firmware, with the three images."""
    if not reference_data:
        pytest.skip("needs the MLPerf Tiny model in ../shared, the only one that the APU runs")
    folder = tmp_path_factory.mktemp("firmware")
    kwsctl("firmware", reference_data / "reference/kws_ref_model.tflite", folder)
    return folder


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    """A file with one word in each second."""
    seconds = [np.concatenate([np.zeros(RATE // 5), word(w), np.zeros(RATE)])[:RATE] for w in WORDS]
    path = tmp_path_factory.mktemp("windows") / "windows.wav"
    soundfile.write(path, to_s16(np.concatenate(seconds)), RATE)
    return path


@pytest.fixture(scope="session")
def model(firmware):
    return firmware / "retrosoc/apu-kws.apum"


@pytest.fixture(scope="session")
def answers(model, windows):
    """The CPU's class and confidence for each of the windows."""
    lines = json_lines("classify", "--model", model, windows)
    pairs = [(abi.LABELS.index(line["label"]), max(line["scores"]) + 128) for line in lines]
    assert len(set(pairs)) > len(pairs) // 2, "a swapped result would go unnoticed"
    return pairs


@pytest.fixture
def expect(answers):
    """Checks that a client's next events are the results of these windows, each its own cookie."""

    def check(client, *numbers):
        for number in numbers:
            event = client.event()
            assert (event.type, event.error, event.cookie) == (abi.JOB, 0, number)
            assert (event.class_id, event.confidence) == answers[number]

    return check


@pytest.fixture
def works(expect):
    """Checks that a new client gets right results, more of them than the ring holds."""

    def check(bench):
        client = bench.open()
        assert [client.submit(number, number) for number in range(5)] == [0] * 5
        expect(client, *range(5))
        client.close()

    return check


@pytest.fixture(scope="session")
def one_word(model, tmp_path_factory):
    return record(tmp_path_factory.mktemp("word"), model, "yes")


@pytest.fixture(scope="session")
def window_files(request, windows, reference_data):
    """What a Bench needs in its guest."""
    files = {"/windows.raw": soundfile.read(windows, dtype="int16")[0].tobytes()}
    files["/firmware/retrosoc/.keep"] = b""
    return files | ({"/firmware": request.getfixturevalue("firmware")} if reference_data else {})
