# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Typed phrases in kwsctl, spoken by Flite's voices, which the model has met in training."""

import functools
import itertools
import re

import numpy as np
import pytest
import soundfile
from confirming import small
from support import RATE, ROOT, json_lines, kwsctl, refusal, said, to_s16

VOICES = ("slt", "rms", "awb")
# Shorter ones, such as "hey oven", need the confirmer in some of these voices.
PHRASES = ("hey toaster", "play music", "stop timer")
MODEL = ROOT / "models/phonemes.tflite"


@functools.cache
def spaced(*texts, voice="slt"):
    pause = np.zeros(RATE * 3 // 2)
    return np.concatenate([pause, *(part for text in texts for part in (said(text, voice), pause))])


def flags(*phrases):
    return [flag for phrase in phrases for flag in ("--keyword", phrase)]


@pytest.fixture
def detect(tmp_path):
    def run(samples, *arguments, confirmer="none"):
        soundfile.write(tmp_path / "said.wav", to_s16(samples), RATE)
        return json_lines("detect", "--confirmer", confirmer, *arguments, tmp_path / "said.wav")

    return run


def keywords(events):
    return [event["keyword"] for event in events]


@pytest.mark.parametrize("voice", VOICES)
def test_phrases_are_heard_and_other_talk_is_not(detect, voice):
    talk = "the weather will be fine until the end of the week"
    events = detect(spaced(*PHRASES, talk, "yes", voice=voice), *flags(*PHRASES))
    assert keywords(events) == list(PHRASES)
    assert {event["model"] for event in events} == {"phonemes"}


def test_an_event_gives_the_place_of_its_phrase(detect):
    (event,) = detect(spaced("stop timer"), *flags("stop timer"))
    assert event["start"] == pytest.approx(1.5, abs=0.2)
    assert event["time"] == pytest.approx(1.5 + len(said("stop timer")) / RATE, abs=0.25)


def test_a_phrase_is_heard_inside_a_sentence_and_at_the_edges(detect):
    phrase = "kitchen lights"
    sentence = said("please dim the kitchen lights a little")
    assert keywords(detect(sentence, *flags(phrase))) == [phrase]
    assert keywords(detect(said(phrase), *flags(phrase))) == [phrase]


@pytest.mark.parametrize("voice", VOICES)
def test_only_the_phrase_that_was_said_fires(detect, voice):
    phrases = ("kitchen lights", "kitchen lights on", "kitchen lights off", "lights on")
    assert keywords(detect(spaced(*phrases, voice=voice), *flags(*phrases))) == list(phrases)


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize(
    "pair",
    [
        ("stop timer", "start timer"),
        ("Turn ON the lights!", "turn off the lights"),
        ("increase volume", "decrease volume"),
    ],
)
def test_the_opposite_command_fires_nothing(detect, pair, voice):
    for phrase, opposite in pair, pair[::-1]:
        assert keywords(detect(spaced(opposite, voice=voice), *flags(phrase))) == []
        assert keywords(detect(spaced(phrase, voice=voice), *flags(phrase))) == [phrase]
    assert keywords(detect(spaced(*pair, voice=voice), *flags(*pair))) == list(pair)


@pytest.mark.parametrize("voice", VOICES)
def test_a_longer_phrase_wins_wherever_the_frames_fall(detect, voice):
    phrases = ("kitchen lights", "kitchen lights on", "kitchen lights off")
    for delay in range(0, 640, 80):
        for spoken in phrases[2:], phrases:
            samples = np.pad(spaced(*spoken, voice=voice), (delay, 0))
            assert keywords(detect(samples, *flags(*phrases))) == list(spoken), delay


def test_the_keyword_is_the_text_as_typed(detect):
    typed = ('  Stop,  "TIMER"! ', "Ofen $(x) %s = HH EY T OW S T ER")
    events = detect(spaced("stop timer", "hey toaster"), *flags(*typed, typed[0]))
    assert keywords(events) == ['Stop,  "TIMER"!', "Ofen $(x) %s"]


def test_phrases_and_models_listen_together(detect):
    samples = spaced("hey toaster", "stop", "play music", "yes")
    model, phrases = ("--model", "commands"), flags("hey toaster", "play music")
    alone = detect(samples, *model), detect(samples, *phrases)
    assert all(alone)
    merged = sorted(itertools.chain(*alone), key=lambda event: event["sample"])
    assert detect(samples, *model, *phrases) == merged


def test_a_phrase_among_hundreds_is_heard_as_alone(detect):
    others = [f"{place} number {n}" for place in ("garage", "window", "radio") for n in range(100)]
    samples = spaced(*PHRASES)
    assert detect(samples, *flags(*others, *PHRASES)) == detect(samples, *flags(*PHRASES))
    too_many = flags(*(f"room {n}" for n in range(513)))
    assert "limit of 512" in refusal("detect", *too_many, "a.wav", status=2)


def test_a_threshold_turns_one_phrase_off(detect):
    events = detect(spaced(*PHRASES), *flags(*PHRASES), "--threshold", "Play Music=1")
    assert keywords(events) == ["hey toaster", "stop timer"]


def test_a_confirmer_moves_the_confidence_of_a_doubtful_match(detect, tmp_path):
    """The small model's scores mean nothing, so the threshold is put where it must be asked."""
    small.write(tmp_path / "whisper")
    samples, phrase = spaced("hey toaster"), flags("hey toaster")
    (alone,) = detect(samples, *phrase)
    doubtful = ("--threshold", f"{alone['confidence'] - 0.001}")
    assert detect(samples, *phrase, *doubtful) == [alone]
    assert detect(samples, *phrase, *doubtful, confirmer=tmp_path / "whisper") != [alone]

    (tmp_path / "whisper/model.safetensors").write_bytes(b"damaged")
    arguments = (*phrase, "--confirmer", tmp_path / "whisper", tmp_path / "said.wav")
    assert "model.safetensors" in refusal("detect", *arguments)


def test_what_cannot_be_heard_is_refused_by_name():
    assert "'こんにちは'" in refusal("detect", *flags("hey oven", "こんにちは"), "a.wav")
    assert "other sounds" in refusal("detect", *flags("oven", "Oven=OW V AH N"), "a.wav")
    assert "--keyword" in refusal("detect", "--model", "phonemes", "a.wav")


def test_keyword_judges_a_phrase():
    short, common, good = json_lines("keyword", "go", "of course", "Hey, chatterbox!")
    assert (short["quality"], common["quality"], good["quality"]) == (
        "too short",
        "too common",
        "good",
    )
    assert short["threshold"] < 0.5 <= good["threshold"]
    assert short["false_an_hour"] > 1 > good["false_an_hour"]
    assert good["phonemes"] == ["HH EY CH AE T ER B AA K S"]
    assert b"too short" in kwsctl("keyword", "go").stdout
    assert b"HH EY AH V AH N" in kwsctl("keyword", "?", "hey oven", status=1).stdout


def test_a_short_variant_does_not_lower_the_threshold():
    (phrase,) = json_lines("keyword", "x=HH EY CH AE T ER B AA K S | HH EY")
    assert phrase["threshold"] == 0.5


def test_the_model_is_small():
    assert MODEL.stat().st_size <= 1_500_000


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        (r"(?m)^ZH = .*\n", "", "a line for each phoneme"),
        (r"(?m)^ZH = \S+", "ZH =", "needs 39 numbers, not 38"),
        (r"(?m)^decade = .*", "decade = 0 0", "'decade' above 0"),
        (r"decoder = search", "decoder = average\nlabels = a", "needs decoder = search"),
        (r"decoder = search", "decoder = search\nlabels = a", "labels are fixed"),
        (r"delay = \d+", "delay = 900", "400"),
    ],
)
def test_a_wrong_card_is_refused(tmp_path, pattern, replacement, cause):
    (tmp_path / "mine.tflite").symlink_to(MODEL)
    card = re.sub(pattern, replacement, MODEL.with_suffix(".ini").read_text())
    (tmp_path / "mine.ini").write_text(card)
    assert cause in refusal("model", "check", tmp_path / "mine.tflite")
