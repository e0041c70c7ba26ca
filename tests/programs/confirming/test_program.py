# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Scores, limits, confinement and damaged models."""

import functools
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from confirmer_client import Confirmer
from support import BUILD, to_s16, word

from . import small

PROGRAM = BUILD / "kwsd-confirmer"
UNROUNDED = BUILD / "tests/unit/confirmer/unrounded-confirmer"
HEY_OVEN = ("Ġhey Ġo ven", "ĠHey Ġo ven", "ĠHey Ġ O ven")
MANY_WORDS = ("Ġ x " * 32, "Ġ X " + "Ġ x " * 31, "Ġ X " * 32)
# Less a word, the longest phrase is only its own start.
SHORTENED = {HEY_OVEN: ("Ġo ven", "Ġ O ven", "Ġ O ven")}
NOISE = np.random.default_rng(2).integers(-32768, 32768, 64000).astype(np.int16)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return small.write(tmp_path_factory.mktemp("whisper"))


@pytest.fixture(scope="module")
def confirmer(model):
    with Confirmer(model, UNROUNDED) as running:
        yield running


def said():
    return to_s16(word("hey oven"))


@functools.cache
def expected(spellings, noise=False, rivals=None, situation="talk"):
    """`rivals` has one for each spelling."""
    own = [text.split() for text in spellings]
    shortened = (
        [[text.split()] for text in SHORTENED[spellings]] if spellings in SHORTENED else None
    )
    others = [[text.split()] for text in rivals] if rivals else None
    readings = own, shortened or [[]] * len(own), others or [[]] * len(own)
    value = small.score(NOISE if noise else said(), *readings, situation=situation)
    assert abs(value) > 0.02
    return pytest.approx(value, abs=2e-4)


def check(*arguments, **environment):
    return subprocess.run(
        [PROGRAM, "check", *arguments], capture_output=True, text=True, env=environment, check=False
    )


def kernels():
    flags = Path("/proc/cpuinfo").read_text().split()
    return ["generic"] + ["avx2"] * ("avx2" in flags) + ["avx512"] * ("avx512f" in flags)


@pytest.mark.parametrize("name", kernels())
def test_every_set_of_kernels_gives_the_plain_score(model, monkeypatch, name):
    monkeypatch.setenv("KWSD_CONFIRMER_KERNELS", name)
    with Confirmer(model, UNROUNDED) as unrounded, Confirmer(model, PROGRAM) as confirmer:
        for samples, noise in (said(), False), (NOISE, True):
            score = unrounded.score("hey oven", samples)
            assert score == expected(HEY_OVEN, noise=noise)
            # Rounding may move it by a tenth of a decade of rarity.
            assert confirmer.score("hey oven", samples) == pytest.approx(score, abs=0.15)


@pytest.mark.parametrize("count", [1, 319, 320, 44_900, 45_300, 62_500, 63_000])
def test_audio_of_any_length(confirmer, count):
    wanted = small.score(NOISE[:count], [["Ġhey"], ["ĠHey"]], [[], []], [[], []])
    assert confirmer.score("hey", NOISE[:count]) == pytest.approx(wanted, abs=2e-4)


def test_a_score_does_not_depend_on_what_was_asked_of_the_audio_before(model):
    """The decoder keeps the texts of the same audio, until they are too many or of another kind."""
    phrases = ["hey oven", "hey ove", "x " * 32, "hey 42", "hey oven\nen", *["y " * 20, "oven"] * 2]
    phrases += [" ".join(letter * 7) for letter in "abcdefghij"]
    asked = [(phrase, n // 4 % 2) for n, phrase in enumerate(phrases)]
    with Confirmer(model, PROGRAM) as confirmer:
        in_a_row = [confirmer.score(text, said(), language=n) for text, n in asked]
        for (text, n), score in zip(asked, in_a_row, strict=True):
            confirmer.score("oven", NOISE[:99])
            assert confirmer.score(text, said(), language=n) == pytest.approx(score, abs=1e-6)


def test_the_likeliest_sentence_is_charged_for_its_worst_word(confirmer):
    spellings = [text.split() for text in ("ĠHey Ġ I Ġo ven", "ĠHey Ġ I 's Ġ i t Ġo ven")]
    heard, losses = small.encode(said()), []
    for spelling in spellings:
        logits = small.get_logits(spelling, heard)
        logits[:, [n for n, text in enumerate(small.VOCABULARY) if text in "0123456789"]] = -np.inf
        forced = logits[range(len(spelling)), [*map(small.VOCABULARY.index, spelling)]]
        losses.append((logits.max(1) - forced).sum())
    worst = small.force(spellings, heard)[np.argmin(losses)].lead
    assert worst < min(losses)
    wanted = [min(losses) - loss - worst for loss in losses]
    chosen = confirmer.choose("hey i oven\nhey i's it oven", said())
    assert chosen == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize(
    ("phrase", "spellings"),
    [
        ("  HEY,\tOven! ", HEY_OVEN),
        ("'hey-oven'", HEY_OVEN),
        ("oven\u2019s", ("Ġo ven 's", "Ġ O ven 's")),
        ("É", ("Ġ Ã ©", "Ġ Ã ī")),
        ("42", ("Ġ 4 2",)),
        ("x " * 32, MANY_WORDS),
    ],
)
def test_spellings(confirmer, phrase, spellings):
    assert confirmer.score(phrase, said()) == expected(spellings)


def test_a_likelier_rival_speaks_against_the_phrase(confirmer):
    score = confirmer.score("hey oven\nen", said(), True)
    assert score == expected(HEY_OVEN, rivals=("Ġ en", "Ġ E n", "Ġ E n"), situation="call")
    assert score < min(confirmer.score("hey oven", said(), True), 0)
    assert confirmer.score("hey oven\nhey", said(), True) == expected(HEY_OVEN, situation="call")


def test_nothing_speaks_for_a_short_phrase_that_gains_little(confirmer):
    readings = [["Ġhey"], ["ĠHey"]], [[], []], [[], []]
    wanted = small.score(said(), *readings, situation="call", short=True)
    score = confirmer.score("hey", said(), True, is_short=True)
    assert score == pytest.approx(wanted, abs=2e-4)
    assert 0 <= score < confirmer.score("hey", said(), True)


def test_the_language_of_a_phrase_goes_into_the_prompt(confirmer, monkeypatch):
    english = confirmer.score("hey oven", said())
    start, language, *rest = small.PROMPT
    monkeypatch.setattr(small, "PROMPT", [start, language + 2, *rest])
    german = confirmer.score("hey oven", said(), language=2)
    assert german == expected.__wrapped__(HEY_OVEN, situation="foreign") != english
    with pytest.raises(OSError, match="only English"):
        confirmer.score("hey oven", said(), language=15)


def test_silence_speaks_for_no_phrase_and_the_level_does_not_count(confirmer):
    assert confirmer.score("oven", NOISE[:0]) == confirmer.score("oven", NOISE * 0) <= 0
    assert confirmer.score("hey oven", said() * 3) == expected(HEY_OVEN)


def test_a_phrase_that_fell_out_of_the_cache_scores_the_same(confirmer):
    samples = said()
    scores = [confirmer.score(str(number), samples) for number in [*range(1030), 0, 1029]]
    assert scores[-2:] == [scores[0], scores[1029]]


@pytest.mark.parametrize(
    ("phrase", "count", "cause"),
    [("?!", 1, "no words"), ("x " * 33, 1, "more than 64 tokens"), ("oven", 64001, "at most 4 s")],
)
def test_a_bad_request_is_refused_and_the_next_is_served(confirmer, phrase, count, cause):
    with pytest.raises(OSError, match=cause):
        confirmer.score(phrase, np.ones(count, np.int16))
    assert confirmer.score("hey oven", said()) == expected(HEY_OVEN)


def test_it_is_confined_to_one_nice_thread(model):
    def status(folder, key):
        return int((folder / "status").read_text().partition(f"\n{key}:")[2].split()[0])

    with Confirmer(model, PROGRAM) as confirmer:
        process, own = Path("/proc", str(confirmer.process.pid)), Path("/proc/self")
        assert os.getpriority(os.PRIO_PROCESS, confirmer.process.pid) >= 10
        assert status(process, "Threads") == 1
        assert status(process, "Seccomp_filters") == status(own, "Seccomp_filters") + 1


def score_with(folder):
    with Confirmer(folder, PROGRAM) as confirmer:
        return confirmer.score("hey oven", said())


def test_weights_of_16_bits_score_as_their_values_do(tmp_path):
    def as_bfloat(header):
        for entry in header.values():
            entry["dtype"] = "BF16"

    # Among these are subnormal halves.
    weights = small.WEIGHTS | {"encoder.conv1.bias": small.WEIGHTS["encoder.conv1.bias"] / 1e4}
    halves = {name: values.astype("<f2") for name, values in weights.items()}
    widened = {name: values.astype("<f4") for name, values in halves.items()}
    expected = score_with(small.write(tmp_path, widened))
    assert score_with(small.write(tmp_path, halves)) == expected

    tops = {name: (values.view("<u4") >> 16).astype("<u2") for name, values in weights.items()}
    widened = {name: (values.astype("<u4") << 16).view("<f4") for name, values in tops.items()}
    other = score_with(small.write(tmp_path, widened))
    assert score_with(small.write(tmp_path, tops, edit_header=as_bfloat)) == other != expected


@pytest.mark.parametrize(
    ("size", "prompt"),
    [
        (51864, [50257, 50362]),
        (51865, [50258, 50259, 50359, 50363]),
        (51866, [50258, 50259, 50360, 50364]),
    ],
    ids=["english", "multilingual", "large-v3"],
)
def test_without_forced_tokens_the_prompt_is_the_published_one(tmp_path, size, prompt):
    embeddings = np.random.default_rng(3).normal(0, 0.3, (size, small.WIDTH)).astype("<f4")
    weights = small.WEIGHTS | {"decoder.embed_tokens.weight": embeddings}

    def score(forced):
        changes = {"vocab_size": size, "decoder_start_token_id": prompt[0]}
        config = small.CONFIG | changes | {"forced_decoder_ids": forced}
        return score_with(small.write(tmp_path, weights, config))

    assert (
        score(None) == score([[1, None]]) == score(list(enumerate(prompt))[1:]) != score([[1, 9]])
    )


def changed(name, values):
    return lambda folder: small.write(folder, small.WEIGHTS | {name: values})


def configured(**changes):
    return lambda folder: small.write(folder, config=small.CONFIG | changes)


def moved(offsets):
    def edit(header):
        header["model.encoder.conv1.bias"]["data_offsets"] = offsets

    return lambda folder: small.write(folder, edit_header=edit)


def rewritten(name, change):
    return lambda folder: (folder / name).write_bytes(change((folder / name).read_bytes()))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "vocab.json").unlink(), "vocab.json: No such file"),
        (rewritten("config.json", lambda data: data[:50]), "config.json: damaged at line 1"),
        (rewritten("config.json", lambda data: b"{}"), "config.json: not a Whisper model"),
        (rewritten("vocab.json", lambda data: b"[]"), "vocab.json: has fewer tokens"),
        (rewritten("model.safetensors", lambda data: b""), "model.safetensors: empty"),
        (rewritten("model.safetensors", lambda data: data[:100]), "safetensors: cut short"),
        (rewritten("model.safetensors", lambda data: data[:-1]), "safetensors: cut short"),
        (rewritten("model.safetensors", lambda data: b"version https://"), "Git LFS pointer"),
        (rewritten("model.safetensors", lambda data: data.replace(b"{", b"[")), "header is dam"),
        (configured(encoder_layers=3), "model.encoder.layers.2.self_attn_layer_norm.weight is mi"),
        (configured(d_model=40), "differs from config.json"),
        (configured(decoder_attention_heads=3), "do not divide"),
        (configured(forced_decoder_ids=None), "forced_decoder_ids must list"),
        (configured(decoder_start_token_id=-1), "decoder_start_token_id is not within"),
        (configured(vocab_size=9, decoder_start_token_id=1, forced_decoder_ids=[[1, 2]]), "'*' is"),
        (changed("encoder.conv1.bias", np.zeros(20, "<f8")), "is F64; only F32, F16 and BF16"),
        (changed("encoder.conv1.bias", np.full(20, np.inf, "<f2")), "gives no number"),
        (changed("encoder.conv1.bias", np.full(20, np.nan, "<f4")), "gives no number"),
        (moved([-80, 0]), "offsets of model.encoder.conv1.bias are damaged"),
        (moved([1, 81]), "are damaged"),
        (moved([2**62, 2**62 + 80]), "cut short"),
    ],
)
def test_a_damaged_model_is_named(tmp_path, damage, cause):
    damage(small.write(tmp_path))
    result = check(tmp_path)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert line.startswith(f"kwsd-confirmer: {tmp_path}/")
    assert cause in line


def test_the_default_model_is_the_users_before_the_systems(tmp_path):
    places = {"HOME": tmp_path, "XDG_DATA_DIRS": f"relative::{tmp_path}/a:{tmp_path}/b"}
    assert "no model is installed" in check(**places).stderr
    for base in ("b", "a", ".local/share"):
        folder = small.write(tmp_path / base / "kwsd/confirmer")
        assert json.loads(check("--json", **places).stdout)["folder"] == str(folder)
    assert f"{tmp_path}/b/kwsd" in check(XDG_DATA_HOME=tmp_path / "b", **places).stdout
