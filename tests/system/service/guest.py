# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What a user of the service does, inside a guest."""

import contextlib
import itertools
import json
import re
import shlex
import subprocess
from typing import NamedTuple

import soundfile
from machine import wait_until
from support import RATE, speech, to_s16

NAME = "org.kwsd.Spotter1"
OBJECT = f"{NAME} /org/kwsd/Spotter1 {NAME}"
# Both models hear these from espeak-ng.
WORDS = ["left", "off", "right"]
PACKAGES = (
    "kwsd kwsd-confirmer kwsd-wyoming libkws1 libkws-dev retrosoc-apu-dkms retrosoc-apu-firmware"
)
RECORDING = to_s16(speech(*WORDS))


class Event(NamedTuple):
    keyword: str
    confidence: float
    sample: int
    backend: str


def write_speech(root):
    soundfile.write(root / "speech.wav", RECORDING, RATE)
    (root / "speech.raw").write_bytes(RECORDING.tobytes())


def run_in_root(root, script):
    """In a chroot, at the host's speed. Returns what it printed."""
    isolated = ["unshare", "--mount", "--pid", "--fork", f"--root={root}", "--mount-proc"]
    environment = {"PATH": "/usr/sbin:/usr/bin"}
    return subprocess.check_output([*isolated, "sh", "-ec", script], env=environment, text=True)


def eventually(condition, what):
    """Leaves the guest's one slow CPU some time between looks."""
    return wait_until(condition, what, 150, interval=0.3)


def as_user(user, command):
    return f"setpriv --reuid={user} --regid={user} --init-groups {command}"


class Subscriber:
    """GLib's gdbus, which shares no code with kwsd and does not mind being refused."""

    numbers = itertools.count()

    def __init__(self, guest, user):
        self.guest = guest
        self.log = f"/run/subscriber-{next(self.numbers)}"
        monitor = as_user(user, f"gdbus monitor --system --dest {NAME}")
        self.pid = guest.out(f": >{self.log}; {monitor} >{self.log} 2>&1 & echo $!")
        eventually(lambda: "is owned by" in self.text(), "the subscription")

    def text(self):
        return self.guest.out(f"cat {self.log}")

    def events(self):
        signal = r"Detected \('(\w+)', (\S+), .*'sample': <uint64 (\d+)>.*'backend': <'(\S+)'>"
        return [
            Event(keyword, float(confidence), int(sample), backend)
            for keyword, confidence, sample, backend in re.findall(signal, self.text())
        ]

    def wait_for_state(self, state):
        """Signals keep their order, so by then every earlier event has arrived too."""
        eventually(lambda: f"'State': <'{state}'>" in self.text(), f"news of the state {state}")


class Guest:
    def __init__(self, machine):
        self.run = machine.run
        self.control = machine.control

    def out(self, script):
        return self.run(script).out.strip()

    def succeeds(self, script):
        return self.run(script, status=None).status == 0

    def wait_for_boot(self):
        def state():
            self.run("until test -S /run/systemd/private; do sleep 1; done")
            return self.run("systemctl is-system-running --wait", status=None).out.strip()

        eventually(lambda: state() in ("running", "degraded"), "the end of the boot")
        assert self.out("systemctl --failed --no-legend") == ""

    def unit(self, name):
        return self.out(f"systemctl show --value --property={name} kwsd")

    def status(self):
        """`kwsctl status`; empty if the service is not running."""
        return json.loads(self.run("kwsctl status --json", status=None).out or "{}")

    def counter(self, name):
        return self.status()["counters"][name]

    def wait_for(self, **expected):
        try:
            eventually(lambda: expected.items() <= self.status().items(), expected)
        except AssertionError as error:
            error.add_note(f"{self.status()}\n{self.out('journalctl -n 40')}")
            raise

    def wait_for_microphone(self):
        """The loopback card gives zeros while nothing plays, which kwsd reports as silent."""
        eventually(lambda: self.status().get("state") in ("listening", "silent"), "the microphone")

    def configure(self, settings, path="/etc/kwsd.conf"):
        self.run(f"printf %s {shlex.quote(settings)} >{path}")

    def restart(self, settings=""):
        """Afresh: a pause would outlast the restart."""
        self.configure(settings)
        self.run("rm -f /var/lib/kwsd/paused; systemctl restart kwsd")

    def purge(self):
        self.run(f"dpkg --purge {PACKAGES}")

    @contextlib.contextmanager
    def subscriber(self, user="member"):
        subscriber = Subscriber(self, user)
        try:
            yield subscriber
        finally:
            self.run(f"kill {subscriber.pid}", status=None)

    def speak(self, path="/speech.wav"):
        self.run(f"aplay --quiet --buffer-time=2000000 -D plughw:Loopback,1 {path}")

    def hear(self, user="member", words=WORDS):
        """Speaks into the microphone, and returns the events once a subscriber has every word.

        A busy host starves the guest, which then loses audio, so it may take several tries.
        """
        self.wait_for_microphone()
        with self.subscriber(user) as subscriber:

            def heard_all():
                self.speak()
                return {event.keyword for event in subscriber.events()} >= set(words)

            eventually(heard_all, words)
            return subscriber.events()
