# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsd-confirmer against transformers, on the published models as users download them."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from confirmer_client import Confirmer
from confirming import small
from reference import DOWNLOAD, Reference, download
from support import BUILD, ROOT, output, to_s16, word

PROGRAM = BUILD / "kwsd-confirmer"
UNROUNDED = BUILD / "tests/unit/confirmer/unrounded-confirmer"
PHRASES = ["jarvis", "hey oven", "what's the time", "café olé", "channel 42", "o'clock r2d2"]


@pytest.fixture(scope="module", params=["tiny", "base"])
def folder(request):
    return download(request.param)


def assert_same_scores(folder, speech, phrases, situation="talk", short=False):
    model, samples = Reference(folder), to_s16(word(speech))[:64000]
    heard, silence = model.hear(samples), model.hear(np.zeros(16000))
    with Confirmer(folder, UNROUNDED) as confirmer:
        for phrase in phrases:
            own, *rivals = phrase.split("\n")
            expected = model.score(heard, silence, own, rivals, situation=situation, short=short)
            score = confirmer.score(phrase, samples, situation == "call", is_short=short)
            assert score == pytest.approx(expected, abs=0.005), phrase


@pytest.mark.parametrize("speech", ["hey oven", "what's the time, " * 5])
def test_scores(folder, speech):
    assert_same_scores(folder, speech, [*PHRASES, "hey oven\nhey robin\nheaven", "at five"])


@pytest.mark.parametrize("folder", ["tiny"], indirect=True)
@pytest.mark.parametrize("situation", ["talk", "call"])
def test_scores_of_short_phrases(folder, situation):
    assert_same_scores(folder, "hey oven", ["hey", "hey oven", "he", "heaven"], situation, True)


@pytest.mark.parametrize("folder", ["tiny"], indirect=True)
def test_many_words_are_cut_into_the_same_tokens(folder):
    words = sorted(set(re.findall("[a-z]+", (ROOT / "LICENSES/GPL-2.0-only.txt").read_text())))
    phrases = [" ".join(words[at : at + 20]) for at in range(0, len(words), 80)]
    assert_same_scores(folder, "jarvis", phrases)


def test_the_numpy_model_of_make_test(tmp_path):
    model, samples = Reference(small.write(tmp_path)), to_s16(word("hey oven"))
    spelling = ["Ġhey", "Ġo", "ven"]
    tokens = [small.VOCABULARY.index(text) for text in spelling]
    (expected,) = model.get_logits(small.PROMPT, [tokens], model.hear(samples))
    assert small.get_logits(spelling, small.encode(samples)) == pytest.approx(expected, abs=1e-3)


def test_what_was_said_scores_highest_in_little_memory(folder):
    with Confirmer(folder, PROGRAM) as confirmer:
        samples = np.pad(to_s16(word("what's the time")), 3200)
        scores = {phrase: confirmer.score(phrase, samples) for phrase in PHRASES}
        status = Path(f"/proc/{confirmer.process.pid}/status").read_text()
    assert confirmer.model == folder.name
    assert max(scores, key=scores.get) == "what's the time"
    peak = int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024
    assert peak < {"whisper-tiny": 70e6, "whisper-base": 115e6}[folder.name]


def test_rounding_to_bytes_moves_the_scores_little(folder):
    with Confirmer(folder, PROGRAM) as confirmer, Confirmer(folder, UNROUNDED) as unrounded:
        scores = [
            [each.score(phrase, samples) for each in (confirmer, unrounded)]
            for samples in (np.pad(to_s16(word(said)), 3200) for said in PHRASES[:4])
            for phrase in PHRASES
        ]
    # A score counts only from -3 to 8, and 1.5 of it is a decade of rarity.
    assert np.abs(np.diff(np.clip(scores, -3, 8))).mean() < 0.3


@pytest.mark.parametrize("folder", ["tiny"], indirect=True)
def test_one_changed_bit_is_found_and_downloading_again_mends_it(folder, tmp_path):
    def check():
        places = {"XDG_DATA_HOME": tmp_path}
        return subprocess.run([PROGRAM, "check"], env=places, capture_output=True, check=False)

    copy = shutil.copytree(folder, tmp_path / "kwsd/confirmer")
    with (copy / "model.safetensors").open("r+b") as file:
        file.seek(10**8)
        file.write(b"\1")
    assert b"model.safetensors: damaged: it differs from the published file" in check().stderr

    copy.rename(tmp_path / "kwsd/whisper-tiny")
    output(DOWNLOAD, "--from", folder, "--into", tmp_path / "kwsd")
    assert check().stdout.decode() == f"whisper-tiny in {tmp_path}/kwsd/confirmer works\n"
