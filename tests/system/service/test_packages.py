# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Installing and removing on a running system."""

import os
import re

import pytest
from confirming import small
from guest import RECORDING, WORDS, as_user, eventually
from kernels import output
from serving.rig import event, stream
from support import ROOT

# Found by name, since what dpkg knows of it removes anyway.
TRACES = (
    "find /boot /etc /usr/bin /usr/include /usr/lib /usr/share /usr/src /var"
    " -name 'linux-headers-*' -prune -o"
    r" \( -iname '*kws*' -o -name '*retrosoc*' -o -name 'apuctl*' \) -print"
)


@pytest.fixture(scope="module")
def guest(boot, tmp_path_factory):
    files = {
        # One level down, since the services' users may not enter pytest's own folder.
        "/opt/whisper": small.write(tmp_path_factory.mktemp("confirmer") / "whisper"),
        "/request": stream(RECORDING.tobytes()) + event("ping") + b"the end\n",
    }
    with boot(None, files=files) as guest:
        yield guest


def test_lintian_has_no_complaint(packages):
    output("lintian", "--allow-root", "--fail-on=error,warning", *packages.glob("*.deb"))


def test_dkms_builds_the_module(guest, kernel):
    assert guest.out("dkms status").endswith(f"{kernel.release}, x86_64: installed")
    guest.run("modprobe retrosoc_apu; rmmod retrosoc_apu")


def test_the_library_packages_build_a_program(root):
    build = "cc -o /tmp/embed /usr/share/doc/kwsd/examples/embed.c $(pkg-config --libs libkws)"
    heard = output("chroot", root, "sh", "-ec", f"{build}; /tmp/embed </speech.raw")
    assert [line.split()[0] for line in heard.splitlines()] == WORDS


def test_the_sandboxes_let_wyoming_serve_and_the_confirmer_run(guest):
    guest.restart("model = commands\nkeywords = hey oven\nconfirmer = /opt/whisper\n")
    guest.run("systemctl stop kwsd-wyoming.service")
    # The malformed last line makes the server close the connection.
    client = "timeout 150 bash -c 'exec 3<>/dev/tcp/127.0.0.1/10400; cat /request >&3; cat <&3'"
    replies = guest.out(client)
    assert [name for name in re.findall(r'"name":"(.*?)"', replies) if name in WORDS] == WORDS
    assert '"pong"' in replies
    assert "Confirmer ready" in guest.out("systemctl show --property=StatusText kwsd-wyoming")

    niceness = "for pid in $(pidof kwsd-confirmer); do cut -d' ' -f19 /proc/$pid/stat; done"
    eventually(lambda: guest.out(niceness).split() == ["10", "10"], "both confirmers")

    guest.run("systemctl reload kwsd-wyoming")
    eventually(lambda: "reloaded the" in guest.out("journalctl -u kwsd-wyoming"), "the reload")


def test_the_service_finds_the_confirmers_model_where_root_downloads_it(guest):
    guest.restart("keywords = hey oven\n")
    guest.wait_for(confirmer="absent")
    guest.run("mkdir -p /usr/local/share/kwsd; ln -s /opt/whisper /usr/local/share/kwsd/confirmer")
    guest.wait_for(confirmer="ready")
    guest.run("rm /usr/local/share/kwsd/confirmer; rmdir /usr/local/share/kwsd")
    guest.restart()


def test_a_purge_of_kwsd_leaves_wyoming_its_settings(guest):
    guest.configure("model = wake-words\n")
    guest.run("dpkg --purge kwsd")
    assert guest.out("cat /etc/kwsd.conf") == "model = wake-words"
    guest.run("dpkg --install /packages/kwsd_*.deb </dev/null")
    assert guest.status()["model"] == "wake-words"


def test_a_purge_leaves_nothing(guest):
    assert "/etc/kwsd.conf" in guest.out(TRACES).split()
    guest.purge()
    assert guest.out(TRACES) == ""
    assert not guest.succeeds("grep kwsd /etc/passwd /etc/group")
    assert not guest.succeeds("pidof kwsd")


def test_keywords_come_with_no_step_after_the_install(guest):
    guest.purge()
    guest.run("dpkg --install /packages/kwsd_*.deb")
    guest.run("cmp /etc/kwsd.conf /usr/share/kwsd/kwsd.conf")
    assert (guest.unit("ActiveState"), guest.unit("NRestarts")) == ("active", "0")
    assert {event.keyword for event in guest.hear("root")} == set(WORDS)

    assert "kwsd group" in guest.run(as_user("member", "kwsctl pause"), status=1).err
    guest.run("usermod -aG kwsd member")
    guest.run(as_user("member", "kwsctl pause"))
    guest.run(as_user("member", "kwsctl resume"))


def test_sudo_make_install_builds_as_the_owner_of_the_build(tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "build/build.ninja").touch()
    os.chown(tmp_path / "build", 1234, 1234)
    tmp_path.chmod(0o755)
    for tool in ("meson", "ninja"):
        (tmp_path / tool).write_text(f'#!/bin/sh\necho "{tool} $1 as $(id -u)"\n')
        (tmp_path / tool).chmod(0o755)
    make = ("make", "--silent", "--file", ROOT / "Makefile", "install")
    assert output(*make, cwd=tmp_path, env={"PATH": f".:{os.defpath}"}).splitlines() == [
        "meson configure as 1234",
        "ninja -C as 1234",
        "meson install as 0",
    ]
