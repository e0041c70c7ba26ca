# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What a step costs on RV64GC and Arm, in instructions. The count is exact, and is no timing."""

import itertools
import subprocess
from collections import Counter

import numpy as np
import pytest
import results
import soundfile
from machines import FROZEN, MACHINES, PHRASE, needs_shared
from support import RATE

ONE_PHRASE = "--keyword", PHRASE, "--confirmer", "none"
STEPS = 3
RUNS = b"kws_slider_run", b"kws_instance_run"  # whichever comes first marks a step
SETTLING = 10  # the start, and the windows that are not yet full of sound


def count_steps(log):
    """Instructions by function: up to the first run of the network, then from each to the next.

    QEMU lists a block's instructions when it translates it, and then a line each time it runs.
    Another thread's line may come between the two, so a block is known by its address.
    """
    sizes, listed, entry, step = {}, None, None, Counter()
    for line in log:
        if line.startswith(b"IN:"):
            listed = None
        elif line.startswith(b"0x"):
            if listed is None:
                listed = int(line.partition(b":")[0], 16)
                sizes[listed] = 0
            sizes[listed] += 1
        elif line.startswith(b"Trace"):
            _, _, _, state, *symbol = line.split()
            block = int(state.split(b"/")[1], 16)
            function = b"".join(symbol)
            if function in RUNS and block == (entry := entry or block):
                yield step
                step = Counter()
            step[function] += sizes[block]


def count(folder, name, *options, machine="rv64gc"):
    """Noise that grows is the worst case: each step's new peak redoes every logarithm."""
    samples = RATE + (STEPS + 1) * RATE // 10
    noise = np.random.default_rng(1).uniform(-0.5, 0.5, samples) * np.linspace(0, 1, samples)
    soundfile.write(folder / "noise.wav", noise, RATE)
    command = MACHINES[machine].command(
        *("kwsctl", "detect", "--no-skip", *options, folder / "noise.wav"),
        qemu=("-d", "in_asm,exec,nochain"),
    )
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as qemu:
        steps = list(itertools.islice(count_steps(qemu.stderr), SETTLING, SETTLING + STEPS))
        qemu.kill()
    assert len(steps) == STEPS

    worst = max(steps, key=Counter.total)
    print(f"The dearest of {STEPS} steps: {worst.total():,} instructions")
    for function, instructions in worst.most_common(12):
        print(f"{instructions:>11,}  {function.decode()}")
    results.report(f"{name}_{machine.replace('.', '')}_millions", worst.total() / 1e6)
    return worst.total()


# The lower bounds catch a misread log.


@needs_shared
def test_frozen_model(tmp_path):
    assert 1_700_000 < count(tmp_path, "apu", "--model", FROZEN) <= 5_000_000


def test_built_in_model(tmp_path):
    assert 1_700_000 < count(tmp_path, "commands", "--model", "commands") <= 3_050_000


def test_one_phrase(tmp_path):
    """A step of the phoneme model is 80 ms. The upper bound is a tenth above its count."""
    assert 1_700_000 < count(tmp_path, "phrase", *ONE_PHRASE) <= 7_000_000


@pytest.mark.parametrize(
    ("machine", "commands", "phrase"),
    [
        ("armv7", 1_520_000, 2_050_000),
        ("armv8.0", 925_000, 1_520_000),
        ("armv8.2-dot", 515_000, 790_000),
    ],
)
def test_on_arm(tmp_path, machine, commands, phrase):
    """The upper bounds are a tenth above the counts."""
    assert 260_000 < count(tmp_path, "commands", "--model", "commands", machine=machine) <= commands
    assert 170_000 < count(tmp_path, "phrase", *ONE_PHRASE, machine=machine) <= phrase
