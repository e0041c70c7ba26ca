# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsctl's bus commands, and the examples."""

import json
import subprocess
import sys

import numpy as np
import pytest
from jeepney import DBusAddress, HeaderFields, message_bus, new_method_call, new_signal
from support import BUILD, RATE, ROOT

from .clips import clip, detect, essence, hiss, silence, sure_words
from .rig import SPOTTER
from .waiting import DEADLINE, wait_for

EXAMPLES = ROOT / "docs/examples"
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
BUS_STATS = DBusAddress(
    message_bus.object_path, message_bus.bus_name, "org.freedesktop.DBus.Debug.Stats"
)


def subscribers(rig):
    """The connections that have a match rule for Detected."""
    (rules,) = rig.client.request(new_method_call(BUS_STATS, "GetAllMatchRules"))
    return {name for name in rules if any("Detected" in rule for rule in rules[name])}


def subscribe(rig, *command):
    """Run a subscriber with the rig's bus as the system bus. Returns it and its name there."""
    before = subscribers(rig)
    environment = {**rig.environment, "DBUS_SYSTEM_BUS_ADDRESS": rig.address}
    process = rig.spawn(*command, env=environment, **PIPES)
    (name,) = wait_for(lambda: subscribers(rig) - before, "the subscription")
    return process, name


def test_monitor_prints_the_words_asked_for(rig, client, microphone):
    first, second = sure_words()[:2]
    everything, _ = subscribe(rig, "kwsctl", "monitor", "--json", "--count", "2")
    one, _ = subscribe(rig, "kwsctl", "monitor", "--count", "1", second.upper())
    microphone.play(np.concatenate([clip(first), clip(second)]))

    events = [json.loads(line) for line in everything.communicate(timeout=DEADLINE)[0].splitlines()]
    expected = detect(microphone.heard())
    assert essence(events) == essence(expected)
    assert [(e["time"], e["level"]) for e in events] == [(e["time"], e["level"]) for e in expected]
    time, confidence = f"{events[1]['time']:.1f}", f"{events[1]['confidence']:.2f}"
    assert one.communicate(timeout=DEADLINE)[0].split() == [time, "s", second, confidence]
    assert b"no keyword 'banana'" in rig.kwsctl("monitor", "banana", status=1).stderr


def test_monitor_says_that_a_word_is_turned_off(rig, microphone):
    rig.start(config="[thresholds]\nup = 1")
    monitor = rig.spawn("kwsctl", "monitor", "up", stderr=subprocess.PIPE)
    assert b"'up' is turned off" in monitor.stderr.readline()


def test_monitor_waits_for_kwsd_and_ends_with_the_bus(rig, microphone, word, spoken):
    monitor, _ = subscribe(rig, "kwsctl", "monitor")
    assert "waiting for it" in monitor.stderr.readline()
    rig.start()
    microphone.play(spoken)
    assert word in monitor.stdout.readline()

    rig.bus.terminate()
    output, errors = monitor.communicate(timeout=DEADLINE)
    assert (monitor.returncode, output) == (1, ""), "once, though the bus has two names"
    assert "connection to the bus has broken" in errors


def test_monitor_takes_no_client_for_kwsd_or_for_the_bus(rig, client, microphone, word, spoken):
    monitor, name = subscribe(rig, "kwsctl", "monitor", "--count", "1")
    for forged in (
        new_signal(SPOTTER, "Detected", "sda{sv}", ("forged", 1.0, {})),
        new_signal(DBusAddress("/other", interface="org.example.Other"), "Disconnected"),
    ):
        forged.header.fields[HeaderFields.destination] = name
        client.connection.send(forged)
    client.request(message_bus.GetId())
    microphone.play(spoken)

    output, errors = monitor.communicate(timeout=DEADLINE)
    assert (monitor.returncode, errors) == (0, "")
    assert word in output


def test_status_prints_the_counters(rig, client, microphone, spoken):
    microphone.play(np.concatenate([spoken, silence(3)]))
    client.call("Pause")
    counters = client.counters()
    shown = rig.kwsctl("status").stdout.decode()

    assert f"Events:    1\nAudio:     {counters['samples'] / RATE:.1f} s heard, " in shown
    skipped, judged = counters["skipped_windows"], counters["cpu_windows"]
    assert f" {skipped} skipped as quiet, {judged} on the CPU, 0 verified" in shown
    assert "APU" not in shown


def test_commands_find_kwsd_on_either_bus(rig, client, microphone):
    rig.kwsctl("pause", "--bus", "user")
    assert not microphone.is_open()
    assert "kwsctl resume" in rig.status()["advice"]
    assert b"the system bus" in rig.kwsctl("status", "--bus", "system", status=1).stderr

    as_system = {"DBUS_SYSTEM_BUS_ADDRESS": rig.address}
    rig.kwsctl("resume", env=as_system)
    assert microphone.is_open()
    rig.kwsctl("status", "--bus", "system", env=as_system)
    assert b"no user bus" in rig.kwsctl("status", "--bus", "user", env=as_system, status=1).stderr


@pytest.mark.parametrize("command", ["status", "pause", "resume"])
def test_commands_say_that_kwsd_is_not_running(rig, command):
    (line,) = rig.kwsctl(command, status=1).stderr.decode().splitlines()
    assert "kwsd is not running" in line


@pytest.mark.parametrize("command", ["status", "pause", "resume", "monitor", "meter"])
def test_commands_have_help_and_refuse_bad_usage(rig, command):
    assert b"--bus BUS" in rig.kwsctl(command, "--help").stdout
    assert b"system or user" in rig.kwsctl(command, "--bus", "night", status=2).stderr


@pytest.mark.parametrize(
    "command",
    [
        [BUILD / "tests/programs/subscribe"],
        [sys.executable, EXAMPLES / "subscribe.py"],
        [EXAMPLES / "subscribe.sh"],
    ],
    ids=["c", "python", "shell"],
)
def test_example_subscribers_print_only_what_kwsd_heard(rig, client, microphone, spoken, command):
    subscriber, name = subscribe(rig, *command)
    for destination in (None, name):
        forged = new_signal(SPOTTER, "Detected", "sda{sv}", ("forged", 1.0, {}))
        if destination:
            forged.header.fields[HeaderFields.destination] = destination
        client.connection.send(forged)
    client.request(message_bus.GetId())
    microphone.play(spoken)

    (event,) = detect(spoken)
    assert subscriber.stdout.readline() == f"{event['keyword']} {event['confidence']:.2f}\n"


def test_the_example_pipes_the_utterance_to_a_program(rig, client, microphone, word, spoken):
    output = rig.folder / "utterance"
    command = ["sh", "-c", 'cat >"$0" && echo done', output]
    example, _ = subscribe(rig, sys.executable, EXAMPLES / "utterance.py", word, *command)
    microphone.play(spoken)
    (event,) = client.take_events()
    wait_for(lambda: client.properties()["AudioReaders"])
    microphone.play(hiss(3))

    assert example.stdout.readline() == "done\n"
    start = event["sample"] - RATE
    assert output.read_bytes() == microphone.heard()[start : start + 4 * RATE].tobytes()


class Terminal:
    """`kwsctl meter` in a tmux server of its own."""

    def __init__(self, rig, columns=80, rows=24):
        self.rig = rig
        self.tmux("new-session", "-d", "-x", str(columns), "-y", str(rows), "kwsctl", "meter")
        self.tmux("set-option", "-g", "remain-on-exit", "on")
        rig.callback(self.tmux, "kill-server")
        wait_for(lambda: rig.client.properties()["AudioReaders"], "the meter")

    def tmux(self, *arguments):
        command = ["tmux", "-f", "/dev/null", "-S", self.rig.folder / "tmux", *arguments]
        return subprocess.check_output(command, env=self.rig.environment, text=True)

    def wait_for_row(self, start, end=""):
        def found():
            rows = self.tmux("capture-pane", "-p").splitlines()
            return next((r for r in rows if r.startswith(start) and r.endswith(end)), None)

        return wait_for(found, f"the row '{start} ... {end}'")


def test_the_meter_shows_why_a_word_is_missed(rig, client, microphone, word, spoken):
    terminal = Terminal(rig)
    microphone.play(silence(1))
    terminal.wait_for_row("level", "no signal")
    microphone.play(spoken)
    row = terminal.wait_for_row(word, "HEARD")
    assert float(row.split()[-2]) >= detect(spoken)[0]["confidence"] - 0.005

    # Only its best window reaches this threshold.
    runs = (detect(spoken, "--debounce=1", f"--threshold={t / 256}") for t in range(128, 256, 8))
    best = max(event["confidence"] for events in runs for event in events)
    rig.config.write_text(f"debounce = 5\nthreshold = {best}")
    client.call("Reload")
    microphone.play(silence(4))
    microphone.play(spoken)
    terminal.wait_for_row(word, "too brief")
    client.call("SetThreshold", "sd", word, 0.999)
    terminal.wait_for_row(word, "too low")

    rig.kwsctl("pause")
    terminal.wait_for_row("paused: default")
    rig.kwsctl("resume")
    wait_for(lambda: client.properties()["AudioReaders"])
    microphone.play(hiss(0.5, 1))
    terminal.wait_for_row("level", "CLIPPING")


def test_the_meter_follows_a_change_of_model(rig, client, microphone):
    terminal = Terminal(rig)
    terminal.wait_for_row("stop")
    rig.config.write_text("model = wake-words")
    client.call("Reload")
    terminal.wait_for_row("jarvis")


def test_the_meter_needs_a_terminal(rig, client):
    assert b"needs a terminal" in rig.kwsctl("meter", status=1).stderr
