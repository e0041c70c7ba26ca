# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What happens to sound on its way to the microphone: speed, rooms and noise."""

from collections.abc import Sequence

import numpy as np
import soxr
from scipy import fft, signal

from . import RATE, Floats, Random, amplitude
from .recordings import SPEECH_RMS, Clip, at_speech_level, frame_power

NOISE_SAMPLES = 8 * RATE
ROOM_SAMPLES = RATE  # of a response, at most
DIRECT = 48  # the sample of a simulated one at which the sound first arrives


def at_speed(audio: Floats, speed: float) -> Floats:
    """Moves tempo, pitch and formants together, which makes another speaker."""
    # Rates on a coarse grid keep the resampler's set-up cheap.
    return np.asarray(soxr.resample(audio, round(speed * 50), 50, quality="MQ"))


def simulated_room(rng: Random) -> Floats:
    """A response in which each octave has a level of its own, and dies away at its own pace."""
    decay = rng.triangular(0.1, 0.45, 1.4)  # seconds to fall 60 dB
    time = np.arange(fft.next_fast_len(int(0.7 * decay * RATE), real=True)) / RATE
    echoes = rng.standard_normal(len(time)) * (rng.random(len(time)) < 0.02 + 20 * time)
    echoes[: DIRECT + rng.integers(16, 160)] = 0
    echoes *= amplitude(rng.uniform(-10, 13)) / np.linalg.norm(echoes * 10 ** (-3 * time / decay))
    echoes[DIRECT] = 1

    octave, octaves = np.arange(7)[:, None], np.log2(fft.rfftfreq(len(time), 125 / RATE).clip(1))
    parts = fft.irfft(fft.rfft(echoes) * (1 - np.abs(octaves - octave)).clip(0), len(time))
    decibels = rng.normal(0, 2.5, octave.shape) + rng.normal(0, 1.5) * (octave - 3)
    decays = decay * np.exp(rng.normal(0, 0.15, octave.shape) - rng.uniform(0, 0.15) * (octave - 3))
    return np.asarray((parts * 10 ** (decibels / 20 - 3 * time / decays)).sum(axis=0), np.float32)


def measured_room(rooms: Sequence[Clip], rng: Random) -> Floats:
    """One of these responses at another size, with the speaker nearer or farther."""
    response = at_speed(rooms[rng.integers(len(rooms))].audio, rng.uniform(0.75, 1.35))
    # An echo may be louder than the direct sound.
    direct = int(np.argmax(np.abs(response) > 0.3 * np.abs(response).max()))
    response = response[max(direct - 16, 0) :][:ROOM_SAMPLES].copy()
    response[56:] *= amplitude(rng.uniform(-7, 5))
    return response


def any_room(rooms: Sequence[Clip], rng: Random) -> Floats:
    return measured_room(rooms, rng) if rooms and rng.random() < 0.55 else simulated_room(rng)


def in_room(audio: Floats, rooms: Sequence[Clip], rng: Random) -> Floats:
    """Adds the echoes, and their tail."""
    return np.asarray(signal.oaconvolve(audio, any_room(rooms, rng)))


def distort(audio: Floats, rooms: Sequence[Clip], rng: Random) -> Floats:
    """Half of the time a room, now and then an overdriven input; always at speech level."""
    if rng.random() < 0.5:
        audio = in_room(audio, rooms, rng)
    if rng.random() < 0.05:
        limit = np.abs(audio).max() * rng.uniform(0.2, 0.7)
        audio = np.clip(audio, -limit, limit)
    return at_speech_level(audio)


def at_noise_level(audio: Floats) -> Floats:
    return audio * np.float32(SPEECH_RMS / max(float(audio.std()), 1e-7))


def excerpt(clips: Sequence[Clip], samples: int, rng: Random) -> Floats:
    """A random stretch of a random clip, which repeats if it is too short."""
    audio = clips[rng.integers(len(clips))].audio
    return audio.take(rng.integers(len(audio)) + np.arange(samples), mode="wrap")


def syllables(talk: Clip, rng: Random) -> Floats:
    """A word's length of talk, cut where it is quietest, so that it sounds like a word."""
    power = frame_power(talk.audio)
    near = int(rng.integers(max(len(power) - 100, 1)))
    start = near + int(power[near : near + 25].argmin())
    earliest = min(start + int(rng.integers(20, 55)), len(power) - 1)
    end = earliest + int(power[earliest : earliest + 20].argmin())
    audio = talk.audio[start * 160 : (end + 1) * 160]
    fade = signal.windows.tukey(len(audio), 0.15).astype(np.float32)
    return np.asarray(np.pad(audio * fade, 800))


def _coloured(rng: Random) -> Floats:
    spectrum = np.fft.rfft(rng.standard_normal(NOISE_SAMPLES))
    hertz = np.maximum(np.fft.rfftfreq(NOISE_SAMPLES, 1 / RATE), 60)
    return np.fft.irfft(spectrum * hertz ** rng.uniform(-1.1, 0.2)).astype(np.float32)


def _bursts(per_second: float, seconds: float, rng: Random) -> Floats:
    """An envelope of sudden starts that each die away in about `seconds`."""
    starts = (rng.random(NOISE_SAMPLES) < per_second / RATE) * rng.lognormal(0, 0.8, NOISE_SAMPLES)
    starts[0] = 1
    return np.asarray(signal.lfilter([1], [1, -np.exp(-3 / (seconds * RATE))], starts), np.float32)


def _notes(rng: Random) -> Floats:
    """Hum, beeps or a tune."""
    length = int(rng.choice([0.12, 0.25, 0.5, 8]) * RATE)
    count = NOISE_SAMPLES // length + 1
    pitches = 50 * 2 ** (rng.uniform(0, 4) + rng.integers(12, size=count) / 12)
    pitch = np.repeat(pitches * (rng.random(count) < 0.7), length)[:NOISE_SAMPLES]
    phase = (2 * np.pi * np.cumsum(pitch) / RATE % (2 * np.pi)).astype(np.float32)
    partials = [rng.random() ** 2 / n * np.sin(n * phase) * (pitch > 0) for n in range(1, 9)]
    return np.asarray(np.sum(partials, axis=0), np.float32)


def whine(rng: Random) -> Floats:
    """Up to three steady tones, as from a motor, a power supply or an alarm."""
    time = np.arange(2 * RATE) / RATE
    wobble = rng.choice([0, 0.01]) * rng.random() * np.sin(2 * np.pi * rng.uniform(0.3, 6) * time)
    phase = 2 * np.pi * np.cumsum(1 + wobble) / RATE
    pitches = 2 ** rng.uniform(6.5, 12.8, rng.choice([1, 1, 2, 3]))
    if rng.random() < 0.4:
        pitches = pitches[0] * np.arange(1, rng.integers(3, 7))
    tones = [rng.uniform(0.2, 1) * np.sin(pitch * phase) for pitch in pitches[pitches < RATE / 2]]
    return at_noise_level(np.sum(tones, axis=0).astype(np.float32))


def swell(rng: Random) -> Floats:
    """Noise that comes and goes like a word: a breath, a wipe, a car that passes."""
    count = 160 * int(rng.integers(12, 90))
    hertz = np.fft.rfftfreq(count, 1 / RATE) + 1
    shape = sum(
        rng.random() / (1 + (np.log2(hertz / centre) / rng.uniform(0.2, 1.5)) ** 2) ** power
        for centre, power in rng.uniform((150, 1), (3500, 6), (rng.choice([1, 1, 2]), 2))
    )
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(count)) * shape)
    rise = np.linspace(0, 1, count) ** rng.uniform(0.4, 1.5)
    return np.asarray(noise * np.sin(np.pi * rise) ** 2, np.float32)


def buzz(rng: Random) -> Floats:
    """The mains, through a dimmer or a bad earth: a low note with a great many overtones."""
    pitch = rng.choice([50, 60, 100, 120]) * rng.uniform(0.98, 1.02)
    phase, shape = np.arange(NOISE_SAMPLES) * pitch / RATE % 1, rng.random()
    wave = phase**2 ** rng.uniform(0, 5) if shape < 0.7 else 1.0 * (phase < rng.uniform(0.05, 0.6))
    return np.asarray(signal.lfilter([1, -rng.random()], 1, wave - wave.mean()), np.float32)


def crowd(talk: Sequence[Clip], voices: int, rng: Random) -> Floats:
    """So many people who talk at once, equally loud, and half of the time in a room."""
    babble = np.sum([at_noise_level(excerpt(talk, NOISE_SAMPLES, rng)) for _ in range(voices)], 0)
    return np.asarray(in_room(babble, [], rng)[:NOISE_SAMPLES] if rng.random() < 0.5 else babble)


def generated_noise(talk: Sequence[Clip], rng: Random) -> Floats:
    """Steady noise, knocks, crackle, tones or a crowd."""
    kind = rng.integers(6)
    if kind == 0:
        noise = _coloured(rng)
    elif kind == 1:
        noise = _coloured(rng) * (_bursts(rng.uniform(1, 6), rng.uniform(0.03, 0.5), rng) + 0.02)
    elif kind == 2:
        noise = _coloured(rng) * (_bursts(rng.uniform(5, 200), 0.005, rng) + 0.05)
    elif kind == 3:
        noise = _notes(rng) + _notes(rng) * np.float32(rng.random())
    else:
        noise = crowd(talk, int(rng.integers(4, 12)), rng)
    return at_noise_level(noise.astype(np.float32))
