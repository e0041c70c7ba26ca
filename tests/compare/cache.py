# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Results that are slow to make. Each is named by a digest of all that it was made from."""

import hashlib
import os
import sys
import tempfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "kwsd")


def say(text):
    print(text, file=sys.stderr, flush=True)


def cached(name, make, *sources):
    """A folder that `make` has filled. A source that is a Path counts by its content."""
    digest = hashlib.sha256()
    for source in sources:
        digest.update(source.read_bytes() if isinstance(source, Path) else repr(source).encode())
    folder = CACHE / "compare" / f"{name}-{digest.hexdigest()[:16]}"
    if not folder.is_dir():
        say(f"Making {folder}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
            draft = Path(temporary, "draft")
            draft.mkdir()
            make(draft)
            draft.rename(folder)
    return folder
