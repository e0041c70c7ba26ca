# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Phrases typed in other languages, spoken by espeak-ng, which also gives their sounds."""

import numpy as np
import pytest
import soundfile
from support import RATE, espeak, json_lines, refusal, said, to_s16

TALK = {
    "de": "morgen regnet es in der ganzen Stadt",
    "es": "mañana llueve en toda la ciudad",
    "fr": "demain il pleut sur toute la ville",
    "it": "domani piove in tutta la città",
    "nl": "morgen regent het in de hele stad",
    "pt": "amanhã chove em toda a cidade",
}
CALLS = [
    ("de", "Licht einschalten"),
    ("es", "enciende las luces"),
    ("fr", "allume la cuisine"),
    ("it", "accendi le luci"),
    ("nl", "verwarming aanzetten"),
    ("nl", "doe de lampen uit"),
    ("pt", "acenda as luzes"),
]


def spoken(language, text):
    return espeak(text, "-v", language) / 4


@pytest.fixture
def heard(tmp_path):
    def run(clips, *arguments):
        pause = np.zeros(RATE)
        samples = np.concatenate([pause, *(part for clip in clips for part in (clip, pause))])
        soundfile.write(tmp_path / "said.wav", to_s16(samples), RATE)
        events = json_lines("detect", "--confirmer", "none", *arguments, tmp_path / "said.wav")
        return [event["keyword"] for event in events]

    return run


@pytest.mark.parametrize(("language", "phrase"), CALLS)
def test_a_phrase_is_heard_and_other_talk_is_not(heard, language, phrase):
    clips = [spoken(language, text) for text in (TALK[language], phrase, TALK[language])]
    assert heard(clips, "--language", language, "--keyword", phrase) == [phrase]


@pytest.mark.parametrize("voice", ["", "+f3", "+m3"])
@pytest.mark.parametrize(
    ("language", "phrase", "opposite"),
    [
        ("de", "Licht einschalten", "Licht ausschalten"),
        ("es", "activa la alarma", "desactiva la alarma"),
        ("fr", "active l'alarme", "désactive l'alarme"),
        ("it", "attiva l'allarme", "disattiva l'allarme"),
        ("it", "porta bloccata", "porta sbloccata"),
        ("fr", "verrouillez la porte", "déverrouillez la porte"),
        ("es", "desactivando la alarma", "activando la alarma"),
        ("nl", "verwarming aanzetten", "verwarming uitzetten"),
        ("pt", "liga a televisão", "desliga a televisão"),
    ],
)
def test_an_opposite_does_not_fire_a_phrase(request, heard, language, phrase, opposite, voice):
    if opposite == "porta sbloccata" and voice != "+f3":
        request.applymarker(pytest.mark.xfail(strict=True, reason="The model hears this Z as M"))
    flags = ("--language", language, "--keyword", phrase)
    assert heard([spoken(language + voice, opposite)], *flags) == []
    assert heard([spoken(language + voice, phrase)], *flags) == [phrase]


def test_an_opposite_is_no_sentence(heard, tmp_path):
    path = tmp_path / "licht.yaml"
    path.write_text("language: de\nintents: {An: {data: [{sentences: [das Licht einschalten]}]}}")
    clips = [spoken("de", f"das Licht {verb}schalten") for verb in ("aus", "ein")]
    assert heard(clips, "--sentences", path) == ["das Licht einschalten"]


def test_a_file_mixes_languages(heard, tmp_path):
    german, spanish = "Licht einschalten", "enciende las luces"
    (tmp_path / "kwsd.conf").write_text(
        f"keywords = stop timer\nlanguage = German\nkeywords = {german}, [es] {spanish}\n"
    )
    clips = [spoken("es", spanish), said("stop timer"), spoken("de", german)]
    assert heard(clips, "--config", tmp_path / "kwsd.conf") == [spanish, "stop timer", german]


def test_numbers_are_read_in_the_language():
    digit, word = json_lines("keyword", "--language", "de", "3 Grad wärmer", "drei Grad wärmer")
    assert digit["phonemes"] == word["phonemes"]


@pytest.mark.parametrize(
    ("phrase", "advice"),
    [("oye cocina", "--language es"), ("hallo Küche", "--language de"), ("hej køkken", "teach")],
)
def test_a_foreign_phrase_with_no_language_gets_advice(phrase, advice):
    (rating,) = json_lines("keyword", phrase)
    assert rating["quality"] == "not English"
    assert advice in rating["advice"]


def test_a_language_that_is_not_offered_points_to_teach():
    line = refusal("keyword", "--language", "pl", "halo kuchnia")
    assert "'pl'" in line
    assert "kwsctl teach" in line


def test_a_language_after_its_phrase_is_refused():
    line = refusal("detect", "--keyword", "hallo Küche", "--language", "de", "/dev/null")
    assert "put it first" in line


def test_only_a_phrase_without_its_sounds_needs_espeak(tmp_path):
    without = {"env": {"PATH": str(tmp_path)}}
    assert "needs the program espeak-ng" in refusal("keyword", "[de] hallo Küche", **without)
    (rating,) = json_lines("keyword", "[de] hallo Küche=/ˈhalo ˈkʏçə/", **without)  # noqa: RUF001
    assert rating["phonemes"] == ["HH A L O K UE X AH"]
