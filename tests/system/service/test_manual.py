# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Each command that the manual gives to root, as it is written and in the order of its page."""

import numpy as np
import pytest
import soundfile
from daemon.clips import sentence
from guest import WORDS, eventually
from kernels import output
from manual import IN_A_GUEST, PAGES, blocks, commands
from support import BUILD, RATE, ROOT, speech

APPLIANCE = ROOT / "docs/appliance.md"
# The reader's clone, account and trained model, and a yes to apt's question.
READER = """
    mkdir -p /clone/build; ln -s /packages /clone/build/deb
    for kind in tflite ini; do cp /usr/share/kwsd/models/commands.$kind /clone/mine.$kind; done
    useradd alice
    echo 'APT::Get::Assume-Yes "true"; APT::Install-Recommends "false";' >/etc/apt/apt.conf.d/yes
"""


@pytest.fixture(scope="module")
def guest(boot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    output("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder / "staged")
    said = np.concatenate([sentence("hey oven"), sentence("stop timer"), speech(WORDS[0], gap=1)])
    soundfile.write(folder / "phrases.wav", said, RATE)
    files = {
        "/phrases.wav": folder / "phrases.wav",
        "/staged": folder / "staged/usr/local",
        "/finish-install": ROOT / "systemd/finish-install",
    }
    with boot(None, files=files) as guest:
        guest.run(READER)
        yield guest


def speak_until(guest, condition):
    guest.wait_for_microphone()
    eventually(lambda: guest.speak("/phrases.wav") or guest.succeeds(condition), condition)


def install_from_source(guest):
    """The guest is too slow to build, so it gets the files that `make install` has laid out."""
    guest.purge()
    guest.run("cp -a /staged/. /usr/local")
    advice = guest.out("SUDO_USER=member /finish-install /usr/local /usr/local/share")
    for line in advice.splitlines():
        if line.startswith("    sudo "):
            guest.run(line.removeprefix("    sudo ").partition("    ")[0])
    assert {event.keyword for event in guest.hear()} == set(WORDS)


def type_in(guest, line):
    guest.configure(line.replace("sudo ", "exec ", 1), "/run/line")
    if line.startswith(("sudo kwsctl wait", "sudo kwsctl monitor")):
        pid = guest.out(": >/run/heard; bash /run/line >/run/heard 2>/dev/null & echo $!")
        speak_until(guest, "test -s /run/heard")
        guest.run(f"kill {pid}", status=None)
    else:
        guest.run("cd /clone; bash /run/line </dev/null")


def pages():
    """The last one leaves no package installed."""
    found = [page for page in PAGES if any(map(IN_A_GUEST.match, commands(page)))]
    return sorted(found, key=lambda page: "sudo make install" in commands(page))


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_commands(guest, page):
    guest.run("rm -rf /etc/kwsd")
    guest.restart("")
    if page == APPLIANCE:
        guest.run("mkdir -p /etc/kwsd")
        guest.configure(blocks(page, "yaml")[0], "/etc/kwsd/oven.yaml")
        guest.configure(blocks(page, "bash")[0], "/usr/local/bin/oven")
        guest.configure(blocks(page, "ini")[0])
        (unit,) = [text for text in blocks(page, "systemd") if "kwsctl on" in text]
        guest.configure(unit, "/etc/systemd/system/oven-voice.service")

    for line in commands(page):
        if line == "sudo make install":
            install_from_source(guest)
        elif IN_A_GUEST.match(line):
            type_in(guest, line)

    if page == APPLIANCE:
        speak_until(guest, "journalctl -u oven-voice -o cat | grep -x 'Timer stopped'")
        guest.run("systemctl disable --now oven-voice")
    if "sudo userdel kwsd" in commands(page):
        assert guest.out("find /etc -iname '*kws*'") == ""
