# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The scenes that the phoneme model learns from, with tones in the place of phonemes."""

import numpy as np
import pytest
import torch
from kwstrain import ROW_HOP, acoustics
from kwstrain.levels import BAND_HERTZ, EDGE_HERTZ
from kwstrain.libkws import Frontend, to_pcm
from kwstrain.phonemes import BLANK, SYMBOLS, UNKNOWN, hearing
from kwstrain.phonemes.alignment import whole_utterances
from kwstrain.phonemes.scenes import SCENE_ROWS, Scenes, Surroundings
from kwstrain.phonemes.sounds import Utterance
from kwstrain.phonemes.speech import Piece, Speech
from support import RATE

LOW, HIGH = SYMBOLS.index("AA"), SYMBOLS.index("S")
HERTZ = {BLANK: 0, LOW: 600, HIGH: 2400}
PHONES = np.repeat([BLANK, LOW, HIGH, BLANK], [15, 14, 10, 15])


def tone(hertz, rows):
    return 0.1 * np.sin(2 * np.pi * hertz / RATE * np.arange(rows * ROW_HOP), dtype=np.float32)


def utterance():
    samples = to_pcm(np.concatenate([tone(HERTZ[phone], 1) for phone in PHONES]))
    return Utterance("tones", [(LOW, HIGH)], samples)


def scenes(pieces):
    hiss = np.random.default_rng(1).normal(0, 1600, (2, acoustics.NOISE_SAMPLES)).astype(np.int16)
    return Scenes(Speech(pieces, {}), Surroundings.of([np.ones(1, np.float32)], hiss))


def aligned():
    labels = np.repeat(2 * PHONES[:, None], 3, axis=1).astype(np.int8)
    return [Piece(utterance(), 0, len(PHONES), (LOW, HIGH), labels)]


def heard(audio, edges=EDGE_HERTZ):
    starts = ROW_HOP * torch.arange(len(audio) // ROW_HOP - 1)
    frames = hearing.frames_at(torch.from_numpy(audio)[None], starts[None])
    return hearing.to_rows(hearing.band_powers(frames, edges[None]))[0].numpy()


@pytest.mark.parametrize("level", [1e-3, 0.03, 0.3])
def test_scenes_are_heard_as_libkws_hears(level):
    noise = np.random.default_rng(1).normal(0, 0.3, 50 * ROW_HOP) + 10 * tone(700, 50)
    audio = (to_pcm(level * noise) / 32768).astype(np.float32)
    errors = heard(audio) - Frontend("logmel").rows(audio)[:-1]
    assert np.abs(errors).max() <= 1
    assert abs(errors.mean()) < 0.05


def test_lower_bands_hear_a_higher_voice():
    assert heard(tone(1000, 5), EDGE_HERTZ / 1.3)[1].argmax() == heard(tone(1300, 5))[1].argmax()
    edges = hearing.other_mouths(2000, np.random.default_rng(1))
    assert (np.diff(edges) > 25).all() and edges.max() <= RATE / 2


def test_labels_stay_with_their_sound_at_any_tempo():
    batch = scenes(aligned()).batch(100, np.random.default_rng(1), harshness=0)
    rows, labels = batch.rows[1:, ::2].numpy(), batch.labels[1:, :, 0].numpy() // 2
    loudest = BAND_HERTZ[rows.argmax(axis=2)]
    for phone in LOW, HIGH:
        assert np.mean(np.abs(np.log(loudest[labels == phone] / HERTZ[phone])) < 0.5) > 0.93
    above = rows.max(axis=2) - np.median(rows, axis=2)
    assert np.mean(above[labels == BLANK] > 60) < 0.04 < 0.9 < np.mean(above[labels != BLANK] > 60)
    # A slow call draws its vowels out more than the rest.
    assert (labels == LOW).sum() / (labels == HIGH).sum() > 1.02 * 14 / 10


def test_nothing_is_asked_of_a_talker_beside_a_phrase_and_noise_is_no_phoneme():
    labels = scenes(aligned()).batch(100, np.random.default_rng(1)).labels[..., 0].numpy()
    assert 0.1 < np.mean(labels[:27] == UNKNOWN) < 0.5
    assert not (labels[27:] == UNKNOWN).any()
    assert (labels[93:] == BLANK).all()


def test_only_whole_phrases_are_given_to_ctc():
    batch = scenes(whole_utterances([utterance()])).batch(40, np.random.default_rng(1), 0)
    assert len(batch.unaligned) > 100
    for scene, start, end, phones in batch.unaligned:
        assert 0 <= start < end < SCENE_ROWS and phones == (LOW, HIGH)
        assert (batch.labels[scene, start // 2 + 1 : end // 2] == UNKNOWN).all()


def test_a_simulated_room_dies_away_as_real_ones_do():
    rng = np.random.default_rng(1)
    decays, directs = [], []
    for room in (acoustics.simulated_room(rng) for _ in range(200)):
        left = np.cumsum(room[::-1] ** 2.0)[::-1] / np.sum(room**2)
        decays.append(3 * (np.argmax(left < 10**-2.5) - np.argmax(left < 10**-0.5)) / RATE)
        directs.append(10 * np.log10(1 / left[acoustics.DIRECT + 40] - 1))
        assert len(room) <= acoustics.ROOM_SAMPLES
    assert 0.4 < np.median(decays) < 0.8
    assert min(directs) < -10 and max(directs) > 5
