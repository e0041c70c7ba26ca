# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Sentences with slots in kwsctl detect, spoken by Flite."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import soundfile
from confirming import small
from support import RATE, ROOT, espeak, json_lines, kwsctl, refusal, said, to_s16

OVEN = ROOT / "docs/examples/oven.yaml"
WAKE = "hey kitchen"
TIMER = "set a timer for twenty five minutes"
Events = list[dict[str, Any]]
Detect = Callable[..., Events]


def spoken(*parts: str | float) -> np.ndarray:
    """Texts, and pauses in seconds."""
    return np.concatenate(
        [
            said(part, "rms") if isinstance(part, str) else np.zeros(int(part * RATE))
            for part in (1, *parts, 2)
        ]
    )


def meanings(events: Events) -> list[tuple[str | None, dict[str, Any]]]:
    return [(event["intent"], event["slots"]) for event in events if "intent" in event]


def one_intent(*patterns: str, more: str = "") -> str:
    lines = "".join(f"          - '{pattern}'\n" for pattern in patterns)
    return f"intents:\n  Do:\n    data:\n      - sentences:\n{lines}{more}"


@pytest.fixture
def detect(tmp_path: Path) -> Detect:
    def run(samples: np.ndarray, *flags: Any, text: str | None = None) -> Events:
        file = tmp_path / "own.yaml" if text else OVEN
        if text:
            file.write_bytes(text.encode())
        soundfile.write(tmp_path / "said.wav", to_s16(samples), RATE)
        flags = ("--confirmer=none", "--sentences", file, *flags)
        return json_lines("detect", *flags, tmp_path / "said.wav")

    return run


def test_each_sentence_gives_its_words_intent_and_slots(detect: Detect) -> None:
    texts = (TIMER, "preheat the oven to two hundred and twenty degrees", "switch off the light")
    events = detect(spoken(texts[0], 2, texts[1], 2, texts[2], 2, "please cancel the timer"))
    assert meanings(events) == [
        ("SetTimer", {"minutes": 25}),
        ("Heat", {"degrees": 220}),
        ("Light", {"state": False}),
        ("Stop", {}),
    ]
    assert type(events[0]["slots"]["minutes"]) is int
    assert events[2]["slots"]["state"] is False
    assert events[2]["keyword"] == texts[2]
    assert events[0]["start"] == pytest.approx(1, abs=0.2)
    assert events[0]["time"] == pytest.approx(1 + len(said(TIMER, "rms")) / RATE, abs=0.2)


@pytest.mark.parametrize(
    "text",
    [
        "the weather will be fine until the end of the week",
        "set a timer for ninety five minutes",
        "set a timer for five minutes and thirty seconds",
        "start the timer",
        "you should never turn the light on",
        "set a timer for",
    ],
)
def test_other_speech_is_not_forced_into_a_sentence(detect: Detect, text: str) -> None:
    assert detect(spoken(text)) == []
    woken, answer = detect(spoken(WAKE, 0.5, text), "--after", WAKE)
    assert (woken["keyword"], answer["keyword"]) == (WAKE, "not understood")
    assert meanings([woken, answer]) == [(None, {})]


@pytest.mark.parametrize(
    ("parts", "count"),
    [
        ((f"{WAKE} {TIMER}",), 1),
        ((WAKE, TIMER), 1),
        ((WAKE, 4, TIMER), 1),
        ((WAKE, 6, TIMER), 0),
        ((WAKE, 0.5, TIMER, 1.5, TIMER), 1),
        ((WAKE, 1, WAKE, 0.5, TIMER), 1),
        ((TIMER, 1, WAKE), 0),
        (("good morning", 0.5, TIMER), 0),
    ],
)
def test_one_sentence_counts_after_the_wake_phrase(
    detect: Detect, parts: tuple[str | float, ...], count: int
) -> None:
    understood = [each for each in meanings(detect(spoken(*parts), "--after", WAKE)) if each[0]]
    assert understood == [("SetTimer", {"minutes": 25})] * count


@pytest.mark.xfail(strict=True, reason="The model hears a DH in the soft T of 'set a'")
def test_a_small_word_is_given_as_it_was_said(detect: Detect) -> None:
    events = detect(spoken(WAKE, 0.4, TIMER), "--after", WAKE)
    assert [event["keyword"] for event in events] == [WAKE, TIMER]


def test_a_short_command_straight_after_the_wake_phrase(detect: Detect) -> None:
    assert meanings(detect(spoken(WAKE, "stop"), "--after", WAKE)) == [("Stop", {})]


def test_a_models_word_wakes_too(detect: Detect) -> None:
    events = detect(spoken("left", 0.8, TIMER), "--model=commands", "--after=left")
    assert events[0]["model"] == "commands"
    assert meanings(events) == [("SetTimer", {"minutes": 25})]


def test_a_sentence_that_can_go_on_waits_for_the_rest(detect: Detect) -> None:
    text = one_intent("make coffee [with {extra}]", more="lists: {extra: {values: [sugar, milk]}}")
    events = detect(spoken("make coffee", 0.5, "with sugar", 2, "make coffee"), text=text)
    assert meanings(events) == [("Do", {"extra": "sugar"}), ("Do", {})]


def test_a_skip_word_before_a_pause_is_no_part_of_the_sentence(detect: Detect) -> None:
    (event,) = detect(spoken("please", 0.5, TIMER))
    assert event["keyword"] == TIMER
    assert event["start"] > 1.5
    (event,) = detect(spoken(f"please {TIMER}"))
    assert event["keyword"] == f"please {TIMER}"


def test_a_casual_way_does_not_make_two_words_one(detect: Detect) -> None:
    text = one_intent("show the {x}", more="lists: {x: {values: [cold, code]}}")
    words = ["cold", "code"]
    audio = spoken(*(part for word in words for part in (f"show the {word}", 2)))
    assert meanings(detect(audio, text=text)) == [("Do", {"x": word}) for word in words]


def test_a_sentence_of_ten_seconds(detect: Detect) -> None:
    words = " and then ".join(["open the window in the living room"] * 5)
    assert len(said(words, "rms")) > 10 * RATE
    assert [event["keyword"] for event in detect(spoken(words), text=one_intent(words))] == [words]


def test_an_opposite_counts_only_if_the_file_has_it(detect: Detect) -> None:
    audio = spoken("unlock the front door", 2, "lock the front door")
    assert len(detect(audio, text=one_intent("lock the front door"))) == 1
    both = detect(audio, text=one_intent("lock the front door", "unlock the front door"))
    assert [event["keyword"].split()[0] for event in both] == ["unlock", "lock"]


def test_two_microphones_give_one_answer(detect: Detect) -> None:
    audio = spoken(WAKE, 2, TIMER)
    hiss = np.random.default_rng(1).normal(0, 2e-3, (len(audio), 2))
    for flags in ((), ("--after", WAKE)):
        assert meanings(detect(audio[:, None] + hiss, *flags)) == [("SetTimer", {"minutes": 25})]


def test_each_recording_starts_afresh(detect: Detect, tmp_path: Path) -> None:
    assert len(detect(spoken(TIMER), tmp_path / "said.wav")) == 2
    soundfile.write(tmp_path / "wake.wav", to_s16(spoken(WAKE)[: -2 * RATE]), RATE)
    assert meanings(detect(spoken(TIMER), "--after", WAKE, tmp_path / "wake.wav")) == []


def test_a_file_from_windows_is_the_same(detect: Detect) -> None:
    saved = "\ufeff" + OVEN.read_text().replace("\n", "\r\n")
    assert detect(spoken(TIMER), text=saved) == detect(spoken(TIMER))


def test_a_word_processors_quotes_are_no_words(detect: Detect) -> None:
    text = one_intent("cancel [the timer]").replace("'", "“", 1).replace("'", "”")
    assert [event["keyword"] for event in detect(spoken("cancel the timer"), text=text)] == [
        "cancel the timer"
    ]


def test_a_confirmer_is_asked_to_choose(detect: Detect, tmp_path: Path) -> None:
    """Its weights are random, so it takes every reading for nonsense."""
    small.write(tmp_path / "whisper")
    audio = spoken(WAKE, 0.5, "set a timer for fifty minutes")
    (alone,) = detect(audio, f"--after={WAKE}")[1:]
    (confirmed,) = detect(audio, f"--after={WAKE}", "--confirmer", tmp_path / "whisper")[1:]
    assert confirmed["sample"] == alone["sample"]
    assert confirmed["confidence"] != alone["confidence"]


def test_plain_output_has_the_intent_and_slots(detect: Detect, tmp_path: Path) -> None:
    detect(spoken(TIMER))
    shown = kwsctl("detect", "--confirmer=none", "--sentences", OVEN, tmp_path / "said.wav").stdout
    assert shown.endswith(b"  SetTimer minutes=25\n")


def test_a_list_of_thousands_of_sentences_is_never_made(detect: Detect) -> None:
    digits = " ".join(f"{{1..9:d{n}}}" for n in range(6))
    (event,) = detect(
        spoken("dial four two seven five three six"), text=one_intent(f"dial {digits}")
    )
    assert list(event["slots"].values()) == [4, 2, 7, 5, 3, 6]


BOMB = "expansion_rules:\n  r0: a\n" + "".join(f"  r{n + 1}: <r{n}>|<r{n}>\n" for n in range(25))
BAD_FILES = [
    (
        one_intent("play {x}", more="lists:\n  x: {wildcard: true}"),
        ":7: the list 'x' is a wildcard",
    ),
    (one_intent("go", "turn on {name}"), ":6: 'name' is not among the lists"),
    (one_intent("<turn> on"), ":5: 'turn' is not among the expansion_rules"),
    (one_intent("turn (on|off"), ":5: a '(' lacks its ')'"),
    (one_intent("turn [on) it"), ":5: a '[' lacks its ']'"),
    (one_intent("turn on]"), ":5: a ']' closes nothing"),
    (one_intent("(a|b;c)"), ":5: '|' and ';' are not supported"),
    (one_intent("(a;b;c;d;e;f;g)"), "in any order than the limit of 6"),
    (one_intent("{@x}"), "the capture {@x} is not supported"),
    (one_intent("go", more="        requires_context: {a: b}"), ":6: 'requires_context' is not"),
    (one_intent("go", more="        slots: {a: [b, c]}"), ":6: the slot 'a' must be one text"),
    (one_intent("go", more="language: tlh"), ":6: phrases cannot be typed in the language 'tlh'"),
    (one_intent("go", more="intents: {}"), ":6: 'intents' is there twice"),
    (one_intent("go", more="---\na: b"), ":7: a second YAML document"),
    (one_intent("go", "включи"), ":6: the word 'включи'"),
    (one_intent("<r>", more="expansion_rules: {r: a <r>}"), "does a rule use itself"),
    (one_intent("<r25>", more=BOMB), "pass the limit of 50000 words"),
    (one_intent("{1..9999:n}"), "more steps than the limit of 2000"),
    (one_intent("{9..1:n}"), "a range must go up"),
    (one_intent("{n}", more="lists: {n: {range: {from: 1}}}"), ":6: a range needs 'from' and 'to'"),
    (one_intent("{n}", more="lists: {n: {values: []}}"), ":6: 'values' is missing or empty"),
    (one_intent("go " * 65), "the limit of 64 words"),
    (one_intent("o" * 64), "longer than the limit of 63 bytes"),
    (one_intent("[]"), "it has no sentence"),
    (one_intent("go").replace("'go'", "[please] go"), ":5: it is not YAML"),
    (one_intent("go").replace("    data", "\tdata"), "spaces in place of tabs"),
    (one_intent("go", more="language:\xa0en\nlists: {}"), "spaces in place of no-break ones"),
    (one_intent("go", more=" lists: {}"), ":6: it is not YAML: did not find expected key; check"),
    (one_intent("go").replace("'go'", '"go\\0"'), ":5: the text is not printable"),
    ("a: " + "[" * 100000, "the limit of 16 levels"),
    ("#" * 300000, "262144"),
    ("", "it has no 'intents'"),
]


@pytest.mark.parametrize(("text", "cause"), BAD_FILES, ids=[cause for _, cause in BAD_FILES])
def test_a_bad_file_is_refused_with_its_cause(tmp_path: Path, text: str, cause: str) -> None:
    (tmp_path / "bad.yaml").write_text(text)
    line = refusal("detect", "--sentences", tmp_path / "bad.yaml", "-")
    assert "bad.yaml" in line
    assert cause in line


def test_a_file_in_a_legacy_encoding_is_refused_with_its_line(tmp_path: Path) -> None:
    (tmp_path / "bad.yaml").write_text(one_intent("go", "to the café now"), encoding="latin-1")
    line = refusal("detect", "--sentences", tmp_path / "bad.yaml", "-")
    assert "bad.yaml:6: it is not text" in line
    assert "save it as UTF-8" in line


def test_flags_that_do_not_go_together_are_refused() -> None:
    assert "no sentences to follow it" in refusal("detect", "--after", WAKE, "-")
    assert "one file" in refusal("detect", "--sentences", OVEN, "--sentences", OVEN, "-")
    assert "too short" in refusal("detect", "--sentences", OVEN, "--after", "an", "-")


@pytest.mark.parametrize("phrase", ["timer for {n} minutes", "lights (on|off)", "[the] big <x>"])
def test_a_pattern_is_no_keyword(phrase: str) -> None:
    assert "--sentences" in refusal("detect", "--keyword", phrase, "-")
    assert "--sentences" in refusal("keyword", phrase)


def test_another_language(detect: Detect) -> None:
    text = one_intent("stelle den Timer auf {1..30:n} Minuten", more="language: de")
    samples = espeak("stelle den Timer auf 25 Minuten", "-v", "de", "-s", "140")
    audio = np.pad(samples / 2, 2 * RATE)
    assert meanings(detect(audio, text=text)) == [("Do", {"n": 25})]


RADIO = (
    "the committee met again on Tuesday and agreed that the harbour would stay closed until "
    "spring while farmers in the north counted the cost of the wettest autumn in living memory"
)


def over_radio(samples: np.ndarray, under: float = 20, offset: float = 0) -> np.ndarray:
    radio = np.resize(np.roll(said(RADIO, "slt"), -int(offset * RATE)), len(samples))
    return samples + radio * samples.max() / radio.max() * 10 ** (-under / 20)


@pytest.mark.parametrize("offset", [0, 2.3, 5.1])
@pytest.mark.parametrize("before", [0, 4])
def test_a_sentence_is_understood_over_a_radio(detect: Detect, before: int, offset: float) -> None:
    samples = over_radio(spoken(before, TIMER, 3, "switch off the light"), offset=offset)
    assert meanings(detect(samples)) == [("SetTimer", {"minutes": 25}), ("Light", {"state": False})]


@pytest.mark.parametrize("pause", [0, 0.6, 1.5, 3.5])
def test_a_radio_does_not_take_the_turn(detect: Detect, pause: float) -> None:
    events = detect(over_radio(spoken(WAKE, pause, TIMER)), "--after", WAKE)
    assert meanings(events) == [("SetTimer", {"minutes": 25})]


@pytest.mark.parametrize(
    "text", ["you should never turn the light on", "set a timer for ten minutes and two seconds"]
)
def test_a_radio_makes_no_sentence_of_part_of_an_utterance(detect: Detect, text: str) -> None:
    assert detect(over_radio(spoken(3, text, 2))) == []


@pytest.mark.parametrize("after", [0, 6])
def test_a_soft_utterance_after_a_loud_wake_phrase_is_answered(detect: Detect, after: int) -> None:
    def answers(text: str) -> list[tuple[str | None, dict[str, Any]]]:
        samples = np.concatenate([spoken(WAKE), spoken(text, after)[RATE:] / 6])
        return meanings(detect(samples, "--after", WAKE))

    assert answers(TIMER) == [("SetTimer", {"minutes": 25})]
    assert answers("what is the weather like") == [(None, {})]


def test_a_soft_last_word_is_not_passed_over(detect: Detect) -> None:
    text = one_intent("make coffee [with {extra}]", more="lists: {extra: {values: [sugar, milk]}}")
    samples = np.concatenate([spoken("make coffee")[: -2 * RATE], spoken("with sugar")[RATE:] / 6])
    assert meanings(detect(samples, text=text)) == [("Do", {"extra": "sugar"})]
