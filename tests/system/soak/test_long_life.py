# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Days of audio, with faults, reloads and clients that come and go."""

import errno
import os
import random
import signal
import socket
import time

import numpy as np
from daemon.clips import clip, detect, hiss, sure_words
from daemon.rig import Client, Rig
from daemon.waiting import wait_for
from support import RATE, to_s16

HOURS = float(os.environ.get("KWSD_SOAK_HOURS", 75))
# The heap varies with what was freed last. Over 75 hours, a leak of 32 bytes an event is more.
MEMORY_SLACK_KB = 96


def minute_ending_in(text, seed):
    """A minute of a quiet room, with one word near its end, and that word's event."""
    samples = hiss(60, 2e-4, seed)
    samples[-len(clip(text)) :] += clip(text)
    (event,) = detect(samples)
    assert event["keyword"] == text
    return to_s16(samples), event


def disturbances(rig, microphone):
    client = rig.client

    def overrun():
        microphone.inject(errno.EPIPE)

    def failed_recovery():
        microphone.break_off(errno.EPIPE, prepare_code=errno.EIO)

    def suspend():
        microphone.break_off(errno.ESTRPIPE)

    def unplug():
        attempts = microphone.open_attempts
        microphone.refuse_opens(errno.ENODEV)
        microphone.break_off(errno.ENODEV)
        wait_for(lambda: microphone.open_attempts > attempts)
        microphone.refuse_opens(0)

    def pause():
        client.call("Pause")
        client.call("Resume")

    def reload():
        client.call("Reload")

    def bad_reload():
        rig.config.write_text("[thresholds]\nbanana = 1")
        rig.daemon.send_signal(signal.SIGHUP)
        wait_for(lambda: client.properties()["Warnings"])
        rig.config.write_text("")
        client.call("Reload")

    def reader_that_never_reads():
        stream, _ = client.open_audio()
        microphone.play(hiss(20, 2e-4))
        wait_for(lambda: client.properties()["AudioReaders"] == 0)
        stream.close()

    def client_that_leaves():
        other = Client(rig.address)
        other.open_audio()[0].close()
        other.connection.close()

    return [
        *(overrun, failed_recovery, suspend, unplug, pause, reload, bad_reload),
        *(reader_that_never_reads, client_that_leaves),
    ]


def check_minute(client, microphone, samples, expected):
    with microphone.undisturbed():
        microphone.drain()
        start, began = client.counters()["samples"], time.monotonic()
        microphone.play(samples.tobytes())
        (event,) = client.take_events()
        stream, first = client.open_audio(event["sequence"], 2000)

    assert event["keyword"] == expected["keyword"]
    assert event["sample"] == start + expected["sample"]
    # Audio that comes faster than real time is dated back as if it had not.
    assert began - 3 <= event["monotonic_usec"] / 1e6 <= time.monotonic()
    assert first == event["sample"] - 2 * RATE
    with stream:
        stream.settimeout(None)
        stored = samples[first - start :].tobytes()
        assert stream.recv(len(stored), socket.MSG_WAITALL) == stored


def settled_footprint(rig):
    wait_for(lambda: rig.client.properties()["AudioReaders"] == 0)
    return rig.footprint()


def test_every_keyword_is_heard_on_time_in_flat_memory():
    minutes = [minute_ending_in(text, seed) for seed, text in enumerate(sure_words()[:3])]
    chance = random.Random(1)
    count, footprints = int(HOURS * 60), []
    with Rig() as rig:
        microphone = rig.plug_in()
        client = rig.start("--device", "default")
        choices = disturbances(rig, microphone)
        for minute in range(1, count + 1):
            if minute % 3 == 0:
                chance.choice(choices)()
            check_minute(client, microphone, *chance.choice(minutes))
            client.changes.clear()
            if minute % 60 == 0:
                footprints.append(settled_footprint(rig))
            if minute % 300 == 0:
                print("hour {}: {} kB, {} descriptors".format(minute // 60, *footprints[-1]))

        counters = client.counters()
        print(counters, f"and {len(rig.log().splitlines())} lines of log")
        assert counters["events"] == count
        assert counters["samples"] >= count * 60 * RATE
        rig.stop()

    memory, descriptors = np.transpose(footprints)
    print(f"memory from {memory.min()} to {memory.max()} kB")
    assert len(set(descriptors)) == 1
    assert memory.max() <= memory[: max(2, len(memory) // 10)].max() + MEMORY_SLACK_KB


def test_a_thousand_starts_on_quiet_input_give_no_event():
    with Rig() as rig:
        microphone = rig.plug_in()
        for start in range(1000):
            client = rig.start(config="skip-quiet = no")
            microphone.play(hiss(1.5, seed=start))
            assert client.counters()["cpu_windows"] >= 6
            assert client.take_words() == []
            rig.stop()
