# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The command line behind train/run."""

import argparse
import hashlib
import os
import sys
from pathlib import Path

import numpy as np

from . import TrainingError, corpus, libkws, say
from .files import CACHE
from .phonemes import talk


def _model_path(text: str) -> Path:
    if not text.endswith(".tflite"):
        raise argparse.ArgumentTypeError(f"{text} does not end in .tflite")
    return Path(text)


def _effort(text: str) -> float:
    if not 0 < float(text) <= 100:
        raise argparse.ArgumentTypeError(f"{text} is not above 0 and at most 100")
    return float(text)


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text} is not a whole number")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    training = argparse.ArgumentParser(add_help=False)
    option = training.add_argument
    option("-o", "--output", type=_model_path, required=True, help="the .tflite file to write")
    option("--effort", type=_effort, default=1.0, help="scales the time spent (default: 1)")
    option("--seed", type=_whole, default=1, help="of every random choice (default: 1)")
    option("--work", type=Path, default=CACHE, help=f"for checkpoints (default: {CACHE})")

    parser = argparse.ArgumentParser(prog="train/run", epilog="See docs/training.md.")
    add = parser.add_subparsers(dest="command", required=True).add_parser
    keywords = add("keywords", parents=[training], help="train a model for your own words")
    keywords.add_argument(
        "recordings", type=Path, nargs="+", help="a folder with a folder for each word, or packs"
    )
    keywords.add_argument(
        "--data", type=Path, help="a data folder: talk and noise to stay quiet on"
    )
    commands = add("commands", parents=[training], help="train the built-in model")
    commands.add_argument("data", type=Path, help="a data folder")
    for words in (keywords, commands):
        words.add_argument("--corpora", type=Path, help="a folder with speech corpora: more talk")
    phonemes = add("phonemes", parents=[training], help="train the model for typed phrases")
    calibrate = add("calibrate", parents=[training], help="write a phoneme model's card again")
    for stage in (phonemes, calibrate):
        stage.add_argument("data", type=Path, help="a data folder")
        stage.add_argument("corpora", type=Path, help="a folder with speech corpora, as published")
    for model in (commands, phonemes):
        model.add_argument(
            "--start-from", type=_model_path, help="go on from this model (default: random weights)"
        )
    phonemes.add_argument("--steps", type=_whole, help="the length of this stage of training")
    sample = add("talk", help="write the sample of talk that taught words are tried on")
    sample.add_argument("corpora", type=Path, help="a folder with Kokoro's voices")
    sample.add_argument("-o", "--output", type=Path, required=True, help="the file to write")
    return parser


def _run_phonemes(args: argparse.Namespace) -> None:
    from .phonemes import recipe

    start, steps = getattr(args, "start_from", None), getattr(args, "steps", None)
    work = args.work / f"phonemes-{args.seed}-{args.effort:g}"
    job = recipe.Job(
        args.data, args.corpora, args.output, work, start, args.effort, args.seed, steps
    )
    (recipe.run if args.command == "phonemes" else recipe.calibrate)(job)


def _run(args: argparse.Namespace) -> None:
    # Faults that would otherwise show only after the training.
    libkws.library()
    args.output.parent.mkdir(parents=True, exist_ok=True)
    if args.output.is_dir() or not os.access(args.output.parent, os.W_OK):
        raise TrainingError(f"{args.output}: cannot be written")
    if args.command in ("phonemes", "calibrate"):
        _run_phonemes(args)
        return
    if args.command == "talk":
        talk.write_sample(args.corpora, args.output, np.random.default_rng(1))
        return
    from . import pipeline

    if args.command == "commands":
        recipe, audio = pipeline.commands_recipe(args.start_from), corpus.commands_corpus(args.data)
    else:
        recipe, audio = pipeline.KEYWORDS, corpus.keywords_corpus(args.recordings, args.data)
    if args.corpora:
        name = hashlib.sha256(os.fsencode(args.corpora.resolve())).hexdigest()[:16]
        corpus.add_corpora(audio, args.corpora, args.work / f"corpora-{name}")
    pipeline.run(audio, pipeline.Job(recipe, args.output, args.work, args.effort, args.seed))


def main() -> int:
    try:
        _run(_parser().parse_args())
    except (TrainingError, OSError) as error:
        for line in str(error).splitlines():
            say(f"train: {line}")
        return 1
    except KeyboardInterrupt:
        say("train: interrupted; the same command goes on from the last checkpoint")
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
