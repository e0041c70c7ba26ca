# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Phrases that are typed in other languages, heard in that language's speech."""

import gzip
import json
import random
import re
import subprocess
from statistics import mean

import numpy as np
from cache import Recording
from kwstrain import RATE, TrainingError, layouts, say
from kwstrain.recordings import at_speech_level, read_audio
from kwstrain.streams import judge_talk
from markdown import print_table, rate_cell
from phrase_tables import draw, hear_in_groups, stage_names

MINUTES, DRAWN = 12, 60
PAUSE = RATE // 2


def find_texts(folder):
    """Each recording's text: in Asterisk's prompts, GCompris's words or Common Voice."""
    for index in folder.glob("core-sounds-*.txt.gz"):
        lines = gzip.decompress(index.read_bytes()).decode("utf-8-sig")
        prompts = re.findall(r"(?m)^([\w/-]+): ([^[<(\n]+)$", lines)
        return {folder / f"{name}.g722": text for name, text in prompts}
    for index in folder.glob("content-*.json"):
        return {folder / name: text for name, text in json.loads(index.read_bytes()).items()}
    return {each.path: each.text for each in layouts.other_languages("common-voice", folder)}


def words_in(text):
    return " ".join(re.findall(r"[\w']+", text.lower()))


def read(path):
    if path.suffix != ".g722":
        return read_audio(path)
    command = ["ffmpeg", "-loglevel", "error", "-i", path, "-f", "f32le", "-"]
    return np.frombuffer(subprocess.check_output(command), np.float32)


def speech_in(folder):
    def mix():
        texts = sorted((path, text) for path, text in find_texts(folder).items() if path.exists())
        if not texts:
            raise TrainingError(f"{folder}: no speech in a known layout; see docs/accuracy.md")
        clips, truth, end = [], [], 0
        for path, text in random.Random(1).sample(texts, len(texts)):
            clips.append(np.pad(at_speech_level(read(path)), (0, PAUSE)))
            start, end = end, end + len(clips[-1]) / RATE
            truth.append((words_in(text), start, end, end))
            if end > 60 * MINUTES:
                break
        return np.concatenate(clips), truth

    return Recording(f"speech-{folder.name}", mix, find_texts, MINUTES, *sorted(folder.iterdir()))


def print_languages(material, kwsctl):
    if not material.given["languages"]:
        say("The table of languages needs --languages")
        return
    rows = []
    for folder in material.given["languages"]:
        talk, tag = speech_in(folder).first(material.minutes), f"[{folder.name}] "
        has_sentences = mean(len(spoken.label.split()) for spoken in talk.truth) > 3
        drawn = draw(talk, DRAWN, *((2, range(11, 17)) if has_sentences else (1, range(9, 17))))
        phrases = [phrase for phrase in drawn if not kwsctl.is_too_short(tag + phrase)]
        tagged = tuple(tag + phrase for phrase in phrases)
        kind = "Two words in a sentence" if has_sentences else "A long word, alone"
        rows.append([folder.name, kind, f"{len(phrases)} of {len(drawn)}"])
        for stage in kwsctl.stages:
            events = hear_in_groups(kwsctl, stage, talk, tagged)
            missed, false = judge_talk(events, talk.truth, phrases)
            rows[-1].append(f"{mean(missed.values()):.0f}%")
            rows[-1].append(rate_cell(false.total(), len(phrases), talk.minutes))
    head = [
        title
        for stage in stage_names(kwsctl)
        for title in (f"{stage}: missed", "False an hour, a phrase (events)")
    ]
    print_table(["Language", "Phrase", "Long enough", *head], rows, text_columns=2)
