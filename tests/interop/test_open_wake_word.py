# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""openWakeWord's three networks on LiteRT, which sees whole windows, against libkws's stream."""

import functools
import re
import subprocess
from pathlib import Path

import numpy as np
import pyopen_wakeword
import pytest
from ai_edge_litert.interpreter import Interpreter
from graphs import open_wake_word
from support import BUILD, RATE, ROOT, speech, to_s16

PUBLISHED = Path(pyopen_wakeword.__file__).parent / "models"
WORDS = ["alexa", "hey_jarvis", "hey_mycroft", "hey_rhasspy", "okay_nabu"]
STEP, HEARD, MEL_ROWS, MOST_ROWS = 1280, 1760, 76, 34
TOLERANCE = 0.001


@functools.cache
def sound():
    """Each word between digital silences, then noise, and a tone at full scale."""
    noise = np.random.default_rng(0).normal(0, 0.02, RATE)
    tone = np.sin(np.arange(RATE // 2) * 0.3)
    words = speech(*(word.replace("_", " ") for word in WORDS), gap=0.7)
    samples = to_s16(np.concatenate([words, noise, tone]))
    return samples[: len(samples) // STEP * STEP]


def litert(path, records):
    interpreter = Interpreter(model_path=str(path))
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    interpreter.resize_tensor_input(source["index"], (1, *records[0].shape))
    interpreter.allocate_tensors()
    outputs = []
    for record in records:
        interpreter.set_tensor(source["index"], np.array([record], np.float32))
        interpreter.invoke()
        outputs.append(interpreter.get_tensor(result["index"]))
    return np.array(outputs)


def windows(rows, size, step):
    """The last ends with the last row."""
    return [rows[end - size : end] for end in range(len(rows), size - 1, -step)][::-1]


@functools.cache
def their_embeddings(path):
    samples = np.pad(sound(), ((MOST_ROWS + 12) * STEP, 0))
    mel = litert(PUBLISHED / "melspectrogram.tflite", windows(samples, HEARD, STEP)) / 10 + 2
    return litert(path, windows(mel.reshape(-1, 32, 1), MEL_ROWS, 8)).reshape(-1, 96)


def their_scores(head, rows=16):
    embeddings = their_embeddings(head.with_name("embedding_model.tflite"))
    return litert(head, windows(embeddings, rows, 1)[-len(sound()) // STEP :]).ravel()


def our_scores(heads, kernels):
    command = [BUILD / "tests/interop/head-scores", *heads]
    raw = subprocess.check_output(command, input=sound().tobytes(), env={"KWS_KERNELS": kernels})
    return np.frombuffer(raw).reshape(-1, len(heads)).T


@pytest.mark.parametrize("kernels", ["", "scalar"])
def test_the_published_heads(kernels):
    heads = [PUBLISHED / f"{word}.tflite" for word in WORDS]
    theirs = np.array([their_scores(head) for head in heads])
    assert (theirs.max(axis=1) > 0.5).sum() >= 3, "too few words were heard to compare"
    assert theirs[WORDS.index("hey_jarvis")].max() > 0.5, "its second network never ran"
    np.testing.assert_allclose(our_scores(heads, kernels), theirs, rtol=0, atol=TOLERANCE)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("random")
    weights = functools.partial(open_wake_word.random_weights, np.random.default_rng(0))
    (folder / "embedding_model.tflite").write_bytes(open_wake_word.embedding(weights).serialize())
    return folder


@pytest.mark.parametrize(("seed", "rows", "width"), [(0, 16, 32), (1, MOST_ROWS, 45), (2, 1, 7)])
def test_random_weights(folder, seed, rows, width):
    """A trained head's scores are mostly near 0, where they would hide an error."""
    plain, branching = folder / "plain.tflite", folder / "branching.tflite"
    plain.write_bytes(open_wake_word.random_head(seed, rows, width).serialize())
    levels = np.unique(their_scores(plain, rows))
    assert np.ptp(levels) > 20 * TOLERANCE
    widest = np.diff(levels).argmax()
    limit = float(levels[widest : widest + 2].mean())
    branching.write_bytes(open_wake_word.random_head(seed, rows, width, limit).serialize())

    theirs = [their_scores(head, rows) for head in (plain, branching)]
    np.testing.assert_allclose(our_scores([plain, branching], ""), theirs, rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize("name", ["embedding_model.tflite", "alexa.tflite"])
def test_the_manuals_command_installs_only_the_published_embedding(tmp_path, name):
    (command,) = re.findall(
        r"(?m)^    curl .*\n(?:    .*\n)+", (ROOT / "docs/models.md").read_text()
    )
    served = tmp_path / "served/embedding_model.tflite"
    served.parent.mkdir()
    served.symlink_to(PUBLISHED / name)
    command = re.sub(r"https://\S+", served.as_uri(), command)
    command = command.replace("sudo ", "").replace("/etc/kwsd/models", "models")
    subprocess.run(["sh", "-c", command], cwd=tmp_path, check=False)
    assert (tmp_path / "models" / served.name).exists() == (name == served.name)
