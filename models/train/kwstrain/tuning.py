# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Chooses a threshold and a debounce on held-out audio, and writes the card and the plot."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from . import INPUT_SCALE, RATE, Floats, Random, progress, say
from .acoustics import at_speed
from .corpus import Audio, mentions
from .libkws import Event, Model
from .recordings import Clip
from .streams import Outcome, judge, lay_out

# Each has a name, the word's decibels above the background, and whether that is talk.
CONDITIONS = (("in quiet", 30, False), ("in noise", 10, False), ("over a talker", 10, True))
# Other speeds make other speakers, so that a rare false event is counted more surely.
TALK_SPEEDS = (1.0, 0.9, 1.1)
ENOUGH_TALK = 5 * 3600  # seconds, from which its own speed is enough
DEBOUNCES = (1, 2, 3)
THRESHOLDS = tuple(level / 256 for level in range(112, 252, 2))
MAX_DELAY = 0.26
MAX_WRONG = 1.5
LEAST_TIE = 0.3  # points of misses
FEWEST_KEYWORDS = 300  # held-out recordings are laid out again until there are this many


@dataclass(frozen=True)
class Setting:
    threshold: float
    debounce: int
    outcomes: list[Outcome]  # in each of CONDITIONS
    false_an_hour: float  # events on talk, for a word that was not said
    said_an_hour: float = 0.0  # the other events on talk

    @property
    def missed(self) -> float:
        return float(np.mean([outcome.missed for outcome in self.outcomes]))


def was_said(event: Event, talk: Sequence[Clip], ends: Floats) -> bool:
    """Whether the transcript of the clip in the middle of the event's window holds its word.

    People who read dialogue say "Yes." and "Go!" alone. Only a deaf model passes over those.
    """
    clip = min(int(np.searchsorted(ends, event.time - 0.5)), len(talk) - 1)
    return mentions(talk[clip], [event.keyword])


def sweep(
    model: Model, keywords: Sequence[str], held_out: Audio, more_talk: list[Clip], rng: Random
) -> list[Setting]:
    """Streams the held-out audio through libkws once, and tries every setting on the scores."""
    repeats = -(-FEWEST_KEYWORDS // len(held_out.keywords))
    clips = held_out.keywords * repeats + held_out.other_words
    streams = []
    for _, snr, talker in progress("streaming held-out words", CONDITIONS):
        audio, truth = lay_out(clips, held_out.talk if talker else held_out.noise, snr, rng)
        streams.append((model.listen(audio), truth))
    talk = held_out.talk + more_talk
    ends = np.cumsum([len(clip.audio) for clip in talk]) / RATE
    speeds = TALK_SPEEDS if ends[-1] < ENOUGH_TALK else TALK_SPEEDS[:1]
    readings = [
        (model.listen(*(at_speed(clip.audio, speed) for clip in talk)), ends / speed)
        for speed in progress("streaming held-out talk", speeds)
    ]
    hours = sum(ends[-1] for _, ends in readings) / 3600

    def attempt(threshold: float, debounce: int) -> Setting:
        said = [
            was_said(event, talk, ends)
            for heard, ends in readings
            for event in model.decide(heard, threshold, debounce)
        ]
        outcomes = [judge(model.decide(s, threshold, debounce), t, keywords) for s, t in streams]
        return Setting(threshold, debounce, outcomes, said.count(False) / hours, sum(said) / hours)

    return [attempt(threshold, debounce) for debounce in DEBOUNCES for threshold in THRESHOLDS]


def size_of_tie(recordings: int, talk_seconds: float) -> float:
    """The points of misses that are given up for a stricter setting.

    They are more with few held-out `recordings` of keywords, unless there is talk enough to show
    that the limit on false events holds.
    """
    return LEAST_TIE if talk_seconds >= ENOUGH_TALK else min(max(100 / recordings, LEAST_TIE), 2)


def choose(settings: Sequence[Setting], false_an_hour: float, tie: float) -> Setting:
    """The fewest misses within the limits; of those within `tie` points of that, the strictest."""

    def excess(setting: Setting) -> float:
        clean = setting.outcomes[0]
        return (
            max(setting.false_an_hour - false_an_hour, 0)
            + max(clean.wrong - MAX_WRONG, 0)
            + max(clean.delay - MAX_DELAY, 0) * 100
        )

    # A deaf setting keeps every limit, and is no answer.
    fewest = min(setting.missed for setting in settings)
    usable = [setting for setting in settings if setting.missed <= fewest + 30]
    least = min(map(excess, usable))
    if least:
        say("warning: no setting keeps within the limits; more recordings or talk would help")
    allowed = [setting for setting in usable if excess(setting) == least]
    most = min(setting.missed for setting in allowed) + tie
    ties = [setting for setting in allowed if setting.missed <= most]
    return max(ties, key=lambda each: (-each.false_an_hour, each.debounce, each.threshold))


def describe(setting: Setting) -> list[str]:
    lines = [
        f"{name.capitalize()}: {outcome.missed:.1f}% missed, "
        f"{outcome.wrong:.1f} wrong per 100 clips, median delay {1000 * outcome.delay:.0f} ms."
        for (name, _, _), outcome in zip(CONDITIONS, setting.outcomes, strict=True)
    ]
    lines.append(
        f"On talk: {setting.false_an_hour:.1f} events an hour for a word that was not said."
    )
    if setting.said_an_hour:
        lines.append(
            f"Another {setting.said_an_hour:.1f} an hour were for a word that the talk held."
        )
    return lines


def card(keywords: Sequence[str], setting: Setting, release: int, notes: Sequence[str]) -> bytes:
    lines = [
        *(f"# {note}" for note in notes),
        "[model]",
        "format = 1",
        "frontend = logmel",
        f"labels = {', '.join([*keywords, 'silence', 'unknown'])}",
        f"threshold = {setting.threshold}",
        f"debounce = {setting.debounce}",
        f"release = {release}",
        "# A .tflite file carries these itself; its TOSA form does not.",
        f"input-scale = {INPUT_SCALE}",
        "input-zero-point = 0",
        f"output-scale = {1 / 256}",
        "output-zero-point = -128",
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def plot(title: str, settings: Sequence[Setting], chosen: Setting) -> bytes:
    """Misses against false events as the threshold moves, as a PNG."""
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    curve = [setting for setting in settings if setting.debounce == chosen.debounce]
    for n, (name, _, _) in enumerate(CONDITIONS):
        false, missed = zip(*((s.false_an_hour, s.outcomes[n].missed) for s in curve), strict=True)
        axes.plot(false, missed, label=name)
    marks = [outcome.missed for outcome in chosen.outcomes]
    label = f"threshold {chosen.threshold:.2f}, debounce {chosen.debounce}"
    axes.plot([chosen.false_an_hour] * len(marks), marks, "ko", label=label, clip_on=False)
    axes.set(
        title=title,
        xlabel="False events an hour, for words that were not said",
        ylabel="Keywords missed (%)",
    )
    axes.set(xlim=(0, None), ylim=(0, np.clip(2 * max(marks), 10, 100)))
    axes.grid(alpha=0.3)
    axes.legend()
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=100)
    return image.getvalue()
