# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What each version promised of the library, the tools and stored models. Only ever add.

The daemon's promises are in daemon/, the driver's in tests/support/emulator and tests/system/vm.
"""

import json
import re
from collections import ChainMap
from pathlib import Path

import pytest
from support import BUILD, ROOT, json_lines, kwsctl, output, types
from teaching import heard, say

VERSIONS = sorted(Path(__file__).parent.glob("[1-9].*"))
FIRST, SECOND, THIRD = VERSIONS[:3]
WORDS = FIRST / "words.flac"
RESULTS = {
    f"{version.name}/{model}": expected
    for version in VERSIONS
    for model, expected in json.loads((version / "results.json").read_text()).items()
}

FIELDS = {
    ("detect", WORDS): {
        **dict.fromkeys(["keyword", "backend", "file"], str),
        **dict.fromkeys(["confidence", "time", "level"], float),
        "sample": int,
    },
    ("classify", WORDS): {"index": int, "label": str, "confidence": float, "scores": list},
    ("model", "check", "commands"): {"model": str, "valid": bool},
    ("model", "info", "commands"): {
        **dict.fromkeys(["model", "format", "frontend"], str),
        **dict.fromkeys(["multiplies", "parameter_bytes", "activation_bytes"], int),
        **dict.fromkeys(["debounce", "release"], int),
        **dict.fromkeys(["labels", "operators"], list),
        "apu": bool,
        "thresholds": dict,
    },
    ("bench",): {
        **dict.fromkeys(["model", "kernels"], str),
        **dict.fromkeys(["frontend_us", "network_us", "step_us", "quiet_step_us"], float),
    },
}
OPERATOR = {"operator": str, "inputs": list, "output": list, "multiplies": int}
STATS = dict.fromkeys(["windows", "skipped", "cpu", "apu", "verified", "events"], int)
ADDED_IN_1_1 = {
    ("detect", WORDS): {"model": str, "start": float, "channel": int},
    ("bench",): {"models": list},
    ("model", "info", SECOND / "average.tflite"): {"decoder": str},
    ("keyword", "hey oven"): {
        **dict.fromkeys(["keyword", "quality", "advice"], str),
        **dict.fromkeys(["threshold", "false_an_hour"], float),
        "said_an_hour": int,
        "phonemes": list,
    },
}
ADDED_IN_1_2 = {
    ("model", "info", THIRD / "word.taught"): {"takes": list},
    ("keyword", "hey oven"): {"collides_with": list},
}
PROMISED_FIELDS = (FIELDS, ADDED_IN_1_1, ADDED_IN_1_2)


@pytest.mark.parametrize("version", VERSIONS, ids=lambda version: version.name)
def test_the_library_keeps_its_name_functions_values_and_layouts(version, tmp_path):
    program = tmp_path / "program"
    output(
        *("cc", "-Wall", "-Werror", f"-I{ROOT}/lib/include", version / "library.c", "-o", program),
        *(f"-L{BUILD}/lib", "-lkws"),
    )
    assert "[libkws.so.1]" in output("readelf", "--dynamic", program)


def test_the_library_exports_its_header_and_nothing_else():
    header = re.sub(r"(?s)/\*.*?\*/", "", (ROOT / "lib/include/kws.h").read_text())
    exported = output("nm", "-D", "--defined-only", "-j", BUILD / "lib/libkws.so").split()
    assert set(exported) == set(re.findall(r"\b(kws_\w+)\(", header))


def test_the_library_reads_text_alike_in_every_locale():
    used = output("nm", "-D", "--undefined-only", "-j", BUILD / "lib/libkws.so")
    assert "strtod_l@" in used
    assert not re.findall(r"(?m)^(strn?casecmp|strto[fd]|atof|\w*scanf|__ctype_\w+)@", used)


@pytest.mark.parametrize(
    "command", ChainMap(*PROMISED_FIELDS), ids=lambda command: "-".join(map(str, command))[:11]
)
def test_json_keeps_its_fields(command):
    promised = ChainMap(*(fields.get(command, {}) for fields in PROMISED_FIELDS))
    assert promised.items() <= types(json_lines(*command)[0]).items()


def test_operators_and_stats_keep_their_fields():
    (info,) = json_lines("model", "info", "commands")
    assert OPERATOR.items() <= types(info["operators"][0]).items()
    assert STATS.items() <= types(json.loads(kwsctl("detect", "--stats", WORDS).stderr)).items()


@pytest.mark.parametrize("model", RESULTS)
def test_stored_models_and_cards_give_what_they_gave(model):
    expected, path = RESULTS[model], FIRST.parent / model
    (info,) = json_lines("model", "info", path)
    assert {key: info[key] for key in expected["card"]} == expected["card"]
    if "scores" in expected:
        lines = json_lines("classify", "--model", path, WORDS)
        assert [line["scores"] for line in lines] == expected["scores"]
    if "events" in expected:
        events = json_lines("detect", "--model", path, WORDS)
        assert [[e["keyword"], e["confidence"], e["sample"]] for e in events] == expected["events"]


def test_a_stored_phoneme_model_hears_phrases():
    """To this model, the two tones are B and L."""
    flags = ("--model", SECOND / "search.tflite", "--confirmer", "none")
    events = json_lines(
        "detect", *flags, "--keyword", "a=B L", "--keyword", "b=S Z", SECOND / "tones.flac"
    )
    assert [(e["keyword"], e["model"]) for e in events] == [("a", str(SECOND / "search.tflite"))]


def test_a_stored_word_is_heard_and_its_lookalike_is_not():
    """Its confidence may change with the phoneme model."""
    parts = [say("kitchen window", 1.05), say("chicken widow")]
    assert [e["keyword"] for e in heard(parts, "--model", THIRD / "word.taught")] == ["grüß dich"]


def test_stored_sentences_keep_their_intents_and_slots():
    parts = [say("start a timer for ten minutes please"), say("turn on the light")]
    events = heard(parts, "--sentences", THIRD / "sentences.yaml", pause=2)
    assert [(e["intent"], e["slots"]) for e in events] == [
        ("SetTimer", {"minutes": 10, "loud": True}),
        ("Light", {"state": 1}),
    ]
