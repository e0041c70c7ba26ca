# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What kwsctl cannot show, through libkws: each of many phrases alone, and when an event comes."""

import ctypes
from pathlib import Path

import numpy as np
import soundfile
from kwstrain import RATE
from kwstrain.libkws import PROJECT, Event, Listener, library

MODEL = PROJECT / "models/phonemes.tflite"
BUFFER = RATE // 100


class Candidate(ctypes.Structure):
    _fields_ = (
        ("id", ctypes.c_uint64),
        ("phrase", ctypes.c_char_p),
        ("samples", ctypes.POINTER(ctypes.c_int16)),
        ("count", ctypes.c_size_t),
    )


OnCandidate = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.POINTER(Candidate), ctypes.c_void_p)


class PhraseListener(Listener):
    def __init__(self, phrases):
        super().__init__(MODEL.read_bytes(), MODEL.with_suffix(".ini").read_text())
        for phrase in phrases:
            self.add_phrase(phrase)


class Replayer(PhraseListener):
    """Runs the model once, then searches for one phrase at a time, so none silences another."""

    def __init__(self, path):
        super().__init__(["any"])  # the model runs only while there is a phrase
        self.heard = self.listen(*soundfile.blocks(path, 60 * RATE, dtype="float32"))
        self.remove_phrase("any")

    def events(self, phrase):
        self.add_phrase(phrase)
        events = self.decide(self.heard, None)
        self.remove_phrase(phrase)
        return events


class Stopwatch(PhraseListener):
    """Times each event by the audio that had been fed, plus the confirmer's CPU time for it."""

    def __init__(self, phrases, confirmer=None):
        super().__init__(phrases)
        self.confirmer, self.candidates = confirmer, []
        self.on_candidate = OnCandidate(self.take)
        if confirmer and library().kws_detector_set_confirmer(
            self._detector, self.on_candidate, None, None
        ):
            raise SystemExit("libkws refused the confirmer")

    def take(self, pointer, _):
        candidate = pointer[0]
        samples = np.ctypeslib.as_array(candidate.samples, [candidate.count]).copy()
        self.candidates.append((candidate.id, candidate.phrase.decode(), samples))
        return True

    def confirmer_seconds(self):
        statistics = Path(f"/proc/{self.confirmer.process.pid}/schedstat").read_text()
        return int(statistics.split()[0]) / 1e9

    def collect(self, now):
        events = [Event(event.keyword, now) for event in self._events]
        self._events.clear()
        return events

    def events(self, path):
        samples, kws, idle_at = soundfile.read(path, dtype="int16")[0], library(), 0
        address, count = samples.ctypes.data, ctypes.c_size_t(BUFFER)
        for start in range(0, len(samples) - BUFFER + 1, BUFFER):
            kws.kws_detector_feed(self._detector, ctypes.c_void_p(address + 2 * start), count)
            now = max((start + BUFFER) / RATE, idle_at)
            yield from self.collect(now)
            while self.candidates:
                number, phrase, sound = self.candidates.pop(0)
                before = self.confirmer_seconds()
                score = self.confirmer.score(phrase, sound) - self.confirmer.score_offset
                now = idle_at = now + self.confirmer_seconds() - before
                answer = ctypes.c_uint64(number), ctypes.c_double(score)
                kws.kws_detector_confirm(self._detector, *answer)
                yield from self.collect(now)
