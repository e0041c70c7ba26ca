# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A machine without an APU: the unit, its sandbox and the bus policy."""

import json
import re

import pytest
from guest import NAME, OBJECT, WORDS, as_user, eventually
from manual import blocks
from support import ROOT

ACTIONS = [
    "Pause",
    "Resume",
    "Reload",
    "SetThreshold sd yes 0.5",
    "OpenAudio tu 0 0",
    "GetCounters",
    "AddKeyword s kitchen",
    "GetPhrases",
    "GetConfirmer",
    "GetSentences",
]
RECORD = "arecord --quiet --duration=1 -D default:CARD=Loopback /dev/null"
BUS = "org.freedesktop.DBus /org/freedesktop/DBus org.freedesktop.DBus"


@pytest.fixture(scope="module")
def guest(boot):
    with boot(None, prepare="rm /etc/modules-load.d/microphone.conf") as guest:
        # The microphone comes after the sandbox is made, as one on USB does.
        guest.wait_for(state="absent")
        guest.run("modprobe snd-aloop")
        yield guest


def test_speech_reaches_a_subscriber_from_the_cpu(guest):
    assert {(event.keyword, event.backend) for event in guest.hear()} == {(w, "cpu") for w in WORDS}
    assert guest.status()["backend_reason"]
    assert guest.unit("NRestarts") == "0"
    assert guest.out(f"stat -c %U /proc/{guest.unit('MainPID')}") == "kwsd"


def test_other_programs_can_record_meanwhile(guest):
    guest.wait_for_microphone()
    guest.run(RECORD)


def test_they_can_also_if_the_card_comes_while_kwsd_looks_for_one(guest):
    """alsa-lib reads a FIFO straight after it has listed the cards, which holds kwsd there."""
    guest.run("""
        systemctl stop kwsd; rmmod snd-aloop; mkfifo /run/gate; cp /etc/asound.conf /run/before
        echo 'cards.@hooks [ { func load; files [ "/run/gate" ] } ]' >>/etc/asound.conf
        systemctl start --no-block kwsd
        exec 3>/run/gate
        modprobe snd-aloop; udevadm settle
        cp /run/before /etc/asound.conf
    """)
    guest.wait_for_microphone()
    guest.run(RECORD)


def test_only_root_and_the_group_receive_keywords(guest):
    with guest.subscriber("outsider") as outsider, guest.subscriber("member") as member:
        guest.hear("root")
        guest.run("kwsctl pause; kwsctl resume")
        for subscriber in (outsider, member):
            subscriber.wait_for_state("paused")
        assert {event.keyword for event in member.events()} == set(WORDS)
        assert "Detected" not in outsider.text()
    assert "kwsd group" in guest.run(as_user("outsider", "kwsctl monitor"), status=1).err


@pytest.mark.parametrize("action", ACTIONS)
def test_only_the_group_acts(guest, action):
    call = f"busctl call {OBJECT} {action}"
    assert "Access denied" in guest.run(as_user("outsider", call), status=1).err
    guest.run(as_user("member", call) + "; kwsctl resume")


def test_anyone_reads_the_state(guest):
    status = json.loads(guest.out(as_user("outsider", "kwsctl status --json")))
    assert status["backend"] == "cpu"
    assert "counters" not in status
    assert "Detected" in guest.out(as_user("outsider", f"busctl introspect {OBJECT}"))


def test_a_members_phrase_is_hidden_from_others_and_ends_with_its_command(guest):
    with guest.subscriber("outsider") as outsider:
        pid = guest.out(as_user("member", "kwsctl wait 'open sesame' >/dev/null 2>&1 & echo $!"))
        eventually(lambda: "open sesame" in guest.status()["phrases"], "the phrase")
        guest.run("kwsctl reload; kwsctl pause; kwsctl resume")
        outsider.wait_for_state("paused")
        assert "Phrases" not in outsider.text()
        seen = outsider.text() + guest.out(as_user("outsider", "kwsctl status --json"))
    assert "sesame" not in seen + guest.out("journalctl -u kwsd")
    guest.run(f"kill {pid}")
    guest.wait_for(phrases={})


@pytest.mark.parametrize("user", ["outsider", "member"])
def test_nobody_else_speaks_for_the_service(guest, user):
    request = f"busctl call {BUS} RequestName su {NAME} 4"
    assert "Access denied" in guest.run(as_user(user, request), status=1).err

    # One rule covers a broadcast too, but the bus drops that without a line in its log.
    with guest.subscriber() as subscriber:
        victim = guest.out(f"busctl list --unique | awk '$2 == {subscriber.pid} {{ print $1 }}'")
        emit = f"busctl emit --destination={victim} /org/kwsd/Spotter1 {NAME} Detected s yes"
        guest.run(as_user(user, emit))
    uid = guest.out(f"id -u {user}")
    refusal = rf"Rejected send message.*type=\"signal\".*uid={uid} .*member=\"Detected\""
    eventually(lambda: re.search(refusal, guest.out("journalctl -u dbus")), "the bus's refusal")


@pytest.mark.parametrize("signal", ["KILL", "STOP"])
def test_a_killed_or_frozen_daemon_comes_back(guest, signal):
    pid = guest.unit("MainPID")
    guest.run(f"kill -{signal} {pid}")
    eventually(lambda: guest.unit("MainPID") not in ("0", pid), "a new process")
    assert guest.hear()


def test_a_pause_outlasts_a_crash(guest):
    pid = guest.unit("MainPID")
    guest.run(f"kwsctl pause; kill -KILL {pid}")
    eventually(lambda: guest.unit("MainPID") not in ("0", pid), "a new process")
    guest.wait_for(state="paused", warnings=[])
    guest.run("kwsctl resume")
    assert guest.hear()


def test_the_daemon_outlives_the_bus(guest):
    pid = guest.unit("MainPID")
    guest.run("systemctl restart dbus")
    assert guest.hear()
    assert guest.unit("MainPID") == pid


def test_a_reload_takes_a_good_file_and_refuses_a_bad_one(guest):
    pid = guest.unit("MainPID")
    guest.configure("[thresholds]\nyes = 0.25\n")
    guest.run("systemctl reload kwsd")
    guest.configure("treshold = 0.5\n")
    guest.run("systemctl reload kwsd", status=1)
    assert (guest.status()["thresholds"]["yes"], guest.unit("MainPID")) == (0.25, pid)
    eventually(lambda: "/etc/kwsd.conf:1" in guest.out("journalctl -u kwsd"), "the cause")
    guest.restart()


def test_the_sandbox_takes_a_users_model_from_outside_home(guest):
    folder = "/usr/local/share/kwsd/models"
    guest.run(f"""
        cd /home
        cp /usr/share/kwsd/models/wake-words.tflite mine.tflite
        sed s/jarvis/jeeves/ /usr/share/kwsd/models/wake-words.ini >mine.ini
        install -D -m 644 -t {folder} mine.tflite mine.ini
    """)
    guest.configure("model = /home/mine.tflite\n")
    guest.run("systemctl reload kwsd", status=1)
    eventually(lambda: "/home/mine.tflite: " in guest.out("journalctl -u kwsd"), "the cause")
    guest.configure(f"model = {folder}/mine.tflite\n")
    guest.run("systemctl reload kwsd")
    assert set(guest.status()["thresholds"]) == {"computer", "jeeves"}
    guest.restart()


def test_a_backend_that_cannot_be_had_says_why(firmware, guest):
    guest.configure("backend = apu\n")
    guest.run("systemctl restart kwsd", status=1)
    eventually(lambda: "no APU" in guest.run("kwsctl status", status=None).err, "the cause")
    guest.configure("")
    guest.wait_for_microphone()


def test_a_stopped_service_stays_stopped_whoever_calls(guest):
    ask = f"busctl --timeout=200 get-property {OBJECT} Backend"
    guest.run("systemctl stop kwsd")
    for command in (as_user("outsider", ask), ask):
        guest.run(command, status=1)
    assert guest.unit("ActiveState") == "inactive"

    guest.run("systemctl start kwsd")
    assert guest.out(as_user("outsider", ask)) == 's "cpu"'


def test_systemd_finds_no_fault_in_the_units(guest):
    report = guest.out("systemd-analyze security kwsd")
    assert float(re.search(r"Overall exposure level for kwsd.service: (\S+)", report)[1]) <= 1.5
    for scope in ("--system", "--user"):
        # --man=no: the guest has no man(1).
        verify = f"XDG_RUNTIME_DIR=/run systemd-analyze {scope} --man=no verify kwsd.service 2>&1"
        assert guest.out(verify) == ""


def test_the_user_unit_listens_on_a_session_bus(guest):
    uid = guest.out("id -u member")
    guest.run(f"usermod -aG audio member; systemctl stop kwsd; systemctl start user@{uid}")
    session = as_user("member", f"env XDG_RUNTIME_DIR=/run/user/{uid}")
    assert guest.run(f"{session} systemctl --user is-enabled kwsd", status=1).out == "disabled\n"

    guest.run(f"{session} systemctl --user start kwsd; {session} systemctl --user reload kwsd")
    guest.run(f"{session} kwsctl monitor --bus user --count 1 >/run/heard &")
    eventually(lambda: guest.speak() or guest.out("cat /run/heard"), "the keyword")
    assert guest.out("cat /run/heard").split()[2] in WORDS

    (unit,) = [text for text in blocks(ROOT / "docs/desktop.md", "systemd") if "kwsctl on" in text]
    guest.configure(unit, "/etc/systemd/user/kwsd-action.service")
    guest.run(f"{session} systemctl --user start kwsd-action")
    eventually(lambda: "Added: " in guest.out(f"{session} kwsctl status"), "the action's phrase")
    guest.run(f"systemctl stop user@{uid}; systemctl start kwsd")
