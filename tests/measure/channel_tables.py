# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Several microphones, and the device's own sound. A cell is the words missed; wrong events."""

from collections import defaultdict

import numpy as np
from kwstrain import RATE, TrainingError, amplitude
from kwstrain.acoustics import at_noise_level
from kwstrain.corpus import COMMANDS
from kwstrain.recordings import SPEECH_RMS, loudest_rms
from kwstrain.streams import at_test_level, background, judge, place
from markdown import print_table
from scipy import signal
from word_tables import WAKE_WORDS

PERSON, ECHO, HUM = -6, 4, -36  # decibels above the usual level of speech
ECHO_DELAY = RATE * 40 // 1000


def wake_word_listeners(kwsctl):
    """The flags of each way to hear the wake words, and its confirmer."""
    listeners = {"`wake-words`": (["--model=wake-words"], "none")}
    for stage, confirmer in kwsctl.stages.items():
        listeners[f"Typed, {stage}"] = kwsctl.typed(WAKE_WORDS), confirmer
    return listeners


def wake_words(material):
    clips = material.clips(material.collections[0])
    takes = [[clip for clip in clips if clip.label == word][:50] for word in WAKE_WORDS]
    if not all(takes):
        raise TrainingError(f"this table needs takes of {' and '.join(WAKE_WORDS)}")
    return [clip for pair in zip(*takes, strict=False) for clip in pair]


def reading(material):
    return np.concatenate([at_test_level(clip.audio) for clip in material.clips("talk")[:100]])


def within(material, words, seconds):
    return words[: min(len(words), material.minutes * 60 // seconds)]


def space_out(words, seconds, rooms=()):
    """One word every so many seconds, from the third second on."""
    starts = [(2 + n * seconds) * RATE + n * 331 % 1600 for n in range(len(words))]
    return place(words, starts, (len(words) * seconds + 7) * RATE, rooms)


def score(kwsctl, channels, truth, flags=(), confirmer="none"):
    events = kwsctl.detect(channels, *flags, confirmer=confirmer).events
    wrong = judge(events, truth, [spoken.label for spoken in truth]).wrong_by_word.total()
    return len(truth) - (len(events) - wrong), wrong


def arrays(material, words, seconds):
    rng, noise = np.random.default_rng(1), background(material.clips("noise"))
    track, truth = space_out(words, seconds)
    time = np.arange(len(track)) / RATE

    def bed(sound, decibels):
        return np.resize(np.roll(sound, rng.integers(len(sound))), len(time)) * amplitude(decibels)

    crackle = rng.normal(0, 0.1, len(time)) * np.repeat(rng.random(len(time) // 800) < 0.2, 800)
    others = {
        "Beeps": 0.2 * np.sin(2 * np.pi * 1000 * time) * (time % 1 < 0.1),
        "Crackle": crackle,
        "Ambience and music": bed(noise, 0),
        "A talker": bed(reading(material), 0),
    }
    for name, other in others.items():
        yield f"{name} on a second channel", [other, track + bed(noise, -30)], truth
    rooms = material.clips("rooms")[:4]
    microphones = [space_out(words, seconds, [room])[0] + bed(noise, -10) for room in rooms]
    yield "Four microphones, each with its own room and noise at 10 dB", microphones, truth


def print_arrays(material, kwsctl):
    def row(title, channels, *rest):
        best = min(score(kwsctl, [channel], *rest) for channel in channels)
        return [title, *("{}; {}".format(*pair) for pair in (best, score(kwsctl, channels, *rest)))]

    head = ["Best single channel", "`auto`"]
    clips = [clip for clip in material.clips("commands") if clip.label in COMMANDS]
    drawn = [clips[n] for n in np.random.default_rng(1).permutation(len(clips))[:300]]
    words = within(material, drawn, 3)
    rows = [row(*scene) for scene in arrays(material, words, 3)]
    print_table([f"Of {len(words)} commands: missed; wrong events", *head], rows)

    words = within(material, wake_words(material), 4)
    *_, (_, channels, truth) = arrays(material, words, 4)
    rows = [row(title, channels, truth, *way) for title, way in wake_word_listeners(kwsctl).items()]
    print_table([f"Of {len(words)} wake words, on those four microphones", *head], rows)


def playback(material, words):
    """For each ten words, in a room of their own: the person, the echo, and the reference."""
    rooms, talk = material.clips("rooms")[:10], reading(material)
    noise = background(material.clips("noise"), -HUM)
    for n, first in enumerate(range(0, len(words), 10)):
        own = words[first : first + 10]
        person, truth = space_out(own, 8, [rooms[(n - 1) % len(rooms)]])
        played, hum = (np.resize(np.roll(s, -n * len(person)), len(person)) for s in (talk, noise))
        # Between the person's words, the device says its own name in other voices.
        for m in range(len(own)):
            name = at_test_level(words[(first + m - 10) % len(words)].audio)[: 3 * RATE]
            played[(6 + 8 * m) * RATE :][: len(name)] = name
        played *= 2
        echo = signal.fftconvolve(np.tanh(played / 0.5) * 0.5, rooms[n % len(rooms)].audio)
        echo = at_noise_level(np.pad(echo, (ECHO_DELAY, 0))[: len(person)]) * amplitude(ECHO)
        yield person * amplitude(PERSON) + hum, echo, played, truth


def print_echo(material, kwsctl):
    words, listeners = within(material, wake_words(material), 8), wake_word_listeners(kwsctl)
    totals = defaultdict(lambda: np.zeros((len(listeners), 2), int))
    for person, echo, played, truth in playback(material, words):
        # As a word's level is that of its loudest 300 ms, so here is that of 3 s of playback.
        peaks = [loudest_rms(part) for part in np.array_split(echo, len(echo) // RATE // 3)]
        alike = echo * (SPEECH_RMS * amplitude(ECHO) / np.median(peaks))
        for title, channels in (
            ("Nothing plays", [person]),
            ("Echo 10 dB louder at its peaks", [person + alike]),
            ("At its peaks, with `reference-channel`", [person + alike, played]),
            ("Echo 10 dB louder on average", [person + echo]),
            ("On average, with `reference-channel`", [person + echo, played]),
        ):
            reference = ["--reference-channel=2"] if len(channels) == 2 else []
            totals[title] += [
                score(kwsctl, channels, truth, flags + reference, confirmer)
                for flags, confirmer in listeners.values()
            ]
    rows = [[title, *("{}; {}".format(*pair) for pair in row)] for title, row in totals.items()]
    title = f"Of {len(words)} wake words: missed; self-wakes and other wrong events"
    print_table([title, *listeners], rows)
