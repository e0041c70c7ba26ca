# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Trains the streaming phoneme model that hears typed phrases. See docs/training.md.

Each stage leaves its result in the work folder, and is passed over when that is there.
"""

# The first stands for no phoneme: a pause, noise, music or a crowd.
_NAMES = """- AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH
UW V W Y Z ZH"""
ENGLISH = _NAMES.split()
# What other languages have and English lacks, each with the English phoneme that is nearest.
NEAREST_ENGLISH = {
    "A": "AA", "AN": "AA", "E": "EY", "EN": "AE", "O": "OW", "OE": "ER", "ON": "AO", "RR": "R",
    "RU": "HH", "UE": "UW", "X": "HH",
}  # fmt: skip
SYMBOLS = [*ENGLISH, *NEAREST_ENGLISH]
BLANK = 0
VOWELS = [n for n, name in enumerate(SYMBOLS) if name[0] in "AEIOU"]
ROWS_A_FRAME = 2  # the model gives a frame of scores for every two rows, which is 40 ms
DELAY = 4  # frames by which those follow their sound

# The model answers three questions about a frame, each with a softmax of its own: which half of
# which phoneme is being said, which phoneme came before that one, and which comes after it.
# In the first, phoneme n has the outputs 2n - 1 and 2n.
ANSWERS = (2 * len(SYMBOLS) - 1, len(SYMBOLS), len(SYMBOLS))
UNKNOWN = -100  # the label of a frame of which nothing is asked
