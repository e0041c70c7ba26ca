# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""When an event comes, which kwsctl cannot show. Nothing else here calls libkws directly."""

import contextlib
import ctypes
import os
from pathlib import Path

import numpy as np
from confirmer_client import Confirmer
from kwstrain import RATE, TrainingError
from kwstrain.libkws import Event, to_pcm

BUFFER = RATE // 100


class Candidate(ctypes.Structure):
    _fields_ = (
        ("id", ctypes.c_uint64),
        ("phrase", ctypes.c_char_p),
        ("samples", ctypes.POINTER(ctypes.c_int16)),
        ("count", ctypes.c_size_t),
        ("readings", ctypes.c_char_p),
        ("stands_out", ctypes.c_bool),
        ("language", ctypes.c_char_p),
        ("is_choice", ctypes.c_bool),
        ("is_short", ctypes.c_bool),
    )


def ask(confirmer, candidate):
    """The score that kwsctl would give to kws_detector_confirm()."""
    samples = np.ctypeslib.as_array(candidate.samples, [candidate.count])
    readings = candidate.readings.decode()
    return confirmer.score(readings, samples, candidate.stands_out, is_short=candidate.is_short)


def cpu_seconds(process):
    return int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]) / 1e9


def timed_events(kwsctl, stage, audio, phrases):
    """Each at the time of the audio that had been fed, plus the confirmer's CPU time for it."""
    kws = ctypes.CDLL(str(kwsctl.build.resolve() / "lib/libkws.so"))
    kws.kws_model_open.restype = kws.kws_detector_new.restype = ctypes.c_void_p
    events, answers, now = [], [], 0

    # An event's first member is its keyword.
    @ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_char_p), ctypes.c_void_p)
    def on_event(event, _):
        events.append(Event(event[0].decode(), now))

    @ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.POINTER(Candidate), ctypes.c_void_p)
    def on_candidate(candidate, _):
        before = cpu_seconds(confirmer.process)
        answer = None
        try:
            answer = ctypes.c_uint64(candidate[0].id), ctypes.c_double(ask(confirmer, candidate[0]))
        finally:  # no exception passes through libkws
            answers.append((answer, cpu_seconds(confirmer.process) - before))
        return True

    def check(succeeded, step):
        if not succeeded:
            raise TrainingError(f"libkws could not {step}")

    with contextlib.ExitStack() as stack:
        name = os.fsencode(kwsctl.phoneme_model or "phonemes")
        check(model := ctypes.c_void_p(kws.kws_model_open(name, None)), "open the model")
        stack.callback(kws.kws_model_free, model)
        detector = ctypes.c_void_p(kws.kws_detector_new(model, None, on_event, None, None))
        check(detector, "make a detector")
        stack.callback(kws.kws_detector_free, detector)
        for phrase in phrases:
            check(kws.kws_detector_add_phrase(detector, phrase.encode(), None) >= 0, "add a phrase")
        if stage == "confirmed":
            program = kwsctl.build / "kwsd-confirmer"
            confirmer = stack.enter_context(Confirmer(kwsctl.stages[stage], program))
            check(not kws.kws_detector_set_confirmer(detector, on_candidate, None, None), "confirm")

        buffers = to_pcm(audio[: len(audio) // BUFFER * BUFFER]).reshape(-1, BUFFER)
        for count, samples in enumerate(buffers, 1):
            now = max(count * BUFFER / RATE, now)
            kws.kws_detector_feed(detector, samples.ctypes, ctypes.c_size_t(BUFFER))
            while answers:
                answer, seconds = answers.pop(0)
                check(answer, "have a candidate scored")
                now += seconds
                kws.kws_detector_confirm(detector, *answer)
    return events
