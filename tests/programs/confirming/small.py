# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A small Whisper with random weights, in the published layout, and its score in plain NumPy.

Its sizes fit no tile of the kernels. make test-interop checks this NumPy against transformers.
"""

import json
import math
import re
import struct
from typing import NamedTuple

import numpy as np

WIDTH, HIDDEN, BANDS, HEADS, DEPTH = 20, 391, 80, 2, 2
MERGED = ["Ġo", "en", "ven", "Ġh", "ey", "Ġhey", "ĠH", "ĠHey", "'s"]
TOKENS = 256 + len(MERGED) + 4
PROMPT = list(range(TOKENS - 4, TOKENS))
CONFIG = {
    "model_type": "whisper",
    "d_model": WIDTH,
    "num_mel_bins": BANDS,
    "vocab_size": TOKENS,
    "max_source_positions": 200,
    "max_target_positions": 70,
    "decoder_start_token_id": PROMPT[0],
    "forced_decoder_ids": list(enumerate(PROMPT))[1:],
    **{f"{name}_token_id": 0 for name in ("pad", "bos", "eos")},
    **{
        f"{stack}_{key}": value
        for stack in ("encoder", "decoder")
        for key, value in (("layers", DEPTH), ("attention_heads", HEADS), ("ffn_dim", HIDDEN))
    },
}
VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
VOCABULARY = [*map(chr, VISIBLE), *(chr(256 + i) for i in range(256 - len(VISIBLE))), *MERGED]


def make_weights():
    square, layers = (WIDTH, WIDTH), {}
    for stack, attentions in (("encoder", ["self"]), ("decoder", ["self", "encoder"])):
        layers[f"{stack}.layer_norm"] = (WIDTH,)
        for at in (f"{stack}.layers.{i}" for i in range(DEPTH)):
            layers[f"{at}.final_layer_norm"] = (WIDTH,)
            layers |= {f"{at}.fc1": (HIDDEN, WIDTH), f"{at}.fc2": (WIDTH, HIDDEN)}
            for name in attentions:
                layers[f"{at}.{name}_attn_layer_norm"] = (WIDTH,)
                layers |= {f"{at}.{name}_attn.{x}_proj": square for x in ("q", "k", "v", "out")}
    layers |= {"encoder.conv1": (WIDTH, BANDS, 3), "encoder.conv2": (WIDTH, WIDTH, 3)}
    layers |= {"encoder.embed_positions": (200, WIDTH), "decoder.embed_positions": (70, WIDTH)}
    layers["decoder.embed_tokens"] = (TOKENS, WIDTH)

    random, weights = np.random.default_rng(1), {}
    for name, shape in layers.items():
        weights[f"{name}.weight"] = random.normal(0, 1.5 / math.prod(shape[1:]) ** 0.5, shape)
        if "embed" not in name and "k_proj" not in name:
            weights[f"{name}.bias"] = random.normal(0, 0.2, shape[0])
    return {name: values.astype("<f4") for name, values in weights.items()}


WEIGHTS = make_weights()


def write(folder, weights=WEIGHTS, config=CONFIG, edit_header=lambda header: None):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in weights.items():
        header[f"model.{name}"] = {
            "dtype": f"F{8 * values.itemsize}",
            "shape": values.shape,
            "data_offsets": [len(data), len(data) + values.nbytes],
        }
        data += values.tobytes()
    edit_header(header)
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.json").write_text(json.dumps({t: i for i, t in enumerate(VOCABULARY)}))
    return folder


def lay_out(samples):
    """The audio that is encoded, its rows' positions, and how many times each row counts."""
    samples = np.trim_zeros(samples, "b")
    whole = min(len(samples) // 320 + 4, 200) if len(samples) else 60
    positions = np.r_[:whole, np.arange(whole + 1, 200, 2)[:28]]
    audio = np.zeros(320 * len(positions))
    audio[: len(samples)] = samples * (0.3 / np.abs(samples.astype(int)).max(initial=1))
    return audio, positions, np.where(positions < whole, 1, 3)


def log_mel(audio):
    padded = np.pad(np.pad(audio, (200, 0), "reflect"), (0, 200))
    frames = np.lib.stride_tricks.sliding_window_view(padded, 400)
    power = np.abs(np.fft.rfft(frames[:-1:160] * np.hanning(401)[:-1])) ** 2
    mel = np.linspace(0, 15 + 27 * np.log(8) / np.log(6.4), BANDS + 2)
    hz = np.where(mel < 15, mel * 200 / 3, 1000 * 6.4 ** ((mel - 15) / 27))
    filters = [
        np.interp(np.arange(201) * 40, hz[i : i + 3], [0, 2 / (hz[i + 2] - hz[i]), 0])
        for i in range(BANDS)
    ]
    logs = np.log10(np.maximum(power @ np.transpose(filters), 1e-10))
    return np.maximum(logs, logs.max() - 8) / 4 + 1


def dense(x, name):
    weight = WEIGHTS[f"{name}.weight"]
    return x @ weight.reshape(len(weight), -1).T + WEIGHTS.get(f"{name}.bias", 0)


def norm(x, name):
    x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
    return x * WEIGHTS[f"{name}.weight"] + WEIGHTS[f"{name}.bias"]


def gelu(x):
    return x * (1 + np.vectorize(math.erf)(x / 2**0.5)) / 2


def log_softmax(x):
    return x - np.logaddexp.reduce(x, -1, keepdims=True)


def attend(x, name, source=None, mask=0):
    x = norm(x, f"{name}_layer_norm")
    source = x if source is None else source
    q, k, v = (
        np.stack(np.hsplit(dense(rows, f"{name}.{part}_proj"), HEADS))
        for rows, part in ((x, "q"), (source, "k"), (source, "v"))
    )
    shares = np.exp(log_softmax(q @ k.swapaxes(1, 2) / (WIDTH / HEADS) ** 0.5 + mask))
    return dense(np.hstack(shares @ v), f"{name}.out_proj")


def run_stack(x, stack, heard=None):
    mask = 0 if heard is None else np.triu(np.full((len(x), len(x)), -np.inf), 1)
    for at in (f"{stack}.layers.{i}" for i in range(DEPTH)):
        x += attend(x, f"{at}.self_attn", mask=mask)
        if heard is not None:
            x += attend(x, f"{at}.encoder_attn", heard)
        x += dense(gelu(dense(norm(x, f"{at}.final_layer_norm"), f"{at}.fc1")), f"{at}.fc2")
    return norm(x, f"{stack}.layer_norm")


def encode(samples):
    audio, positions, repeats = lay_out(samples)
    x = log_mel(audio)
    for stride in (1, 2):
        taps = np.lib.stride_tricks.sliding_window_view(np.pad(x, ((1, 1), (0, 0))), 3, 0)
        x = gelu(dense(taps.reshape(len(x), -1)[::stride], f"encoder.conv{stride}"))
    x += WEIGHTS["encoder.embed_positions.weight"][positions]
    return run_stack(np.repeat(x, repeats, 0), "encoder")


def get_logits(spelling, heard):
    tokens = [VOCABULARY.index(text) for text in spelling]
    x = WEIGHTS["decoder.embed_tokens.weight"][PROMPT + tokens].astype(float)
    x = run_stack(x + WEIGHTS["decoder.embed_positions.weight"][: len(x)], "decoder", heard)
    return dense(x, "decoder.embed_tokens")[len(PROMPT) - 1 : -1]


# Those of the terms in choose(), and the gain that a short phrase needs.
WEIGHTS_OF_SCORE = {
    "call": (-1.45, 0.17, 0.69, 0.14, 0.24, 0.39, 0.42, 5),
    "one-word call": (6, 0, 0, 0.7, 1.2, 0, 0, 5.5),
    "talk": (-3.1, 0.59, 1.0, 0.32, 0.5, 0.26, 0, 8),
    "foreign": (-5.25, 0.65, 1.9, 0.04, 0, 0.06, 0, 8),
}


class Verdict(NamedTuple):
    """On one spelling. The lead and the objection are those of its worst word."""

    logarithm: float  # of its probability
    lead: float
    objection: float
    words: np.ndarray  # the logarithm of each


def weigh(spellings, logits, vocabulary):
    numbers, verdicts = {text: n for n, text in enumerate(vocabulary)}, []
    numerals = [n for text, n in numbers.items() if re.search("[0-9]", text)]
    for spelling, own in zip(spellings, logits, strict=True):
        if not re.search("[0-9]", str(spellings)):
            own[:, numerals] = -np.inf
        predicted = log_softmax(own)
        forced = predicted[range(len(spelling)), [numbers[text] for text in spelling]]
        best, words = predicted.max(1), np.cumsum([text[0] == "Ġ" for text in spelling])
        leads = (np.bincount(words, (best - forced) * sure).max() for sure in (1, np.exp(best)))
        verdicts.append(Verdict(forced.sum(), *leads, np.bincount(words, forced)[1:]))
    return verdicts


def choose(force, heard, silence, spellings, shortened, rivals, situation="talk", short=False):
    """The confirmer's score. The other readings are listed for each of the spellings."""
    own, unheard = force(spellings, heard), force(spellings, silence)
    likeliest = np.argmax([each.logarithm for each in own])
    phrase, baseline = (np.logaddexp.reduce([v.logarithm for v in each]) for each in (own, unheard))
    logarithm, lead, objection, words = own[likeliest]
    gain, gains = phrase - baseline, words - unheard[likeliest].words
    others = force([*shortened[likeliest], *rivals[likeliest]], heard)
    others = np.array([other.logarithm - logarithm for other in others])
    less, rival = np.split(others, [len(shortened[likeliest])])

    lack = max(2.5 - gains.min(), 0) if len(gains) > 1 else 0
    terms = 1, min(gain, 16), -lack, -lead, -max(objection - 3, 0), -less.max(initial=0)
    is_one_word_call = situation == "call" and len(gains) == 1
    *weights, least_gain = WEIGHTS_OF_SCORE["one-word call" if is_one_word_call else situation]
    score = np.dot(weights, [*terms, min(-phrase - lead, 12)])
    if is_one_word_call:
        score = max(score, 0.4 * (min(gain, 16) - 5) - 0.5 * objection)
    if phrase > -6 and lead < 3:
        score = max(score, 8)
    if short:
        score = min(score, max(gain - least_gain, 0))
    return min(score, 1.5 * (-rival.max(initial=-np.inf) - 1))


def force(spellings, heard):
    """A spelling is a list of the vocabulary's tokens."""
    return weigh(spellings, [get_logits(spelling, heard) for spelling in spellings], VOCABULARY)


def score(samples, *readings, **options):
    return choose(force, encode(samples), encode(samples[:0]), *readings, **options)
