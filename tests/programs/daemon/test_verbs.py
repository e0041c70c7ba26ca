# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsctl wait, on, record, threshold and reload."""

import json
import re
import shlex
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support import RATE, ROOT
from test_completion import SCRIPT as COMPLETE

from .clips import LIGHTS, MUSIC, bare, copy_model, hiss, said, sentence, silence
from .test_tools import PIPES, subscribe, subscribers
from .waiting import DEADLINE, wait_for

REQUEST = "what is the weather going to be like tomorrow"


def wait_for_phrase(client, text):
    wait_for(lambda: text in client.call("GetPhrases")[0], f"the phrase '{text}'")


def read_line(process, pipe):
    watchdog = threading.Timer(DEADLINE, process.kill)
    watchdog.start()
    line = pipe.readline()
    watchdog.cancel()
    return line


def lines(path, count):
    wait_for(lambda: path.exists() and path.read_text().count("\n") >= count)
    return path.read_text().splitlines()


def test_wait_adds_its_phrases_for_as_long_as_it_runs(rig, client, microphone):
    waiting = rig.spawn("kwsctl", "wait", MUSIC, LIGHTS.title(), **PIPES)
    wait_for_phrase(client, LIGHTS.title())
    microphone.play(sentence(LIGHTS))
    assert waiting.communicate(timeout=DEADLINE) == (LIGHTS.title() + "\n", "")
    assert waiting.returncode == 0
    wait_for(lambda: client.call("GetPhrases") == ({},))


def test_wait_comes_before_kwsd_and_outlives_a_crash(rig, microphone):
    (shown,) = rig.kwsctl("keyword", "--json", LIGHTS).stdout.splitlines()
    sounds = json.loads(shown)["phonemes"][0]
    waiting = rig.spawn("kwsctl", "wait", "--json", f"lights={sounds}", **PIPES)
    assert "waiting for it" in read_line(waiting, waiting.stderr)
    wait_for_phrase(rig.start(), "lights")
    rig.daemon.kill()
    wait_for(lambda: not rig.client.sees_daemon())

    wait_for_phrase(rig.start(), "lights")
    microphone.play(sentence(LIGHTS))
    event = json.loads(waiting.communicate(timeout=DEADLINE)[0])
    assert (event["keyword"], event["model"], waiting.returncode) == ("lights", "phonemes", 0)


def test_refusals(rig, client):
    for arguments, status, cause in [
        (["wait"], 2, "expected a phrase"),
        (["wait", "灯"], 1, "the phrase '灯'"),
        (["wait", b"caf\xe9"], 1, "not printable UTF-8"),
        (["wait", "--timeout", "0.05", "stop"], 124, "within 0.05 s"),
        (["wait", "--timeout", "soon", "stop"], 2, "--timeout"),
        (["on", "stop", "true"], 2, "then -- and a command"),
        (["on", "-hey oven", "--", "true"], 2, "unknown option '-hey oven'"),
        (["on", "--", "true"], 2, "expected a phrase"),
        (["on", "stop", "--", "echo hello"], 1, "no program 'echo hello'"),
        (["record", "out.wav"], 2, "expected --after"),
        (["record", "--after", "stop", rig.folder / "no/out.wav"], 1, "No such file"),
        (["record", "--after", "stop", rig.folder], 1, "not a regular file"),
        (["record", "--after", "stop", "--limit", "601", "-"], 2, "--limit"),
        (["threshold", "banana", "0.5"], 1, "no keyword 'banana'"),
        (["threshold", "stop", "2"], 2, "0 to 1"),
        (["threshold", "", "0.5"], 2, "expected a value"),
        (["threshold"], 2, "expected a value"),
        (["reload", "now"], 2, "unexpected argument"),
    ]:
        (line,) = rig.kwsctl(*arguments, status=status).stderr.decode().splitlines()
        assert cause in line


def test_threshold_and_reload(rig, client):
    before = client.properties()["Thresholds"]
    client.call("AddKeyword", "s", LIGHTS)
    assert rig.kwsctl("threshold", "0,75").stdout == b""
    result = json.loads(rig.kwsctl("threshold", "--json", "Stop", "1").stdout)
    assert result["thresholds"] == {**dict.fromkeys([*before, LIGHTS], 0.75), "stop": 1}

    rig.config.write_text("\ngain = loud")
    assert b"kwsd.conf:2: gain" in rig.kwsctl("reload", status=1).stderr
    rig.config.write_text("")
    assert json.loads(rig.kwsctl("reload", "--json").stdout)["models"] == ["commands"]
    assert client.properties()["Thresholds"] == before


def test_bash_completes_the_keywords_of_the_running_kwsd(rig, microphone):
    rig.start(config="keywords = hey oven, hey door 1, lights on")
    for line in ("kwsctl wait he", "kwsctl record --after he"):
        command = ["bash", "-c", COMPLETE, ROOT / "tools/completion/kwsctl.bash", line]
        offered = subprocess.check_output(command, env=rig.environment, text=True)
        assert shlex.split(offered) == ["hey oven", "hey door 1"]


def test_on_runs_no_shell_and_outlives_a_restart(rig, client, microphone):
    log, text = rig.folder / "ran", f"$({LIGHTS});"
    script = 'echo "$KWS_KEYWORD|$KWS_CONFIDENCE|$KWS_SEQUENCE|$1|$2" >>"$0"; exit 3'
    on = rig.spawn(
        "kwsctl", "on", "--json", text, "--", "sh", "-c", script, log, "--help", "$HOME *", **PIPES
    )
    for turn in (1, 2):
        wait_for_phrase(client, text)
        microphone.play(sentence(LIGHTS))
        event = json.loads(read_line(on, on.stdout))
        assert (event["keyword"], event["status"]) == (text, 3)
        details = f"{event['confidence']:.3f}|{event['sequence']}"
        assert lines(log, turn)[-1] == f"{text}|{details}|--help|$HOME *"
        rig.stop()
        rig.start()


def test_two_spellings_of_a_phrase_run_the_command_once(rig, client, microphone):
    spellings = LIGHTS, f"{LIGHTS.replace(' ', '-')}!"
    on = rig.spawn("kwsctl", "on", "--json", *spellings, MUSIC, "--", "true", **PIPES)
    wait_for_phrase(client, MUSIC)
    microphone.play(np.concatenate([sentence(LIGHTS), sentence(MUSIC)]))
    first, second = (json.loads(read_line(on, on.stdout))["keyword"] for _ in range(2))
    assert first in spellings
    assert second == MUSIC


@pytest.mark.parametrize(
    ("phrase", "config", "cause"),
    [
        (LIGHTS, "".join(f"keyword = open locker {n}\n" for n in range(512)), "limit of 512"),
        ("egg", "", "too short"),
    ],
    ids=["crowded out", "without its threshold"],
)
def test_on_fails_when_a_reload_takes_its_phrase(rig, microphone, phrase, config, cause):
    client = rig.start(config=f"keywords = {MUSIC}\nthreshold = 0.6")
    on = rig.spawn("kwsctl", "on", phrase, "--", "true", **PIPES)
    wait_for_phrase(client, phrase)
    microphone.play(sentence(MUSIC))
    rig.config.write_text(config)
    client.call("Reload")
    assert on.wait(DEADLINE) == 1
    assert cause in on.stderr.read()


def test_a_slow_command_does_not_pile_up(rig, microphone, word, spoken):
    client = rig.start("--model", "commands", "--model", copy_model(rig.folder))
    script = 'echo "$KWS_SEQUENCE" >>"$0"; read -r _'
    command = ["kwsctl", "on", "--json", word, "--", "sh", "-c", script, rig.folder / "ran"]
    on = rig.spawn(*command, stdin=subprocess.PIPE, **PIPES)
    wait_for(lambda: subscribers(rig) - {client.connection.unique_name})
    microphone.play(np.tile(spoken, 8))
    assert len(client.take_events()) == 16, "each model hears each word"

    assert [json.loads(read_line(on, on.stdout))["status"] for _ in range(3)] == [None] * 3
    assert "an event was dropped" in read_line(on, on.stderr)
    assert lines(rig.folder / "ran", 1) == ["1"]
    on.stdin.write("\n" * 5)
    on.stdin.flush()
    assert [json.loads(read_line(on, on.stdout))["status"] for _ in range(5)] == [0] * 5
    assert lines(rig.folder / "ran", 5) == ["1", "3", "5", "7", "9"]


def test_the_user_unit_acts(rig, client, microphone):
    unit = ROOT / "docs/examples/kwsd-action.service"
    line = re.search(r"(?m)^ExecStart=(.*)", unit.read_text())[1]
    command = shlex.split(line.replace("$$", "$").replace("%%", "%"))
    (rig.folder / "notify-send").write_text('#!/bin/sh\necho "$@"\n')
    (rig.folder / "notify-send").chmod(0o755)
    rig.environment["PATH"] += f":{rig.folder}"
    on = rig.spawn(*command, **PIPES)
    wait_for_phrase(client, command[2])
    microphone.play(sentence(command[2]))
    assert re.fullmatch(rf"{command[2]} \d\d:\d\d\n", read_line(on, on.stdout))


class Recording:
    """Plays a keyword and what follows to `kwsctl record`, no faster than kwsd's store allows."""

    def __init__(self, rig, microphone, keyword, *flags):
        self.rig, self.microphone, self.path = rig, microphone, rig.folder / "said.wav"
        command = ["kwsctl", "record", "--json", "--after", keyword, self.path, *flags]
        self.process, _ = subscribe(rig, *command)
        rig.client.take_changes("AudioReaders")
        if " " in keyword:
            wait_for_phrase(rig.client, keyword)

    def play(self, keyword, after, noise=1e-4, music=(0,)):
        """Returns where the keyword and what follows it end."""
        audio = np.concatenate([silence(2), keyword, after, silence(5)])
        audio += hiss(len(audio) / RATE + 1, noise)[: len(audio)] + np.resize(music, len(audio))
        cut = 3 * RATE + len(keyword)
        with self.microphone.undisturbed():
            keyword_end = self.microphone.play(audio[:cut]) + cut - RATE
            wait_for(lambda: 1 in self.rig.client.take_changes("AudioReaders"), "the recording")
            for start in range(cut, len(audio), 3 * RATE):
                wait_for(self.has_caught_up, "kwsctl to read its audio")
                self.microphone.play(audio[start : start + 3 * RATE])
        return keyword_end, keyword_end + len(after)

    def has_caught_up(self):
        stat = Path(f"/proc/{self.process.pid}/stat")
        return self.process.poll() is not None or ") R " not in stat.read_text()

    def finish(self, status=0):
        """Why it ended, and the positions that it spans."""
        output, errors = self.process.communicate(timeout=DEADLINE)
        assert self.process.returncode == status, errors
        summary = json.loads(output)
        samples, rate = soundfile.read(self.path, dtype="int16")
        first = summary["first_sample"]
        assert (rate, len(samples)) == (RATE, round(summary["seconds"] * RATE))
        assert np.array_equal(samples, self.microphone.heard()[first : first + len(samples)])
        return summary["end"], first, first + len(samples)


@pytest.mark.parametrize(
    ("kind", "gap", "decibels_over_noise"),
    [("phrase", 0, 60), ("phrase", 1.5, 15), ("word", 0.3, 60)],
)
def test_record_has_all_that_follows_and_ends_in_time(
    rig, client, microphone, word, kind, gap, decibels_over_noise
):
    keyword, sound = (LIGHTS, said(LIGHTS)) if kind == "phrase" else (word, bare(word))
    recording = Recording(rig, microphone, keyword)
    client.call("SetThreshold", "sd", keyword, 0.5)
    after = np.concatenate([silence(gap), said(REQUEST), silence(0.4), said("and on Sunday")])
    noise = sound.std() / 10 ** (decibels_over_noise / 20)
    keyword_end, speech_end = recording.play(sound, after, noise)

    why, first, last = recording.finish()
    assert why == "pause"
    assert keyword_end - 0.6 * RATE < first <= keyword_end
    assert speech_end < last <= speech_end + RATE


def notes(seconds):
    """A tune of pure tones, five a second."""
    pitches = np.repeat(np.resize([880, 1175, 659, 988], round(5 * seconds)), RATE // 5)
    return 0.1 * np.sin(2 * np.pi * np.cumsum(pitches) / RATE)


@pytest.mark.parametrize("condition", ["chime", "soft", "tune"])
def test_record_ends_on_speech_and_not_on_level(rig, client, microphone, condition):
    request = np.concatenate([said(REQUEST), silence(0.3), said("and on Sunday")])
    before, after = {
        "chime": (np.concatenate([silence(0.4), notes(0.4), silence(1.5)]), silence(0)),
        "soft": (silence(0.5), silence(0)),
        "tune": (silence(0.5), notes(3)),
    }[condition]
    sound = np.concatenate([before, request / (8 if condition == "soft" else 1), after])
    recording = Recording(rig, microphone, LIGHTS)
    speech_end = recording.play(said(LIGHTS), sound)[1] - len(after)

    why, _, last = recording.finish()
    assert why == "pause"
    assert speech_end < last <= speech_end + RATE


def test_record_ends_over_music_that_sounds_like_a_voice(rig, client, microphone):
    time = np.arange(4 * RATE) / RATE
    pitches = np.repeat(np.resize([110, 139, 123, 165], 20), RATE // 5)
    turn = 2 * np.pi * np.cumsum(pitches * (1 + 0.02 * np.sin(2 * np.pi * 6 * time))) / RATE
    bass = sum(np.sin(n * turn) / n for n in range(1, 16)) * np.abs(np.sin(5 * np.pi * time))
    request = np.concatenate([silence(0.5), said(REQUEST)])
    music = bass * said(REQUEST).std() / bass.std() / 3
    recording = Recording(rig, microphone, LIGHTS)
    speech_end = recording.play(said(LIGHTS), request, music=music)[1]

    why, _, last = recording.finish()
    assert why == "pause"
    assert speech_end < last <= speech_end + RATE


def test_record_ends_without_speech_at_its_limit_and_with_a_pause(rig, client, microphone):
    client.call("AddKeyword", "s", LIGHTS)
    recording = Recording(rig, microphone, LIGHTS)
    keyword_end, _ = recording.play(said(LIGHTS), silence(0))
    why, _, last = recording.finish()
    assert (why, round((last - keyword_end) / RATE)) == ("no speech", 4)

    recording = Recording(rig, microphone, LIGHTS, "--limit", "1.5")
    recording.play(said(LIGHTS), said(REQUEST))
    why, first, last = recording.finish()
    assert (why, last - first) == ("limit", 1.5 * RATE)

    recording = Recording(rig, microphone, LIGHTS)
    with microphone.undisturbed():
        microphone.play(np.concatenate([silence(1), said(LIGHTS), said(REQUEST)]))
        wait_for(lambda: client.properties()["AudioReaders"])
        client.call("Pause")
    why, first, last = recording.finish(status=1)
    assert (why, last - first > len(said(REQUEST)) - RATE / 5) == ("cut", True)


def test_the_example_pipes_what_follows_into_a_recogniser(rig, client, microphone):
    example = rig.spawn(ROOT / "docs/examples/transcribe.sh", LIGHTS, **PIPES)
    wait_for_phrase(client, LIGHTS)
    with microphone.undisturbed():
        microphone.play(
            np.concatenate([silence(1), said(LIGHTS), silence(0.3), said(REQUEST), silence(1.5)])
        )
    assert "weather going to be like tomorrow" in example.communicate(timeout=DEADLINE)[0]
