# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What each version promised. Add to these lists; never change or remove an entry."""

import json
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from support import BUILD, ROOT, types

from .clips import LIGHTS, MUSIC, clip, sentence, sure_words
from .rig import NAME
from .test_bus import INTROSPECT
from .test_sentences import command, take
from .waiting import DEADLINE

VERSIONS = sorted(Path(__file__).parent.glob("[1-9].*"))
FIRST, SECOND, THIRD = VERSIONS[:3]
XML = (ROOT / f"daemon/dbus/{NAME}.xml").read_text()

FLAGS = ["--config", "--bus", "--device", "--model", "--verifier", "--backend", "--version"]
DETAILS = {"sequence": "t", "sample": "t", "monotonic_usec": "t", "level": "d", "backend": "s"}
MONITOR = {
    **dict.fromkeys(["keyword", "backend"], str),
    **dict.fromkeys(["confidence", "time", "level"], float),
    **dict.fromkeys(["sequence", "sample", "monotonic_usec"], int),
}
STATUS = {
    **dict.fromkeys(["state", "problem", "advice", "device", "format"], str),
    **dict.fromkeys(["backend", "backend_reason", "model", "verifier"], str),
    **dict.fromkeys(["warnings", "keywords"], list),
    **dict.fromkeys(["thresholds", "counters"], dict),
    "audio_readers": int,
}
COUNTERS = [
    *("events", "samples", "lost_samples", "clipped_samples", "peak", "overruns", "reopens"),
    *("windows", "skipped_windows", "cpu_windows", "apu_windows", "verified_windows"),
    *("apu_failures", "slow_readers", "channel"),
]

# Added in 1.1.
FLAGS += ["--keyword", "--confirmer", "--reference-channel"]
DETAILS |= {"start": "t", "model": "s", "channel": "u"}
MONITOR |= {"start": float, "model": str, "channel": int}
STATUS |= {"models": list, "phrases": dict, "confirmer": str, "confirmer_detail": str}
PHRASE = {"phonemes": str, "threshold": float, "origin": str}
COUNTERS += [
    *("reference_channel", "stated_rate", "measured_rate", "audio_readers", "recent_samples"),
    *("recent_peak", "recent_audible_samples", "recent_clipped_samples"),
    *("recent_overdriven_samples", "recent_lost_samples"),
]

# Added in 1.2.
FLAGS += ["--language", "--sentences", "--after"]
COUNTERS += ["scored_matches", "unscored_matches"]
RECENT = {
    **dict.fromkeys(["outcome", "keyword"], str),
    **dict.fromkeys(["id", "start", "sample", "channel", "first_sample", "realtime_usec"], int),
    "confidence": float,
}


def members(xml, with_names=False):
    """One line for each member of the interface."""
    lines = []
    for member in ElementTree.fromstring(xml).findall(f"interface[@name='{NAME}']/*[@name]"):
        words = [member.tag, *(member.get(key) for key in ("name", "type", "access"))]
        for argument in member.findall("arg"):
            words.append(f"{argument.get('direction', 'out')}:{argument.get('type')}")
            words.append(with_names and argument.get("name"))
        lines.append(" ".join(filter(None, words)))
    return sorted(lines)


@pytest.mark.parametrize("version", VERSIONS, ids=lambda version: version.name)
def test_the_xml_keeps_every_member(version):
    assert set((version / "interface.txt").read_text().splitlines()) <= set(members(XML))


def test_the_daemon_serves_what_the_xml_says(client):
    (live,) = client.request(INTROSPECT)
    assert members(live, with_names=True) == members(XML, with_names=True) != []


def test_the_manual_that_is_made_from_the_xml_describes_every_name(client, microphone, spoken):
    microphone.play(spoken)
    (event,) = client.take_events()
    manual = (BUILD / f"daemon/dbus/{NAME}.5").read_text()
    for name in [*event, *client.counters(), *(line.split()[1] for line in members(XML))]:
        assert re.search(rf"(\b|\\f[BI]){name}\b", manual), name


def test_every_flag_and_key_is_still_taken(rig):
    word = next(word for word in sure_words() if word != "on")
    microphone = rig.plug_in("usb", rate=48000, format="S32_LE", channels=2)
    client = rig.start(
        *("--config", FIRST / "kwsd.conf", "--device", "usb", "--backend", "auto"),
        *("--model", "commands", "--verifier", "commands"),
    )
    spoken = clip(word, 48000)
    microphone.play(np.stack([0 * spoken, spoken], axis=1))

    assert word in client.take_words()
    thresholds = client.properties()["Thresholds"]
    assert (thresholds["on"], thresholds["stop"], thresholds["go"]) == (1, 0.7, 0.6)
    assert subprocess.check_output([BUILD / "kwsd", "--version"]).startswith(b"kwsd ")


@pytest.mark.parametrize(
    ("flags", "phrases"),
    [
        ([], [LIGHTS, "yes, please do", "mycroft", "good morning house"]),
        (
            ["--keyword", MUSIC, "--keyword=mycroft", "--confirmer=none", "--reference-channel=2"],
            [MUSIC, "mycroft"],
        ),
    ],
)
def test_the_keys_and_flags_of_1_1_are_still_taken(rig, word, flags, phrases):
    microphone = rig.plug_in(channels=2)
    client = rig.start("--config", SECOND / "kwsd.conf", *flags)
    spoken = np.concatenate([clip(word), sentence(phrases[0])])
    microphone.play(np.stack([spoken, 0 * spoken], axis=1))

    assert {word, phrases[0]} <= set(client.take_words())
    status = rig.status()
    assert list(status["phrases"]) == phrases
    assert PHRASE.items() <= types(status["phrases"]["mycroft"]).items()
    names = [Path(model).name for model in status["models"]]
    assert names == ["commands", "wake-words", "manifest-2.json", "phonemes"]
    assert (status["thresholds"]["höher pfeifen"], status["thresholds"]["mycroft"]) == (1, 0.75)
    assert (status["confirmer"], status["counters"]["reference_channel"]) == ("off", 2)


def test_the_keys_and_commands_of_1_2_are_still_taken(rig, microphone):
    client = rig.start("--config", THIRD / "kwsd.conf")
    answers = client.watch("Understood")
    microphone.play(command("turn the light off", wake="hey kitchen"))
    assert take(client, answers) == [("Light", {"state": ("s", "off")}, "")]
    keywords = {"grüß dich", "hey kitchen", "Licht einschalten", "oye cocina", "hallo Küche"}
    assert set(rig.status()["keywords"]) == keywords

    first = json.loads(rig.kwsctl("recent", "--bus=user", "--json").stdout.splitlines()[0])
    assert RECENT.items() <= types(first).items()
    rig.kwsctl("explain", "--bus=user", f"--event={first['id']}")
    taught, take_of_it = rig.folder / "mended.taught", rig.folder / "last.wav"
    rig.kwsctl("recent", "--save", take_of_it, "last")
    rig.kwsctl("recent", "--wrong", "--output", taught, "last")
    assert taught.exists()
    assert take_of_it.exists()


def test_a_pause_that_1_1_stored_holds(rig, microphone):
    (rig.folder / ".local/state/kwsd").mkdir(parents=True)
    (rig.folder / ".local/state/kwsd/paused").touch()
    assert rig.start().properties()["State"] == "paused"


def test_every_flag_and_key_is_documented():
    shown = subprocess.check_output([BUILD / "kwsd", "--help"], text=True)
    for flag in FLAGS:
        assert flag in shown
        assert flag in (ROOT / "docs/man/kwsd.8.scd").read_text()

    table = (ROOT / "lib/runtime/options.c").read_text()
    keys = re.findall(r'\{ "([a-z-]+)", set_.*KWS_IN_FILE', table)
    assert len(keys) >= 13
    for key in set(keys) - {"keyword"}:
        assert f"\n#{key} = " in (ROOT / "daemon/kwsd/kwsd.conf").read_text()
        assert f"\n*{key}* = " in (ROOT / "docs/man/kwsd.conf.5.scd").read_text()


def test_the_defaults_are_as_the_installed_file_shows_them(rig, client):
    before = client.properties()
    rig.config.write_text(re.sub(r"(?m)^#(?=\w)", "", (ROOT / "daemon/kwsd/kwsd.conf").read_text()))
    client.call("Reload")
    assert client.properties() == before


def test_events_and_status_keep_their_fields(rig, microphone, spoken):
    monitor = rig.spawn(
        *("kwsctl", "monitor", "--json", "--count", "1"),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    assert monitor.stderr.readline()
    client = rig.start()
    microphone.play(spoken)

    details = client.connection.recv_until_filtered(client.events, timeout=DEADLINE).body[2]
    assert DETAILS.items() <= {key: kind for key, (kind, _) in details.items()}.items()
    assert MONITOR.items() <= types(json.loads(monitor.stdout.readline())).items()
    status = rig.status()
    assert STATUS.items() <= types(status).items()
    assert dict.fromkeys(COUNTERS, int).items() <= types(status["counters"]).items()
