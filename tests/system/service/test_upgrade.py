# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""An unattended upgrade from the packages of release 1.0, with a user's settings and model."""

import shutil
import subprocess
from pathlib import Path

import pytest
from guest import WORDS, run_in_root
from kernels import output
from support import BUILD, ROOT

RELEASE = "1f9b2c10a3651d949043b2e31eeab7a69e9df098"
STORED = ROOT / "tests/programs/1.0"
# With no terminal, and no answer for any question of dpkg's.
INSTALL = "DEBIAN_FRONTEND=noninteractive apt-get -qq --no-install-recommends install </dev/null"
SETTINGS = "model = /etc/kwsd/mine.tflite\ngain = 1,5\n[thresholds]\nyes = 0.75\n"
MY_WORDS = [word.replace("off", "lamp") for word in WORDS]


@pytest.fixture(scope="module")
def old():
    git = ["git", "-c", f"safe.directory={ROOT}", "-C", ROOT, "cat-file", "-e", RELEASE]
    if not shutil.which("git") or subprocess.run(git, check=False).returncode:
        pytest.skip("this copy lacks the commit of release 1.0; 'git fetch --unshallow' gets it")
    return Path(output(Path(__file__).with_name("released-packages"), RELEASE))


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
