# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Whisper writes down the talk that has no transcript. Its labels are a model's, and often wrong.

Whisper takes as long for one clip as for half a minute, so clips are joined to that length. The
alignment later cuts them apart, and drops the pieces whose text fits their sound worst.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .. import RATE, Floats, TrainingError, progress
from ..device import FAST_TYPE
from ..files import write_atomically
from ..recordings import Clip

MODEL = "openai/whisper-base"
LONGEST = 28 * RATE
BATCH = 24
MOST_TOKENS = 110


def _joined(clips: Sequence[Floats]) -> Iterator[Floats]:
    group: list[Floats] = []
    for clip in clips:
        if group and sum(map(len, group)) + len(clip) > LONGEST:
            yield np.concatenate(group)
            group = []
        group.append(clip[:LONGEST])
    if group:
        yield np.concatenate(group)


class _Whisper:
    def __init__(self) -> None:
        import transformers

        try:
            self._processor: Any = transformers.WhisperProcessor.from_pretrained(MODEL)
            self._model: Any = transformers.WhisperForConditionalGeneration.from_pretrained(
                MODEL, dtype=FAST_TYPE
            )
        except OSError as error:
            raise TrainingError(f"{MODEL} cannot be downloaded: {error}") from error
        # Without digits it spells numbers out, as they were said.
        tokens = self._processor.tokenizer.get_vocab().items()
        digits = [number for text, number in tokens if any(c in "0123456789" for c in text)]
        self._suppressed = [*self._model.generation_config.suppress_tokens, *digits]

    def write_down(self, batch: Sequence[Floats]) -> list[str]:
        heard = self._processor(batch, sampling_rate=RATE, return_tensors="pt")
        tokens = self._model.generate(
            heard.input_features.to(FAST_TYPE),
            language="en",
            task="transcribe",
            max_new_tokens=MOST_TOKENS,
            suppress_tokens=self._suppressed,
        )
        return list(self._processor.batch_decode(tokens, skip_special_tokens=True))


def label(clips: Sequence[Floats], so_far: Path) -> Iterator[Clip]:
    """The texts are kept in `so_far` as they come, so an interrupted run goes on from there."""
    groups = list(_joined(clips))
    texts = json.loads(so_far.read_bytes()) if so_far.exists() else []
    if len(texts) < len(groups):
        whisper = _Whisper()
        for first in progress("labelling talk", range(len(texts), len(groups), BATCH)):
            texts += whisper.write_down(groups[first : first + BATCH])
            write_atomically(so_far, json.dumps(texts).encode())
    for text, audio in zip(texts, groups, strict=True):
        yield Clip(text, MODEL, audio)
