# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""How long after its last word a sentence is answered."""

import os
import statistics
import time

import numpy as np
from kwstrain import RATE, TrainingError, amplitude
from kwstrain.libkws import BUILD
from kwstrain.recordings import at_speech_level
from sentence_tables import OVEN, VOICES, speak

WAKE = "hey kitchen"
BUFFER = RATE // 100
HISS_DBFS = -60
TIMERS = [f"set a timer for {minutes} minutes" for minutes in range(1, 61, 4)]
# Each could go on, with "degrees".
HEATS = [f"heat the oven to {degrees}" for degrees in range(60, 251, 40)]


def make_call(voice, text):
    """The audio, and the second at which its last word is 30 dB under its loudest sample."""
    said = at_speech_level(speak(voice, f"{WAKE}, {text}"))
    end = RATE + np.flatnonzero(np.abs(said) > np.abs(said).max() * amplitude(-30))[-1]
    audio = np.pad(said, (RATE, 2 * RATE))
    hiss = np.random.default_rng(1).normal(0, amplitude(HISS_DBFS), len(audio))
    return (audio + hiss).astype(np.float32), end / RATE


def find_delays(calls, confirmer):
    """To the audio that had been fed by the answer, plus the time that the last feeding took."""
    from kwsd import Detector  # kwstrain.libkws has put it on the path

    delays = []
    with Detector(sentences=OVEN, after=WAKE, confirmer=confirmer) as detector:
        for audio, last_word in calls:
            for fed in range(BUFFER, len(audio), BUFFER):
                before = time.perf_counter()
                events = detector.feed(audio[fed - BUFFER : fed])
                if any(event.intent for event in events):
                    delays.append(fed / RATE - last_word + time.perf_counter() - before)
    if 2 * len(delays) < len(calls):
        raise TrainingError(f"only {len(delays)} of {len(calls)} sentences were understood")
    return delays


def measure(figures, whisper):
    timers, heats = (
        [make_call(voice, text) for voice in VOICES["test"] for text in texts]
        for texts in (TIMERS, HEATS)
    )
    os.environ["PATH"] = f"{BUILD}:{os.environ['PATH']}"  # for kwsd-confirmer

    figures.heading("Sentences after a wake phrase: s from the last word to the answer")
    figures.spread("sentence_alone_s", "A timer, alone", find_delays(timers, "none"))
    confirmed = statistics.median(find_delays(timers, whisper))
    figures.target("sentence_confirmed_s", "A timer, confirmed", confirmed, most=0.7)
    going_on = find_delays(heats, whisper)
    figures.spread("sentence_open_s", "A sentence that could go on, confirmed", going_on)
