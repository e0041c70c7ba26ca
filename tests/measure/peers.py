# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Other keyword spotters, each with its defaults.

Each takes 16 kHz samples and words, and yields a word and the number of samples fed by then.
"""

import ctypes
import tempfile
from pathlib import Path

import pocketsphinx
import pvporcupine
import pymicro_wakeword
import pyopen_wakeword

BLOCK = 1280
OPEN_THRESHOLD = 0.5
# The two engines that give only scores leave it to their caller to make one event of a word.
REST = 2 * 16000


def blocks(samples):
    for end in range(BLOCK, len(samples) + 1, BLOCK):
        yield end, samples[end - BLOCK : end].tobytes()


def once_a_word(word, ends):
    last = -REST
    for end in ends:
        if end - last >= REST:
            yield word, end
        last = end


def porcupine(samples, words):
    """Through its C function, since its Python binding copies each sample by itself."""
    engine, found = pvporcupine.create(keywords=words), ctypes.c_int()
    process, size, result = engine.process_func, engine.frame_length, ctypes.byref(found)
    process.argtypes, process.restype = [ctypes.c_void_p] * 3, ctypes.c_int
    address = samples.ctypes.data
    for start in range(0, len(samples) - size + 1, size):
        if process(engine._handle, address + 2 * start, result):
            raise SystemExit("Porcupine failed")
        if found.value >= 0:
            yield words[found.value], start + size
    engine.delete()


def micro_wake_word(samples, words):
    (word,) = words
    features = pymicro_wakeword.MicroWakeWordFeatures()
    model = pymicro_wakeword.MicroWakeWord.from_builtin(pymicro_wakeword.Model(word))
    ends = (
        end
        for end, block in blocks(samples)
        for row in features.process_streaming(block)
        if model.process_streaming(row)
    )
    return once_a_word(word, ends)


def open_wake_word(samples, words):
    (word,) = words
    features = pyopen_wakeword.OpenWakeWordFeatures.from_builtin()
    model = pyopen_wakeword.OpenWakeWord.from_builtin(pyopen_wakeword.Model(word))
    ends = (
        end
        for end, block in blocks(samples)
        for embedding in features.process_streaming(block)
        for score in model.process_streaming(embedding)
        if score > OPEN_THRESHOLD
    )
    return once_a_word(word, ends)


def pocket_sphinx(samples, words):
    decoder = pocketsphinx.Decoder(lm=None, loglevel="ERROR")
    decoder.add_word("chatterbox", "CH AE T ER B AA K S")  # its dictionary lacks this one
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "words")
        path.write_text("".join(f"{word}\n" for word in words))
        decoder.add_kws("words", str(path))
    decoder.activate_search("words")
    decoder.start_utt()
    for end, block in blocks(samples):
        decoder.process_raw(block)
        if decoder.hyp():
            yield from ((word, end) for word in sorted({s.word.strip() for s in decoder.seg()}))
            decoder.end_utt()
            decoder.start_utt()
    decoder.end_utt()
