# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Results that are slow to make. Each is named by a digest of all that it was made from."""

import hashlib
import inspect
import json
import tempfile
from pathlib import Path

import soundfile
from kwstrain import RATE, files, say, streams

CACHE = files.CACHE.parent


def identity(source):
    if isinstance(source, Path):
        return source.resolve(), source.stat().st_size, source.stat().st_mtime_ns
    if isinstance(source, Recording):
        return source.name
    return inspect.getsource(source) if callable(source) or inspect.ismodule(source) else source


def cached(name, make, *sources):
    """A folder that `make` has filled. The sources are files, recordings, code and settings."""
    digest = hashlib.sha256(repr([identity(source) for source in sources]).encode())
    folder = CACHE / "measure" / f"{name}-{digest.hexdigest()[:16]}"
    if not folder.is_dir():
        say(f"Making {folder}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
            draft = Path(temporary, "draft")
            draft.mkdir()
            make(draft)
            try:
                draft.rename(folder)
            except OSError:
                # Another run may have made the same meanwhile.
                if not folder.is_dir():
                    raise
    return folder


class Recording:
    """A WAV file in the cache, and what is said in it. `mix` returns the two."""

    def __init__(self, kind, mix, *sources):
        def make(folder):
            audio, truth = mix()
            soundfile.write(folder / "audio.wav", audio, RATE)
            (folder / "truth.json").write_text(json.dumps(truth))

        folder = cached(kind, make, streams, mix, *sources)
        self.kind, self.name, self.path = kind, folder.name, folder / "audio.wav"
        self.truth = [streams.Spoken(*s) for s in json.loads((folder / "truth.json").read_text())]
        self.minutes = soundfile.info(self.path).duration / 60
        self.labels = sorted({spoken.label for spoken in self.truth})

    def audio(self, frames=-1):
        return soundfile.read(self.path, frames, dtype="float32")[0]

    def count(self, label):
        return sum(spoken.label == label for spoken in self.truth)

    def first(self, minutes):
        def cut():
            truth = [spoken for spoken in self.truth if spoken.start < 60 * minutes]
            return self.audio(60 * minutes * RATE), truth

        return Recording(self.kind, cut, self, minutes) if minutes < self.minutes else self
