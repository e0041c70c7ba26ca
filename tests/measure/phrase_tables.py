# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Typed phrases: what fires that nobody said, what is heard in a sentence, and at what cost."""

import random
from statistics import mean

import stopwatch
from kwstrain import say
from kwstrain.streams import judge, judge_talk
from markdown import print_table, rate_cell

PHRASES = (
    *("computer", "jarvis", "alexa", "hey jarvis", "hey oven", "hey chatterbox", "hey mycroft"),
    *("okay nabu", "hey computer", "stop timer", "lights on", "volume up", "next track"),
    *("good morning", "play some music", "open the garage", "turn off the heating"),
    *("unlock the front door", "what is the weather like", "set a timer for ten minutes"),
)
TIMED_PHRASE, TIMED_MINUTES = "computer", 20


def stage_names(kwsctl):
    return [stage.capitalize() for stage in kwsctl.stages]


def print_false(material, kwsctl):
    if not material.given["music"]:
        say("The row for music needs --music")
    rows = []
    for title, sound in (
        ("Talk", material.talk()),
        ("Short utterances", material.utterances()),
        ("Babble of eight readers", material.babble()),
        *([("Music", material.music())] if material.given["music"] else []),
        ("Ambience", material.ambience()),
        ("Household sounds", material.household()),
        ("Silence", material.silence()),
    ):
        rows.append([title, f"{sound.minutes / 60:.2f}"])
        for stage in kwsctl.stages:
            events = kwsctl.listen(stage, sound.path, PHRASES).events
            _, false = judge_talk(events, sound.truth, PHRASES)
            rows[-1].append(rate_cell(false.total(), len(PHRASES), sound.minutes))
            if false:
                say(f"{title}, {stage}: {', '.join(f'{p} {n}' for p, n in false.most_common())}")
    print_table(["False an hour, a phrase (events)", "Hours", *stage_names(kwsctl)], rows)


def fired(events, truth):
    """The percent of the clips in which an event names their label."""
    labels = [spoken.label for spoken in truth]
    missed = judge(events, truth, labels).missed_by_word
    return 100 - mean(missed[label] for label in labels)


def print_bare(material, kwsctl):
    shares = {}
    for collection in material.collections:
        takes = material.takes(collection)
        for name in (label for label in takes.labels if " " not in label):
            phrase = f"hey {name}"
            truth = [s._replace(label=phrase) for s in takes.truth if s.label == name]
            runs = [kwsctl.listen(stage, takes.path, (phrase,)) for stage in kwsctl.stages]
            shares[f"{name} ({collection}, {len(truth)})"] = [fired(r.events, truth) for r in runs]
    shares["Mean"] = list(map(mean, zip(*shares.values(), strict=True)))
    rows = [[title, *(f"{share:.0f}%" for share in row)] for title, row in shares.items()]
    print_table(['A bare name (takes) fires "hey NAME"', *stage_names(kwsctl)], rows)


def print_near(material, kwsctl):
    sound, rows = material.near_misses(), []
    for side, title in enumerate(("The four words were said", "One of them was another word")):
        truth = [spoken._replace(label=spoken.label.split("/")[side]) for spoken in sound.truth]
        truth = [spoken for spoken in truth if not kwsctl.is_too_short(spoken.label)]
        phrases = tuple(sorted({spoken.label for spoken in truth}))
        rows.append([title, len(truth), len(sound.truth) - len(truth)])
        for stage in kwsctl.stages:
            rows[-1].append(
                f"{fired(kwsctl.listen(stage, sound.path, phrases).events, truth):.1f}%"
            )
    print_table(["A phrase fires", "Sentences", "Too short, left out", *stage_names(kwsctl)], rows)


def draw(talk, count, words, letters):
    """Different runs of so many words, each with a number of letters in that range."""
    runs = {
        run
        for sentence in (spoken.label.split() for spoken in talk.truth)
        for run in zip(*(sentence[n:] for n in range(words)), strict=False)
        if "".join(run).isalpha() and len("".join(run)) in letters
    }
    return [" ".join(run) for run in random.Random(1).sample(sorted(runs), min(count, len(runs)))]


def hear_in_groups(kwsctl, stage, sound, phrases):
    """Few at a time, since a phrase that fires silences the others."""
    groups = [phrases[n : n + len(PHRASES)] for n in range(0, len(phrases), len(PHRASES))]
    return [event for group in groups for event in kwsctl.listen(stage, sound.path, group).events]


def print_drawn(material, kwsctl):
    talk, short, rows = material.talk(), material.utterances(), []
    others = draw(talk, 50, 1, range(6, 11)) + draw(talk, 50, 2, range(8, 11))
    for title, drawn in (
        ("two-word phrases of 11 to 16 letters", draw(talk, 100, 2, range(11, 17))),
        ("other words and short phrases", others),
    ):
        phrases = tuple(phrase for phrase in drawn if not kwsctl.is_too_short(phrase))
        for stage in kwsctl.stages:
            (missed, false), (_, false_in_short) = (
                judge_talk(hear_in_groups(kwsctl, stage, sound, phrases), sound.truth, phrases)
                for sound in (talk, short)
            )
            row = [f"{len(phrases)} {title}, {stage}", len(drawn) - len(phrases)]
            row.append(f"{mean(missed.values()):.0f}% of {len(missed)}" if missed else "")
            row.append(rate_cell(false.total(), len(phrases), talk.minutes))
            rows.append([*row, rate_cell(false_in_short.total(), len(phrases), short.minutes)])
    head = ["Too short, left out", "Missed inside sentences", "False an hour, a phrase (events)"]
    print_table(["Phrases", *head, "In short utterances"], rows)


def print_cpu(material, kwsctl):
    sounds, rows = [s.first(TIMED_MINUTES) for s in (material.talk(), material.babble())], []
    for stage in kwsctl.stages:
        talk, babble = (
            kwsctl.listen(stage, sound.path, (TIMED_PHRASE,)).seconds * 60 / sound.minutes
            for sound in sounds
        )
        rows.append([stage.capitalize(), f"{talk:.1f}", f"{babble:.1f}", f"{babble / talk:.1f}"])
    print_table(["Seconds of CPU an hour", "Talk", "Babble", "Babble / talk"], rows)


def print_delay(material, kwsctl):
    takes, rows = material.takes(material.collections[0]), []
    for stage in kwsctl.stages:
        events = stopwatch.timed_events(kwsctl, stage, takes.audio(), takes.labels)
        outcome = judge(events, takes.truth, takes.labels)
        delay = f"{outcome.delay:.2f} s" if events else ""
        rows.append([stage.capitalize(), delay, len(events), outcome.wrong_by_word.total()])
    print_table(["Typed phrases", "Median delay after the word", "Events", "Wrong events"], rows)
