# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Real takes of wake words, for kwsd and its peers. Every word counts alike in a mean."""

import functools
import importlib.metadata
import json
import math
import time
from collections.abc import Callable
from statistics import mean
from typing import NamedTuple

import soundfile
from cache import cached
from kwsctl import Run, cpu_model
from kwstrain import RATE
from kwstrain.libkws import Event
from kwstrain.streams import judge, judge_talk
from markdown import print_table, rate_cell
from material import CONDITIONS

WAKE_WORDS = ("computer", "jarvis")
ALEXA = ("alexa",)  # no takes of it are at hand, but it is the one word that every peer has
HEAD = ("Room", "Talker", "False an hour, a word (events)")


class Engine(NamedTuple):
    name: str
    listen: Callable  # takes a WAV file and words, and gives a Run
    words: tuple[str, ...] | None = None  # those that it has a model for, unless it takes any text
    # The rest bounds the audio of a slow engine.
    conditions: tuple[str, ...] = CONDITIONS
    talk_minutes: float = math.inf
    timed_minutes: int = 20

    def known(self, words):
        return tuple(word for word in words if self.words is None or word in self.words)


def typed_engines(kwsctl):
    stages = reversed(kwsctl.stages)
    return [Engine(f"kwsd, typed, {s}", functools.partial(kwsctl.listen, s)) for s in stages]


def run_peer(listen, samples, words):
    before = time.process_time()
    events = [Event(word, end / RATE) for word, end in listen(samples, words)]
    return Run(events, time.process_time() - before)


def peer_engines():
    import peers  # no other table needs their packages

    def engine(name, package, listen, *words, **limits):
        version = importlib.metadata.version(package)

        def run(path, words):
            def make(folder):
                result = run_peer(listen, soundfile.read(path, dtype="int16")[0], words)
                (folder / "run.json").write_text(json.dumps(result))

            folder = cached(package, make, version, peers, cpu_model(), path.parent.name, words)
            events, seconds, _ = json.loads((folder / "run.json").read_text())
            return Run([Event(*event) for event in events], seconds)

        return Engine(name.format(version), run, words or None, **limits)

    micro, open_ = "microWakeWord (`pymicro-wakeword` {})", "openWakeWord (`pyopen-wakeword` {})"
    brief = {"talk_minutes": 5, "timed_minutes": 5}
    slow = {"conditions": ("noise",), "talk_minutes": 10, "timed_minutes": 2}
    return [
        engine("Porcupine {}", "pvporcupine", peers.porcupine, *ALEXA, *WAKE_WORDS),
        engine(micro, "pymicro-wakeword", peers.micro_wake_word, *ALEXA, timed_minutes=5),
        engine(open_, "pyopen-wakeword", peers.open_wake_word, *ALEXA, **brief),
        engine("PocketSphinx {}", "pocketsphinx", peers.pocket_sphinx, **slow),
    ]


def missed_cell(material, engine, sets, condition):
    """Misses, and wrong events. `sets` are pairs of a collection and one of its words."""
    if not sets or condition not in engine.conditions:
        return ""
    missed, wrong = [], 0
    for collection, word in sets:
        takes = material.takes(collection, condition)
        events = engine.listen(takes.path, engine.known(takes.labels)).events
        outcome = judge(events, takes.truth, [word])
        missed.append(outcome.missed)
        wrong += outcome.wrong_by_word[word]
    return f"{mean(missed):.0f}%; {wrong}"


def cells(material, engine, sets, words):
    every = {word for name in material.collections for word in material.takes(name).labels}
    whole = material.talk()
    talk = whole.first(engine.talk_minutes)
    events = engine.listen(talk.path, engine.known(sorted({*every, *ALEXA}))).events
    false = judge_talk(events, talk.truth, words)[1].total()
    missed = [missed_cell(material, engine, sets, condition) for condition in CONDITIONS]
    return [*missed, rate_cell(false, len(words), talk.minutes, whole.minutes)]


def print_words(material, kwsctl):
    named = {
        f"{word} ({name}, {material.takes(name).count(word)})": [(name, word)]
        for name in material.collections
        for word in material.takes(name).labels
    }
    named["Mean"] = [pair for sets in named.values() for pair in sets]
    head, rows = ["Word (takes)"], [[title] for title in named]
    for stage, engine in zip(reversed(kwsctl.stages), typed_engines(kwsctl), strict=True):
        head += [f"{stage.capitalize()}: missed, noise", *HEAD]
        for row, sets in zip(rows, named.values(), strict=True):
            row += cells(material, engine, sets, {word for _, word in sets})
    print_table(head, rows)


def print_peers(material, kwsctl):
    run = functools.cache(lambda path: kwsctl.detect(path, "--model=wake-words"))
    trained = Engine("kwsd, the model `wake-words`, alone", lambda path, _: run(path), WAKE_WORDS)
    engines, groups, rows = [*typed_engines(kwsctl), trained, *peer_engines()], [], []
    for name in material.collections:
        words = material.takes(name).labels
        others = tuple(word for word in words if word not in WAKE_WORDS)
        groups += [(group, name) for group in (trained.known(words), others) if group]
    for words, name in [*groups, (ALEXA, None)]:
        title = ", ".join(words) + (f" ({name})" if name else "")
        sets = [(name, word) for word in words if name]
        for engine in (engine for engine in engines if engine.known(words) == words):
            talk = material.talk().first(engine.timed_minutes)
            seconds = engine.listen(talk.path, engine.known(["computer"]) or ALEXA).seconds
            cpu = f"{seconds * 60 / talk.minutes:.1f}"
            rows.append([title, engine.name, *cells(material, engine, sets, words), cpu])
            title = ""
    print_table(
        ["Words (takes from)", "Engine", "Missed, noise", *HEAD, "CPU"], rows, text_columns=2
    )
