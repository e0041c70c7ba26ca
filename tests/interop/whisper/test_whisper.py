# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsd-confirmer against transformers, on the published models as the download command gets them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from confirming import small
from support import BUILD, ROOT, output, to_s16, word

from confirmer.client import Confirmer

PROGRAM = BUILD / "kwsd-confirmer"
DOWNLOAD = ROOT / "confirmer/kwsd-confirmer-download"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "kwsd/whisper")
PHRASES = ["jarvis", "hey oven", "what's the time", "café olé", "channel 42", "o'clock r2d2"]
torch.set_num_threads(1)


@pytest.fixture(scope="module", params=["tiny", "base"])
def folder(request):
    return Path(output(DOWNLOAD, "--into", CACHE, request.param).strip())


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.WhisperTokenizer.from_pretrained("openai/whisper-tiny")


def load(folder):
    """With the encoder cut to 4 s."""
    model = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
    positions = model.model.encoder.embed_positions.weight[:200]
    model.model.encoder.embed_positions = torch.nn.Embedding.from_pretrained(positions)
    model.config.max_source_positions = 200
    return model


@torch.no_grad()
def hear(model, samples):
    audio = samples * (0.3 / np.abs(samples).max(initial=1))
    features = transformers.WhisperFeatureExtractor(chunk_length=4)(
        audio, sampling_rate=16000, return_tensors="pt"
    )
    return model.model.encoder(features.input_features)


@torch.no_grad()
def force(model, heard, prompt, spellings):
    logs = []
    for tokens in spellings:
        logits = model(encoder_outputs=heard, decoder_input_ids=torch.tensor([prompt + tokens]))
        predicted = logits.logits[0, len(prompt) - 1 :].log_softmax(-1)
        logs.append(predicted[range(len(tokens)), tokens].sum().item())
    return np.logaddexp.reduce(logs)


def assert_same_scores(folder, tokenizer, speech, phrases):
    model, samples = load(folder), to_s16(word(speech))[:64000]
    heard, silence = hear(model, samples), hear(model, np.zeros(16000))
    prompt = tokenizer.convert_tokens_to_ids(
        ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
    )
    with Confirmer(folder, PROGRAM) as confirmer:
        for phrase in phrases:
            forms = {phrase, phrase.capitalize(), " ".join(map(str.capitalize, phrase.split()))}
            tokens = [tokenizer.encode(f" {form}", add_special_tokens=False) for form in forms]
            expected = force(model, heard, prompt, tokens) - force(model, silence, prompt, tokens)
            assert confirmer.score(phrase, samples) == pytest.approx(expected, abs=0.005), phrase


@pytest.mark.parametrize("speech", ["hey oven", "what's the time, " * 5])
def test_scores(folder, tokenizer, speech):
    assert_same_scores(folder, tokenizer, speech, PHRASES)


@pytest.mark.parametrize("folder", ["tiny"], indirect=True)
def test_many_words_are_cut_into_the_same_tokens(folder, tokenizer):
    words = sorted(set(re.findall("[a-z]+", (ROOT / "LICENSES/GPL-2.0-only.txt").read_text())))
    phrases = [" ".join(words[at : at + 20]) for at in range(0, len(words), 80)]
    assert_same_scores(folder, tokenizer, "jarvis", phrases)


def test_the_numpy_model_of_make_test(tmp_path):
    model, samples = load(small.write(tmp_path)), to_s16(word("hey oven"))
    spelling = ["Ġhey", "Ġo", "ven"]
    tokens = [small.VOCABULARY.index(text) for text in spelling]
    expected = force(model, hear(model, samples), small.PROMPT, [tokens])
    assert small.log_probability([spelling], samples) == pytest.approx(expected, abs=1e-3)


def test_what_was_said_scores_highest_in_little_memory(folder):
    with Confirmer(folder, PROGRAM) as confirmer:
        samples = np.pad(to_s16(word("what's the time")), 3200)
        scores = {phrase: confirmer.score(phrase, samples) for phrase in PHRASES}
        status = Path(f"/proc/{confirmer.process.pid}/status").read_text()
    assert confirmer.model == folder.name
    assert max(scores, key=scores.get) == "what's the time"
    assert int(re.search(r"RssAnon:\s*(\d+) kB", status)[1]) < 40_000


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
