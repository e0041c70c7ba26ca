# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""keep-recent, kwsctl recent and kwsctl explain --event."""

import json

import numpy as np
import soundfile
from support import RATE, refusal
from teaching import teach

from .clips import LIGHTS, MUSIC, detect, said, sentence, silence
from .test_sentences import CONFIG, OVEN, TIMER, WAKE, command

FLAGS = ("--keyword", LIGHTS, "--keyword", MUSIC, "--confirmer", "none")


def recent(rig):
    return [json.loads(line) for line in rig.kwsctl("recent", "--json").stdout.splitlines()]


def kept(rig):
    return [(match["keyword"], match["outcome"]) for match in recent(rig)]


def test_nothing_is_kept_by_default(rig, microphone):
    rig.start(*FLAGS)
    microphone.play(sentence(LIGHTS))
    assert "set keep-recent" in refusal("recent", env=rig.environment)
    assert "set keep-recent" in refusal("explain", "--event=last", env=rig.environment)


def test_the_limit_is_checked(rig):
    assert "keep-recent" in rig.refusal(config="keep-recent = 33")


def test_an_event_has_its_sound_until_a_pause(rig, microphone):
    client = rig.start(*FLAGS, config="keep-recent = 2")
    microphone.play(sentence(LIGHTS))
    (match,) = recent(rig)
    path = rig.folder / "last.wav"
    rig.kwsctl("recent", "--save", path, "last")
    samples = soundfile.read(path, dtype="int16")[0]
    assert match["first_sample"] <= max(match["start"] - RATE, 0)
    heard = microphone.heard()[match["first_sample"] : match["sample"] + RATE // 2]
    assert np.array_equal(samples, heard)
    assert path.stat().st_mode & 0o077 == 0
    assert f"fired      {match['confidence']:.2f}  {LIGHTS}" in rig.kwsctl("recent").stdout.decode()

    account = rig.kwsctl("explain", "--event", str(match["id"])).stdout.decode()
    assert f'"{LIGHTS}" fired.' in account
    assert f'"{MUSIC}" did not fire.' in account

    client.call("Pause")
    assert recent(rig) == []
    assert "no event '1'" in refusal("recent", "--save", path, "1", env=rig.environment)


def test_near_misses_and_events_have_a_limit_each(rig, microphone):
    (event,) = detect(sentence(LIGHTS), *FLAGS)
    client = rig.start(*FLAGS, config="keep-recent = 2")
    client.call("SetThreshold", "sd", LIGHTS, event["confidence"] + 0.01)
    microphone.play(np.concatenate([sentence(MUSIC)] * 3 + [sentence(LIGHTS)] * 3))
    assert kept(rig) == [(MUSIC, "fired")] * 2 + [(LIGHTS, "near miss")] * 2
    assert client.call("GetCounters")[0]["events"] == 3
    account = rig.kwsctl("explain", "--event", str(recent(rig)[-1]["id"])).stdout.decode()
    assert f'"{LIGHTS}" did not fire.' in account

    client.call("Reload")
    assert len(recent(rig)) == 4
    rig.config.write_text("")
    client.call("Reload")
    assert "set keep-recent" in refusal("recent", env=rig.environment)
    rig.config.write_text("keep-recent = 2")
    client.call("Reload")
    assert recent(rig) == []


def test_teaching_from_events(rig, microphone):
    client = rig.start(*FLAGS, config="keep-recent = 4")
    microphone.play(np.concatenate([sentence(LIGHTS)] * 2 + [sentence(MUSIC)]))
    first, second, third = (str(match["id"]) for match in recent(rig))
    right, wrong = rig.folder / "right.word", rig.folder / "wrong.word"

    rig.kwsctl("recent", "--right", "--output", right, first, second)
    events = detect(sentence(LIGHTS), "--model", right, "--confirmer", "none")
    assert [event["keyword"] for event in events] == [LIGHTS]

    rig.kwsctl("recent", "--wrong", "--output", wrong, "last")
    mixed = ("recent", "--wrong", first, third)
    assert "one keyword at a time" in refusal(*mixed, env=rig.environment)

    rig.config.write_text(f"keep-recent = 4\nmodel = {wrong}")
    client.call("Reload")
    microphone.play(np.concatenate([sentence(MUSIC), sentence(LIGHTS)]))
    assert kept(rig) == [(name, "fired") for name in (LIGHTS, LIGHTS, MUSIC, LIGHTS)]
    assert client.call("GetCounters")[0]["events"] == 4


def test_a_near_miss_of_a_taught_word_does_not_fire(rig, microphone):
    word = teach(rig.folder, LIGHTS)
    (event,) = detect(sentence(LIGHTS), "--model", word)
    config = f"keep-recent = 2\nsentences = {OVEN}\nafter = {LIGHTS}"
    client = rig.start("--model", word, config=config)
    client.call("SetThreshold", "sd", LIGHTS, event["confidence"] + 0.01)
    microphone.play(np.concatenate([sentence(LIGHTS), sentence(TIMER), silence(2)]))
    assert kept(rig) == [(LIGHTS, "near miss")]
    assert client.call("GetCounters")[0]["events"] == 0


def test_a_sentence_can_only_be_heard(rig, microphone):
    client = rig.start(config=f"{CONFIG}keep-recent = 2")
    signals = client.watch("Understood")
    microphone.play(command(TIMER))
    client.counters()
    ((_, _, words, *_),) = (signal.body for signal in signals)
    assert kept(rig) == [(WAKE, "fired"), (words, "sentence")]
    assert f'Event 1: "{WAKE}"' in rig.kwsctl("explain", "--event=last").stdout.decode()
    rig.kwsctl("recent", "--save", rig.folder / "said.wav", "2")
    assert soundfile.info(rig.folder / "said.wav").frames > len(said(TIMER, "rms"))
    for words in (("explain", "--event=2"), ("recent", "--wrong", "2")):
        assert "2 is a sentence" in refusal(*words, env=rig.environment)
