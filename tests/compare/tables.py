# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The Markdown tables. Every word counts alike in a mean, however few takes it has."""

import functools
from statistics import mean

from kwstrain.streams import judge
from listeners import Replayer, Stopwatch
from material import CONDITIONS

from confirmer.client import Confirmer

# Words, and the collection of their takes. No takes of "alexa" are at hand, but it is the one word
# that every peer has.
GROUPS = (
    (("computer", "jarvis"), "Picovoice"),
    (("computer",), "Mycroft"),
    (("amelia", "athena", "hey chatterbox"), "Mycroft"),
    (("alexa",), None),
)
WORDS = tuple(sorted({word for words, _ in GROUPS for word in words}))
MISSED_HEAD = ("Missed, noise", "Room", "Talker")
# Confirming a hundred words is slow, so they get only this much of the talk.
CONFIRMED_MINUTES = 6


def print_table(head, rows, text_columns=1):
    rule = ["---"] * text_columns + ["---:"] * (len(head) - text_columns)
    for row in (head, rule, *rows):
        print("|" + "|".join(f" {cell} " if cell else " " for cell in row) + "|")
    print(flush=True)


@functools.cache
def missed_by_word(engine, takes, condition):
    run = engine.run(takes.streams[condition], engine.known(takes.words))
    return takes.missed(condition, run.events)


def missed_cells(engine, sets):
    """`sets` are pairs of takes and a word."""
    return [
        f"{mean(missed_by_word(engine, takes, condition)[word] for takes, word in sets):.0f}%"
        if sets and condition in engine.conditions
        else ""
        for condition in CONDITIONS
    ]


def rate_cell(talk, events, word_count, minutes):
    count = talk.count_false(events)
    bound = f" in {minutes} min" if minutes < talk.minutes else ""
    return f"{count / word_count / minutes * 60:.2f} ({count}{bound})"


def false_cell(engine, talk, words):
    minutes = min(engine.talk_minutes, talk.minutes)
    events = engine.run(talk.first(minutes), engine.known(WORDS)).events
    return rate_cell(talk, [e for e in events if e.keyword in words], len(words), minutes)


def print_comparison(material, engines):
    talk, rows = material.talk, []
    for words, collection in GROUPS:
        title = ", ".join(words) + (f" ({collection})" if collection else "")
        sets = [(material.takes[collection], word) for word in words if collection]
        for engine in engines:
            if engine.known(words) != words:
                continue
            timed = "computer" if engine.known(["computer"]) else "alexa"
            seconds = engine.run(talk.first(engine.timed_minutes), (timed,)).seconds
            cpu = f"{seconds * 60 / engine.timed_minutes:.1f}"
            cells = [*missed_cells(engine, sets), false_cell(engine, talk, words), cpu]
            rows.append([title, engine.name, *cells])
            title = ""
    head = ["Words (takes from)", "Engine", *MISSED_HEAD, "False an hour, a word (events)", "CPU"]
    print_table(head, rows, text_columns=2)


def print_words(material, alone, confirmed):
    named = {
        f"{word} ({name}, {takes.count(word)})": [(takes, word)]
        for name, takes in material.takes.items()
        for word in takes.words
    }
    named["Mean"] = [pair for sets in named.values() for pair in sets]
    rows = []
    for title, sets in named.items():
        words = {word for _, word in sets}
        both = [
            [*missed_cells(engine, sets), false_cell(engine, material.talk, words)]
            for engine in (confirmed, alone)
        ]
        rows.append([title, *both[0], *both[1]])
    rest = [*MISSED_HEAD[1:], "False an hour (events)"]
    print_table(["Word (takes)", "Confirmed: missed, noise", *rest, "Alone: noise", *rest], rows)


def print_drawn(talk, confirmed):
    """Words and phrases from the talk's own transcripts."""
    replayer = Replayer(talk.path)
    others = talk.draw(50, 1, range(6, 11)) + talk.draw(50, 2, range(8, 11))
    rows = []
    for title, phrases in (
        ("100 two-word phrases of 11 to 16 letters, alone", talk.draw(100, 2, range(11, 17))),
        ("100 other words and short phrases, alone", others),
    ):
        heard = {phrase: replayer.events(phrase) for phrase in phrases}
        missed = mean(talk.count_missed(phrase, events) for phrase, events in heard.items())
        events = [event for events in heard.values() for event in events]
        rows.append([title, f"{missed:.0%}", rate_cell(talk, events, len(phrases), talk.minutes)])
    events = confirmed.run(talk.first(CONFIRMED_MINUTES), tuple(others)).events
    rows.append(
        ["The same, confirmed", "", rate_cell(talk, events, len(others), CONFIRMED_MINUTES)]
    )
    print_table(["Phrases", "Missed inside sentences", "False an hour, a phrase (events)"], rows)


def print_delays(takes, whisper):
    truth, rows = list(takes.truth()), []
    with Confirmer(whisper) as confirmer:
        for title, second_stage in (("Alone", None), ("Confirmed", confirmer)):
            events = list(Stopwatch(takes.words, second_stage).events(takes.streams["noise"]))
            delay = judge(events, truth, takes.words).delay
            rows.append([title, f"{delay:.2f} s" if events else "", str(len(events))])
    print_table(["Typed phrases", "Median delay after the word", "Events"], rows)
