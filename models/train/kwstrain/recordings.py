# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Reads packs and folders of recordings, and finds the word in a recording."""

import csv
import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from . import RATE, Floats, TrainingError, amplitude
from .files import CACHE, save_arrays

SPEECH_RMS = amplitude(-26)
SILENT_RMS = amplitude(-75)
FRAME = RATE // 100
CACHED_FROM = 2 << 20  # bytes
NOT_AUDIO = {".tsv", ".txt", ".md", ".json", ".ini", ".db"}


@dataclass(frozen=True)
class Clip:
    label: str  # a word, or a transcript
    source: str
    audio: Floats
    bounds: tuple[int, int] | None = None  # of the word, if other words are beside it


def _decode(path: Path) -> Floats:
    try:
        audio, rate = soundfile.read(os.fsencode(path), dtype="float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        raise TrainingError(
            f"{path}: not readable as audio: {error.error_string} "
            "Replace it with a WAV or FLAC file; ffmpeg converts most formats"
        ) from error
    mono: Floats = audio.mean(axis=1)
    if not np.isfinite(mono).all():
        raise TrainingError(f"{path}: holds samples that are not finite")
    return mono if rate == RATE else np.asarray(soxr.resample(mono, rate, RATE))


def read_audio(path: Path) -> Floats:
    """16 kHz mono. Hours of Opus take minutes to decode, so a large file is decoded once."""
    if path.stat().st_size < CACHED_FROM:
        return _decode(path)
    with path.open("rb") as file:
        cached = CACHE / "decoded" / f"{hashlib.file_digest(file, 'sha256').hexdigest()}.npz"
    if not cached.exists():
        save_arrays(cached, {"audio": _decode(path)})
    with np.load(cached) as arrays:
        return np.asarray(arrays["audio"])


def read_file(path: Path) -> list[Clip]:
    """The clips of a pack, or else the whole file, labelled with its folder's name."""
    audio = read_audio(path)
    index = path.with_suffix(".tsv")
    if not index.exists():
        return [Clip(path.absolute().parent.name, str(path), audio)]
    clips = []
    with index.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        for row in rows:
            if not any(row.values()):
                continue
            place = f"{index}:{rows.line_num}"
            try:
                start, end, label = int(row["start"]), int(row["end"]), row["label"].strip()
            except (KeyError, ValueError) as error:
                raise TrainingError(
                    f"{place}: need tab-separated columns start and end (in samples) and label"
                ) from error
            if not 0 <= start < end <= len(audio):
                raise TrainingError(f"{place}: {start} to {end} is not within {len(audio)} samples")
            clips.append(Clip(label, row.get("source") or place, audio[start:end]))
    return clips


def list_files(paths: Iterable[Path]) -> list[Path]:
    """Expands folders, leaving out hidden files and notes."""
    files = []
    for path in paths:
        if path.is_dir():
            files += list_files(
                entry
                for entry in sorted(path.iterdir())
                if not entry.name.startswith(".") and entry.suffix.lower() not in NOT_AUDIO
            )
        elif path.exists():
            files.append(path)
        else:
            raise TrainingError(f"{path}: no such file or folder")
    return files


def read_clips(files: Iterable[Path]) -> list[Clip]:
    """Reads every file, so that one error can name all the bad ones."""
    clips, faults = [], []
    for path in files:
        try:
            clips += read_file(path)
        except TrainingError as error:
            faults.append(str(error))
    if faults:
        raise TrainingError("\n".join(faults))
    return clips


def loudest_rms(audio: Floats) -> float:
    """The level of the loudest 300 ms."""
    span = 30
    energy = np.convolve(frame_power(audio), np.ones(span)) / span
    return max(float(np.sqrt(energy.max())), 1e-7)


def sounding(clips: Iterable[Clip]) -> list[Clip]:
    return [clip for clip in clips if loudest_rms(clip.audio) >= SILENT_RMS]


def at_speech_level(audio: Floats) -> Floats:
    return audio * np.float32(SPEECH_RMS / loudest_rms(audio))


def frame_power(audio: Floats) -> Floats:
    frames = np.zeros((len(audio) // FRAME + 1, FRAME), audio.dtype)
    frames.ravel()[: len(audio)] = audio
    frames -= np.einsum("ij->i", frames)[:, None] / FRAME
    return np.asarray(np.einsum("ij,ij->i", frames, frames) / FRAME)


def stands_out(audio: Floats) -> bool:
    """Whether anything in a recording is 10 dB above its background."""
    return bool(loudest_rms(audio) ** 2 > 10 * np.percentile(frame_power(audio), 10))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def word_bounds(audio: Floats, name: str = "") -> tuple[int, int]:
    """The samples at which the loudest word starts and ends.

    A word is the sound within 28 dB of its peak and clear of the background. It may
    hold gaps of 150 ms, as before the last consonant of "stop", or of 400 ms if its
    `name` is a phrase.
    """
    # Pre-emphasis keeps hum out, and weak fricatives in.
    power = frame_power(audio[1:] - np.float32(0.7) * audio[:-1])
    power = np.convolve(power, np.ones(3) / 3)[1:-1]
    background = float(np.percentile(power, 10))
    peak = float(power.max())
    loud = np.flatnonzero(power >= min(max(peak * 10**-2.8, 5 * background), peak / 10))
    gap = 40 if len(words_of(name)) > 1 else 15
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > gap) + 1)
    word = max(runs, key=lambda run: float(np.sqrt(power[run]).sum()))
    return int(word[0]) * FRAME, min((int(word[-1]) + 1) * FRAME, len(audio))


def around_word(clip: Clip) -> Clip:
    """Drops what lies more than 400 ms from the word."""
    start, end = word_bounds(clip.audio, clip.label)
    margin = RATE * 2 // 5
    return Clip(clip.label, clip.source, clip.audio[max(start - margin, 0) : end + margin])
