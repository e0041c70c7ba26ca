# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A file has the sentences, intents and slots that the package hassil finds in it."""

import random
from pathlib import Path
from typing import Any

import pytest
import yaml
from hassil import Intents, recognize
from hassil.sample import sample_intents
from support import BUILD, output

WORDS = ("red", "lamp", "door", "fan", "big", "the")
Listed = list[tuple[str, str, dict[str, str]]]


def list_sentences(path: Path, file: dict[str, Any]) -> Listed:
    path.write_text(yaml.safe_dump(file))
    lines = output(BUILD / "tests/interop/list-sentences", path).splitlines()
    rows = (line.split("\t") for line in lines)
    return [(words, intent, dict(s.split("=") for s in slots)) for words, intent, *slots in rows]


def expand(file: dict[str, Any]) -> set[tuple[str, str]]:
    samples = sample_intents(Intents.from_dict(file))
    return {(" ".join(text.split()), intent) for intent, text in samples}


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value.strip() if isinstance(value, str) else f"{value:g}"


def check_meanings(file: dict[str, Any], listed: Listed) -> None:
    intents = Intents.from_dict(file)
    for words, intent, slots in listed:
        found = recognize(words, intents)
        assert found, words
        expected = {name: as_text(entity.value) for name, entity in found.entities.items()}
        assert (intent, slots) == (found.intent.name, expected), words


def draw_pattern(rng: random.Random, depth: int) -> str:
    if not depth:
        return rng.choice([*WORDS, "<rule>", "{list}", "lamp[s]", "(un|re)do"])
    a, b = (draw_pattern(rng, rng.randrange(depth)) for _ in range(2))
    forms = ("{} {}", "({}|{})", "[{}] {}", "{} [{}|]", "({};{})", "(({});fan;[{}])", "{}[ {}]")
    return rng.choice(forms).format(a, b)


@pytest.mark.parametrize("seed", range(60))
def test_random_patterns_expand_alike(tmp_path: Path, seed: int) -> None:
    rng = random.Random(seed)
    file = {
        "language": "en",
        "intents": {
            name: {"data": [{"sentences": [f"go {draw_pattern(rng, 3)}" for _ in range(2)]}]}
            for name in ("First", "Second")
        },
        "expansion_rules": {"rule": "big [red] door|fan"},
        "lists": {"list": {"values": ["red lamp", {"in": "door[s]", "out": 1}]}},
    }
    listed = list_sentences(tmp_path / "file.yaml", file)
    assert {(words, intent) for words, intent, _ in listed} == expand(file)


def test_slots_have_the_same_values(tmp_path: Path) -> None:
    file = {
        "language": "en",
        "intents": {
            "Paint": {
                "data": [
                    {
                        "sentences": ["paint ({room:place};{colour})", "<thing> please"],
                        "slots": {"place": "hall", "coats": 2, "dry": False, "code": "7"},
                        "expansion_rules": {"thing": "own rule"},
                    }
                ]
            },
            "Other": {
                "data": [
                    {"sentences": ["<thing> {room}"], "lists": {"room": {"values": ["attic"]}}}
                ]
            },
        },
        "expansion_rules": {"thing": "shared rule"},
        "lists": {
            "room": {"values": ["kitchen", "[big] bed[room]", {"in": "den|study", "out": "lab"}]},
            "colour": {"values": [{"in": "red", "out": 1.5}, {"in": "sky blue", "out": True}]},
        },
    }
    listed = list_sentences(tmp_path / "file.yaml", file)
    assert len(listed) == 7 * 2 * 2 + 2
    check_meanings(file, listed)


@pytest.mark.parametrize(
    ("numbers", "count"),
    [
        ({"from": 0, "to": 99}, 100),
        ({"from": -10, "to": 20, "step": 5}, 7),
        ({"from": 1, "to": 9, "multiplier": 0.1}, 9),
        ({"from": 18, "to": 22, "fractions": "halves"}, 10),
    ],
)
def test_ranges_have_the_same_numbers(tmp_path: Path, numbers: dict[str, Any], count: int) -> None:
    file = {
        "language": "en",
        "intents": {"Set": {"data": [{"sentences": ["set {n} and {2..4,2:m}"]}]}},
        "lists": {"n": {"range": numbers}},
    }
    listed = list_sentences(tmp_path / "file.yaml", file)
    assert len({words for words, _, _ in listed}) == 2 * count
    check_meanings(file, listed)
