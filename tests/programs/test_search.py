# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsctl detect on folders, and what it makes of the hits."""

import base64
import csv
import io
import json
import os
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support import BUILD, RATE, json_lines, kwsctl, refusal, said, to_s16

LIGHTS, MUSIC = "turn on the kitchen lights", "play some music in the living room"
SOUNDS = "T ER N AA N DH AH K IH CH AH N L AY T S"
ALONE = ("detect", "--confirmer=none")
BOTH = (*ALONE, "--keyword", LIGHTS, "--keyword", MUSIC)
MARGIN = RATE * 3 // 4


@pytest.fixture(scope="module")
def talk():
    pause = np.zeros(RATE * 3 // 2)
    return to_s16(np.concatenate([said(LIGHTS), pause, said(MUSIC), pause]))


@pytest.fixture
def folder(tmp_path, talk):
    """The first recording is the longest, so that the others finish before it."""
    top = tmp_path / "talks"
    (top / "b").mkdir(parents=True)
    soundfile.write(top / "a.flac", np.concatenate([np.zeros(62 * RATE, "<i2"), talk]), RATE)
    for name in ("b/same.WAV", "same.wav", ".hidden.wav"):
        soundfile.write(top / name, talk, RATE, format="WAV")
    (top / "notes.txt").write_text("no audio")
    (top / "circle").symlink_to(top)
    os.mkfifo(top / "pipe.wav")
    return top


def test_a_folder_gives_the_events_of_its_files_in_order(folder):
    files = [folder / name for name in ("a.flac", "b/same.WAV", "same.wav")]
    singly = [event for file in files for event in json_lines(*BOTH, file)]
    assert [event["keyword"] for event in singly] == [LIGHTS, MUSIC] * 3
    results = [kwsctl(*BOTH, "--json", "--stats", f"--jobs={jobs}", folder) for jobs in (1, 3)]
    for result in results:
        assert list(map(json.loads, result.stdout.splitlines())) == singly
    assert results[0].stderr == results[1].stderr
    shown = kwsctl(*BOTH, "--clock", folder).stdout.decode()
    assert shown.startswith(f"{files[0]}:  0:01:0")


def test_recordings_are_heard_at_once(tmp_path, talk):
    """The second pipe is written first, which one job could never take."""
    pipes = [tmp_path / "1", tmp_path / "2"]
    for pipe in pipes:
        os.mkfifo(pipe)
    raw = ("--format=S16_LE", f"--rate={RATE}", "--channels=1")
    command = [BUILD / "kwsctl", *BOTH, *raw, "--jobs=2", "--json", *pipes]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as tool:
        try:
            for pipe in reversed(pipes):
                writer = ["dd", f"of={pipe}", "status=none"]
                subprocess.run(writer, input=talk.tobytes(), timeout=60, check=True)
            lines = tool.communicate(timeout=60)[0].splitlines()
        finally:
            tool.kill()
    assert [Path(json.loads(line)["file"]).name for line in lines] == ["1", "1", "2", "2"]


def test_a_bad_file_is_named_and_the_rest_are_heard(folder):
    (folder / "b/bad.wav").write_bytes(b"RIFF\0\0\0\0WAVE")
    result = kwsctl(*BOTH, folder, status=1)
    assert len(result.stdout.splitlines()) == 6
    (line,) = result.stderr.decode().splitlines()
    assert f"{folder}/b/bad.wav: not readable as audio" in line


def test_a_file_of_phrases(folder, tmp_path):
    phrases, recording = tmp_path / "phrases", folder / "same.wav"
    phrases.write_bytes(f"\ufeff# mine\r\n  {LIGHTS} \r\n\r\n{MUSIC}".encode())
    assert json_lines(*ALONE, "--phrases", phrases, recording) == json_lines(*BOTH, recording)
    for content, cause in [
        (b"# none\n", "holds no phrase"),
        (LIGHTS.encode("utf-16"), "not UTF-8"),
    ]:
        phrases.write_bytes(content)
        assert f"{phrases}: {cause}" in refusal("detect", "--phrases", phrases, recording)


def test_clips_hold_the_sound_of_their_hits(folder, tmp_path):
    events = json_lines(*BOTH, "--clips", tmp_path / "hits", folder)
    assert sorted(map(str, (tmp_path / "hits").iterdir())) == [event["clip"] for event in events]
    assert len(events) == 6
    for event in events:
        whole = soundfile.read(event["file"], dtype="int16")[0]
        first = max(round(event["start"] * RATE) - MARGIN, 0)
        clip = soundfile.read(event["clip"], dtype="int16")[0]
        assert np.array_equal(clip, whole[first : event["sample"] + MARGIN])


def test_a_clip_is_of_the_channel_that_heard_it(tmp_path, talk):
    soundfile.write(tmp_path / "two.wav", np.stack([0 * talk, talk], 1), RATE)
    event = json_lines(*BOTH, "--clips", tmp_path, tmp_path / "two.wav")[0]
    assert np.array_equal(soundfile.read(event["clip"], dtype="int16")[0][:RATE], talk[:RATE])


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)


def test_text_stays_text(tmp_path, talk):
    name, file = '@sum("../<b>x")', '=1,"<i>&amp;\n.wav'
    soundfile.write(tmp_path / file, talk, RATE)

    def output(*flags):
        flags = (*ALONE, "--keyword", f"{name}={SOUNDS}", *flags, file)
        return kwsctl(*flags, cwd=tmp_path).stdout.decode()

    event = json.loads(output("--json", "--clips=hits"))
    (clip,) = (tmp_path / "hits").iterdir()
    assert (event["keyword"], tmp_path / event["clip"]) == (name, clip)

    (row,) = csv.DictReader(io.StringIO(output("--csv"), newline=""))
    assert (row["file"], row["keyword"]) == (f"'{file}", f"'{name}")
    assert (float(row["time"]), row["clock"][:6]) == (round(event["time"], 3), "0:00:0")
    assert output("--labels") == f"{event['start']:.6f}\t{event['time']:.6f}\t{name}\n"

    page = Page(output("--html"))
    assert {name, file.replace("\n", "\\x0a")} <= set(page.texts)
    assert not {"b", "i"} & {tag for tag, _ in page.tags}
    (source,) = [attributes["src"] for tag, attributes in page.tags if tag == "audio"]
    assert base64.b64decode(source.removeprefix("data:audio/wav;base64,")) == clip.read_bytes()


def test_a_sentence_has_its_intent_and_slots_as_text(tmp_path, talk):
    intent, slots = "=Do<b>", {"where": '<i>"küche"', "level": 0.5}
    rule = {"sentences": [LIGHTS], "slots": slots}
    grammar = json.dumps({"intents": {intent: {"data": [rule]}}}, ensure_ascii=False)
    (tmp_path / "do.yaml").write_text(grammar)
    soundfile.write(tmp_path / "a.wav", talk, RATE)
    meaning = f'{intent} where=<i>"küche" level=0.5'

    def output(form):
        return kwsctl(*ALONE, "--sentences=do.yaml", form, "a.wav", cwd=tmp_path).stdout.decode()

    (row,) = csv.DictReader(io.StringIO(output("--csv"), newline=""))
    assert (row["intent"], json.loads(row["slots"])) == (f"'{intent}", slots)
    assert output("--labels").split("\t")[2:] == [f"{LIGHTS}  {meaning}\n"]
    page = Page(output("--html"))
    assert {LIGHTS, meaning} <= set(page.texts)
    assert not {"b", "i"} & {tag for tag, _ in page.tags}


def test_refusals(folder, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "empty: no file in it is named like" in refusal("detect", tmp_path / "empty")
    assert "Not a directory" in refusal("detect", "--clips", folder / "notes.txt", folder)
    assert "only one of" in refusal("detect", "--csv", "--html", folder, status=2)
    assert "one recording, not 3" in refusal("detect", "--labels", folder, status=2)
    assert "--jobs" in refusal("detect", "--jobs=0", folder, status=2)
