# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Installing, upgrading and removing on a running system."""

import os
import re

import pytest
from confirming import small
from guest import NAME, RECORDING, WORDS, as_user, eventually
from kernels import output
from serving.rig import event, stream
from support import BUILD, ROOT

EVERYTHING = (
    "kwsd kwsd-confirmer kwsd-wyoming libkws1 libkws-dev retrosoc-apu-dkms retrosoc-apu-firmware"
)
# Found by name, since what dpkg knows of it removes anyway.
TRACES = (
    "find /boot /etc /usr/bin /usr/include /usr/lib /usr/share /usr/src /var"
    " -name 'linux-headers-*' -prune -o"
    r" \( -iname '*kws*' -o -name '*retrosoc*' -o -name 'apuctl*' \) -print"
)


@pytest.fixture(scope="module")
def guest(boot, packages, tmp_path_factory):
    """It has a later version of the package, and what `make install` lays out."""
    folder = tmp_path_factory.mktemp("installs")
    output("dpkg-deb", "--raw-extract", *packages.glob("kwsd_*.deb"), folder / "next")
    output("sed", "-i", "s/^Version: .*/&+next/", folder / "next/DEBIAN/control")
    output("dpkg-deb", "-Znone", "--build", folder / "next", folder / "next.deb")
    output("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder / "staged")

    files = {
        "/next.deb": folder / "next.deb",
        "/staged": folder / "staged/usr/local",
        "/opt/whisper": small.write(folder / "whisper"),
        "/request": stream(RECORDING.tobytes()) + event("ping") + b"the end\n",
        "/finish-install": ROOT / "systemd/finish-install",
    }
    with boot(None, files=files) as guest:
        yield guest


def purge(guest):
    guest.run(f"dpkg --purge {EVERYTHING}")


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
    client = "bash -c 'exec 3<>/dev/tcp/127.0.0.1/10400; cat /request >&3; cat <&3'"
    replies = guest.out(client)
    assert [name for name in re.findall(r'"name":"(.*?)"', replies) if name in WORDS] == WORDS
    assert '"pong"' in replies
    assert "Confirmer ready" in guest.out("systemctl show --property=StatusText kwsd-wyoming")

    niceness = "for pid in $(pidof kwsd-confirmer); do cut -d' ' -f19 /proc/$pid/stat; done"
    eventually(lambda: guest.out(niceness).split() == ["10", "10"], "both confirmers")


def test_the_service_finds_the_confirmers_model_where_root_downloads_it(guest):
    guest.restart("keywords = hey oven\n")
    guest.wait_for(confirmer="absent")
    guest.run("mkdir -p /usr/local/share/kwsd; ln -s /opt/whisper /usr/local/share/kwsd/confirmer")
    guest.wait_for(confirmer="ready")
    guest.run("rm /usr/local/share/kwsd/confirmer; rmdir /usr/local/share/kwsd")
    guest.restart()


def test_an_upgrade_keeps_an_edited_configuration(guest):
    guest.configure("[thresholds]\nyes = 0.25\n")
    before = guest.unit("MainPID")
    guest.run("dpkg --install /next.deb")
    assert guest.unit("MainPID") not in ("0", before)
    assert guest.status()["thresholds"]["yes"] == 0.25


def test_a_purge_leaves_nothing(guest):
    assert "/etc/kwsd.conf" in guest.out(TRACES).split()
    purge(guest)
    assert guest.out(TRACES) == ""
    assert not guest.succeeds("grep kwsd /etc/passwd /etc/group")
    assert not guest.succeeds("pidof kwsd")


def test_keywords_come_with_no_step_after_the_install(guest):
    purge(guest)
    guest.run("dpkg --install /packages/kwsd_*.deb")
    assert (guest.unit("ActiveState"), guest.unit("NRestarts")) == ("active", "0")
    assert {event.keyword for event in guest.hear("root")} == set(WORDS)

    assert "kwsd group" in guest.run(as_user("member", "kwsctl pause"), status=1).err
    guest.run("usermod -aG kwsd member")
    guest.run(as_user("member", "kwsctl pause"))
    guest.run(as_user("member", "kwsctl resume"))


def test_an_install_under_usr_local_works_by_its_own_advice(guest):
    purge(guest)
    guest.run("cp -a /staged/. /usr/local")
    advice = guest.out("SUDO_USER=member /finish-install /usr/local /usr/local/share")
    for line in advice.splitlines():
        if line.startswith("    sudo "):
            guest.run(line.removeprefix("    sudo ").partition("    ")[0])
    assert {event.keyword for event in guest.hear()} == set(WORDS)

    guest.run("systemctl disable --now kwsd")
    guest.run(f"rm /etc/dbus-1/system.d/{NAME}.conf /usr/local/etc/kwsd.conf; userdel kwsd")
    assert guest.out("find /etc -iname '*kws*'") == ""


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
