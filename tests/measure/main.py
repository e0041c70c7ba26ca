# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Print the tables of docs/accuracy.md and docs/comparison.md."""

import argparse
import math
import time
from pathlib import Path

import call_tables
import channel_tables
import language_tables
import markdown
import model_tables
import phrase_tables
import record_tables
import results
import sentence_tables
import soundfile
import taught_tables
import word_tables
from corpora import PARTS
from kwsctl import Kwsctl, children_seconds, cpu_model, download_whisper
from kwstrain import TrainingError, say
from kwstrain.libkws import BUILD
from material import Material

TABLES = {
    "words": word_tables.print_words,
    "drawn": phrase_tables.print_drawn,
    "delay": phrase_tables.print_delay,
    "false": phrase_tables.print_false,
    "bare": phrase_tables.print_bare,
    "near": phrase_tables.print_near,
    "unlisted": call_tables.print_unlisted,
    "cpu": phrase_tables.print_cpu,
    "languages": language_tables.print_languages,
    "calls": call_tables.print_calls,
    "taught": taught_tables.print_taught,
    "orders": sentence_tables.print_orders,
    "timers": sentence_tables.print_timers,
    "stream": model_tables.print_stream,
    "gate": model_tables.print_gate,
    "devices": model_tables.print_devices,
    "skipping": model_tables.print_skipping,
    "clips": model_tables.print_clips,
    "echo": channel_tables.print_echo,
    "arrays": channel_tables.print_arrays,
    "record": record_tables.print_record,
    "peers": word_tables.print_peers,
}
OTHER_METHOD = ("part", "talk", "takes", "household", "minutes", "model", "confirmer")


def parse_arguments():
    parser = argparse.ArgumentParser(prog="tests/measure/run", description=__doc__)
    option = parser.add_argument
    paths = {"type": Path, "nargs": "+", "action": "extend", "default": [], "metavar": "FOLDER"}
    option("data", type=Path, help="a data folder; see docs/accuracy.md")
    option("--table", choices=TABLES, action="append", help="may be repeated (default: all)")
    option("--part", choices=PARTS, default="test", help="choose settings on 'validation' only")
    option("--talk", **paths, help="speech corpora as published, in place of DATA's talk")
    option("--takes", **paths, help="each with a folder for each word, in place of DATA's takes")
    option("--music", **paths, help="of audio files, for the tables 'false' and 'record'")
    option("--household", **paths, help="of audio files, in place of DATA's household sounds")
    option("--languages", **paths, help="of speech, each named by its language's code")
    option("--minutes", type=int, default=math.inf, help="hear only so much of each recording")
    option("--build", type=Path, default=BUILD, metavar="DIR", help="the build to measure")
    option("--model", type=Path, metavar="FILE", help="another phoneme model")
    option("--confirmer", metavar="DIR|none", help="default: download whisper-tiny")
    option("--save", action="store_true", help="write the tables to results.json and the manual")
    arguments = parser.parse_args()
    changed = [
        name for name in OTHER_METHOD if getattr(arguments, name) != parser.get_default(name)
    ]
    if arguments.save and changed:
        parser.error(f"--{changed[0]} gives other figures than the manual's, so --save is refused")
    if arguments.save and not (arguments.music and arguments.languages):
        parser.error("--save needs --music and --languages, or the manual would lose rows")
    if arguments.minutes < 1:
        parser.error("--minutes must be 1 or more")
    return arguments


def main():
    arguments = parse_arguments()
    kinds = ("talk", "music", "household", "languages")
    given = {kind: getattr(arguments, kind) for kind in kinds}
    material = Material(arguments.data, arguments.part, given, arguments.takes, arguments.minutes)
    kwsctl = Kwsctl(arguments.build, arguments.model, arguments.confirmer or download_whisper())
    say(f"The {arguments.part} part, on {cpu_model()}")
    for name in arguments.table or TABLES:
        before = time.process_time() + children_seconds()
        markdown.printed.clear()
        TABLES[name](material, kwsctl)
        if arguments.save:
            results.save({name: markdown.printed})
        say(f"Table {name}: {time.process_time() + children_seconds() - before:.0f} s of CPU")


if __name__ == "__main__":
    try:
        main()
    except (TrainingError, OSError, soundfile.LibsndfileError) as error:
        raise SystemExit(f"measure: {error}") from None
