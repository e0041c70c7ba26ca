# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What training assumes about the product, and how it labels, counts and chooses."""

import numpy as np
import pytest
import soundfile
from kwstrain import amplitude, batches, microphone, music, streams, synthesis, tuning
from kwstrain.banks import FLOOR, Bank, Item, Material
from kwstrain.corpus import COMMANDS, mentions
from kwstrain.levels import to_power, to_rows
from kwstrain.libkws import Event, Frontend, Model, to_pcm
from kwstrain.recordings import Clip, stands_out, word_bounds
from support import RATE, ROOT, json_lines, speech


def hiss(seconds, dbfs, seed=0):
    noise = np.random.default_rng(seed).standard_normal(int(seconds * RATE), dtype=np.float32)
    return noise * amplitude(dbfs)


def test_rows_of_a_stream_are_the_rows_of_its_windows():
    frontend, audio = Frontend("logmel"), hiss(3, -30)
    rows = frontend.rows(audio)
    for first in (0, 5, 47, 100):
        assert np.array_equal(
            rows[first : first + 49], frontend.window(audio[first * 320 :][:RATE])
        )


@pytest.mark.parametrize("gain", [12, -20, -45])
def test_a_gain_on_rows_equals_a_gain_on_audio(gain):
    frontend, audio = Frontend("logmel"), hiss(1, -26)
    mixed = to_rows(to_power(frontend.window(audio)) * amplitude(gain) ** 2)
    assert np.abs(mixed - frontend.window(audio * amplitude(gain)).astype(int)).mean() < 0.8


def test_a_sum_of_rows_has_the_level_of_the_summed_audio():
    frontend, one, other = Frontend("logmel"), hiss(1, -30, 1), hiss(1, -30, 2)
    power = to_power(frontend.window(one)) + to_power(frontend.window(other))
    assert to_rows(power).mean() == pytest.approx(frontend.window(one + other).mean(), abs=1)


def test_every_byte_survives_the_way_through_power():
    rows = np.arange(-128, 128).astype(np.int8)
    assert np.array_equal(to_rows(to_power(rows)), rows)


def test_word_bounds_span_a_closure_and_leave_out_a_click():
    audio = hiss(2, -60)
    for start, end in ((0.2, 0.21), (0.8, 1.1), (1.2, 1.25)):
        audio[int(start * RATE) : int(end * RATE)] *= 100
    assert np.array(word_bounds(audio)) / RATE == pytest.approx([0.8, 1.25], abs=0.025)


def test_a_recording_of_hiss_does_not_stand_out():
    audio = hiss(1, -40)
    assert not stands_out(audio)
    audio[6000:11000] *= 4
    assert stands_out(audio)


@pytest.mark.parametrize(
    ("keyword", "start", "end", "expected"),
    [
        (3, 38, 58, "uu......KK"),  # it fires once 140 ms have followed the word
        (3, 15, 35, "KKKKK....."),  # and while 140 ms precede it
        (3, 0, 20, "....uuuuuu"),  # without its start, it is another word
        (-1, 15, 35, "uuuuuuuuuu"),
    ],
)
def test_windows_are_labelled_as_a_stream_sees_them(keyword, start, end, expected):
    (labels,) = batches.label_windows(np.array([keyword]), np.array([start]), np.array([end]), 11)
    assert "".join({3: "K", 11: "u", batches.IGNORED: "."}[label] for label in labels) == expected


@pytest.mark.parametrize(
    ("end", "pause", "expected"),
    [
        (51, 12, ".uu.KKKKKK"),  # the first may still hold the word before
        (37, 12, "KKK.uuuuuu"),  # the score falls before the word is said again
        (37, np.inf, "KKK......."),
    ],
)
def test_a_series_has_unknown_windows_between_its_words(end, pause, expected):
    start, end, pause = np.array([[end - 20], [end], [pause]])
    (labels,) = batches.label_series(np.array([3]), start, end, pause, 11)
    assert "".join({3: "K", 11: "u", batches.IGNORED: "."}[label] for label in labels) == expected


def test_words_alike_are_near_the_keyword_and_never_hold_it():
    words = set(synthesis.words_alike(["computer", "hey robot"], 2000, np.random.default_rng(0)))
    assert {"commuter", "compute"} <= words
    assert not {"computer", "computers", "hey robot", "hay robot", "hey robots"} & words
    assert any(word.startswith("hey ") for word in words)


def test_a_keyword_is_found_in_its_synthetic_sentence():
    for clip in synthesis.speak_in_sentences(["jarvis"] * 12, np.random.default_rng(0)):
        start, end = np.array(clip.bounds) / RATE
        assert 0.05 < start < 0.9
        assert 0.25 < end - start < 0.9
        assert stands_out(np.pad(clip.audio[clip.bounds[1] :], RATE))


def test_only_windows_that_hear_talk_beside_a_word_are_crowded():
    talk = Bank.of([Item(np.zeros((200, 40), np.int8))])
    mixer = batches.Mixer(Material(*[talk] * 6), 1, in_sentences=False)
    rng, seen = np.random.default_rng(0), set()
    for _ in range(40):
        rows = np.full((batches.ROWS, 40), FLOOR, np.int8)
        rows[30:52] = 0
        power = to_power(rows)
        crowded = mixer._run_on(power, 30, 52, rng)
        # Talk before the word is in every window, and talk after it in the later ones.
        assert crowded[-1]
        assert crowded[0] == power[:29].any()
        seen.add(bool(crowded[0]))
    assert seen == {False, True}


def test_a_warp_moves_formants_a_little_and_keeps_the_level():
    rng, voices = np.random.default_rng(0), np.ones((200, 1, 40), np.float32)
    assert microphone.warp(voices, 0, rng) == pytest.approx(voices, abs=1e-5)
    voices[..., 20] = 100
    moves = microphone.warp(voices, 0, rng).argmax(axis=2) - 20
    assert (moves.min(), moves.max()) in {(-1, 1), (-2, 1), (-1, 2), (-2, 2)}


@pytest.mark.parametrize(("threshold", "debounce"), [(0.3, 1), (0.5, 3), (0.9, 1), (0.9375, 2)])
def test_tuning_sees_the_events_of_kwsctl(tmp_path, threshold, debounce):
    audio = speech(*COMMANDS, "banana", "no", "no", "know", "top", gap=0.4).astype(np.float32)
    audio += hiss(len(audio) / RATE + 1, -45)[: len(audio)]
    soundfile.write(tmp_path / "a.wav", to_pcm(audio), RATE)
    options = [f"--threshold={threshold}", f"--debounce={debounce}"]
    expected = [
        (e["keyword"], e["time"], e["confidence"])
        for e in json_lines("detect", *options, tmp_path / "a.wav")
    ]

    content = (ROOT / "models/commands.tflite").read_bytes()
    model = Model(content, [*COMMANDS, "silence", "unknown"])
    heard = model.listen(audio)
    assert expected
    assert model.decide(heard, 1, 1) == []
    assert model.decide(heard, threshold, debounce) == expected


def setting(threshold, missed, false, delay=0.2, debounce=2, wrong=0):
    return tuning.Setting(threshold, debounce, [streams.Outcome(missed, wrong, delay, {})], false)


def test_the_choice_keeps_the_limits_and_prefers_the_stricter_of_a_tie():
    settings = [
        setting(0.5, 3, false=9),
        setting(0.5, 4, false=0, delay=0.4, debounce=3),
        setting(0.55, 4, false=0, wrong=2),
        setting(0.6, 5, false=1),
        setting(0.7, 5.2, false=1),
        setting(0.8, 8, false=0),
    ]
    assert tuning.choose(settings, 1.5, tuning.size_of_tie(1000, 3600)) == settings[4]
    settings.append(setting(0.75, 6.5, 0))
    assert tuning.choose(settings, 1.5, tuning.size_of_tie(50, 3600)).threshold == 0.75
    assert tuning.choose(settings, 1.5, tuning.size_of_tie(50, 10 * 3600)).threshold == 0.7


def test_a_deaf_setting_is_not_chosen_to_keep_a_limit(capsys):
    settings = [setting(0.5, 3, false=9), setting(0.8, 9, false=4), setting(0.97, 100, false=0)]
    assert tuning.choose(settings, 1.5, tuning.LEAST_TIE) == settings[1]
    assert "no setting keeps within the limits" in capsys.readouterr().err


def test_transcripts_mention_whole_words():
    talk = Clip("Hey, Jarvis: lights upon it.", "", hiss(0.1, -30))
    assert mentions(talk, ["hey jarvis"])
    assert mentions(talk, ["Hey-Jarvis"])
    assert mentions(Clip('"Jarvis\'s," he said', "", talk.audio), ["jarvis"])
    assert not mentions(talk, ["up", "on", "light"])


def test_an_event_is_false_unless_its_own_clip_holds_the_word():
    talk, ends = [Clip(text, "", hiss(0.1, -30)) for text in ("Yes.", "so")], np.array([2.0, 5.0])
    events = [("yes", 2.2), ("no", 2.2), ("yes", 3.0), ("yes", 5.9)]
    said = [tuning.was_said(Event(*event), talk, ends) for event in events]
    assert said == [True, False, False, False]


def test_mined_noise_fills_its_share_of_a_batch_as_silence():
    rows = np.full((400, 40), FLOOR, np.int8)
    rows[220:230] = 0
    bank = Bank.of([Item(rows, start=220, end=230)])
    mixer = batches.Mixer(Material(*[bank] * 6), 1, in_sentences=False)
    rng = np.random.default_rng(0)
    power, _ = mixer._negatives(bank, np.array([[0, 200]]), 30, mixer.silence, rng)
    assert power[:, batches.ROWS // 2 - 13 : batches.ROWS // 2 + 13].any(axis=(1, 2)).all()
    _, labels = mixer.batch(batches.Mined(noise=np.array([[0, 200]])), rng)
    assert (labels == mixer.silence).all(axis=1).sum() == batches.NOISE + batches.HARD_NOISE


def test_a_band_plays_the_same_pieces_from_the_same_seed():
    def pieces():
        band, rng = music.Band(), np.random.default_rng(0)
        return np.stack([band.play(4 * RATE, rng) for _ in range(8)])

    first = pieces()
    assert first.shape == (8, 4 * RATE)
    assert (first.std(axis=1) > amplitude(-60)).all()
    assert len({piece.tobytes() for piece in first}) == 8
    assert np.array_equal(first, pieces())
