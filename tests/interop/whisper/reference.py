# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The confirmer's score, by transformers."""

import functools
import os
from pathlib import Path

import numpy as np
import torch
import transformers
from support import ROOT, output

DOWNLOAD = ROOT / "confirmer/kwsd-confirmer-download"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "kwsd/whisper")
PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
torch.set_num_threads(1)
torch.set_grad_enabled(False)


def download(size):
    return Path(output(DOWNLOAD, "--into", CACHE, size).strip())


@functools.cache
def tokenizer():
    """From the hub's other files, merges.txt among them. Both sizes have the same."""
    return transformers.WhisperTokenizer.from_pretrained("openai/whisper-tiny")


class Reference:
    def __init__(self, folder):
        self.extract = transformers.WhisperFeatureExtractor(chunk_length=4)
        self.model = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
        encoder = self.model.model.encoder
        first = encoder.embed_positions.weight[:200]
        encoder.embed_positions = torch.nn.Embedding.from_pretrained(first)
        self.model.config.max_source_positions = 200

    def hear(self, samples):
        audio = samples * (0.3 / np.abs(samples).max(initial=1))
        features = self.extract(audio, sampling_rate=16000, return_tensors="pt")
        return self.model.model.encoder(features.input_features)[0]

    def force(self, prompt, spellings, heard):
        rows = [torch.tensor(prompt + tokens[:-1]) for tokens in spellings]
        logits = self.model(
            encoder_outputs=(heard.expand(len(rows), -1, -1),),
            decoder_input_ids=torch.nn.utils.rnn.pad_sequence(rows, batch_first=True),
        ).logits[:, len(prompt) - 1 :]
        logs, objections = [], []
        for row, tokens in zip(logits, spellings, strict=True):
            predicted = row[: len(tokens)].log_softmax(-1)
            forced, best = predicted[range(len(tokens)), tokens], predicted.amax(-1)
            logs.append(forced.sum().item())
            objections.append(((best - forced) @ best.exp()).item())
        return np.logaddexp.reduce(logs), objections[np.argmax(logs)]

    def judge(self, phrase, heard):
        """The phrase's log-probability, and the objection to its likeliest spelling."""
        forms = {phrase, phrase.capitalize(), " ".join(map(str.capitalize, phrase.split()))}
        spellings = [tokenizer().encode(f" {form}", add_special_tokens=False) for form in forms]
        return self.force(tokenizer().convert_tokens_to_ids(PROMPT), spellings, heard)
