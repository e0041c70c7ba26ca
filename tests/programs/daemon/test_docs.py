# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The docs' links lead somewhere, and their shell commands work as they are written."""

import os
import re
import shutil
import signal
import subprocess

import numpy as np
import pytest
import soundfile
from manual import PAGES, plain_commands
from support import BUILD, RATE, ROOT, speech, to_s16

from .clips import clip, said, sentence, silence
from .waiting import DEADLINE, wait_for

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_every_make_target_exists():
    text = "".join(page.read_text() for page in PAGES)
    named = set(re.findall(r"(?m)(?:^|`|sudo |&& )make ([a-z][\w-]*)", text))
    assert "demo" in named
    assert named <= set(re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text()))


@pytest.fixture
def home(rig):
    """The files that the docs suppose a reader has."""
    (rig.folder / "examples").symlink_to(ROOT / "examples")
    for name in ("speech.wav", "recording.wav"):
        soundfile.write(rig.folder / name, to_s16(speech("stop")), RATE)
    for name in ("my", "mine"):
        for suffix in (".tflite", ".ini"):
            shutil.copy(ROOT / f"models/commands{suffix}", rig.folder / f"{name}{suffix}")
    rig.environment["DBUS_SYSTEM_BUS_ADDRESS"] = rig.address
    # The examples need Debian's Python, and its modules.
    rig.environment["PATH"] = f"{BUILD}:{os.defpath}"
    rig.environment["PKG_CONFIG_PATH"] = str(BUILD / "meson-uninstalled")
    rig.environment["LD_LIBRARY_PATH"] = str(BUILD / "lib")
    return rig.folder


def start(rig, line):
    """In a process group of its own, so that a pipeline ends as a whole."""
    shell = rig.spawn(
        *("bash", "-o", "pipefail", "-c", line),
        cwd=rig.folder,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )
    rig.callback(lambda: shell.poll() is None and os.killpg(shell.pid, signal.SIGKILL))
    return shell


def say_until_it_acts(rig, microphone, shell, phrase):
    def has_acted():
        if rig.client.call("GetPhrases")[0] and not rig.client.properties()["AudioReaders"]:
            microphone.play(np.concatenate([said(phrase), silence(0.3), sentence("thank you")]))
        return shell.poll() == 0 or any(log.read_text() for log in rig.folder.glob("*.log"))

    wait_for(has_acted, f"'{phrase}' to act")
    if shell.poll() is None:
        os.killpg(shell.pid, signal.SIGKILL)
    for log in rig.folder.glob("*.log"):
        log.unlink()


@pytest.mark.parametrize("page", filter(plain_commands, PAGES), ids=lambda page: page.name)
def test_commands(request, page, rig, home, microphone):
    if "kws_ref_model.tflite" in "".join(plain_commands(page)):
        shutil.copy(request.getfixturevalue("frozen_tflite"), home)
    for line in plain_commands(page):
        if line.startswith("arecord"):
            shell = start(rig, line)
            microphone.play(speech("stop", gap=3))
            assert b"stop" in shell.stdout.readline()
            continue
        if line.startswith("apuctl"):
            # tests/system/vm has an APU. Here a command that is understood says that there is none.
            assert start(rig, line).wait(DEADLINE) == 1, line
            continue
        if line.startswith("kwsd "):
            daemon = start(rig, line)
            wait_for(rig.client.sees_daemon, line)
            os.killpg(daemon.pid, signal.SIGTERM)
            wait_for(lambda: not rig.client.sees_daemon())
            continue
        if re.match(r"kwsctl (wait|on|record|monitor|threshold|reload)\b|examples/", line):
            assert rig.client.sees_daemon() or rig.start()
        if verb := re.match(r'(kwsctl wait|kwsctl on|kwsctl record|examples/) ?.*?"(.*?)"', line):
            say_until_it_acts(rig, microphone, start(rig, line), verb[2])
            continue
        shell = start(rig, line)
        if line.startswith("examples/utterance.py"):
            saved, word = home / line.split()[-1], clip(line.split()[1])
            wait_for(lambda s=saved, w=word: microphone.play(w) < 0 or s.exists(), line)
            continue
        if "monitor" in line:
            wait_for(lambda s=shell: microphone.play(clip("stop")) < 0 or s.poll() is not None)
        shown = shell.communicate(timeout=DEADLINE)[0]
        assert shell.returncode == 0, line
        assert b"stop" in shown or not re.search(r"detect|monitor|\./embed", line), line
