# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsd-confirmer's cost for a candidate, against the same score in PyTorch.

tests/measure/bench/run-confirmer runs this, since it needs PyTorch and the download.
"""

import statistics
import time
from pathlib import Path

import numpy as np
import reference
from confirmer_client import Confirmer
from figures import Figures
from support import to_s16, word

PHRASE = "hey oven"
REPEATS = 9
MOST_MEMORY = {"tiny": 70, "base": 115}  # MB


def timed(clock, action, *arguments):
    before = clock()
    action(*arguments)
    return (clock() - before) * 1000


def compare(figures, size):
    folder, samples = reference.download(size), np.pad(to_s16(word(PHRASE)), 3200)
    # Digital silence at the end would not be encoded.
    samples += np.random.default_rng(1).integers(-9, 10, len(samples), np.int16)
    peer, ours, theirs = reference.Reference(folder), [], []
    spellings, shortened, _ = reference.list_readings(PHRASE, ())
    with Confirmer(folder) as confirmer:
        process = Path("/proc", str(confirmer.process.pid))

        def clock():
            return int((process / "schedstat").read_text().split()[0]) / 1e9

        def run_peer(audio):
            heard = peer.hear(audio, repeat=False)
            peer.predict(spellings, heard)
            peer.predict(shortened[-1], heard)

        confirmer.score(PHRASE, samples)
        run_peer(samples)
        # New audio each time, since the confirmer keeps what it heard last.
        for skipped in range(1, 1 + REPEATS):
            ours.append(timed(clock, confirmer.score, PHRASE, samples[skipped:]))
            theirs.append(timed(time.process_time, run_peer, samples[skipped:]))
        peak = int((process / "status").read_text().partition("VmHWM:")[2].split()[0]) * 1.024e-3

    figures.heading(f"whisper-{size}, one candidate on one thread: ms of CPU")
    figures.spread(f"{size}_pytorch_ms", "transformers on PyTorch", theirs)
    figures.spread(f"{size}_ms", "kwsd-confirmer", ours)
    ratio = statistics.median(theirs) / statistics.median(ours)
    figures.row(f"{size}_speedup", "PyTorch / kwsd-confirmer", ratio)
    figures.target(f"{size}_peak_mb", "Peak resident memory, MB", peak, most=MOST_MEMORY[size])


if __name__ == "__main__":
    results = Figures()
    for name in ("tiny", "base"):
        compare(results, name)
    results.finish()
