# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Every CPU runs without an illegal instruction, and computes the same bytes."""

import json
import subprocess

import numpy as np
import pytest
import soundfile
from machines import PHRASE, SHARED, needs_shared, on
from support import RATE, ROOT, kwsctl, speech, to_s16


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("speech") / "words.wav"
    words = speech("yes", "stop", "left", gap=1)
    hiss = np.random.default_rng(1).normal(0, 0.001, len(words))
    soundfile.write(path, to_s16(words + hiss), RATE)
    return path


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """The static builds read no FLAC."""
    path = tmp_path_factory.mktemp("clips") / "clips.wav"
    soundfile.write(path, *soundfile.read(SHARED / "data/mlperf/clips.flac", dtype="int16"))
    return path


@on()
def test_chooses_its_kernels(machine):
    assert json.loads(machine.run("kwsctl", "bench", "--json").stdout)["kernels"] == machine.kernels


@pytest.mark.parametrize("kernels", ["avx2", "avx512", "avx512-vnni", "neon-dot"])
@on("x86-64-v1", "armv8.0")
def test_override_cannot_select_what_would_crash(machine, kernels):
    result = machine.run("kwsctl", "bench", status=1, KWS_KERNELS=kernels)
    assert f"no kernels called '{kernels}'" in result.stderr.decode()


@pytest.mark.parametrize("command", ["features", "classify --json", "detect --json"])
@on()
def test_kwsctl_equals_the_plain_kernels_on_the_host(machine, command, recording):
    expected = kwsctl(*command.split(), recording, env={"KWS_KERNELS": "plain"}).stdout
    assert expected
    assert machine.run("kwsctl", *command.split(), recording).stdout == expected


@on()
def test_a_phrase_gives_the_events_of_the_host(machine, tmp_path):
    path, text = tmp_path / "phrase.wav", PHRASE.partition("=")[0]
    subprocess.run(["flite", "-voice", "slt", "-t", f"Now, {text}.", "-o", path], check=True)
    command = ("detect", "--json", "--keyword", PHRASE, "--confirmer", "none", path)
    expected = kwsctl(*command, env={"KWS_KERNELS": "plain"}).stdout
    assert json.loads(expected)["keyword"] == text
    assert machine.run("kwsctl", *command).stdout == expected


@pytest.mark.parametrize("suite", ["choice", "frontend", "network", "product"])
@on("armv8.2-dot", "armv7", "rv64gc")
def test_unit_tests_of_every_set_of_kernels(machine, suite):
    result = machine.run(f"tests/unit/test-kernels-{suite}", KWSD_SHARED=str(SHARED))
    assert b"PASSED" in result.stderr
    assert b"SKIPPED" not in result.stderr or not SHARED.is_dir()


@needs_shared
@on("armv8.0", "armv7", "rv64gc")
def test_features_of_the_thousand_clips(machine, clips):
    expected = (SHARED / "data/mlperf/clips.features").read_bytes()
    assert machine.run("kwsctl", "features", clips).stdout == expected


@pytest.mark.parametrize("arch", ["aarch64", "arm", "riscv64"])
def test_cross_build_needs_no_loader(arch):
    assert b"/lib/ld-linux" not in (ROOT / "build" / arch / "kwsctl").read_bytes()[:4096]
