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
PHRASES = tuple(re.search(r"keywords = (.*)", (ROOT / "README.md").read_text())[1].split(", "))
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


def shifted(samples, index):
    """So that the frames fall in other places."""
    return np.pad(samples, (index * 187 % 1280, 0))


@pytest.mark.parametrize("voice", VOICES)
def test_a_bare_name_does_not_fire_its_call(detect, voice):
    for n, name in enumerate(("jarvis", "computer", "chatterbox", "mycroft", "kitchen")):
        samples = shifted(spaced(name, f"hey {name}", f"my {name}", name, voice=voice), n)
        samples += np.random.default_rng(n).normal(0, 0.003, len(samples))
        times = [event["time"] for event in detect(samples, *flags(f"hey {name}"))]
        assert [3 < time < 5.5 for time in times] == [True], (name, times)


def test_a_phrase_does_not_fire_when_one_word_is_another(detect):
    pairs = [
        ("turn the kitchen lights on", "turn the bedroom lights on"),
        ("set a timer for ten minutes", "set a timer for ten seconds"),
        ("set a timer for twenty minutes", "set a timer for twenty five minutes"),
        ("open the garage door", "open the garden door"),
        ("play the morning news", "play the evening news"),
    ]
    heard = []
    for n, (voice, (phrase, other)) in enumerate(itertools.product(VOICES, pairs)):
        assert detect(shifted(spaced(other, voice=voice), n), *flags(phrase)) == [], (voice, other)
        heard.append(len(detect(shifted(spaced(phrase, voice=voice), n), *flags(phrase))) == 1)
    assert np.mean(heard) >= 0.9


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize(
    ("text", "heard", "other"),
    [
        ("hey oven, lock the front door", ["hey oven"], "unlock the front door"),
        ("hey oven, unlock the front door", ["hey oven", "unlock the front door"], "stop timer"),
        ("hey oven lock the door", ["hey oven", "lock the door"], "unlock the door"),
        ("hey oven, lock the door", ["hey oven", "lock the door"], "unlock the door"),
        ("turn on the kitchen lights", ["turn on the kitchen lights"], "turn on the kitchen light"),
        ("the old man", ["the old"], "old man"),
        ("set a timer for five minutes", ["set a timer for five minutes"], "cancel the timer"),
    ],
)
def test_one_utterance_gets_one_answer(detect, voice, text, heard, other):
    for n in range(3):
        samples = shifted(spaced(text, voice=voice), n)
        assert keywords(detect(samples, *flags(*heard, other), "--threshold", "0.45")) == heard


@pytest.mark.parametrize("voice", VOICES)
def test_a_pause_may_part_the_words(detect, voice):
    for seconds, expected in (0.3, 1), (0.8, 1), (2, 0):
        pause = np.zeros(int(seconds * RATE))
        samples = np.concatenate([said("hey", voice), pause, said("jarvis", voice)])
        assert len(detect(np.pad(samples, RATE), *flags("hey jarvis"))) == expected, seconds


def test_a_crowd_and_a_tune_fire_nothing(detect):
    rng, length = np.random.default_rng(1), 60 * RATE
    words = re.findall("[a-z]+", (ROOT / "LICENSES/MIT.txt").read_text().lower())
    readers = [said(" ".join(rng.choice(words, 60)), VOICES[n % 3]) for n in range(8)]
    crowd = sum(np.resize(reader, length) for reader in readers) / 4
    pitches = np.repeat(110 * 2 ** (rng.integers(24, size=240) / 12), length // 240)
    phase = 2 * np.pi * np.cumsum(pitches) / RATE
    tune = sum(np.sin(n * phase) / n for n in range(1, 12)) / 10
    phrases = flags(*PHRASES, "hey jarvis", "computer", "alexa", "play music", "okay nabu")
    assert detect(np.concatenate([crowd, tune]), *phrases, "--threshold", "0.45") == []


@pytest.mark.parametrize("voice", VOICES)
def test_a_printed_confidence_fires_at_any_lower_threshold(detect, voice):
    samples, phrase = spaced("preheat the oven", voice=voice), flags("preheat the oven")
    samples = samples + np.random.default_rng(1).normal(0, 0.02, len(samples))
    (event,) = detect(samples, *phrase, "--threshold", "0.35")
    for threshold in np.linspace(0.35, event["confidence"] - 1e-6, 4):
        assert detect(samples, *phrase, "--threshold", f"{threshold:.7f}") == [event]
    assert detect(samples, *phrase, "--threshold", f"{event['confidence'] + 0.05:.7f}") == []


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
    events = detect(spaced(*PHRASES), *flags(*PHRASES), "--threshold", "Lights On=1")
    assert keywords(events) == ["hey oven", "stop timer"]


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
    assert not re.search(rb"\b1 (hours|false events)", kwsctl("keyword", "stop", "go").stdout)
    assert b"HH EY AH V AH N" in kwsctl("keyword", "?", "hey oven", status=1).stdout


def test_keyword_does_not_advise_installing_a_confirmer():
    for line in json_lines("keyword", "go", "of course", "jarvis", "hey oven", "Hey, chatterbox!"):
        assert "confirmer" not in line["advice"]


def test_keyword_names_the_phrases_that_collide():
    texts = ("lights on", "stop timer", "lights off", "Stop timer!", "set timer", "play some music")
    assert [line["collides_with"] for line in json_lines("keyword", *texts[:4], texts[5])] == [
        ["lights off"],
        ["Stop timer!"],
        ["lights on"],
        ["stop timer"],
        [],
    ]
    assert b"Collides:   lights off" in kwsctl("keyword", *texts).stdout


def test_the_usual_wake_words_are_accepted_and_the_commands_are_not_typed():
    names = ("alexa", "athena", "amelia", "jarvis", "computer", "snowboy", "mycroft", *PHRASES)
    assert "too short" not in {line["quality"] for line in json_lines("keyword", *names)}
    words = ["down", "go", "left", "no", "off", "on", "right", "stop", "up", "yes"]
    assert {line["quality"] for line in json_lines("keyword", *words)} == {"too short"}


def test_a_short_variant_does_not_lower_the_threshold():
    (phrase,) = json_lines("keyword", "x=HH EY CH AE T ER B AA K S | HH EY")
    assert phrase["threshold"] == 0.5


def test_the_model_is_small():
    assert MODEL.stat().st_size <= 3_000_000


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        (r"(?m)^ZH = .*\n", "", "a line for each phoneme"),
        (r"(?m)^ZH = \S+", "ZH =", "needs 39 numbers, not 38"),
        (r"(?m)^decade = .*", "decade = 0 0", "'decade' above 0"),
        (r"decoder = search", "decoder = average\nlabels = a", "needs decoder = search"),
        (r"decoder = search", "decoder = search\nlabels = a", "labels are fixed"),
        (r"(?m)^clear = .*\n", "", "a 'clear' that grows"),
        (r"(?m)^end = \S+", "end =", "needs 39 numbers, not 38"),
        (r"format = 3([^[]*)symbols = .*", r"format = 2\1", "no such setting in [rarity]"),
        (r"delay = \d+", "delay = 900", "400"),
    ],
)
def test_a_wrong_card_is_refused(tmp_path, pattern, replacement, cause):
    (tmp_path / "mine.tflite").symlink_to(MODEL)
    card = re.sub(pattern, replacement, MODEL.with_suffix(".ini").read_text())
    (tmp_path / "mine.ini").write_text(card)
    assert cause in refusal("model", "check", tmp_path / "mine.tflite")
