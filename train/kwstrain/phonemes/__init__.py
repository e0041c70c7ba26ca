# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Trains the streaming phoneme model that hears typed phrases. See docs/training.md.

Each stage leaves its result in the work folder, and is passed over when that is there.
"""

# The model's outputs, in order. The first is CTC's blank.
_NAMES = """- AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH
UW V W Y Z ZH"""
SYMBOLS = _NAMES.split()
BLANK = 0
ROWS_A_FRAME = 2  # the model gives a frame of scores for every two rows, which is 40 ms
