# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Keeps the latest figures in one file, and writes the manual's tables from it.

A table there follows a line such as <!-- results: words -->. A number after the name picks another
than the first of that measurement's tables.
"""

import json
import os
import re

from support import ROOT

RESULTS = ROOT / "tests/measure/results.json"
PAGES = [ROOT / "README.md"]
PAGES += [ROOT / f"docs/{name}.md" for name in ("accuracy", "comparison", "performance")]
MARKED_TABLE = re.compile(r"(?m)^(<!-- results: ([a-z]+) ?(\d*) -->\n)(?:\|.*\n)*")

TRAINED, PORCUPINE = "kwsd, the model `wake-words`, alone", "Porcupine 1.9.5"
CONDITIONS = ["Missed in noise", "In a room too", "Over a talker"]


def format_table(head, rows, text_columns=1):
    rule = ["---"] * text_columns + ["---:"] * (len(head) - text_columns)
    lines = ("|".join(f" {cell} " if cell else " " for cell in row) for row in (head, rule, *rows))
    return "".join(f"|{line}|\n" for line in lines)


def find_row(table, *start):
    """The other cells of the row that starts so. An empty first cell repeats the one above."""
    group = ""
    for first, *cells in table["rows"]:
        group = first or group
        row = [group, *cells]
        if tuple(row[: len(start)]) == start:
            return row[len(start) :]
    raise LookupError(f"no row {start} under {table['head']}")


def headline(results):
    engines = ["kwsd, typed, confirmed", "kwsd, typed, alone", TRAINED, PORCUPINE]
    (peers,) = results["peers"]
    rows = [[name, *find_row(peers, "computer, jarvis (Picovoice)", name)] for name in engines]
    head = ["Engine", *CONDITIONS, "False an hour, a word (events)", "Seconds of CPU an hour"]
    return {"head": head, "rows": rows}


def harder(results):
    (peers,), (words,), (models, _) = results["peers"], results["words"], results["stream"]
    mycroft, commands = "computer (Mycroft)", find_row(models, "`commands`")
    rows = [
        ["Typed and confirmed, six sets of recordings", *find_row(words, "Mean")[:4]],
        ['`wake-words`, another set of "computer"', *find_row(peers, mycroft, TRAINED)[:4]],
        ["Porcupine, that set", *find_row(peers, mycroft, PORCUPINE)[:4]],
        ["`commands`, all ten words together", *commands[1:4], commands[5]],
    ]
    return {"head": ["", *CONDITIONS, "False an hour (events)"], "rows": rows}


def read():
    return json.loads(RESULTS.read_text())


def filled(text, results):
    tables = results | {"headline": [headline(results)], "harder": [harder(results)]}

    def fill(match):
        mark, name, number = match.groups()
        return mark + format_table(**tables[name][int(number or 1) - 1])

    return MARKED_TABLE.sub(fill, text)


def save(measured):
    """The other measurements keep their tables."""
    results = read() | measured
    texts = {page: filled(page.read_text(), results) for page in PAGES}
    # A row a line, so that a change of figures reads as one of the tables does.
    spread = json.dumps(results, indent=1, ensure_ascii=False)
    texts[RESULTS] = re.sub(r'\[\s+(".*"(?:,\n +".*")*)\s+\]', join_lines, spread) + "\n"
    for path, text in texts.items():
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        draft.write_text(text)
        draft.replace(path)


def join_lines(match):
    return "[" + re.sub(r"\n +", " ", match[1]) + "]"


def report(name, value):
    """From a test, for tests/measure/bench/save. pytest may have begun the line with its dots."""
    print(f"\n{json.dumps({name: value})}")
