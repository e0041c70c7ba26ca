# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Print the table of docs/comparison.md, and those of typed phrases in docs/accuracy.md."""

import argparse
import time
from pathlib import Path

import engines
import tables
from cache import say
from material import PARTS, Material

TABLES = ("words", "drawn", "delay", "peers")


def main():
    parser = argparse.ArgumentParser(prog="tests/compare/run", description=__doc__)
    parser.add_argument("data", type=Path, help="a data folder; see docs/comparison.md")
    parser.add_argument("--scorer", type=Path, help="default: DATA/../eval/streams.py")
    parser.add_argument(
        "--part", choices=PARTS, default="test", help="choose settings on 'validation' only"
    )
    parser.add_argument("--table", choices=TABLES, action="append", help="default: all")
    parser.add_argument("--confirmer", type=Path, help="default: download whisper-tiny")
    arguments = parser.parse_args()
    scorer = arguments.scorer or arguments.data / "../eval/streams.py"
    try:
        material = Material(arguments.data, scorer, arguments.part)
    except FileNotFoundError as error:
        parser.error(f"{error.filename}: no such file")

    whisper = arguments.confirmer or engines.download_whisper()
    alone = engines.typed("kwsd, typed, alone", "none")
    confirmed = engines.typed("kwsd, typed, confirmed", whisper)
    wanted = arguments.table or TABLES
    print(
        f"{material.talk.minutes / 60:.2f} hours of {arguments.part} talk; {engines.cpu_model()}\n"
    )
    if "words" in wanted:
        tables.print_words(material, alone, confirmed)
    if "drawn" in wanted:
        tables.print_drawn(material.talk, confirmed)
    if "delay" in wanted:
        tables.print_delays(material.takes["Picovoice"], whisper)
    if "peers" in wanted:
        trained = engines.shipped("wake-words", ("computer", "jarvis"))
        tables.print_comparison(material, [confirmed, alone, trained, *engines.all_peers()])
    say(f"{time.process_time() + engines.children_seconds():.0f} s of CPU in all")


if __name__ == "__main__":
    main()
