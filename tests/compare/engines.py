# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsd and its peers behind one call: a recording and words in, events and CPU time out."""

import functools
import importlib.metadata
import inspect
import json
import math
import platform
import resource
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import peers
import soundfile
from cache import CACHE, cached, say
from kwstrain import RATE
from kwstrain.libkws import BUILD, PROJECT, Event
from material import CONDITIONS


class Run(NamedTuple):
    events: list[Event]
    seconds: float  # of CPU


class Engine(NamedTuple):
    name: str
    run: Callable[[Path, tuple[str, ...]], Run]
    # The words that it has a model for, or None if it takes any text.
    words: tuple[str, ...] | None = None
    # The rest bounds the audio of a slow engine.
    conditions: tuple[str, ...] = CONDITIONS
    talk_minutes: float = math.inf
    timed_minutes: int = 20

    def known(self, words):
        return tuple(word for word in words if self.words is None or word in self.words)


def download_whisper():
    command = [PROJECT / "confirmer/kwsd-confirmer-download", "--into", CACHE / "whisper", "tiny"]
    return Path(subprocess.check_output(command, text=True).strip())


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def detect(path, *options):
    """The time includes the confirmer's, since kwsctl waits for that process."""
    before = children_seconds()
    command = [BUILD / "kwsctl", "detect", "--json", "--backend=cpu", *options, path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    # A confirmer that fails is only a warning to kwsctl, but would spoil the figures.
    if done.returncode or done.stderr:
        raise SystemExit(f"kwsctl detect ended with {done.returncode}: {done.stderr}")
    lines = map(json.loads, done.stdout.splitlines())
    events = [Event(line["keyword"], line["time"]) for line in lines]
    return Run(events, children_seconds() - before)


def detect_phrases(confirmer, path, phrases):
    return detect(path, f"--confirmer={confirmer}", *(f"--keyword={phrase}" for phrase in phrases))


def typed(name, confirmer):
    @functools.cache
    def run(path, words):
        result = detect_phrases(confirmer, path, words)
        say(f"{name}, {len(words)} words, {path.parent.name}: {result.seconds:.1f} s")
        return result

    return Engine(name, run)


def shipped(model, words):
    run = functools.cache(lambda path: detect(path, f"--model={model}", "--confirmer=none"))
    return Engine(f"kwsd, the model `{model}`, alone", lambda path, _: run(path), words)


def run_peer(listen, samples, words):
    before = time.process_time()
    events = [Event(word, end / RATE) for word, end in listen(samples, words)]
    return Run(events, time.process_time() - before)


def cpu_model():
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def peer(name, package, listen, **limits):
    version = importlib.metadata.version(package)

    def run(path, words):
        def make(folder):
            result = run_peer(listen, soundfile.read(path, dtype="int16")[0], words)
            (folder / "run.json").write_text(json.dumps(result))

        code = inspect.getsource(peers)
        folder = cached(package, make, version, code, cpu_model(), path.parent.name, words)
        events, seconds = json.loads((folder / "run.json").read_text())
        return Run([Event(*event) for event in events], seconds)

    return Engine(name.format(version), run, **limits)


def all_peers():
    return [
        peer("Porcupine {}", "pvporcupine", peers.porcupine, words=("alexa", "computer", "jarvis")),
        peer(
            "microWakeWord (`pymicro-wakeword` {})",
            "pymicro-wakeword",
            peers.micro_wake_word,
            words=("alexa",),
            timed_minutes=5,
        ),
        peer(
            "openWakeWord (`pyopen-wakeword` {})",
            "pyopen-wakeword",
            peers.open_wake_word,
            words=("alexa",),
            talk_minutes=5,
            timed_minutes=5,
        ),
        peer(
            "PocketSphinx {}",
            "pocketsphinx",
            peers.pocket_sphinx,
            conditions=("noise",),
            talk_minutes=10,
            timed_minutes=2,
        ),
    ]
