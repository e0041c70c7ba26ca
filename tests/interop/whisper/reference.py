# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The confirmer's score, by transformers."""

import functools
import os
import string
from pathlib import Path

import numpy as np
import torch
import transformers
from confirming import small
from support import ROOT, output

DOWNLOAD = ROOT / "daemon/confirmer/kwsd-confirmer-download"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "kwsd/whisper")
PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
MOST_TOKENS = 192  # of the other readings together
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
        self.extract = transformers.WhisperFeatureExtractor()
        self.model = transformers.WhisperForConditionalGeneration.from_pretrained(folder)

    def hear(self, samples, repeat=True):
        """Without `repeat` the result is another, but it takes the steps that kwsd's does."""
        audio, positions, repeats = small.lay_out(samples)
        # Whisper mirrors the audio's end, where kwsd has silence.
        longer = np.pad(audio, (0, 320))
        x = self.extract(longer, sampling_rate=16000, padding=False, return_tensors="pt")
        encoder, gelu = self.model.model.encoder, torch.nn.functional.gelu
        x = gelu(encoder.conv2(gelu(encoder.conv1(x.input_features[..., :-2])))).mT
        x = x + encoder.embed_positions.weight[positions]
        if repeat:
            x = x.repeat_interleave(torch.tensor(repeats), 1)
        for layer in encoder.layers:
            x = layer(x, None)
        return encoder.layer_norm(x)

    def get_logits(self, prompt, spellings, heard):
        """A spelling is a list of token numbers."""
        if not spellings:
            return []
        rows = [torch.tensor(prompt + tokens[:-1]) for tokens in spellings]
        logits = self.model(
            encoder_outputs=(heard.expand(len(rows), -1, -1),),
            decoder_input_ids=torch.nn.utils.rnn.pad_sequence(rows, batch_first=True),
        ).logits[:, len(prompt) - 1 :]
        return [
            row[: len(tokens)].double().numpy()
            for row, tokens in zip(logits, spellings, strict=True)
        ]

    def predict(self, spellings, heard):
        numbers = tokenizer().convert_tokens_to_ids
        return self.get_logits(numbers(PROMPT), [numbers(each) for each in spellings], heard)

    def force(self, spellings, heard):
        return small.weigh(spellings, self.predict(spellings, heard), vocabulary())

    def score(self, heard, silence, phrase, rivals=(), **options):
        return small.choose(self.force, heard, silence, *list_readings(phrase, rivals), **options)


@functools.cache
def vocabulary():
    """Without the special tokens, of which the timestamps have digits."""
    return tokenizer().convert_ids_to_tokens(range(tokenizer().eos_token_id))


def list_readings(phrase, rivals):
    """The phrase's distinct spellings, and for each its shortened ones and its rivals."""
    words, listed = phrase.split(), {}
    shortened = [" ".join(words[:n] + words[n + 1 :]) for n in range(len(words) - 1)]
    for case in str.lower, str.capitalize, string.capwords:
        own, *others = (tokenizer().tokenize(f" {case(x)}") for x in (phrase, *rivals, *shortened))
        fitting = []
        for other in others:
            if sum(map(len, fitting)) + len(other) <= MOST_TOKENS:
                fitting.append(other)
        listed.setdefault(case(phrase), (own, fitting[len(rivals) :], fitting[: len(rivals)]))
    return zip(*listed.values(), strict=True)
