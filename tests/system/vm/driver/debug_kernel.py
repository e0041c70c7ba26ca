# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests that only the debug kernel can run. run-deep names this file."""

import itertools
import os
from errno import ENOMEM

import abi
from bench import DEVICE, DRIVER
from machine import SCRATCH


def test_the_checks_are_on(ready):
    debugfs = "/sys/kernel/debug"
    assert int(ready.run(f"cat {debugfs}/swiotlb/io_tlb_used").out) * 2048 >= 128512
    assert DEVICE in ready.run(f"cat {debugfs}/dma-api/dump").out
    assert ready.run("grep debug_locks: /proc/lockdep_stats").out.split()[1] == "1"
    ready.run("grep -q __asan_load /retrosoc_apu.ko")


def test_each_allocation_of_a_submission_may_fail(ready, expect):
    machine, client = ready.machine, ready.open()
    ready.run("cd /sys/kernel/debug/failslab; echo 0 >verbose; echo N >ignore-gfp-wait")
    fd = abi.open_file(machine, "/proc/self/fail-nth", os.O_WRONLY)
    results = []
    for nth in range(1, 5):
        machine.call(abi.WRITE, fd, SCRATCH, 1, data=b"%d" % nth)
        results.append(client.submit(1, 1))
        machine.call(abi.WRITE, fd, SCRATCH, 1, data=b"0")
    machine.call(abi.CLOSE, fd)

    assert set(results) == {0, -ENOMEM}
    expect(client, *[1] * results.count(0))


def test_each_allocation_of_a_probe_may_fail(ready, works):
    ready.run("cd /sys/kernel/debug/failslab; echo 0 >verbose; echo N >ignore-gfp-wait")
    for nth in itertools.count(1):
        left = ready.run(f"""
            [ ! -e {DRIVER}/{DEVICE} ] || echo {DEVICE} >{DRIVER}/unbind
            exec 3>{DRIVER}/bind 4<>/proc/self/fail-nth
            echo {nth} >&4
            echo {DEVICE} >&3 || :
            read left <&4 || :
            echo 0 >&4
            echo $left
        """).out
        if left.strip() not in ("", "0"):
            break
    assert nth > 20
    works(ready)
