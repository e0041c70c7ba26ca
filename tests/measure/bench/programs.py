# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""`kwsctl detect` against PocketSphinx, in a quiet room, and on a tenth of the audio."""

import resource
import subprocess
from typing import NamedTuple

import numpy as np
import soundfile

RATE = 16000
WORDS = ("down", "go", "left", "no", "off", "on", "right", "stop", "up", "yes")
REPEATS = 2


class Usage(NamedTuple):
    seconds: float
    mebibytes: float


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(folder, *command):
    """Memory is from time(1), since a child of this process would begin with all of this one's."""
    report, before = folder / "memory", children_seconds()
    subprocess.run(["time", "-f%M", "-o", report, *command], stdout=subprocess.DEVNULL, check=True)
    return Usage(children_seconds() - before, int(report.read_text()) / 1024)


def compare(figures, kwsctl, speech, folder):
    hiss = np.random.default_rng(1).normal(0, 10, len(speech)).astype(np.int16)
    sounds = {"speech": speech, "tenth": speech[: len(speech) // 10], "quiet": hiss}
    for name, samples in sounds.items():
        soundfile.write(folder / f"{name}.wav", samples, RATE)
    keywords = folder / "keywords"
    keywords.write_text("".join(f"{word} /1/\n" for word in WORDS))
    usages = {name: [] for name in sounds}

    def run_ours():
        for name in list(sounds) * REPEATS:
            usages[name].append(measure(folder, kwsctl, "detect", folder / f"{name}.wav"))

    figures.heading(f"{len(speech) / RATE / 60:.0f} minutes of WAV: seconds of CPU")
    run_ours()
    options = ["-infile", folder / "speech.wav", "-kws", keywords, "-logfn", "/dev/null"]
    sphinx = measure(folder, "pocketsphinx_continuous", *options)
    run_ours()

    seconds = {name: [usage.seconds for usage in usages[name]] for name in sounds}
    memory = {name: max(usage.mebibytes for usage in usages[name]) for name in sounds}
    figures.row("pocketsphinx_s", "PocketSphinx's keyword search, speech", sphinx.seconds)
    ours = figures.spread("detect_s", "kwsctl detect, speech", seconds["speech"])
    figures.spread("detect_quiet_s", "kwsctl detect, a quiet room", seconds["quiet"])
    tenth = figures.spread(
        "detect_tenth_s", "kwsctl detect, a tenth of the speech", seconds["tenth"]
    )
    figures.target("pocketsphinx_speedup", "PocketSphinx / kwsctl", sphinx.seconds / ours, least=30)
    figures.row("tenfold_time", "All the speech / a tenth", ours / tenth)

    figures.heading("Peak resident memory, shared libraries included: MiB")
    figures.row("pocketsphinx_mib", "PocketSphinx", sphinx.mebibytes)
    figures.row("detect_mib", "kwsctl detect, speech", memory["speech"])
    figures.row("detect_tenth_mib", "kwsctl detect, a tenth of the speech", memory["tenth"])
