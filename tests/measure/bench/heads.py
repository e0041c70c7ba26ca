# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""openWakeWord's models in libkws against its three networks on LiteRT with XNNPACK."""

from pathlib import Path

import numpy as np
import pyopen_wakeword
from contenders import STEP, LiteRT, Model, without_operators
from networks import BATCH, ROUNDS, race

MODELS = Path(pyopen_wakeword.__file__).parent / "models"
FIRST, WIDE = "okay_nabu", "hey_mycroft"
FURTHER = 4
# A round has 4 s of audio, which is so many steps of libkws and of openWakeWord.
OUR_STEPS, THEIR_STEPS = 40, 50
INPUTS = {"melspectrogram": (1, 1760), "embedding_model": (1, 76, 32, 1), FIRST: (1, 16, 96)}


def compare(figures, library, speech):
    def load(name, count):
        """Each has weights of its own in memory, as different heads would."""
        return [Model(library, MODELS / f"{name}.tflite") for _ in range(count)]

    speech = speech[: (ROUNDS + 1) * OUR_STEPS * STEP]
    first, *narrow = load(FIRST, 1 + FURTHER)
    contenders = {
        "one": first.steps(speech, OUR_STEPS),
        "narrow": first.steps(speech, OUR_STEPS, narrow),
        "wide": first.steps(speech, OUR_STEPS, load(WIDE, FURTHER)),
    }
    for name, shape in INPUTS.items():
        content = (MODELS / f"{name}.tflite").read_bytes()
        records = np.random.default_rng(0).normal(size=(THEIR_STEPS, *shape)).astype(np.float32)
        contenders[name] = LiteRT(content, records, shape)
        contenders[name, "binding"] = LiteRT(without_operators(content), records, shape)
        if not contenders[name].uses_delegate():
            raise SystemExit(f"LiteRT did not give {name} to XNNPACK")
    times = {name: each * BATCH / THEIR_STEPS for name, each in race(contenders).items()}
    peer = sum(times[name] - times[name, "binding"] for name in INPUTS)

    def further(kind):
        return 100 * np.median(times[kind] / times["one"] - 1) / FURTHER

    figures.heading(f"openWakeWord's {FIRST}: microseconds of CPU for 80 ms")
    figures.spread("head_peer_us", "LiteRT with XNNPACK, the three networks alone", peer)
    figures.spread("head_us", "libkws, from samples to events", times["one"])
    figures.target("head_speedup", "LiteRT / libkws", np.median(peer / times["one"]), least=10)
    figures.target(
        "head_further_percent", "A further head of width 32, %", further("narrow"), most=3
    )
    figures.target("head_wide_percent", "A further head of width 128, %", further("wide"), most=3)
