# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Finds and reads the audio: a data folder's packs, and corpora as they are published."""

import io
import random
import re
import zipfile
from pathlib import Path

import soundfile
import soxr
from kwstrain import RATE, TrainingError
from kwstrain.layouts import LAYOUTS
from kwstrain.recordings import Clip, list_files, read_audio, read_clips

# What each kind of audio is in a data folder, for the test part and for validation.
PARTS = ("test", "validation")
PACKS = {
    "talk": ("speech/test*", "speech/validation*"),
    "noise": ("noise/eval*", "noise/train.*"),
    "requests": ("orders/validation*", "speech/validation*"),
    "household": ("noise/train-household*", "noise/train-household*"),
    "rooms": ("rooms/eval*", "rooms/train*"),
    "commands": ("mlperf/clips.flac", "commands/validation*"),
    "Picovoice": ("wakewords/*-validation*", "wakewords/*-train*"),
    "taught": ("taught/validation*", "taught/validation*"),
    "Mycroft": ("phrases/validation*", "phrases/validation*"),
}
MUSIC = {".flac", ".mp3", ".ogg", ".opus", ".wav"}
ARCHIVES = {".pk3", ".zip"}


def files_of(paths):
    """All the files that the audio depends on, which includes the index of a pack."""
    files = [file for path in paths for file in sorted(path.rglob("*")) or [path]]
    return files + [index for path in paths if (index := path.with_suffix(".tsv")).is_file()]


def find_packs(data, part, kind):
    pattern = PACKS[kind][PARTS.index(part)]
    if found := sorted(path for path in data.glob(pattern) if path.suffix != ".tsv"):
        return found
    raise TrainingError(f"{data}: no audio named {pattern}; see docs/accuracy.md")


def read_all(paths):
    if clips := [clip for clip in read_clips(list_files(paths)) if clip.label != "silence"]:
        return clips
    raise TrainingError(f"{paths[0]}: holds no audio")


def read_talk(paths, minutes):
    """Packs whole, or so many minutes from all over a corpus. Readers stay together."""
    if not any(path.is_dir() for path in paths):
        return read_all(paths)
    found = [r for path in paths for layout in LAYOUTS.values() for r in layout(path)]
    found = [recording for recording in found if recording.text and recording.language == "en"]
    if not found:
        raise TrainingError(f"{paths[0]}: no corpus in a known layout; see docs/training.md")
    clips, left = [], minutes * 60 * RATE
    for path, text, _ in random.Random(1).sample(found, len(found)):
        words = re.findall(r"[\w']+", text.lower())
        clips.append(Clip(" ".join(words), str(path), read_audio(path)))
        if (left := left - len(clips[-1].audio)) <= 0:
            break
    return sorted(clips, key=lambda clip: clip.source)


def read_music(folders, minutes):
    """The middle of each track, so many minutes in all. Games keep their tracks in archives."""
    files = files_of(folders)
    archives = [zipfile.ZipFile(file) for file in files if file.suffix in ARCHIVES]
    files += [zipfile.Path(archive, name) for archive in archives for name in archive.namelist()]
    tracks = [file for file in files if Path(file.name).suffix.lower() in MUSIC]
    if not tracks:
        raise TrainingError(f"{folders[0]}: holds no music")
    for track in tracks:
        with soundfile.SoundFile(io.BytesIO(track.read_bytes())) as file:
            frames = min(minutes * 60 * file.samplerate // len(tracks), file.frames)
            file.seek((file.frames - frames) // 2)
            audio = file.read(frames, "float32", always_2d=True).mean(axis=1)
            yield Clip("music", track.name, soxr.resample(audio, file.samplerate, RATE))
