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
from support import BUILD, RATE, ROOT, speech, to_s16

from .clips import clip, said, sentence, silence
from .waiting import DEADLINE, wait_for

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

# Commands that take root, a guest, a download or minutes; the file that runs them, and its text.
ELSEWHERE = {
    r"make demo$": (".ci/run", "make demo"),
    r"make test$": (".ci/run", "make test"),
    r"make deb\b": ("tests/service/run", "build-deb"),
    r"sudo apt install ": ("tests/service/set-up-guest", "install --no-install-recommends"),
    r"(make && sudo |sudo )?make( install)?\b": ("tests/integration/test_install.py", "install"),
    r"sudo (systemctl|usermod|kwsctl) ": ("tests/service/test_packages.py", "usermod -aG kwsd"),
    r"sudo (rm|userdel) ": ("tests/service/test_packages.py", "userdel kwsd"),
    r"sudo install ": ("tests/service/test_service.py", "install -D -m 644 -t"),
    r"sudo ninja ": ("tests/integration/test_install.py", "uninstall"),
    r"sudo kwsd-confirmer-download$": ("tests/integration/confirming/test_download.py", "download"),
    r"apuctl ": ("tests/vm/driver/test_jobs.py", "apuctl stress"),
    r"(scripts/cross-build|qemu-riscv64) ": ("tests/cross/run", "cross-build"),
    r"meson setup ": ("scripts/cross-build", "-Ddaemon=false -Dapuctl=false"),
    r"train/run ": ("tests/train/test_command.py", "keywords"),
    r"(pip install|vela) ": ("tests/interop/vela.py", "--accelerator-config"),
    r"tosa-converter-for-tflite |model-converter ": ("tests/interop/convert.py", "tosa-flatbuffer"),
    r"examples/utterance.py ": ("tests/integration/daemon/test_tools.py", "utterance.py"),
    r"examples/transcribe.sh ": ("tests/integration/daemon/test_verbs.py", "transcribe.sh"),
    r"kwsd ": ("tests/integration/daemon/test_promises.py", '"--model"'),
}


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def commands(page):
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text())
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return [re.sub(r"\s+# .*", "", line) for line in lines]


def runnable(page):
    return [line for line in commands(page) if not any(re.match(p, line) for p in ELSEWHERE)]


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


@pytest.mark.parametrize("pattern", ELSEWHERE)
def test_commands_that_are_left_to_other_suites_are_there(pattern):
    path, text = ELSEWHERE[pattern]
    assert text in (ROOT / path).read_text()
    assert any(re.match(pattern, line) for page in PAGES for line in commands(page))


@pytest.fixture
def home(rig):
    """The files that the docs suppose a reader has."""
    (rig.folder / "examples").symlink_to(ROOT / "examples")
    for name in ("speech.wav", "recording.wav"):
        soundfile.write(rig.folder / name, to_s16(speech("stop")), RATE)
    for name in ("my", "mine"):
        for suffix in (".tflite", ".ini"):
            shutil.copy(ROOT / f"models/commands{suffix}", rig.folder / f"{name}{suffix}")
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


@pytest.mark.parametrize("page", filter(runnable, PAGES), ids=lambda page: page.name)
def test_commands(request, page, rig, home, microphone):
    if "kws_ref_model.tflite" in "".join(runnable(page)):
        shutil.copy(request.getfixturevalue("frozen_tflite"), home)
    for line in runnable(page):
        if line.startswith("arecord"):
            shell = start(rig, line)
            microphone.play(speech("stop", gap=3))
            assert b"stop" in shell.stdout.readline()
            continue
        # The threshold is low, since the docs' phrases are short and the voice is synthetic.
        if re.match(r"kwsctl (wait|on|record|monitor|threshold|reload)\b", line):
            assert rig.client.sees_daemon() or rig.start(config="threshold = 0.3")
        if verb := re.match(r'kwsctl (wait|on|record) .*?"(.*?)"', line):
            say_until_it_acts(rig, microphone, start(rig, line), verb[2])
            continue
        shell = start(rig, line)
        if "monitor" in line:
            wait_for(lambda s=shell: microphone.play(clip("stop")) < 0 or s.poll() is not None)
        shown = shell.communicate(timeout=DEADLINE)[0]
        assert shell.returncode == 0, line
        assert b"stop" in shown or not re.search(r"detect|monitor|\./embed", line), line
