# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The services in their sandboxes, whose system calls differ from one architecture to the next."""

import json
import re

from daemon.clips import detect
from guest import WORDS, eventually
from speech import MEANT, SETTINGS, SPEECH
from support import ROOT

OVEN = "examples/oven.yaml"


def essence(events):
    return [(event["keyword"], round(event["confidence"], 9), event["sample"]) for event in events]


def test_the_service_gives_the_events_that_the_host_does(guest, tmp_path):
    (tmp_path / "kwsd.conf").write_text(f"sentences = {ROOT}/docs/{OVEN}\n{SETTINGS}")
    expected = detect(SPEECH, "--config", tmp_path / "kwsd.conf", "--confirmer=none")
    assert [event.get("intent", event["keyword"]) for event in expected] == MEANT

    guest.run("mkfifo -m 644 /run/audio; sleep 1000 1<>/run/audio 2>/dev/null &")
    guest.run("systemctl stop kwsd; kwsctl monitor --json >/run/heard 2>/run/monitor &")
    eventually(lambda: "waiting" in guest.out("cat /run/monitor"), "the subscription")
    guest.restart(f"device = fifo\nsentences = /usr/share/doc/kwsd/{OVEN}\n{SETTINGS}")
    guest.run("cat /speech.raw >/run/audio")
    eventually(lambda: MEANT[-1] in guest.out("cat /run/heard"), "the last event")
    assert essence(map(json.loads, guest.out("cat /run/heard").splitlines())) == essence(expected)
    assert guest.unit("NRestarts") == "0"


def test_the_confirmer_starts(guest):
    guest.restart("keywords = hey oven\nconfirmer = /opt/whisper\n")
    guest.wait_for(confirmer="ready")


def test_wyoming_serves(guest):
    guest.configure("model = commands\n")
    # The malformed last line makes the server close the connection.
    client = "timeout 150 bash -c 'exec 3<>/dev/tcp/127.0.0.1/10400; cat /request >&3; cat <&3'"
    assert re.findall(r'"name":"(.*?)"', guest.out(client)) == WORDS
