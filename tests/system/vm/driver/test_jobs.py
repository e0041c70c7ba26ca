# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Jobs through the ring."""

import select
import struct
from errno import EAGAIN

import abi
import numpy as np
import pytest
from machine import SCRATCH, wait_until
from support import json_lines

JOB_CYCLES = 5_223_612


def test_the_mlperf_clips(ready, reference_data):
    scores = np.fromfile(reference_data / "mlperf/clips.apum-scores", np.int8).reshape(1000, 12)
    expected = [(abi.LABELS[row.argmax()], (int(row.max()) + 128) / 256) for row in scores]

    results = ready.apuctl("run /clips.wav")
    assert [(result["label"], result["confidence"]) for result in results] == expected
    assert [result["second"] for result in results] == list(range(1000))
    stats = ready.stats()
    assert (stats["completed"], stats["faults"]) == (1000, 0)
    assert stats["cycles"] == sum(result["cycles"] for result in results) == 1000 * JOB_CYCLES


def test_eight_clients_of_which_some_are_killed(kernel, ready):
    stress = ready.start("apuctl stress --clients 8 --jobs 10000 --kill --json")
    # A slow APU makes a queue, so that kills find jobs waiting. A fast one makes races.
    # Under the debug kernel's checks the clients are slow too, so it must be slower still.
    ready.control(f"latency {200 if kernel.name == 'debug' else 20}")
    wait_until(lambda: ready.stats()["cancelled"] > 16, "kills", interval=1)
    ready.control("latency 0")
    # The usual timeout suits one command, and a slow guest needs longer for the whole run.
    for done in range(1000, 10000, 1000):
        wait_until(lambda done=done: ready.control("jobs") > done, "jobs", interval=1)
    assert stress.wait() == 0
    (tally,) = stress.objects()
    assert tally["right"] >= 10000 and tally["kills"] == 100
    assert tally["wrong"] == tally["failed"] == 0

    stats = ready.stats()
    assert stats["submitted"] == stats["completed"] + stats["cancelled"]
    assert stats["failed"] == stats["faults"] == 0


def test_stress_notices_failed_jobs(ready):
    # Slow, so that the run cannot be over before the fault.
    ready.control("latency 80")
    stress = ready.start("apuctl stress --clients 2 --jobs 300 --json")
    wait_until(lambda: ready.stats()["completed"] > 70, "the clients")
    ready.control("fault axi-audio 6")
    ready.control("latency 1")
    assert stress.wait() == 1
    assert stress.objects()[0]["failed"] > 0


@pytest.mark.parametrize("compat", [False, True], ids=["64-bit", "32-bit"])
def test_a_result(ready, answers, compat):
    client, cookie = ready.open(compat), 0xFEDCBA9876543210
    assert client.info().state == abi.READY
    assert client.submit(cookie, 2) == 0
    assert client.event() == (abi.JOB, 0, cookie, 0, JOB_CYCLES, *answers[2], 0)


def test_submission_does_not_wait_and_has_a_quota(bench, expect):
    bench.insmod("job_timeout_ms=60000")
    greedy, modest = bench.open(), bench.open()
    bench.control("fault hang")
    assert [greedy.submit(n, n) for n in range(abi.QUOTA)] == [0] * abi.QUOTA
    assert (greedy.submit(), greedy.read(), greedy.poll()) == (-EAGAIN, -EAGAIN, 0)
    assert (modest.poll(), modest.submit(3, 3)) == (select.POLLOUT, 0)

    bench.control("release")
    expect(modest, 3)
    assert modest.read() == -EAGAIN
    # A result counts against the quota until it is read.
    assert (greedy.submit(), greedy.poll()) == (-EAGAIN, select.POLLIN)
    expect(greedy, 0)
    assert greedy.poll() == select.POLLIN | select.POLLOUT
    assert greedy.read(3 * abi.EVENT_BYTES + 5) == 3 * abi.EVENT_BYTES
    expect(greedy, *range(4, abi.QUOTA))


def test_reading_a_result_wakes_whoever_waits_for_room(ready, expect):
    call, client = ready.machine.call, ready.open()
    assert [client.submit(n, n) for n in range(abi.QUOTA)] == [0] * abi.QUOTA
    wait_until(lambda: ready.stats()["completed"] == abi.QUOTA, "the results")
    # Unlike poll, epoll looks at a file again only after a wake-up.
    epoll, add = call(abi.EPOLL_CREATE1, 0)[0], 1
    room = struct.pack("<IQ", select.EPOLLOUT, 0)
    assert call(abi.EPOLL_CTL, epoll, add, client.fd, SCRATCH, data=room)[0] == 0
    assert call(abi.EPOLL_WAIT, epoll, SCRATCH, 1, 0)[0] == 0
    expect(client, 0)
    assert call(abi.EPOLL_WAIT, epoll, SCRATCH, 1, 0)[0] == 1
    call(abi.CLOSE, epoll)


def test_an_apu_with_no_work_is_left_alone(ready, works):
    works(ready)
    wait_until(lambda: ready.control("untouched") > 2000, "the watchdog to stop", patience=60)


def test_the_audio_is_copied_at_submission(bench, answers):
    bench.insmod("job_timeout_ms=60000")
    client, buffer = bench.open(), SCRATCH + 4096
    bench.control("fault hang")
    fd = abi.open_file(bench.machine, "/windows.raw", 0)
    for _ in range(6):
        assert bench.machine.call(abi.READ, fd, buffer, abi.WINDOW_BYTES)[0] == abi.WINDOW_BYTES
        assert client.submit(pcm=buffer) == 0
    bench.machine.call(abi.CLOSE, fd)

    bench.control("release")
    assert [client.event()[5:7] for _ in range(6)] == answers[:6]


def test_closing_drops_only_that_client_s_jobs(bench, expect):
    bench.insmod("job_timeout_ms=60000")
    leaver, stayer = bench.open(), bench.open()
    bench.control("fault hang")
    for number in range(4):
        assert leaver.submit(number, number) == stayer.submit(number + 4, number + 4) == 0
    leaver.close()

    bench.control("release")
    expect(stayer, 4, 5, 6, 7)
    assert stayer.read() == -EAGAIN
    assert (bench.stats()["completed"], bench.stats()["cancelled"]) == (4, 4)


def test_kwsctl_detects_the_same_on_either_backend(ready, model, windows):
    def events(lines):
        return [(line["keyword"], line["confidence"], line["time"]) for line in lines]

    expected = events(json_lines("detect", "--model", model, windows))
    command = "kwsctl detect --json --backend apu --model /firmware/retrosoc/apu-kws.apum"
    detect = ready.start(f"{command} /windows.wav")
    assert detect.wait() == 0
    assert expected and events(detect.objects()) == expected
    assert ready.stats()["completed"] > 0
