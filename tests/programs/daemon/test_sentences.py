# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Sentences in kwsd: the configured ones, a client's own, and kwsctl wait and on."""

import json
import shlex
import shutil
import signal
import subprocess
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from jeepney import DBusErrorResponse, Message, new_method_call
from manual import blocks
from support import ROOT

from .clips import said, silence
from .microphone import Microphone
from .rig import SPOTTER, Client, Rig, plain
from .test_tools import PIPES
from .test_verbs import lines, wait_for_phrase
from .waiting import DEADLINE, wait_for

OVEN = ROOT / "docs/examples/oven.yaml"
WAKE = "hey kitchen"
CONFIG = f"sentences = {OVEN}\nafter = {WAKE}\n"
TIMER = "set a timer for twenty five minutes"
MUSIC = """
intents: {Play: {data: [{sentences: [play some music], slots: {level: 0.5, it's: $(x); y}}]}}
"""


def command(text: str, wake: str = WAKE) -> np.ndarray:
    parts = silence(1), said(wake, "rms"), silence(0.4), said(text, "rms"), silence(3)
    return np.concatenate(parts)


def take(client: Client, signals: deque[Message]) -> list[tuple[Any, ...]]:
    """The intent, the slots and the owner of each new answer."""
    client.counters()
    bodies = [signals.popleft().body for _ in range(len(signals))]
    return [(intent, slots, plain(details)["owner"]) for intent, slots, _, _, details in bodies]


def test_configured_sentences_have_their_own_signal(rig: Rig, microphone: Microphone) -> None:
    client = rig.start(config=CONFIG)
    signals = client.watch("Understood")
    for text in (TIMER, "turn the light on", "what is the weather like"):
        microphone.play(command(text))
    assert take(client, signals) == [
        ("SetTimer", {"minutes": ("x", 25)}, ""),
        ("Light", {"state": ("b", True)}, ""),
        ("", {}, ""),
    ]
    assert client.take_words() == [WAKE] * 3
    rig.stop()


def test_a_reload_reads_the_file_and_a_bad_one_changes_nothing(
    rig: Rig, microphone: Microphone
) -> None:
    file = rig.folder / "own.yaml"
    file.write_text(OVEN.read_text())
    client = rig.start(config=f"sentences = own.yaml\nafter = {WAKE}\n")
    signals = client.watch("Understood")

    file.write_text(MUSIC.replace("some", "<some>"))
    with pytest.raises(DBusErrorResponse, match=r"own\.yaml:2: 'some' is not among the"):
        client.call("Reload")
    microphone.play(command(TIMER))
    assert [intent for intent, *_ in take(client, signals)] == ["SetTimer"]
    file.write_text(MUSIC)
    client.call("Reload")
    microphone.play(np.concatenate([command(TIMER), command("play some music")]))
    assert [intent for intent, *_ in take(client, signals)] == ["", "Play"]
    rig.stop()


def test_a_reload_keeps_a_sentence_that_is_half_said(rig: Rig, microphone: Microphone) -> None:
    client = rig.start(config=CONFIG)
    signals = client.watch("Understood")
    first, second = np.split(command(TIMER), [len(silence(3))])
    microphone.play(first)
    assert client.take_words() == [WAKE]
    client.call("Reload")
    microphone.play(second)
    assert [intent for intent, *_ in take(client, signals)] == ["SetTimer"]

    rig.config.write_text(CONFIG.replace(WAKE, "hello toaster"))
    client.call("Reload")
    microphone.play(np.concatenate([command(TIMER), command("turn the light on", "hello toaster")]))
    assert [intent for intent, *_ in take(client, signals)] == ["Light"]
    rig.stop()


def test_a_clients_sentences_last_as_long_as_it_does(
    rig: Rig, client: Client, microphone: Microphone
) -> None:
    other, signals = rig.connect(), client.watch("Understood")
    with pytest.raises(DBusErrorResponse, match=f"no keyword '{WAKE}'"):
        other.call("SetSentences", "sas", MUSIC, [WAKE])
    client.call("AddKeyword", "s", WAKE)
    other.call("SetSentences", "sas", MUSIC, [WAKE])
    with pytest.raises(DBusErrorResponse, match="InvalidArgs"):
        other.call("SetSentences", "sas", "intents: [", [])

    slots = {"level": ("d", 0.5), "it's": ("s", "$(x); y")}
    for config in ("", "model = wake-words\n"):
        rig.config.write_text(config)
        client.call("Reload")
        microphone.play(command("play some music"))
        assert take(client, signals) == [("Play", slots, other.connection.unique_name)]

    other.call("AddKeyword", "s", "its last phrase")
    other.connection.close()
    wait_for(lambda: "its last phrase" not in client.call("GetPhrases")[0])
    microphone.play(command("play some music"))
    assert take(client, signals) == []


def test_status_shows_the_sentences_in_force(rig: Rig, microphone: Microphone) -> None:
    client = rig.start(config=CONFIG)
    client.call("SetSentences", "sas", MUSIC, [])
    owner = client.connection.unique_name
    shown = rig.kwsctl("status").stdout.decode()
    assert f"Sentences: SetTimer, Heat, Light, Stop; after {WAKE}\n" in shown
    assert f"Sentences: Play (from the client {owner})\n" in shown
    own = json.loads(rig.kwsctl("status", "--json").stdout)["sentences"][1]
    assert own == {"owner": owner, "language": "en", "intents": ["Play"], "after": []}

    # Without their wake phrase, a client's sentences are not in force.
    client.call("SetSentences", "sas", MUSIC, [WAKE])
    rig.config.write_text("model = wake-words\n")
    client.call("Reload")
    assert "Sentences:" not in rig.kwsctl("status").stdout.decode()


@pytest.fixture
def gate(rig: Rig) -> Path:
    """espeak-ng waits until this file is there."""
    path, program = rig.folder / "gate", rig.folder / "espeak-ng"
    wait = f": >{path}.reached; until [ -e {path} ]; do /bin/sleep 0.02; done"
    program.write_text(f'#!/bin/sh\n{wait}\nexec {shutil.which("espeak-ng")} "$@"\n')
    program.chmod(0o755)
    rig.environment["PATH"] = f"{rig.folder}:{rig.environment['PATH']}"
    return path


def send_sentences(client: Client, text: str) -> None:
    """Without waiting for the reply."""
    client.connection.send(new_method_call(SPOTTER, "SetSentences", "sas", (text, [])))


def list_intents(client: Client) -> list[list[str]]:
    return [plain(each)["intents"] for each in client.call("GetSentences")[0]]


def test_kwsd_listens_while_it_prepares_sentences(
    rig: Rig, gate: Path, microphone: Microphone
) -> None:
    client = rig.start(config=CONFIG)
    other, signals = rig.connect(), client.watch("Understood")
    audio = command(TIMER)
    send_sentences(other, f"language: de{MUSIC}")
    wait_for(gate.with_suffix(".reached").exists)
    microphone.play(audio)
    assert [intent for intent, *_ in take(client, signals)] == ["SetTimer"]
    assert len(list_intents(client)) == 1
    gate.touch()
    wait_for(lambda: list_intents(client)[1:] == [["Play"]])
    rig.stop()


def test_kwsd_listens_while_a_reload_prepares_sentences(
    rig: Rig, gate: Path, microphone: Microphone
) -> None:
    client = rig.start(config=CONFIG)
    signals, audio = client.watch("Understood"), command(TIMER)
    for intent in "First", "Second":
        (rig.folder / f"{intent}.yaml").write_text(f"language: de{MUSIC.replace('Play', intent)}")
        rig.config.write_text(f"sentences = {intent}.yaml")
        rig.daemon.send_signal(signal.SIGHUP)
        wait_for(gate.with_suffix(".reached").exists)
    microphone.play(audio)
    assert [intent for intent, *_ in take(client, signals)] == ["SetTimer"]
    gate.touch()
    wait_for(lambda: list_intents(client) == [["Second"]])
    rig.stop()


def test_one_client_cannot_take_every_turn(rig: Rig, gate: Path, microphone: Microphone) -> None:
    client = rig.start()
    greedy = rig.connect()
    for _ in range(40):
        send_sentences(greedy, f"language: de{MUSIC}")
    with pytest.raises(DBusErrorResponse, match="4 for a client"):
        greedy.call("SetSentences", "sas", MUSIC, [])
    send_sentences(client, MUSIC.replace("Play", "Other"))
    assert not list_intents(client)
    gate.touch()
    wait_for(lambda: ["Other"] in list_intents(client))
    rig.stop()


def test_waiting_sentences_keep_their_order_and_leave_with_their_client(
    rig: Rig, gate: Path, microphone: Microphone
) -> None:
    client = rig.start()
    leaving = rig.connect()
    send_sentences(leaving, f"language: de{MUSIC}")
    leaving.call("AddKeyword", "s", "its last phrase")
    leaving.connection.close()
    wait_for(lambda: "its last phrase" not in client.call("GetPhrases")[0])
    send_sentences(client, f"language: de{MUSIC}")
    gate.touch()
    client.call("SetSentences", "sas", MUSIC.replace("Play", "Last"), [])
    assert list_intents(client) == [["Last"]]
    rig.stop()


def test_the_limit_of_clients(rig: Rig, client: Client) -> None:
    others = [rig.connect() for _ in range(15)]
    for other in others:
        other.call("SetSentences", "sas", MUSIC, [])
    with pytest.raises(DBusErrorResponse, match="LimitsExceeded"):
        client.call("SetSentences", "sas", MUSIC, [])
    others[0].call("SetSentences", "sas", "", [])
    client.call("SetSentences", "sas", MUSIC, [])


def start_and_wait(rig: Rig, client: Client, *arguments: Any) -> subprocess.Popen[str]:
    """kwsctl gives its sentences before it adds its phrases."""
    process = rig.spawn("kwsctl", arguments[0], "a mark of readiness", *arguments[1:], **PIPES)
    wait_for_phrase(client, "a mark of readiness")
    return process


def test_wait_prints_the_intent_and_slots(rig: Rig, microphone: Microphone) -> None:
    client = rig.start(config=CONFIG)
    waiting = start_and_wait(rig, client, "wait", "--intent=SetTimer")
    microphone.play(np.concatenate([command("turn the light on"), command(TIMER)]))
    assert waiting.communicate(timeout=DEADLINE) == ("SetTimer\nminutes=25\n", "")


def test_wait_gets_only_the_answers_to_its_own_file(rig: Rig, microphone: Microphone) -> None:
    (rig.folder / "own.yaml").write_text(MUSIC)
    client = rig.start(config=f"sentences = {OVEN}\n")
    waiting = start_and_wait(rig, client, "wait", "--json", "--sentences", rig.folder / "own.yaml")
    microphone.play(np.concatenate([silence(1), said(TIMER, "rms"), silence(2)]))
    microphone.play(np.concatenate([said("play some music", "rms"), silence(2)]))
    event = json.loads(waiting.communicate(timeout=DEADLINE)[0])
    assert (event["keyword"], event["intent"]) == ("play some music", "Play")
    assert event["slots"] == {"level": 0.5, "it's": "$(x); y"}


def test_on_has_each_events_own_slots(rig: Rig, client: Client, microphone: Microphone) -> None:
    log = rig.folder / "log.txt"
    script = f"echo $KWS_INTENT $(env | grep ^KWS_SLOT_) >>{log}"
    start_and_wait(
        rig, client, "on", f"--sentences={OVEN}", "--after", WAKE, "--", "sh", "-c", script
    )
    for text in (TIMER, "turn the light on", "what is the weather like"):
        microphone.play(command(text))
    assert lines(log, 3) == ["SetTimer KWS_SLOT_MINUTES=25", "Light KWS_SLOT_STATE=true", ""]


def test_the_oven_of_the_manual(rig: Rig, microphone: Microphone) -> None:
    page = ROOT / "docs/appliance.md"
    (rig.folder / "kwsd").mkdir()
    (rig.folder / "kwsd/oven.yaml").write_text(blocks(page, "yaml")[0])
    client = rig.start(config=blocks(page, "ini")[0].replace("/etc/", f"{rig.folder}/"))
    (start,) = [line for line in blocks(page, "systemd")[0].splitlines() if "ExecStart" in line]
    arguments = shlex.split(start)[1:-1]
    (rig.folder / "oven").write_text(blocks(page, "bash")[0])
    # The timer runs out at once.
    (rig.folder / "sleep").write_text('#!/bin/sh\necho "slept for $1"\n')
    (rig.folder / "sleep").chmod(0o755)
    rig.environment["PATH"] = f"{rig.folder}:{rig.environment['PATH']}"
    rig.environment["RUNTIME_DIRECTORY"] = str(rig.folder)
    log = rig.folder / "log.txt"
    start_and_wait(rig, client, *arguments, "sh", "-c", f"bash {rig.folder}/oven >>{log}")

    microphone.play(command(TIMER, "hey oven"))
    assert lines(log, 3) == ["Timer set for 25 minutes", "slept for 25m", "Time is up"]
    for text in ("heat the oven to two hundred degrees", "cancel the timer", "open the window"):
        microphone.play(command(text, "hey oven"))
    assert lines(log, 6)[3:] == ["Heating to 200 degrees", "Timer stopped", "Sorry?"]
