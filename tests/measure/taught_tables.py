# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Words that are taught by three takes, and heard in their speaker's other takes."""

import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from corpora import PARTS
from kwstrain import RATE, TrainingError, say, streams
from kwstrain.libkws import to_pcm
from markdown import print_table, rate_cell

TAKES, SNR = 3, 10
CONDITIONS = ("noise", "room")


def takes_by_speaker(material):
    """A label is a speaker and a word. Every second speaker belongs to the test part."""
    found = defaultdict(lambda: defaultdict(list))
    for clip in material.clips("taught"):
        speaker, word = clip.label.split(" ", 1)
        found[speaker][word].append(replace(clip, label=word))
    speakers = sorted(found, key=lambda speaker: (len(speaker), speaker))
    return {speaker: found[speaker] for speaker in speakers[1 - PARTS.index(material.part) :: 2]}


def teach(kwsctl, folder, words):
    """The flags of the words that were not refused."""
    paths = [folder / f"take-{n}.wav" for n in range(TAKES)]
    for number, (word, clips) in enumerate(words.items()):
        for path, clip in zip(paths, clips, strict=False):
            soundfile.write(path, to_pcm(clip.audio), RATE)
        try:
            kwsctl.call("teach", "--output", folder / f"{number}.taught", word, *paths)
        except TrainingError as error:
            say(str(error))
        else:
            yield f"--model={folder}/{number}.taught"


def lay_out(material, words, condition, rng):
    clips = [clip for takes in words.values() for clip in takes[TAKES:]]
    rooms = material.clips("rooms") if condition == "room" else ()
    beds = [material.clips("noise")[n] for n in rng.permutation(len(material.clips("noise")))]
    return streams.lay_out(clips, beds, SNR, rng, rooms, streams.TESTING)


def print_taught(material, kwsctl):
    sounds = {"talk": material.talk(), "babble": material.babble()}
    rng, outcomes = np.random.default_rng(1), defaultdict(list)
    counts, strangers = Counter(), []
    for words in takes_by_speaker(material).values():
        with tempfile.TemporaryDirectory() as folder:
            taught, model = list(teach(kwsctl, Path(folder), words)), kwsctl.typed([])
            counts.update(words=len(words), taught=len(taught))
            for condition in CONDITIONS:
                audio, truth = lay_out(material, words, condition, rng)
                events = kwsctl.detect([audio], *model, *taught).events
                outcomes[condition].append(streams.judge(events, truth, list(words)))
                if condition == "noise":
                    events = kwsctl.detect([audio], *model, taught[0]).events
                    strangers.append(streams.judge(events, truth, list(words)).wrong)
            for kind, sound in sounds.items():
                counts[kind] += len(kwsctl.detect(sound.path, *model, *taught).events)

    rows = [
        [
            "Words whose takes were refused",
            f"{counts['words'] - counts['taught']} of {counts['words']}",
        ]
    ]
    for condition, place in zip(CONDITIONS, ("in noise", "in a room"), strict=True):
        missed, wrong = np.mean([(each.missed, each.wrong) for each in outcomes[condition]], axis=0)
        rows.append([f"Missed {place}", f"{missed:.1f}%"])
        rows.append([f"Wrong events for 100 takes, {place}", f"{wrong:.1f}"])
    rows.append(["The same in noise, if only one word listens", f"{np.mean(strangers):.1f}"])
    for kind, sound in sounds.items():
        cell = rate_cell(counts[kind], counts["taught"], sound.minutes)
        rows.append([f"False an hour in {kind}, a word (events)", cell])
    print_table(["Taught by three takes", ""], rows)
