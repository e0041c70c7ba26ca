# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What kwsctl detect and libkws do with a phrase that is too short, or is a list."""

import numpy as np
import pytest
import soundfile
from support import BUILD, RATE, ROOT, json_lines, output, refusal, said, speech, to_s16

PROGRAM = r"""
#include <kws.h>
#include <stdio.h>

static void show(const struct kws_detector *detector)
{
    struct kws_error error = { .message = "fine" };

    kws_detector_check_keyword(detector, NULL, &error);
    printf("%s: %s\n", kws_detector_get_keyword(detector, 0) ?: "none", error.message);
}

int main(void)
{
    struct kws_detector *detector = kws_detector_new(NULL, NULL, NULL, NULL, NULL);

    if (kws_detector_add_phrase(detector, "egg", NULL) < 0)
        return 1;
    show(detector);
    if (kws_detector_set_threshold(detector, "egg", 0.3, NULL) < 0)
        return 1;
    show(detector);
    kws_detector_free(detector);
}
"""


@pytest.fixture
def detect(tmp_path):
    def run(samples, *flags):
        soundfile.write(tmp_path / "said.wav", to_s16(samples), RATE)
        events = json_lines("detect", "--confirmer", "none", *flags, tmp_path / "said.wav")
        return [(event["keyword"], event["model"]) for event in events]

    return run


@pytest.mark.parametrize("offset", [0, 533, 1066])
def test_commands_hears_its_words_and_only_those_asked_for(detect, offset):
    samples = np.pad(speech("left", "right", "off"), (offset, 0))
    heard = detect(samples, "--keyword", "Left!", "--keyword", "off")
    assert heard == [("Left!", "commands"), ("off", "commands")]


@pytest.mark.parametrize("given", [(), ("--model", "commands")])
def test_most_words_are_heard_straight_after_a_phrase(detect, given):
    phrase, words, voices = "okay computer", ("left", "stop", "yes", "off"), ("slt", "rms", "awb")
    takes = [
        np.pad(np.concatenate([said(phrase, voice), np.zeros(RATE // 20), said(word, voice)]), RATE)
        for voice in voices
        for word in words
    ]
    flags = [*given, *(flag for word in words for flag in ("--keyword", word))]

    def count(*more):
        return sum(model == "commands" for _, model in detect(np.concatenate(takes), *flags, *more))

    # Where the phrase is no keyword it is other talk, after which commands passes over a word.
    assert count() < len(takes) / 2 < count("--keyword", phrase)


def test_two_spellings_of_a_word_each_fire_at_their_own_threshold(detect):
    flags = ("--keyword", "left", "--keyword", "Left!")
    assert detect(speech("left"), *flags) == [("left", "commands"), ("Left!", "commands")]
    assert detect(speech("left"), *flags, "--threshold", "left=1") == [("Left!", "commands")]


def test_a_word_that_a_given_model_has_fires_once(detect):
    heard = detect(speech("left"), "--model", "commands", "--keyword", "left")
    assert heard == [("left", "commands")]


@pytest.mark.parametrize("phrase", ["egg", "go=EH G"])
def test_another_short_phrase_needs_a_threshold(detect, phrase):
    name = phrase.partition("=")[0]
    assert f"'{name}' is too short" in refusal("detect", "--keyword", phrase, "a.wav")
    for threshold in "0.9", f"{name}=0.9":
        assert detect(speech("left"), "--keyword", phrase, "--threshold", threshold) == []


def test_a_list_is_refused():
    assert "like a list" in refusal("detect", "--keyword", "hey oven, stop timer", "a.wav")


def test_libkws_keeps_a_short_phrase_off_until_it_has_a_threshold(tmp_path):
    flags = (f"-I{ROOT}/lib/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lkws")
    output("cc", "-xc", "-", "-o", tmp_path / "program", *flags, input=PROGRAM.encode())
    before, after = output(tmp_path / "program").splitlines()
    assert before.startswith("none: the phrase 'egg' is too short")
    assert after == "egg: fine"
