# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The recordings that every engine hears. Each is mixed when a table first asks for it."""

import functools
import itertools
from collections import Counter

import corpora
import numpy as np
from cache import Recording
from kwstrain import RATE, TrainingError, amplitude, streams
from kwstrain.libkws import to_pcm
from kwstrain.recordings import Clip, at_speech_level, sounding

CONDITIONS = ("noise", "room", "talker")
CORPUS_MINUTES, BABBLE_MINUTES, MUSIC_MINUTES, SILENCE_MINUTES = 90, 60, 60, 30
VOICES = 8
HISS_DBFS = -70
NEAR_SENTENCES, NEAR_SNR = 200, 15
# In frames of 10 ms: the pause at which talk is cut, the lengths that are kept, and their margin.
FRAME, CUT_AT, UTTERANCE, MARGIN = RATE // 100, 15, range(55, 150), 6
PAUSE_DB, UTTERANCE_GAP = 27, 3 * RATE // 2


def near_phrases(sentences, rng):
    """Yields a short sentence, four of its words in a row, and those with one word replaced."""
    counts = Counter(word for sentence in sentences for word in sentence.label.split())
    known = {word for word, count in counts.items() if count > 1 and word.isalpha()}
    spares = sorted(word for word in known if counts[word] > 2 and len(word) > 3)
    for sentence in (sentences[n] for n in rng.permutation(len(sentences))):
        words = sentence.label.split()
        runs = zip(words, words[1:], words[2:], words[3:], strict=False)
        runs = [list(run) for run in runs if set(run) <= known and 15 <= len("".join(run)) <= 24]
        if not runs or len(sentence.audio) >= 10 * RATE:
            continue
        right = runs[rng.integers(len(runs))]
        place = rng.choice([n for n, word in enumerate(right) if len(word) > 3])
        old, wrong = right[place], list(right)
        unlike = [word for word in spares if word not in words and word[:2] != old[:2]]
        if fitting := [word for word in unlike if abs(len(word) - len(old)) < 2]:
            wrong[place] = rng.choice(fitting)
            yield sentence, " ".join(right), " ".join(wrong)


def short_utterances(sentences):
    """Yields the short stretches between a reader's pauses, each with its sentence's label."""
    for sentence in sentences:
        frames = sentence.audio[: len(sentence.audio) // FRAME * FRAME].reshape(-1, FRAME)
        levels = frames.std(axis=1)
        loud = np.flatnonzero(levels > levels.max() * amplitude(-PAUSE_DB))
        for run in np.split(loud, 1 + np.flatnonzero(np.diff(loud) >= CUT_AT)):
            if len(run) and run[-1] - run[0] in UTTERANCE:
                stretch = frames[max(run[0] - MARGIN, 0) : run[-1] + MARGIN]
                yield Clip(sentence.label, "", stretch.ravel())


class Material:
    """`given` has the paths that replace a kind of the data folder's audio."""

    def __init__(self, data, part, given, takes, minutes):
        self.data, self.part, self.minutes = data, part, minutes
        named = {path.resolve().name: [path] for path in takes}
        if len(named) < len(takes) or named.keys() & {*given, "noise", "rooms", "commands"}:
            raise TrainingError("each folder of --takes needs a name that no other audio has")
        self.given, self.collections = given | named, list(named) or ["Picovoice", "Mycroft"]
        self.clips = functools.cache(self.clips)

    def paths(self, kind):
        return self.given.get(kind) or corpora.find_packs(self.data, self.part, kind)

    def clips(self, kind):
        if kind == "talk":
            return corpora.read_talk(self.paths(kind), CORPUS_MINUTES)
        return corpora.read_all(self.paths(kind))

    def record(self, name, mix, kinds, *settings):
        files = [file for kind in kinds for file in corpora.files_of(self.paths(kind))]
        sources = [corpora, CORPUS_MINUTES, *files, *settings]
        return Recording(name, mix, *sources).first(self.minutes)

    def laid_out(self, name, clips, kinds, snr, *settings, condition="noise"):
        """What `clips` returns, which is made from these `kinds` of audio and the settings."""
        beds = "talk" if condition == "talker" else "noise"
        rooms = ["rooms"] if condition == "room" else []

        def mix():
            rng, responses = np.random.default_rng(1), self.clips("rooms") if rooms else ()
            return streams.lay_out(clips(), self.clips(beds), snr, rng, responses, streams.TESTING)

        return self.record(name, mix, [*kinds, beds, *rooms], clips, snr, *settings)

    def takes(self, collection, condition="noise", snr=10):
        def clips():
            return self.clips(collection)

        name = f"{collection}-{condition}"
        return self.laid_out(name, clips, [collection], snr, condition=condition)

    def talk(self):
        def mix():
            clips = self.clips("talk")
            ends = np.cumsum([len(clip.audio) for clip in clips]) / RATE
            marks = zip((clip.label for clip in clips), [0, *ends], ends, ends, strict=False)
            return to_pcm(np.concatenate([clip.audio for clip in clips])), list(marks)

        return self.record("talk", mix, ["talk"])

    def apart_in_noise(self, clips, gap):
        *starts, end = np.cumsum([0, *(len(clip.audio) + gap for clip in clips)])
        track, truth = streams.place(clips, starts, end)
        return track + np.resize(streams.background(self.clips("noise"), NEAR_SNR), end), truth

    def near_misses(self):
        """Sentences in noise. A label is the right phrase and the wrong one, with a slash."""

        def mix():
            found = near_phrases(self.clips("talk"), np.random.default_rng(1))
            found = itertools.islice(found, NEAR_SENTENCES)
            clips = [Clip(f"{right}/{wrong}", "", clip.audio) for clip, right, wrong in found]
            return self.apart_in_noise(clips, RATE)

        settings = near_phrases, self.apart_in_noise, NEAR_SENTENCES, NEAR_SNR
        return self.record("near", mix, ["talk", "noise"], *settings)

    def utterances(self):
        """As in a conversation, where much of what is said follows a pause."""

        def mix():
            return self.apart_in_noise(list(short_utterances(self.clips("talk"))), UTTERANCE_GAP)

        cutting = short_utterances, CUT_AT, UTTERANCE, MARGIN, PAUSE_DB
        settings = self.apart_in_noise, UTTERANCE_GAP, NEAR_SNR
        return self.record("utterances", mix, ["talk", "noise"], *cutting, *settings)

    def babble(self):
        def mix():
            length, rng = BABBLE_MINUTES * 60 * RATE, np.random.default_rng(1)
            return streams.babble(self.clips("talk"), VOICES, length, rng), []

        return self.record("babble", mix, ["talk"], VOICES, BABBLE_MINUTES)

    def music(self):
        def mix():
            tracks = corpora.read_music(self.paths("music"), MUSIC_MINUTES)
            return streams.background(sounding(tracks)), []

        return self.record("music", mix, ["music"], MUSIC_MINUTES)

    def ambience(self):
        def mix():
            return streams.background(self.clips("noise")), []

        return self.record("ambience", mix, ["noise"])

    def household(self):
        def mix():
            sounds = sounding(self.clips("household"))
            return np.concatenate([at_speech_level(sound.audio) for sound in sounds]), []

        return self.record("household", mix, ["household"])

    def silence(self):
        def mix():
            half = SILENCE_MINUTES * 30 * RATE
            hiss = np.random.default_rng(1).standard_normal(half, np.float32)
            return np.pad(hiss * amplitude(HISS_DBFS), (half, 0)), []

        return self.record("silence", mix, [], SILENCE_MINUTES, HISS_DBFS)
