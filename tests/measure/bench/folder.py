# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""`kwsctl detect` on a folder, with one core and with two. The machine must be idle."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from figures import Figures
from speech import RATE, ROOT, read_speech

RECORDINGS, MINUTES, ROUNDS = 24, 5, 5
PHRASES = ("computer", "of course", "a little while", "turn on the lights")


def search(folder, jobs):
    """The seconds that pass, and the events."""
    flags = ["--json", "--confirmer=none", f"--jobs={jobs}", *(f"--keyword={p}" for p in PHRASES)]
    before = time.monotonic()
    events = subprocess.check_output([ROOT / "build/kwsctl", "detect", *flags, folder])
    return time.monotonic() - before, events


def main():
    if len(os.sched_getaffinity(0)) < 2:
        print("A folder is not timed, since there is only one core.")
        return
    figures = Figures(load=round(os.getloadavg()[0], 1))
    figures.heading(f"A folder of {RECORDINGS} recordings of {MINUTES} minutes: seconds that pass")
    with tempfile.TemporaryDirectory() as folder:
        speech = read_speech(RECORDINGS * MINUTES * 60 * RATE)
        for n, part in enumerate(np.split(speech, RECORDINGS)):
            soundfile.write(Path(folder, f"{n:02}.wav"), part, RATE)
        seconds, events = zip(*(search(folder, jobs) for jobs in (1, 2) * ROUNDS), strict=True)
    if len(set(events)) > 1:
        raise SystemExit("The events depend on the number of cores.")
    one = figures.spread("one_core_s", "One core", seconds[::2])
    two = figures.spread("two_cores_s", "Two cores, with the same events", seconds[1::2])
    figures.target("two_cores_share", "Two cores / one", two / one, most=0.55)
    figures.finish()


if __name__ == "__main__":
    main()
