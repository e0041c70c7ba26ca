# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Several models in one daemon."""

import json
import subprocess

import numpy as np
import pytest
from jeepney import DBusErrorResponse
from support import RATE, speech

from .clips import WORDS, copy_model, detect, silence
from .waiting import DEADLINE

BOTH = ["commands", "wake-words"]


def whole(events, unit=1):
    """`start` counts samples on the bus, and seconds in JSON."""
    keys = ("sample", "model", "keyword", "confidence")
    return [(*(event[key] for key in keys), round(event["start"] * unit)) for event in events]


@pytest.mark.parametrize(
    ("flags", "config"),
    [
        (["--model", "commands", "--model", "wake-words"], "model = lost, lost"),
        ([], "model = commands, wake-words"),
        ([], 'Model = "Commands" ,wake-words'),
        ([], "model = auto\nmodel = wake-words"),
    ],
)
def test_models_are_listed_in_flags_or_in_the_file(rig, microphone, flags, config):
    properties = rig.start(*flags, config=config).properties()
    assert (properties["Models"], properties["Model"]) == (BOTH, "commands")
    assert {*WORDS, "computer", "jarvis"} <= set(properties["Keywords"])
    assert rig.status()["models"] == BOTH
    assert b"Model:     commands\nModel:     wake-words\n" in rig.kwsctl("status").stdout


def test_each_model_gives_the_events_that_it_gives_alone(rig, microphone):
    client = rig.start(config="model = commands, wake-words")
    with microphone.undisturbed():
        microphone.play(speech("yes", "computer", "left", "jarvis", "stop"))
        events = client.take_events()
        alone = [event for model in BOTH for event in detect(microphone.heard(), "--model", model)]
    assert sorted(whole(events)) == sorted(whole(alone, RATE))
    assert {event["model"] for event in events} == set(BOTH)
    assert [event["sample"] for event in events] == sorted(event["sample"] for event in events)


def test_a_word_of_two_models_fires_in_each_and_has_one_threshold(rig, microphone, word, spoken):
    monitor = rig.spawn(
        *("kwsctl", "monitor", "--json", "--count", "2"),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    assert monitor.stderr.readline()
    models = ["commands", str(copy_model(rig.folder / "a, b"))]
    client = rig.start(config="".join(f"model = {model}\n" for model in models))
    assert sorted(client.properties()["Keywords"]) == sorted(WORDS)
    microphone.play(spoken)

    events = client.take_events()
    assert [(e["keyword"], e["model"]) for e in events] == [(word, model) for model in models]
    shown = map(json.loads, monitor.communicate(timeout=DEADLINE)[0].splitlines())
    assert whole(shown, RATE) == whole(events)

    client.call("SetThreshold", "sd", word, 1.0)
    microphone.play(spoken)
    assert client.take_words() == []


def test_a_model_that_fails_to_load_leaves_the_running_set(rig, microphone, word, spoken):
    client = rig.start(config="model = commands, wake-words\n[thresholds]\njarvis = 0.7")
    before = client.properties()
    assert before["Thresholds"]["jarvis"] == 0.7
    rig.config.write_text("model = wake-words, lost.tflite")
    with pytest.raises(DBusErrorResponse, match="tflite: No such file"):
        client.call("Reload")
    assert {**client.properties(), "Warnings": []} == before
    microphone.play(spoken)
    assert client.take_words() == [word]

    client.take_changes("Models")
    rig.config.write_text("model = wake-words")
    client.call("Reload")
    assert client.take_changes("Models") == [["wake-words"]]


def test_the_most_models_all_fire_and_each_event_has_its_audio(rig, microphone, word, spoken):
    assert "limit of 64" in rig.refusal(*["--model", "commands"] * 65)
    client = rig.start(*["--model", "commands"] * 64)
    cut = detect(spoken)[0]["sample"] + RATE // 10
    microphone.play(np.concatenate([spoken[:cut], silence(0.5)]))

    events = client.take_events()
    assert [event["keyword"] for event in events] == [word] * 64
    for event in (events[0], events[-1]):
        stream, first = client.open_audio(event["sequence"], 1000)
        stream.close()
        assert first == event["sample"] - RATE <= event["start"]
