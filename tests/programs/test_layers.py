# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Files and folders depend one way, as docs/architecture.md says."""

import ast
import graphlib
import re
from collections import defaultdict

import pytest
from support import ROOT

SOURCES = [
    path
    for path in ROOT.glob("[a-z]*/")
    if path.name not in ("build", "tests", "debian") and not path.is_symlink()
    for path in path.rglob("*.[ch]")
]
LISTED = re.search(r"foreach stage : (\[.*?\])", (ROOT / "lib/meson.build").read_text(), re.S)
STAGES = [f"lib/{stage}" for stage in ast.literal_eval(LISTED[1])]


def folder_of(path):
    folders = path.resolve().relative_to(ROOT).parts[:-1]
    return inner if (inner := "/".join(folders[:3])) in STAGES else "/".join(folders[:2])


def included_by(source):
    places = (source.parent, *(ROOT / name for name in ("lib", "lib/include", "tools", "")))
    places += (ROOT / "daemon/kwsd",) * source.is_relative_to(ROOT / "daemon/kwsd")
    for name in re.findall(r'(?m)^#\s*include "(.+)"', source.read_text()):
        yield from [(place / name).resolve() for place in places if (place / name).exists()][:1]


@pytest.fixture(scope="module")
def uses():
    """For each folder, the other folders whose headers it includes."""
    found = defaultdict(set)
    for source in SOURCES:
        found[folder_of(source)] |= {*map(folder_of, included_by(source))} - {folder_of(source)}
    assert "lib/scorer" in found["lib/detector"]
    return found


def test_no_files_include_each_other():
    """A source and its header count as one. driver/lint checks the module's calls instead."""
    found = defaultdict(set)
    for source in SOURCES:
        if not source.is_relative_to(ROOT / "driver"):
            own = source.with_suffix("")
            found[own] |= {header.with_suffix("") for header in included_by(source)} - {own}
    assert ROOT / "daemon/kwsd/source/pcm" in found[ROOT / "daemon/kwsd/source/capture"]
    graphlib.TopologicalSorter(found).prepare()


def test_no_folders_include_each_other(uses):
    graphlib.TopologicalSorter(uses).prepare()


def test_a_folder_of_libkws_uses_only_those_before_it(uses):
    below = {"driver/apu", "uapi", "lib/include"}
    for stage in STAGES:
        assert uses[stage] <= below, stage
        below.add(stage)


def test_only_the_runtime_uses_the_detector(uses):
    users = {folder for folder, used in uses.items() if "lib/detector" in used}
    assert users == {"lib/runtime"}


def test_no_program_includes_the_insides_of_the_detector():
    """Not through another header either."""
    insides = ("lib/decoder", "lib/scorer", "lib/detector", "lib/confirmer/client")
    reached = {path for path in SOURCES if folder_of(path).startswith(("daemon/", "tools/"))}
    waiting = list(reached)
    while waiting:
        headers = set(included_by(waiting.pop())) - reached
        reached |= headers
        waiting += headers
    assert ROOT / "lib/keyword/verdict.h" in reached
    assert not [path for path in reached if str(path.relative_to(ROOT)).startswith(insides)]
