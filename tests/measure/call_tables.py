# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Short phrases that are said alone, among others like them that no one listens for."""

import random

from kwstrain import say, streams
from kwstrain.recordings import Clip
from language_tables import find_texts, read, words_in
from markdown import print_table
from phrase_tables import PHRASES, stage_names
from sentence_tables import VOICES, speak

# A phrase, the words in it that listen, and those that are only said.
ORDERS = (
    ("switch to {}", "seven five nine three", "eleven fifty nineteen thirty"),
    ("close the {}", "blinds curtain shutter lid", "blender cupboard shower list"),
    ("start the {}", "washer dryer kettle pump", "watering drive cattle party"),
    ("show the {}", "camera weather calendar map", "canal sweater cylinder mail"),
    ("hey {}", "willow rocket nova pixel", "window robin noah picnic"),
    ("{} mode on", "night party guest sleep", "flight parking rest sweep"),
)
LEVELS = {"In quiet": 30, "In noise": 10}
CALL_WORDS, CALL_LETTERS, CALLS = (2, 3), range(10, 21), 2 * len(PHRASES)


def cells(kwsctl, sound, groups, tag=""):
    """For each stage: how many of the takes of the `groups` were missed, and the wrong events."""
    listed = [
        phrase for group in groups for phrase in group if not kwsctl.is_too_short(tag + phrase)
    ]
    takes = sum(spoken.label in listed for spoken in sound.truth)
    row = [takes, len(sound.truth) - takes]
    for stage in kwsctl.stages:
        phrases = [tuple(tag + phrase for phrase in group if phrase in listed) for group in groups]
        events = [e for group in phrases for e in kwsctl.listen(stage, sound.path, group).events]
        outcome = streams.judge(events, sound.truth, listed)
        row.append(f"{outcome.missed:.0f}%; {outcome.wrong_by_word.total()}")
    return row


def print_unlisted(material, kwsctl):
    listed = [form.format(word) for form, words, _ in ORDERS for word in words.split()]
    others = [form.format(word) for form, _, words in ORDERS for word in words.split()]
    voices = VOICES[material.part]

    def clips():
        return [Clip(text, "", speak(voice, text)) for voice in voices for text in listed + others]

    rows = []
    for title, snr in LEVELS.items():
        sound = material.laid_out("unlisted", clips, [], snr, ORDERS, voices)
        rows.append([title, *cells(kwsctl, sound, [listed])])
    print_table(["Missed; wrong events", "Listed", "Unlisted", *stage_names(kwsctl)], rows)


def find_calls(folder):
    """Recordings that hold only a short phrase, by its words."""
    found = {words_in(text): path for path, text in sorted(find_texts(folder).items())}
    calls = [
        (words, path)
        for words, path in sorted(found.items())
        if len(words.split()) in CALL_WORDS and len(words) in CALL_LETTERS and path.exists()
    ]
    return dict(random.Random(1).sample(calls, min(CALLS, len(calls))))


def print_calls(material, kwsctl):
    if not material.given["languages"]:
        say("The table of calls needs --languages")
        return
    rows = []
    for folder in material.given["languages"]:
        calls = find_calls(folder)
        if len(calls) < CALLS // 2:
            continue

        def clips(calls=calls):
            return [Clip(words, "", read(path)) for words, path in calls.items()]

        sound = material.laid_out(f"calls-{folder.name}", clips, [], 10, *calls.values())
        groups = [list(calls)[half::2] for half in (0, 1)]
        takes, _, *outcomes = cells(kwsctl, sound, groups, f"[{folder.name}] ")
        rows.append([folder.name, takes, *outcomes])
    print_table(["Missed; wrong events", "Phrases", *stage_names(kwsctl)], rows)
