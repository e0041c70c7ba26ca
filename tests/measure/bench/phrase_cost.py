# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What typed phrases cost, against Porcupine on the same talk, and then the delay of sentences.

run-phrases runs this, since it needs the peers of tests/measure and the download.
"""

import argparse
import itertools
import tempfile
from pathlib import Path

import numpy as np
import peers
import sentence_delay
import soundfile
from confirmer_client import Confirmer
from figures import Figures
from kwsctl import Kwsctl, cpu_model, download_whisper
from speech import RATE, read_speech
from word_tables import run_peer

WORD = "computer"  # Porcupine has a model of it
VERBS = ("start", "stop", "open", "close", "check", "lock", "reset", "show", "raise", "lower")
THINGS = ("timer", "garage", "window", "heating", "camera")
THINGS += ("music", "curtains", "oven", "printer", "alarm")
HUNDRED = [" ".join(pair) for pair in itertools.product(VERBS, THINGS)]
ROUNDS = 3


def race(speech, ours, path, pieces=ROUNDS):
    """Seconds of CPU for an hour, in each round. Every round has its own part of the speech."""
    kwsctl = Kwsctl()
    times = {name: [] for name in ("porcupine", *ours)}
    for part in np.split(speech, pieces):
        soundfile.write(path, part, RATE)
        times["porcupine"].append(run_peer(peers.porcupine, part, [WORD]).seconds)
        for name, (confirmer, phrases) in ours.items():
            run = kwsctl.detect(path, *kwsctl.typed(phrases), confirmer=confirmer)
            times[name].append(run.seconds)
    hours = len(speech) / pieces / RATE / 3600
    return {name: np.array(rounds) / hours for name, rounds in times.items()}


def confirmer_peak_mb(speech, whisper):
    """After candidates of the greatest length."""
    with Confirmer(whisper) as confirmer:
        for phrase, sound in zip(HUNDRED[:5], np.split(speech[: 20 * RATE], 5), strict=True):
            confirmer.score(phrase, sound)
        status = Path(f"/proc/{confirmer.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def main():
    parser = argparse.ArgumentParser(prog="tests/measure/bench/run-phrases", description=__doc__)
    parser.add_argument("--minutes", type=int, default=60, help="of talk")
    speech = read_speech(parser.parse_args().minutes * 60 * RATE)
    figures, whisper = Figures(cpu=cpu_model()), download_whisper()
    ours = {"alone": ("none", [WORD]), "confirmed": (whisper, [WORD]), "many": ("none", HUNDRED)}
    with tempfile.TemporaryDirectory() as folder:
        times = race(speech, ours, Path(folder, "talk.wav"))
        hiss = np.random.default_rng(1).normal(0, 10, len(speech)).astype(np.int16)
        # The programs' start is much of what a quiet room costs, and a daemon has only one.
        for kind, pieces in (("quiet", ROUNDS), ("whole", 1)):
            quiet = race(hiss, {"confirmed": ours["confirmed"]}, Path(folder, "hiss.wav"), pieces)
            times |= {f"{kind}_{name}": rounds for name, rounds in quiet.items()}

    figures.heading(
        f"Typed phrases on {len(speech) // RATE // 60} minutes of talk: s of CPU an hour"
    )
    for name, title in (
        ("porcupine", f"Porcupine 1.9.5, '{WORD}'"),
        ("alone", "kwsctl detect, the same word, first stage alone"),
        ("confirmed", "The same with the confirmer, both processes"),
        ("many", "100 phrases, first stage alone"),
        ("quiet_porcupine", "Porcupine in a quiet room"),
        ("quiet_confirmed", "The word with the confirmer in a quiet room"),
    ):
        figures.spread(f"phrase_{name}_s", title, times[name])
    for name, peer, title, most in (
        ("alone", "porcupine", "Alone / Porcupine", 0.333),
        ("confirmed", "porcupine", "Confirmed / Porcupine", 0.3),
        ("quiet_confirmed", "quiet_porcupine", "The same in a quiet room", 0.05),
        ("whole_confirmed", "whole_porcupine", "The same with only one start", 0.05),
        ("many", "alone", "100 phrases / one", 2),
    ):
        ratio = np.median(times[name] / times[peer])
        figures.target(f"phrase_{name}_ratio", title, ratio, most=most)
    peak = confirmer_peak_mb(speech, whisper)
    figures.target("confirmer_peak_mb", "The confirmer's peak memory, MB", peak, most=70)
    sentence_delay.measure(figures, whisper)
    figures.finish()


if __name__ == "__main__":
    main()
