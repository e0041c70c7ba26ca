# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The phoneme model rests in steady sound, and must then hear as well as if it had not."""

import json

import numpy as np
import pytest
import soundfile
from support import RATE, ROOT, kwsctl, said, to_s16

PHRASE = "stop timer"  # it starts softly
TIMER = "set a timer for twenty five minutes"
BACKGROUNDS = {
    "silence": np.zeros,
    "hiss": lambda count: np.random.default_rng(1).normal(0, 0.008, count),
    "hum": lambda count: 0.02 * np.sin(2 * np.pi * 100 / RATE * np.arange(count)),
}


def after_rests(*texts):
    """Each starts at another place in a step."""
    rests = (np.zeros(8 * RATE + 450 * n) for n in range(len(texts)))
    parts = [part for rest, text in zip(rests, texts, strict=True) for part in (rest, said(text))]
    return np.concatenate([*parts, np.zeros(2 * RATE)])


@pytest.fixture
def detect(tmp_path):
    def run(samples, *flags):
        soundfile.write(tmp_path / "said.wav", to_s16(samples), RATE)
        flags = ("--json", "--stats", "--confirmer=none", *flags)
        result = kwsctl("detect", *flags, tmp_path / "said.wav")
        stats = json.loads(result.stderr.splitlines()[-1])
        assert stats["windows"] == stats["skipped"] + stats["cpu"]
        return [*map(json.loads, result.stdout.splitlines())], stats["skipped"] / stats["windows"]

    return run


def four_times(background):
    samples = after_rests(*[PHRASE] * 4)
    return samples + BACKGROUNDS[background](len(samples))


@pytest.mark.parametrize("background", BACKGROUNDS)
def test_a_phrase_is_heard_at_each_place_in_a_step(request, detect, background):
    if background == "hiss":
        reason = "Once the model cannot tell 'stop' from 'start'"
        request.applymarker(pytest.mark.xfail(strict=True, reason=reason))
    assert len(detect(four_times(background), "--keyword", PHRASE)[0]) == 4


@pytest.mark.parametrize("background", BACKGROUNDS)
def test_a_phrase_after_a_rest_is_heard_as_without_one(detect, background):
    samples = four_times(background)
    events, skipped = detect(samples, "--keyword", PHRASE)
    expected, none = detect(samples, "--keyword", PHRASE, "--no-skip")
    assert skipped > 0.5 and none == 0
    assert len(events) == len(expected) > 0
    for event, other in zip(events, expected, strict=True):
        for key, slack in ("start", 0.05), ("time", 0.05), ("confidence", 0.02):
            assert event[key] == pytest.approx(other[key], abs=slack)


def test_the_turn_of_a_wake_phrase_outlasts_a_rest_and_ends_in_one(detect):
    flags = ("--sentences", ROOT / "docs/examples/oven.yaml", "--after", "hey kitchen")
    for wait, expected in (3.5, [{"minutes": 25}]), (9, []):
        parts = after_rests("hey kitchen")[: -2 * RATE], np.zeros(int(wait * RATE)), said(TIMER)
        events, skipped = detect(np.concatenate([*parts, np.zeros(2 * RATE)]), *flags)
        assert skipped > 0.3
        assert [event["slots"] for event in events if event.get("intent")] == expected


def test_a_word_that_ends_the_stream_is_heard_after_a_rest(detect):
    events, _ = detect(after_rests(PHRASE)[: -2 * RATE], "--keyword", PHRASE)
    assert [event["keyword"] for event in events] == [PHRASE]
