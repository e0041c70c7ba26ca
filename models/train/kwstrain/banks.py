# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Front-end rows that were rendered once, for batches to mix from."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from . import BANDS, Bytes, Floats, Indices, Random
from .files import save_arrays

FLOOR = -128  # the byte of digital silence
NOT_A_KEYWORD = -1


@dataclass(frozen=True)
class Item:
    rows: Bytes
    weight: float = 1.0  # its share of the draws from its bank
    keyword: int = NOT_A_KEYWORD
    start: float = 0.0  # of the word, in rows
    end: float = 0.0
    said: int = 0  # for talk, a bit for each keyword that its transcript holds


@dataclass(frozen=True)
class Bank:
    """Items end to end. Every field but `rows` has one entry for each item."""

    rows: Bytes
    offset: Indices
    length: Indices
    share: Floats  # cumulative, up to 1
    keyword: Indices
    start: Floats
    end: Floats
    said: Indices

    @staticmethod
    def of(rendered: Iterable[Item]) -> "Bank":
        items = list(rendered)
        length = np.array([len(item.rows) for item in items])
        share = np.cumsum([item.weight for item in items])
        return Bank(
            rows=np.concatenate([*(item.rows for item in items), np.full((1, BANDS), FLOOR, "i1")]),
            offset=np.cumsum(length) - length,
            length=length,
            share=share / share[-1],
            keyword=np.array([item.keyword for item in items]),
            start=np.array([item.start for item in items], np.float32),
            end=np.array([item.end for item in items], np.float32),
            said=np.array([item.said for item in items]),
        )

    @staticmethod
    def load(path: Path) -> "Bank":
        with np.load(path) as arrays:
            return Bank(**arrays)

    def save(self, path: Path) -> None:
        save_arrays(path, {field.name: getattr(self, field.name) for field in fields(self)})

    def draw(self, count: int, rng: Random) -> Indices:
        return np.searchsorted(self.share, rng.random(count))

    def gather(self, items: Indices, rows: Indices) -> Bytes:
        """Rows [n, t] of items [n]. Beyond an item's ends lies digital silence."""
        inside = (rows >= 0) & (rows < self.length[items, None])
        return np.asarray(self.rows[np.where(inside, self.offset[items, None] + rows, -1)])


@dataclass(frozen=True)
class Material:
    keywords: Bank
    other_words: Bank
    talk: Bank
    noise: Bank
    whines: Bank
    hiss: Bank  # white noise
