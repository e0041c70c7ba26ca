# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The built-in models hear in real rooms: over talk and tones, at any pace, and from children.

Each condition may lose a sixth of the words, which are said in several synthetic voices.
"""

import re
import sys
from collections import Counter

import numpy as np
import pytest
import soundfile
from phrase_cases import assert_heard_like_control, needs_cases
from support import BUILD, RATE, json_lines, output, resample, said, to_s16, word

COMMANDS = ["down", "go", "left", "no", "off", "on", "right", "stop", "up", "yes"]
WAKE_WORDS = ["computer", "jarvis"]
VOICES = ["slt", "rms", "awb", "kal16"]
READING = "we walked along the river that evening while my brother described his long journey"


@pytest.fixture
def heard(tmp_path):
    def run(model, samples):
        soundfile.write(tmp_path / "a.wav", to_s16(samples), RATE)
        events = json_lines("detect", "--model", model, tmp_path / "a.wav")
        return Counter(event["keyword"] for event in events)

    return run


def takes(texts, stretch=1):
    return [said(text, voice, stretch) for text in texts for voice in VOICES]


def laid_out(clips):
    return np.concatenate([np.pad(clip * 0.05 / clip.std(), (RATE, RATE)) for clip in clips])


def assert_most_heard(events, words, times=1):
    spoken = Counter(words * len(VOICES) * times)
    assert (spoken - events).total() <= spoken.total() / 6
    assert (events - spoken).total() <= spoken.total() / 20


@pytest.mark.parametrize(("model", "words"), [("commands", COMMANDS), ("wake-words", WAKE_WORDS)])
class TestEachModel:
    def test_over_a_quieter_talker(self, heard, model, words):
        samples, talk = laid_out(takes(words)), np.concatenate(takes([READING]))
        talk = np.resize(talk * 0.05 / talk.std() / 4, len(samples))
        assert_most_heard(heard(model, samples + talk), words)

    @pytest.mark.parametrize("hertz", [440, 1700, 5200])
    def test_through_a_whine_as_strong_as_the_word(self, heard, model, words, hertz):
        samples = laid_out(takes(words))
        whine = 0.07 * np.sin(2 * np.pi * hertz * np.arange(len(samples)) / RATE)
        assert_most_heard(heard(model, samples + whine), words)

    @pytest.mark.parametrize("hertz", [50, 60, 100, 120])
    def test_through_a_mains_buzz_as_strong_as_the_word(self, heard, model, words, hertz):
        samples = laid_out(takes(words))
        buzz = np.arange(len(samples)) * hertz / RATE % 1 - 0.5
        assert_most_heard(heard(model, samples + buzz * 0.05 / buzz.std()), words)

    def test_from_a_child(self, heard, model, words):
        higher = [resample(clip, 135, 100) for clip in takes(words, stretch=1.35)]
        assert_most_heard(heard(model, laid_out(higher)), words)

    def test_swells_of_noise_are_no_words(self, heard, model, words):
        rng, swells = np.random.default_rng(3), []
        for seconds, hertz in rng.uniform((0.2, 250), (0.7, 2500), (60, 2)):
            count = int(seconds * RATE)
            band = np.abs(np.fft.rfftfreq(count, 1 / RATE) / hertz - 1) < 0.4
            noise = np.fft.irfft(np.fft.rfft(rng.normal(size=count)) * band, count)
            swells.append(noise * np.hanning(count))
        assert not heard(model, laid_out(swells))


def test_a_command_in_a_quick_series(heard):
    series = [np.tile(np.pad(clip, (0, RATE // 5)), 3) for clip in takes(COMMANDS)]
    assert_most_heard(heard("commands", laid_out(series)), COMMANDS, times=3)


def test_a_command_inside_a_sentence_is_passed_over(heard):
    sentences = ["we never stop talking about it", "they go down and turn left at the church"]
    assert not heard("commands", laid_out(takes(sentences)))


def test_a_wake_word_that_is_drawn_out(heard):
    assert_most_heard(heard("wake-words", laid_out(takes(WAKE_WORDS, stretch=1.6))), WAKE_WORDS)


@pytest.mark.parametrize("form", ["hey {} turn on the lights", "{} what time is it"])
def test_a_wake_word_with_a_command_right_after_it(heard, form):
    sentences = [form.format(name) for name in WAKE_WORDS]
    assert_most_heard(heard("wake-words", laid_out(takes(sentences))), WAKE_WORDS)
    assert heard("wake-words", laid_out(map(word, sentences))) == Counter(WAKE_WORDS)


def test_words_like_a_wake_word(heard):
    alike = takes(["commuter", "compute", "garbage", "harvest", "service", "nervous"])
    assert heard("wake-words", laid_out(alike)).total() <= 1


@pytest.mark.parametrize("kind", ["talk", "tone", "pace", "series", "child", "room", "alike"])
def test_the_reference_cases(shared, kind):
    cases = shared / "cases"
    line = output(sys.executable, cases / "score.py", BUILD / "kwsctl", cases / kind)
    control, spoken, _, case, _, wrong = map(int, re.findall(r"\d+", line))
    assert control >= spoken * 5 / 6
    assert wrong <= 1 if kind == "alike" else case >= control - 5


@needs_cases
@pytest.mark.parametrize(
    ("case", "stem", "lost"),
    [("spelling", "as-written", 1), ("gate", "gated", 3), ("telephone", "narrow", 1)],
)
def test_the_reference_cases_of_typed_phrases(case, stem, lost):
    assert_heard_like_control(case, stem, lost)
