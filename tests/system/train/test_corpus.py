# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What becomes of recordings as users really make and name them."""

import errno
import os
from pathlib import Path

import numpy as np
import pytest
import soundfile
from kwstrain import TrainingError, material, pipeline, synthesis
from kwstrain.corpus import COMMANDS, add_corpora, commands_corpus, keywords_corpus, stored_talk
from kwstrain.files import write_atomically
from kwstrain.recordings import word_bounds
from support import RATE, word


def record(folder, audio, takes=10):
    folder.mkdir(parents=True, exist_ok=True)
    for _ in range(takes):
        soundfile.write(folder / f"{len(list(folder.iterdir()))}.wav", np.pad(audio, 8000), RATE)


def tone(seconds):
    return np.sin(np.arange(int(seconds * RATE))) / 4


def labels(clips):
    return {clip.label for clip in clips}


def test_a_capitalised_keyword_takes_the_clips_of_a_data_folder(tmp_path):
    record(tmp_path / "words/Stop", word("stop"))
    for part in ("train", "validation"):
        record(tmp_path / f"data/speech/{part}/talk", word("some talk"), 1)
        for text in ("stop", "cat"):
            record(tmp_path / f"data/commands/{part}/{text}", word(text), 1)
    corpus = keywords_corpus([tmp_path / "words"], tmp_path / "data")
    assert [clip.label for clip in corpus.training.keywords] == ["Stop"] * 9
    assert labels(corpus.training.other_words + corpus.held_out.other_words) == {"cat"}


def test_no_recording_both_trains_and_chooses(tmp_path):
    record(tmp_path / "words/banana", word("banana"))
    record(tmp_path / "data/noise/train/fan", tone(9), 1)
    for part in ("train", "validation"):
        for text in (f"talk of {part}", "a banana or two"):
            record(tmp_path / f"data/speech/{part}/{text}", word(text), 1)
    corpus = keywords_corpus([tmp_path / "words"], tmp_path / "data")
    training, held_out = corpus.training, corpus.held_out

    assert (len(training.keywords), len(held_out.keywords)) == (8, 2)
    assert len({clip.source for clip in training.keywords + held_out.keywords}) == 10
    assert [len(part.noise[0].audio) / RATE for part in (training, held_out)] == [8, 2]
    # The talk that holds the keyword is in neither.
    assert labels(training.talk) == {"talk of train"}
    assert labels(held_out.talk) == {"talk of validation"}


def test_corpora_give_talk_but_no_keyword_that_should_fire(tmp_path):
    record(tmp_path / "words/stop", word("stop"))
    corpus = keywords_corpus([tmp_path / "words"], None)
    with pytest.raises(TrainingError, match="no corpus in a known layout"):
        add_corpora(corpus, tmp_path / "words", tmp_path / "work")

    texts = ["STOP", "THEY NEVER STOP TALKING", "GOOD MORNING", "GOOD NIGHT"]
    (tmp_path / "words/1.trans.txt").write_text("".join(f"{n} {t}\n" for n, t in enumerate(texts)))
    for n, text in enumerate(texts):
        soundfile.write(tmp_path / f"words/{n}.flac", word(text.lower()), RATE)
    add_corpora(corpus, tmp_path / "words", tmp_path / "work")
    assert labels(stored_talk(corpus, in_sentences=False)) == set(texts[1:])
    assert labels(stored_talk(corpus, in_sentences=True)) == {texts[2]}
    assert labels(stored_talk(corpus, in_sentences=True, held_out=True)) == {texts[3]}


def test_kokoro_calls_the_keywords_if_the_corpora_hold_its_voices(tmp_path):
    record(tmp_path / "words/computer", word("computer"))
    (tmp_path / "1.trans.txt").write_text("0 GOOD NIGHT\n")
    soundfile.write(tmp_path / "0.flac", word("good night"), RATE)
    corpus, rng = keywords_corpus([tmp_path / "words"], None), np.random.default_rng(0)
    assert material._calls(corpus, corpus.keywords, 0.01, rng) == []

    np.zeros((510, 256), np.float32).tofile(tmp_path / "af_nobody.bin")
    add_corpora(corpus, tmp_path, tmp_path / "work")
    calls = material._calls(corpus, corpus.keywords, 0.02, rng)
    assert [clip.label == "computer" for clip in calls] == [True] * 6 + [False] * 3 + [True] * 3
    assert all(0.25 < np.ptp(word_bounds(clip.audio)) / RATE < 1.5 for clip in calls)
    lengths = np.array([len(clip.audio) for clip in calls])
    assert lengths[-3:].mean() < 0.85 * lengths[:6].mean()


def test_a_command_that_is_only_hiss_is_not_learnt(tmp_path):
    for part in ("train", "validation"):
        record(tmp_path / f"speech/{part}/talk", word("some talk"), 1)
        for text in COMMANDS:
            record(tmp_path / f"commands/{part}/{text}", word(text), 1)
    hiss = np.random.default_rng(0).normal(0, 0.01, RATE)
    soundfile.write(tmp_path / "commands/train/up/hiss.wav", hiss, RATE)
    assert [clip.label for clip in commands_corpus(tmp_path).training.keywords] == list(COMMANDS)


def test_work_is_reused_only_for_the_same_recordings_and_seed(tmp_path):
    def name(seed):
        job = pipeline.Job(None, tmp_path, tmp_path, effort=1, seed=seed)
        return pipeline._material_name(keywords_corpus([tmp_path], None), job)

    record(tmp_path / "banana", word("banana"))
    first = name(1)
    assert name(1) == first != name(2)
    soundfile.write(tmp_path / "banana/0.wav", np.pad(word("banana") / 2, 8000), RATE)
    assert name(1) != first


@pytest.mark.parametrize(
    ("folder", "keyword"),
    [("cafe\u0301", "café"), ("नमस्ते", "नमस्ते"), ("what\u2019s up", "what\u2019s up")],
)
def test_names_in_any_script(tmp_path, folder, keyword):
    record(tmp_path / folder, word("banana"))
    assert keywords_corpus([tmp_path], None).keywords == [keyword]
    assert not synthesis.can_speak(keyword)


def test_a_click_and_a_sentence_are_named_and_left_out(tmp_path, capsys):
    record(tmp_path / "banana", word("banana"))
    record(tmp_path / "banana", tone(0.005), 1)
    record(tmp_path / "banana", tone(2.2), 1)
    corpus = keywords_corpus([tmp_path], None)
    assert len(corpus.training.keywords + corpus.held_out.keywords) == 10
    messages = capsys.readouterr().err
    assert "10.wav: left out" in messages
    assert "11.wav: left out" in messages


def test_long_negatives_are_used_whole(tmp_path):
    record(tmp_path / "banana", word("banana"))
    for name in ("unknown", "silence"):
        record(tmp_path / name, np.tile(word("television"), 20), 1)
    training = keywords_corpus([tmp_path], None).training
    assert (labels(training.talk), labels(training.noise)) == ({"unknown"}, {"silence"})
    assert len(training.talk[0].audio) > 20 * len(word("television"))


@pytest.mark.parametrize(("name", "start"), [("hey robot", 0), ("hey-robot", 0), ("robot", 0.5)])
def test_only_a_phrase_spans_a_pause(name, start):
    audio = np.concatenate([tone(0.25), np.zeros(RATE // 4), tone(0.4), np.zeros(RATE)])
    assert np.array(word_bounds(audio, name)) / RATE == pytest.approx([start, 0.9], abs=0.025)


def test_no_synthetic_negative_sounds_like_a_keyword():
    words = synthesis.other_words(["One", "2", "свет"], 2000, np.random.default_rng(0))
    assert {"one", "won", "two", "three"} & set(words) == {"three"}


def test_a_failed_write_names_the_file_and_leaves_the_old_one_alone(tmp_path, monkeypatch):
    def fill_up(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_atomically(tmp_path / "m.ini", b"old")
    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(TrainingError, match=r"m\.ini: cannot be written: No space"):
        write_atomically(tmp_path / "m.ini", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
