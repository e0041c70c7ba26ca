# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The network and the whole step against XNNPACK, in interleaved rounds on one thread."""

import time

import numpy as np
from contenders import STEP, WINDOW, LiteRT, Model, without_operators

ROUNDS, BATCH = 60, 100
SAMPLES_NEEDED = (ROUNDS + 1) * BATCH * STEP


def race(contenders):
    """Microseconds of CPU for one item, in each round. A first round warms up."""
    times = {name: [] for name in contenders}
    for _ in range(ROUNDS + 1):
        for name, contender in contenders.items():
            start = time.thread_time()
            contender()
            times[name].append((time.thread_time() - start) * 1e6 / BATCH)
    return {name: np.array(rounds[1:]) for name, rounds in times.items()}


def enter(library, path, speech, tosa=None):
    model = Model(library, path)
    records = model.features(speech[: WINDOW + BATCH * STEP])
    content = path.read_bytes()
    contenders = {
        "xnnpack": LiteRT(content, records),
        "binding": LiteRT(without_operators(content), records),
        "network": model.network(records),
        "apart": model.network(records[::-1]),
        "step": model.steps(speech[:SAMPLES_NEEDED], BATCH),
    }
    if tosa:
        contenders["tosa"] = Model(library, tosa).network(records)

    if not contenders["xnnpack"].uses_delegate():
        raise SystemExit("LiteRT did not give the model to XNNPACK")
    # XNNPACK rounds in floating point, so a close call may go the other way.
    if np.mean(np.equal(list(contenders["xnnpack"].winners()), contenders["network"]())) < 0.9:
        raise SystemExit(f"{path}: LiteRT and libkws do not compute the same thing")
    return contenders


def report_model(figures, times, name, prefix):
    """Returns XNNPACK's times, less the binding."""
    xnnpack = times[name, "xnnpack"] - times[name, "binding"]
    figures.heading(f"Model {name}: microseconds of CPU")
    figures.spread(f"{prefix}binding_us", "LiteRT's Python binding", times[name, "binding"])
    figures.spread(f"{prefix}xnnpack_us", "LiteRT with XNNPACK, less the binding", xnnpack)
    figures.spread(f"{prefix}network_us", "libkws, the network", times[name, "network"])
    figures.spread(f"{prefix}apart_us", "libkws, on windows out of order", times[name, "apart"])
    figures.spread(f"{prefix}step_us", "libkws, a whole step", times[name, "step"])
    return xnnpack


def compare(figures, library, speech, main, built_in, tosa):
    """`main` is the model that the speedups are of. `tosa` is its other form, or None."""
    entries = {main.stem: enter(library, main, speech, tosa)}
    if built_in != main:
        entries[built_in.stem] = enter(library, built_in, speech)
    times = race({(name, kind): run for name in entries for kind, run in entries[name].items()})

    xnnpack = report_model(figures, times, main.stem, "")
    network, step = times[main.stem, "network"], times[main.stem, "step"]
    figures.target("network_speedup", "XNNPACK / network", np.median(xnnpack / network), least=2)
    figures.target("pipeline_speedup", "XNNPACK / whole step", np.median(xnnpack / step), least=1)
    if tosa:
        figures.spread("tosa_us", "libkws, the network as TOSA", times[main.stem, "tosa"])
        ratio = np.median(times[main.stem, "tosa"] / network)
        figures.target("tosa_over_tflite", "TOSA / TFLite", ratio, most=1.25)

    if built_in != main:
        xnnpack = report_model(figures, times, built_in.stem, "commands_")
        ratio = np.median(xnnpack / times[built_in.stem, "network"])
        figures.target("commands_network_speedup", "XNNPACK / network", ratio, least=2)
        ratio = np.median(xnnpack / times[built_in.stem, "apart"])
        figures.row("commands_apart_speedup", "XNNPACK / windows out of order", ratio)
        ratio = np.median(times[built_in.stem, "step"] / step)
        figures.target("commands_over_frozen", "Whole step / the APU model's", ratio, most=2)
