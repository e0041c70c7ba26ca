# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""microWakeWord models in libkws against the C code under pymicro-wakeword, without its Python."""

import ctypes
from ctypes import c_float, c_int, c_size_t, c_uint16, c_void_p
from pathlib import Path

import micro_features_cpp
import numpy as np
import pymicro_wakeword
from contenders import STEP, Model
from networks import BATCH, SAMPLES_NEEDED, race
from pymicro_features import MicroFrontend

MODELS = Path(pymicro_wakeword.__file__).parent / "models"
FIRST, FURTHER = "alexa", ("hey_jarvis", "hey_mycroft", "okay_nabu")
HOP, BANDS, ROWS_A_RUN = 160, 40, 3
STEPS_AN_HOUR = 36000
# A further model may take 0.5 s an hour on a machine where the peer takes 5.4 s.
FURTHER_SHARE = round(100 * 0.5 / 5.4, 1)


class Config(ctypes.Structure):
    """TensorFlow's FrontendConfig."""

    _fields_ = [
        *[(name, c_size_t) for name in ("window_ms", "step_ms")],
        ("bands", c_int),
        *[(name, c_float) for name in ("highest", "lowest")],
        *[(name, c_int) for name in ("bank_shift", "smoothing_bits")],
        *[(name, c_float) for name in ("even_smoothing", "odd_smoothing", "least_signal")],
        ("pcan", c_int),
        *[(name, c_float) for name in ("strength", "offset")],
        *[(name, c_int) for name in ("gain_bits", "log", "log_shift")],
    ]


class Row(ctypes.Structure):
    _fields_ = [("levels", ctypes.POINTER(c_uint16)), ("count", c_size_t)]


class PeerFrontend:
    def __init__(self):
        library, config = ctypes.CDLL(micro_features_cpp.__file__), Config()
        library.FrontendFillConfigWithDefaults(ctypes.byref(config))
        config.window_ms, config.step_ms, config.bands, config.pcan = 30, 10, BANDS, 1
        self.state, self.read = ctypes.create_string_buffer(4096), ctypes.byref(c_size_t())
        library.FrontendPopulateState(ctypes.byref(config), self.state, 16000)
        self.process = library.FrontendProcessSamples
        self.process.restype = Row
        self.process.argtypes = [c_void_p, c_void_p, c_size_t, c_void_p]

    def levels(self, samples):
        """Each row, which must be what the peer's own binding gives."""
        rows, public = [], MicroFrontend()
        for hop in samples.reshape(-1, HOP):
            row = self.process(self.state, hop.ctypes.data, HOP, self.read)
            levels = row.levels[: row.count]
            if levels != [round(25.6 * x) for x in public.process_samples(hop.tobytes()).features]:
                raise SystemExit("pymicro-features is not set up as its binding sets it up")
            rows += levels
        return np.reshape(rows, (-1, BANDS))

    def contender(self, samples, count):
        """With a `count` of 0 it does no work, and costs only the binding."""
        batches = iter(samples.reshape(-1, BATCH * STEP))

        def run():
            batch = next(batches)
            for hop in range(batch.ctypes.data, batch.ctypes.data + batch.nbytes, 2 * HOP):
                self.process(self.state, hop, count, self.read)

        return run


def peer_network(levels, invoke):
    """Without `invoke`, a call that does next to nothing takes its place, to time the binding."""
    peer = pymicro_wakeword.MicroWakeWord.from_config(MODELS / f"{FIRST}.json")
    runs = BATCH * STEP // HOP // ROWS_A_RUN
    rows = np.minimum((256 * levels + 333) // 666 - 128, 127).astype(np.int8)
    inputs = [record.tobytes() for record in np.resize(rows, (runs, ROWS_A_RUN * BANDS))]
    size = peer.lib.TfLiteTensorByteSize

    def run():
        for features in inputs:
            peer.lib.TfLiteTensorCopyFromBuffer(peer.input_tensor, features, len(features))
            if invoke:
                peer.lib.TfLiteInterpreterInvoke(peer.interpreter)
            else:
                size(peer.input_tensor)

    return run


def compare(figures, library, speech):
    speech, frontend = speech[:SAMPLES_NEEDED], PeerFrontend()
    levels = frontend.levels(speech[: BATCH * STEP])
    first, *further = (Model(library, MODELS / f"{name}.json") for name in (FIRST, *FURTHER))
    contenders = {
        "frontend": frontend.contender(speech, HOP),
        "frontend binding": frontend.contender(speech, 0),
        "network": peer_network(levels, invoke=True),
        "network binding": peer_network(levels, invoke=False),
        "one": first.steps(speech, BATCH),
        "all": first.steps(speech, BATCH, further),
    }
    times = {name: each * STEPS_AN_HOUR / 1e6 for name, each in race(contenders).items()}
    frontend, network = (times[part] - times[f"{part} binding"] for part in ("frontend", "network"))
    peer, extra = frontend + network, (times["all"] - times["one"]) / len(further)

    figures.heading(f"microWakeWord's {FIRST} on speech: seconds of CPU for an hour")
    figures.spread("micro_peer_frontend_s", "pymicro-wakeword, the C front end alone", frontend)
    figures.spread("micro_peer_network_s", "pymicro-wakeword, the network alone", network)
    figures.spread("micro_s", "libkws, from samples to events", times["one"])
    figures.spread("micro_further_s", "libkws, each further model", extra)
    figures.target("micro_speedup", "Both / libkws", np.median(peer / times["one"]), least=2)
    share = 100 * np.median(extra / peer)
    figures.target("micro_further_percent", "A further model / both, %", share, most=FURTHER_SHARE)
