# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsctl teach, and listening with what it writes. The voices are Flite's."""

import struct
import zlib

import numpy as np
import pytest
import soundfile
from confirming import small
from support import RATE, ROOT, json_lines, kwsctl, refusal, resample, to_s16
from teaching import heard, record, say, teach

NAME, WORDS = "привет, кухня", "privet cookhnya"
HEADER = 144


@pytest.fixture(scope="module")
def word(tmp_path_factory):
    return teach(tmp_path_factory.mktemp("word"), NAME, WORDS)


@pytest.fixture(scope="module")
def lights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lights")
    return {name: teach(folder, name) for name in ("the lights", "the lights on", "the lights off")}


@pytest.fixture
def good(tmp_path):
    return [record(tmp_path / f"good{pace}.wav", say(WORDS, pace)) for pace in (0.9, 1.1)]


def keywords(events):
    return [event["keyword"] for event in events]


def models(*paths):
    return [f"--model={path}" for path in paths]


def takes_of(path):
    return json_lines("model", "info", path)[0]["takes"]


def test_a_word_is_heard_in_its_place_and_other_talk_is_not(word):
    spoken = say(WORDS, 1.05)
    (event,) = heard([spoken, say("please put the kettle on in the kitchen")], *models(word))
    assert (event["keyword"], event["model"]) == (NAME, "phonemes")
    assert event["start"] == pytest.approx(1, abs=0.15)
    assert event["time"] == pytest.approx(1 + len(spoken) / RATE, abs=0.15)


@pytest.mark.parametrize("pace", [0.75, 1.4])
def test_it_is_heard_at_another_pace_in_noise(word, pace):
    assert keywords(heard([say(WORDS, pace)], *models(word), noise=0.015)) == [NAME]


def test_it_is_heard_in_a_sentence_and_at_the_edges_of_a_stream(word):
    assert keywords(heard([say(f"well {WORDS} open the door")], *models(word))) == [NAME]
    assert keywords(heard([say(WORDS)], *models(word), pause=0)) == [NAME]


def test_a_part_of_it_fires_nothing(word):
    assert heard([say("cookhnya"), say("privet"), say("hello cookhnya")], *models(word)) == []


def test_its_confidence_does_not_depend_on_its_threshold(word):
    (event,) = heard([say(WORDS)], *models(word), noise=0.015)
    for offset, expected in ((-0.2, [event]), (-0.001, [event]), (0.001, [])):
        threshold = f"--threshold={NAME}={event['confidence'] + offset}"
        assert heard([say(WORDS)], *models(word), threshold, noise=0.015) == expected


def test_the_confirmer_is_not_asked_about_it(word, tmp_path):
    (event,) = heard([say(WORDS)], *models(word))
    flags = (f"--threshold={event['confidence'] - 0.001}", f"--confirmer={small.write(tmp_path)}")
    assert heard([say(WORDS)], *models(word), "--keyword=stop the timer", *flags) == [event]


def test_it_listens_beside_a_model_and_with_another_phoneme_model(word):
    flags = models(word, "commands", ROOT / "models/phonemes.tflite")
    assert keywords(heard([say(WORDS), say("yes")], *flags)) == [NAME, "yes"]
    assert "cannot be its gate" in refusal("detect", *models(word), "--verifier=commands", "-")


def test_taught_words_compete(lights):
    spoken = [say(name, 1.05) for name in lights]
    assert keywords(heard(spoken, *models(*lights.values()))) == list(lights)


@pytest.mark.parametrize("taught", ["the lights", "the lights on", "the lights off"])
def test_a_taught_word_competes_with_typed_phrases(lights, taught):
    typed = [f"--keyword={name}" for name in lights if name != taught]
    spoken = [name for name in lights if name != "the lights" or name == taught]
    flags = (*models(lights[taught]), *typed, "--threshold=0.5")
    assert keywords(heard([say(name, 1.05) for name in spoken], *flags)) == spoken


def test_two_words_of_the_same_takes_cannot_be_told_apart(word, tmp_path):
    assert heard([say(WORDS)], *models(word, teach(tmp_path, "twin", WORDS))) == []


def test_takes_mend_a_typed_phrase_that_is_missed(tmp_path):
    name, accent = "hey toaster", say("high toostair", 1.05)
    assert heard([accent], f"--keyword={name}") == []
    flags = (f"--keyword={name}", *models(teach(tmp_path, name, "high toostair")))
    assert keywords(heard([accent, say(name, voice="rms")], *flags)) == [name, name]


def test_a_phrase_that_is_typed_and_taught_gives_one_event(lights):
    name = "the lights off"
    assert keywords(heard([say(name)], f"--keyword={name}", *models(lights[name]))) == [name]


def test_what_must_not_fire_is_added_to_a_typed_phrase(tmp_path):
    name, twin, path = "hey toaster oven", "hey poster oven", tmp_path / "not.taught"
    sentence = say(f"I said to him, {twin}, and then we went away")
    assert keywords(heard([sentence], f"--keyword={name}")) == [name]
    kwsctl("teach", "--not", "--output", path, name, record(tmp_path / "wrong.wav", sentence))
    (take,) = takes_of(path)
    assert take["voice"] == 0
    assert take["seconds"] < 2
    spoken = [sentence, say(name, voice="rms")]
    (event,) = heard(spoken, f"--keyword={name}", *models(path))
    assert event["start"] > 1 + len(sentence) / RATE


def test_a_voice_and_what_must_not_fire_are_added_to_a_word(tmp_path):
    path, other = teach(tmp_path, NAME, WORDS), say("previt kookna", voice="awb")
    spoken = [say(WORDS, 1.05), say("privet cookhnyo"), other]
    before = heard(spoken, *models(path))
    assert [event["start"] < 4 for event in before] == [True, True]
    kwsctl("teach", "--add", "--output", path, NAME, record(tmp_path / "other.wav", other))
    kwsctl("teach", "--not", "--output", path, NAME, record(tmp_path / "not.wav", spoken[1]))
    assert [take["voice"] for take in takes_of(path)] == [1, 1, 1, 2, 0]
    first, last = heard(spoken, *models(path))
    assert first["time"] == before[0]["time"]
    assert last["start"] > before[1]["time"]
    assert "holds the word" in refusal("teach", "--add", "--output", path, "other", "x.wav")


@pytest.mark.parametrize("pause", [0.3, 1])
def test_one_recording_may_hold_all_the_takes(tmp_path, pause):
    takes = [say(WORDS, pace) for pace in (0.9, 1, 1.1)]
    path = record(tmp_path / "all.wav", *takes, pause=pause)
    stereo = np.repeat(resample(soundfile.read(path)[0], RATE, 48000)[:, None], 2, 1)
    soundfile.write(path, to_s16(stereo), 48000)
    shown = kwsctl("teach", "--output", tmp_path / "all", NAME, path).stdout.decode()
    assert "Take 3 (" in shown
    assert "Quality:    good" in shown
    lengths = [take["seconds"] for take in takes_of(tmp_path / "all")]
    assert lengths == pytest.approx([len(take) / RATE for take in takes], abs=0.15)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: np.zeros(RATE), "silent"),
        (lambda: np.random.default_rng(1).normal(0, 0.02, RATE), "silent"),
        (lambda: np.clip(say(WORDS) * 30, -1, 1), "clipped"),
        (lambda: np.clip(say(WORDS) * 30, -1, 1) / 4, "clipped"),
        (lambda: say(WORDS)[2000:3600], "too short"),
        (lambda: say(f"{WORDS} " * 5), "too long"),
        (lambda: say("something else"), "unlike the others"),
    ],
)
def test_a_bad_take_is_refused_by_name(tmp_path, good, make, cause):
    bad = record(tmp_path / "bad.wav", make(), pause=0 if cause == "silent" else 0.5)
    result = kwsctl("teach", "--output", tmp_path / "w", NAME, good[0], bad, good[1], status=1)
    line, last = result.stderr.decode().splitlines()
    assert f"take 2 ({bad}" in line
    assert cause in line
    assert "nothing was saved" in last
    assert not (tmp_path / "w").exists()


def test_bad_requests_are_refused(tmp_path, good):
    output = ("teach", "--output", tmp_path / "w")
    assert "only one take" in refusal(*output, NAME, good[0])
    assert "empty" in refusal(*output, "", *good)
    assert "printable" in refusal(*output, "a\nb", *good)
    assert "127 bytes" in refusal(*output, "я" * 64, *good)
    assert "nothing.wav" in refusal(*output, NAME, tmp_path / "nothing.wav")
    assert "60 s" in refusal(*output, NAME, record(tmp_path / "long.wav", np.zeros(61 * RATE)))
    assert "limit of 32 takes" in refusal(*output, NAME, *good * 17)
    assert "only one of" in refusal(*output, "--bus=user", NAME, *good, status=2)
    assert "not a taught word" in refusal("teach", "--output", good[0], NAME, *good)
    assert "No such file" in refusal("teach", "--output", tmp_path / "no/w", NAME, *good)


def test_without_output_it_is_private_and_found_by_its_name(tmp_path, good):
    home = {"env": {"HOME": str(tmp_path)}, "umask": 0}
    assert "keeps the takes" in kwsctl("teach", "Oye Niño", *good, **home).stdout.decode()
    (path,) = (tmp_path / ".local/share/kwsd/models").iterdir()
    assert (path.name, path.stat().st_mode & 0o777) == ("oye_niño.taught", 0o600)
    assert keywords(json_lines("detect", "--model=Oye Niño", good[0], **home)) == ["Oye Niño"]
    assert "--output is needed" in refusal("teach", "../a", *good, **home)


def sealed(body):
    return body + struct.pack("<I", zlib.crc32(body))


def with_number(at, number):
    return lambda data: sealed(data[:at] + struct.pack("<I", number) + data[at + 4 : -4])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:100], "truncated"),
        (lambda data: data[:-1000], "checksum"),
        (lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "checksum"),
        (lambda data: sealed(data[:-1000]), "take 3 lacks samples"),
        (sealed, "4 bytes follow"),
        (lambda data: sealed(data[:16] + b"x" * 128 + data[HEADER:-4]), "127 bytes"),
        (with_number(8, 2), "version 2"),
        (with_number(12, 0), "0 takes"),
        (with_number(12, 4), "take 4 is missing"),
        (with_number(12, 33), "33 takes"),
        (with_number(16, 0xFF), "UTF-8"),
        (with_number(HEADER, 1), "kind 1"),
        (with_number(HEADER, 3), "kind 3"),
        *((with_number(HEADER + at, 2**32 - 1), "out of range") for at in (4, 8, 12)),
    ],
)
def test_a_damaged_file_is_refused(word, tmp_path, damage, cause):
    (tmp_path / "bad").write_bytes(damage(word.read_bytes()))
    line = refusal("model", "check", tmp_path / "bad")
    assert cause in line
    assert str(tmp_path / "bad") in line


def test_the_other_commands_take_it_or_say_why_not(word):
    assert f"Keyword:     {NAME}" in kwsctl("model", "info", word).stdout.decode()
    assert json_lines("model", "check", word)[0]["valid"]
    assert json_lines("bench", *models(word))[0]["step_us"] > 0
    assert "cannot judge a second alone" in refusal("classify", *models(word), "-")
