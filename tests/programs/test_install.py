# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""`make install` into a folder, and what a user then does with the files."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile
from manual import IN_THE_BUILD, PAGES, commands
from support import RATE, ROOT, output, said, speech, to_s16

FILES = """
    bin/apuctl bin/kwsctl bin/kwsd
    bin/kwsd-confirmer bin/kwsd-confirmer-download bin/kwsd-wyoming
    lib/systemd/system/kwsd-wyoming.service lib/systemd/system/kwsd-wyoming.socket
    share/kwsd/avahi/kwsd-wyoming.service
    share/man/man8/kwsd-confirmer.8 share/man/man8/kwsd-wyoming.8
    include/kws.h
    {libdir}/libkws.a {libdir}/libkws.so {libdir}/libkws.so.1 {libdir}/pkgconfig/libkws.pc
    lib/systemd/system/kwsd.service lib/systemd/user/kwsd.service
    lib/sysusers.d/kwsd.conf
    lib/udev/rules.d/70-retrosoc-apu.rules
    share/bash-completion/completions/apuctl share/bash-completion/completions/kwsctl
    share/bash-completion/completions/kwsd
    share/dbus-1/interfaces/org.kwsd.Spotter1.xml
    share/dbus-1/system.d/org.kwsd.Spotter1.conf
    share/kwsd/models/commands.ini share/kwsd/models/commands.tflite
    share/kwsd/models/wake-words.ini share/kwsd/models/wake-words.tflite
    share/man/man1/apuctl.1 share/man/man1/kwsctl.1 share/man/man5/kwsd.conf.5
    share/man/man5/org.kwsd.Spotter1.5 share/man/man8/kwsd.8
    {sysconfdir}/kwsd.conf
"""


class Install:
    """Under the prefix that the build has already, since another would rebuild it."""

    def __init__(self, destdir):
        listed = json.loads(output("meson", "introspect", "--buildoptions", ROOT / "build"))
        self.options = {option["name"]: option["value"] for option in listed}
        self.destdir = destdir
        self.prefix = Path(self.options["prefix"])

    def shell(self, line):
        variables = {"PREFIX": self.prefix, "DESTDIR": self.destdir, "KWSD_DEMO_PAUSE": "0"}
        return output("sh", "-c", line.removeprefix("sudo "), cwd=ROOT, env=os.environ | variables)

    def path(self, name):
        return self.destdir / (self.prefix / name.format(**self.options)).relative_to("/")


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    made = Install(tmp_path_factory.mktemp("destdir"))
    made.shell("make install")
    return made


def test_every_file_is_in_its_place(install):
    assert [name for name in FILES.split() if not install.path(name).is_file()] == []


def test_the_bus_cannot_start_a_stopped_service(install):
    assert list(install.path("share/dbus-1").rglob("*.service")) == []


def test_nothing_lies_outside_the_prefix(install):
    places = [install.path(""), install.path("{sysconfdir}")]
    files = [path for path in install.destdir.rglob("*") if not path.is_dir()]
    assert [path for path in files if not any(map(path.is_relative_to, places))] == []


@pytest.mark.parametrize(("scope", "flags"), [("system", ""), ("user", " --bus user")])
def test_the_units_start_the_installed_daemon(install, scope, flags):
    unit = install.path(f"lib/systemd/{scope}/kwsd.service").read_text()
    assert f"ExecStart={install.prefix}/bin/kwsd{flags}" in unit.splitlines()


def test_installing_again_keeps_an_edited_configuration(install):
    install.path("{sysconfdir}/kwsd.conf").write_text("gain = 6\n")
    install.shell("make install")
    assert install.path("{sysconfdir}/kwsd.conf").read_text() == "gain = 6\n"


def test_the_manuals_commands_show_the_demo_install_and_uninstall(tmp_path):
    install = Install(tmp_path)
    lines = dict.fromkeys(line for page in PAGES for line in commands(page))
    shown = "".join(map(install.shell, filter(IN_THE_BUILD.match, lines)))

    (phrase,) = re.findall(r'the typed phrase "(.*?)"', shown)
    heard = re.findall(r"Detected: .* s +(.*?) +[\d.]+\n", shown)
    assert heard[0] == phrase
    assert len(heard) > 5
    left = [path for path in tmp_path.rglob("*") if not path.is_dir()]
    assert left == [install.path("{sysconfdir}/kwsd.conf")]


def test_the_installed_tool_hears_a_keyword(install, tmp_path):
    soundfile.write(tmp_path / "said.wav", speech("off"), RATE)
    heard = output(install.path("bin/kwsctl"), "detect", "--json", "said.wav", cwd=tmp_path)
    assert [json.loads(line)["keyword"] for line in heard.splitlines()] == ["off"]


def test_a_program_embeds_the_library_through_pkg_config(install, tmp_path):
    environment = os.environ | {
        "LD_LIBRARY_PATH": str(install.path("{libdir}")),
        "PKG_CONFIG_PATH": str(install.path("{libdir}/pkgconfig")),
    }
    moved = f"--define-variable=prefix={install.path('')}"
    flags = output("pkg-config", moved, "--cflags", "--libs", "libkws", env=environment).split()
    program = tmp_path / "embed"
    output("cc", "-Wall", "-Werror", "-o", program, ROOT / "docs/examples/embed.c", *flags)

    heard = output(program, input=to_s16(speech("left", "right")).tobytes(), env=environment)
    assert [line.split()[0] for line in heard.splitlines()] == ["left", "right"]
    samples = to_s16(np.pad(said("stop timer"), RATE))
    heard = output(program, "stop timer", input=samples.tobytes(), env=environment)
    assert heard.startswith("stop timer at ")
