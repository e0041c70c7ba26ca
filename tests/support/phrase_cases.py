# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Scores the reference cases of typed phrases, each a folder with recordings and their truth."""

import csv
from typing import NamedTuple

import pytest
from support import ROOT, json_lines

CASES = ROOT.parent / "shared/cases/phrases"
LATEST = 1.2  # seconds after its clip, at which an event still counts

needs_cases = pytest.mark.skipif(not CASES.is_dir(), reason="needs the reference data in ../shared")


class Outcome(NamedTuple):
    heard: int
    wrong: int


def score_case(case, stem, confirmer="none"):
    folder, name = CASES / case, f"{stem}.flac"
    lines = (folder / "expected.tsv").read_text().splitlines()
    rows = [row[1:] for row in csv.reader(lines, delimiter="\t") if row[0] == name]
    flags = [flag for phrase in rows[0][0].split(",") for flag in ("--keyword", phrase)]
    events = json_lines("detect", "--confirmer", confirmer, *flags, folder / name)
    heard = sum(
        any(e["keyword"] == word and 0 <= e["time"] - start <= end - start + LATEST for e in events)
        for start, end, word in ((float(start), float(end), word) for _, start, end, word in rows)
    )
    return Outcome(heard, len(events) - heard)


def assert_heard_like_control(case, stem, lost, confirmer="none"):
    control, outcome = (score_case(case, each, confirmer) for each in ("control", stem))
    assert control.heard >= 8
    assert outcome.heard >= control.heard - lost, (control, outcome)
    assert outcome.wrong == 0
