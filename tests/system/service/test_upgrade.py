# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""An unattended upgrade from the packages of each release, with a user's settings and models."""

import shutil
import subprocess
from pathlib import Path

import pytest
import soundfile
from confirming import small
from daemon.clips import sentence
from guest import WORDS, eventually, run_in_root
from kernels import output
from support import BUILD, RATE, ROOT

RELEASES = {
    "1.0": "1f9b2c10a3651d949043b2e31eeab7a69e9df098",
    "1.1": "f9f70c25fb62f5abc6850d93effd698e0b815734",
}
STORED = ROOT / "tests/programs/1.0"
# With no terminal, and no answer for any question of dpkg's.
INSTALL = "DEBIAN_FRONTEND=noninteractive apt-get -qq --no-install-recommends install </dev/null"
SETTINGS = "model = /etc/kwsd/mine.tflite\ngain = 1,5\n[thresholds]\nyes = 0.75\n"
MY_WORDS = [word.replace("off", "lamp") for word in WORDS]
PHRASES = """
model = /opt/stored/manifest-2.json, wake-words
keywords = hey oven, stop timer, the, mycroft=M AY K R AO F T
confirmer = /opt/whisper
[thresholds]
stop timer = 0.45
jarvis = 0.9
"""


def packages_of(release):
    commit = RELEASES[release]
    git = ["git", "-c", f"safe.directory={ROOT}", "-C", ROOT, "cat-file", "-e", commit]
    if not shutil.which("git") or subprocess.run(git, check=False).returncode:
        pytest.skip(f"this copy lacks the commit of {release}; 'git fetch --unshallow' gets it")
    return Path(output(Path(__file__).with_name("released-packages"), commit))


@pytest.fixture(scope="module")
def old():
    return packages_of("1.0")


@pytest.fixture(scope="module")
def version():
    return output(BUILD / "kwsctl", "--version").split()[1]


def test_the_service_goes_on_with_the_same_settings_and_model(old, boot, version):
    card = (STORED / "commands.ini").read_bytes().replace(b" off,", b" lamp,")
    files = {
        "/old": old,
        "/etc/kwsd/mine.tflite": STORED / "commands.tflite",
        "/etc/kwsd/mine.ini": card,
    }
    with boot(None, files=files) as guest:
        guest.run("dpkg --purge kwsd kwsd-wyoming; dpkg --install /old/kwsd_*.deb")
        guest.run("usermod -aG kwsd member")
        edited = guest.out("cat /etc/kwsd.conf") + "\n" + SETTINGS
        guest.restart(edited)
        before, first_process = guest.status(), guest.unit("MainPID")
        assert guest.out("kwsd --version") == "kwsd 1.0.0"

        guest.run(f"{INSTALL} /packages/kwsd_*.deb")
        assert guest.out("kwsd --version") == f"kwsd {version}"
        assert guest.unit("MainPID") not in ("0", first_process)
        assert (guest.unit("UnitFileState"), guest.unit("NRestarts")) == ("enabled", "0")
        assert guest.run("cat /etc/kwsd.conf").out == edited
        after = guest.status()
        for key in ("model", "keywords", "thresholds"):
            assert after[key] == before[key]
        assert {event.keyword for event in guest.hear(words=MY_WORDS)} == set(MY_WORDS)

        guest.run("kwsctl pause; test -e /var/lib/kwsd/paused; dpkg --purge kwsd")
        assert guest.out("find /etc -name 'kwsd.conf*'") == ""


def test_phrases_thresholds_and_a_pause_of_1_1_are_kept(boot, version, tmp_path):
    soundfile.write(tmp_path / "oven.wav", sentence("hey oven"), RATE)
    files = {
        "/old": packages_of("1.1"),
        "/opt/stored": ROOT / "tests/programs/1.1",
        "/opt/whisper": small.write(tmp_path / "whisper"),
        "/oven.wav": tmp_path / "oven.wav",
    }
    with boot(None, files=files) as guest:
        guest.run("dpkg --purge kwsd kwsd-wyoming kwsd-confirmer; dpkg --install /old/kwsd*.deb")
        edited = guest.out("cat /etc/kwsd.conf") + PHRASES
        guest.restart(edited)
        guest.run("kwsctl pause")
        before = guest.status()
        assert guest.out("kwsd --version") == "kwsd 1.1.0"

        guest.run(f"{INSTALL} /packages/kwsd*.deb")
        assert guest.out("kwsd --version") == f"kwsd {version}"
        assert guest.run("cat /etc/kwsd.conf").out == edited
        after = guest.status()
        assert after["state"] == "paused"
        assert after["models"] == before["models"]
        assert list(after["phrases"]) == list(before["phrases"])
        assert set(before["keywords"]) - set(after["keywords"]) == {"the"}
        for keyword in ("hey oven", "stop timer", "jarvis", "höher pfeifen"):
            assert after["thresholds"][keyword] == before["thresholds"][keyword]
        assert after["thresholds"]["the"] == 1
        assert any("too short" in warning for warning in after["warnings"])

        guest.run("kwsctl resume; systemctl restart kwsd-wyoming")
        guest.wait_for(confirmer="ready")
        # This confirmer's weights are random.
        guest.restart(edited.replace("/opt/whisper", "none"))
        guest.wait_for_microphone()
        with guest.subscriber("root") as subscriber:
            eventually(lambda: guest.speak("/oven.wav") or "hey oven" in subscriber.text(), "it")


def test_the_module_is_rebuilt_and_an_old_program_runs(old, image, root, kernel, version):
    """The guests' image has been made by now, so the root may change."""
    shutil.copytree(old, root / "old")
    shown = run_in_root(
        root,
        f"""
        {INSTALL} --allow-downgrades /old/retrosoc-apu-dkms*.deb >&2
        {INSTALL} /packages/retrosoc-apu-dkms*.deb >&2
        dkms status
        cd /old; for package in *.deb; do dpkg-deb --extract $package .; done
        cc -o embed usr/share/doc/kwsd/examples/embed.c -Iusr/include usr/lib/*/libkws.so
        ./embed </speech.raw
        """,
    )
    module, *heard = shown.splitlines()
    assert module == f"retrosoc-apu/{version}, {kernel.release}, x86_64: installed"
    assert [line.split()[0] for line in heard] == WORDS
