# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsctl explain."""

import base64
import functools
import re
import struct
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from confirming import small
from support import RATE, json_lines, kwsctl, refusal, said, speech, to_s16
from teaching import teach

ON, OFF = "turn on the kitchen lights", "turn off the kitchen lights"
SVG = "{http://www.w3.org/2000/svg}"
say = functools.cache(said)


@pytest.fixture
def record(tmp_path):
    def write(text, before=1):
        samples = np.pad(say(text), (before * RATE, RATE))
        soundfile.write(tmp_path / "said.wav", to_s16(samples), RATE)
        return tmp_path / "said.wav"

    return write


def explain(*arguments):
    return kwsctl("explain", "--confirmer=none", *arguments).stdout.decode()


def words(account):
    return dict(re.findall(r"(?m)^    (\w+) +(clear|unclear|missing) ", account))


def test_an_event_is_that_of_detect_and_the_advice_works(record):
    flags = ("--keyword", ON, record(ON))
    (event,) = json_lines("detect", "--confirmer=none", *flags)
    account = explain(*flags)
    assert f'"{ON}" fired.' in account
    assert f"to {event['time']:.1f} s, with a confidence of {event['confidence']:.2f}" in account
    assert list(words(account)) == ON.split()
    assert words(account)["kitchen"] == "clear"
    assert re.search(r"(?m)^    \d\.\d s .* K IH CH ", account)

    higher = re.search(r"a threshold of (\S+) would refuse it", account)[1]
    account = explain("--threshold", higher, *flags)
    assert "did not fire" in account
    lower = re.search(r"A threshold of (\S+) would take it", account)[1]
    assert json_lines("detect", "--confirmer=none", "--threshold", lower, *flags)
    assert "It is turned off" in explain("--threshold=1", *flags)


def test_the_word_that_was_not_said_is_named(record):
    account = explain("--keyword", ON, record("turn on the bedroom lights"))
    assert "did not fire" in account
    assert (words(account)["turn"], words(account)["kitchen"] != "clear") == ("clear", True)


def test_the_rival_is_named(record):
    assert '"off" fits the sound better than "on"' in explain("--keyword", ON, record(OFF))
    account = explain("--keyword", ON, "--keyword", "turn on the kitchen", record(ON))
    assert f'A rival won: "{ON}" fired' in account


def test_the_rival_of_a_taught_word_is_named(record, tmp_path):
    on, off = (f"--model={teach(tmp_path, name)}" for name in (ON, OFF))
    assert f'A rival won: "{ON}" fired' in explain(on, off, record(ON))
    account = explain(on, "--keyword", ON, record(ON))
    assert (account.count(" fired."), account.count(f'"{ON}" as taught')) == (1, 1)
    assert "one sound gives one event" in account


@pytest.mark.parametrize("is_typed", [False, True])
def test_what_must_not_fire_is_named_as_the_rival(record, tmp_path, is_typed):
    path = tmp_path / "not.taught" if is_typed else teach(tmp_path, ON)
    kwsctl("teach", "--not", "--output", path, ON, record(ON))
    account = explain("--model", path, *[f"--keyword={ON}"] * is_typed, record(ON))
    assert account.count("did not fire") == 1
    assert "too like a sound that was taught as what must not fire" in account


def test_the_confirmer_gives_its_verdict(record, tmp_path):
    flags = ("--keyword", ON, record(ON))
    (alone,) = json_lines("detect", "--confirmer=none", *flags)
    model = small.write(tmp_path / "whisper")
    flags += ("--confirmer", model, f"--threshold={alone['confidence'] - 0.001}")
    account = explain(*flags)
    verdict = r"The confirmer (\w+) it, .* from (\S+) to (\S+)\."
    opinion, before, after = re.search(verdict, account).groups()
    assert before == f"{alone['confidence']:.2f}"
    assert float(after) <= float(before) if opinion == "doubted" else float(after) >= float(before)
    assert bool(json_lines("detect", *flags)) == (opinion == "favoured") == (" fired." in account)


def test_a_model_and_silence(tmp_path):
    soundfile.write(tmp_path / "a.wav", to_s16(speech("stop")), RATE)
    assert '"stop" fired' in explain(tmp_path / "a.wav")
    assert '"stop" did not fire' in explain("--threshold=stop=1", tmp_path / "a.wav")
    soundfile.write(tmp_path / "a.wav", np.zeros(RATE), RATE)
    assert "No speech was heard" in explain("--keyword", ON, tmp_path / "a.wav")


def test_a_moment_on_the_second_channel_of_a_long_recording(record):
    path = record(ON, before=61)
    samples = soundfile.read(path)[0]
    soundfile.write(path, np.stack([0 * samples, samples], 1), RATE)
    assert "longer than 30 s; choose a moment with --at" in refusal("explain", path)
    account = explain("--keyword", ON, "--at", "1:02.5", path)
    assert "of channel 2" in account
    assert re.search(r"fired.\n  It matched from 6[01]\.\d to 62\.\d s", account)
    assert "no sound to explain at 596.0 s" in refusal("explain", "--at=600", path)
    assert "--at" in refusal("explain", "--at=soon", path, status=2)


def test_the_picture(record, tmp_path):
    name, picture = "<b>&'\"", tmp_path / "why.svg"
    typed = f"{name}=T ER N AA N DH AH K IH CH AH N L AY T S"
    explain("--keyword", typed, "--picture", picture, record(ON))
    root = ElementTree.parse(picture).getroot()
    assert {f'"{name}" fired', "CH", "0.50"} <= {text.text for text in root.iter(f"{SVG}text")}

    (link,) = [v for k, v in root.find(f"{SVG}image").items() if k.endswith("href")]
    png = base64.b64decode(link.removeprefix("data:image/png;base64,"))
    width, height = struct.unpack(">II", png[16:24])
    assert png[29:33] == struct.pack(">I", zlib.crc32(png[12:29]))
    pixels = np.frombuffer(zlib.decompress(png[41:-16]), np.uint8).reshape(height, 1 + width)
    assert pixels[:, 1:40].min() > pixels[:, 60:-60].mean()
    assert "name it *.svg" in refusal("explain", "--picture=a.png", "-", status=2)
