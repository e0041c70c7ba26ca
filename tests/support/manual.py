# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The manual's pages and commands, and which test runs each command as it is written."""

import re

from support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")])

# test_install.py runs these.
IN_THE_BUILD = re.compile(r"(make|make demo|sudo make install|sudo ninja .*)$")
# tests/system/service/test_manual.py runs these, as root in a guest.
IN_A_GUEST = re.compile(r"sudo (?!make |ninja |kwsd-confirmer-download)")
# No test runs these as they are written: each takes minutes, a download or the reader's own data.
NOT_RUN = re.compile(
    r"make (test|deb|module|compare|bench)|sudo kwsd-confirmer-download|train/run "
    r"|(tests/measure/run|tools/scripts/cross-build|qemu-riscv64|meson setup|pip install|vela) "
    r"|(tosa-converter-for-tflite|model-converter) "
)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [re.sub(r"\s+# .*", "", line) for line in lines]


def plain_commands(page):
    """Those that are left, which daemon/test_docs.py runs."""
    others = (IN_THE_BUILD, IN_A_GUEST, NOT_RUN)
    return [line for line in commands(page) if not any(kind.match(line) for kind in others)]
