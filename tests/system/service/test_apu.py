# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A machine with an APU."""

import json

import numpy as np
import pytest
from guest import RECORDING, WORDS, as_user, eventually
from machine import Apu

DRIVER = "/sys/bus/platform/drivers/retrosoc_apu"
STEP = 1600
# The APU model decides alone, so that every number in an event is the engine's own.
ALONE = "verifier = none\nskip-quiet = no\n"


@pytest.fixture(scope="module")
def guest(boot):
    with boot(Apu()) as guest:
        guest.control("latency 1")
        yield guest


@pytest.fixture
def device(guest):
    """The platform device. Afterwards the service is stopped and the APU is as new."""
    name = guest.out("basename $(readlink /sys/class/misc/apu0/device)")
    yield name
    guest.run(f"systemctl stop kwsd; echo {name} >{DRIVER}/unbind || true")
    guest.control("power-on p9 open")
    guest.control("latency 1")
    guest.run(f"echo {name} >{DRIVER}/bind; udevadm settle")


def test_udev_loads_the_module_that_dkms_built(guest):
    assert "/updates/dkms/" in guest.out("modinfo --filename retrosoc_apu")
    assert guest.out("stat -c '%U %G %a' /dev/apu0") == "root kwsd 660"


def test_speech_reaches_a_subscriber_from_the_apu(firmware, guest):
    assert json.loads(guest.out("apuctl info --json"))["state"] == "ready"
    guest.wait_for(backend="apu", verifier="commands")
    events = guest.hear()
    assert {event.keyword for event in events} == set(WORDS)
    assert "apu" in {event.backend for event in events}
    # The daemon goes on listening, so the count that must be the lower is read first.
    assert 0 < guest.counter("apu_windows") <= guest.control("jobs")


def test_only_the_group_opens_the_device(guest):
    guest.run(as_user("member", "apuctl info"))
    assert "Permission denied" in guest.run(as_user("outsider", "apuctl info"), status=1).err


def test_the_tool_gives_the_same_events_on_each_engine(firmware, guest):
    detect = "kwsctl detect --json --model /lib/firmware/retrosoc/apu-kws.apum /speech.wav"
    on_apu, on_cpu = (guest.out(f"{detect} --backend {backend}") for backend in ("apu", "cpu"))
    assert on_apu != on_cpu
    assert on_apu.replace('"apu"', '"cpu"') == on_cpu


def middles_of_words():
    """In samples, at whole steps."""
    loud = np.flatnonzero(np.abs(RECORDING.astype(int)) > 100)
    words = np.split(loud, np.flatnonzero(np.diff(loud) > 8 * STEP) + 1)
    return [int(word.mean()) // STEP * STEP for word in words]


def feed_until(guest, end):
    """Plays on to the sample `end` in real time, and from there a sample now and then.

    That trickle keeps kwsd from taking a wait in the middle of a word for the end of the stream.
    """
    guest.run(f"""
        touch /run/hurry; until [ -s /run/sent ]; do sleep 0.1; done
        n=$(cat /run/sent); rm /run/hurry /run/sent
        tail -c +$((2 * n + 1)) /speech.raw | head -c $((2 * ({end} - n))) |
            pv -qL 32000 >/run/audio
        n={end}
        (until [ -e /run/hurry ] || [ $n = {len(RECORDING)} ]; do
            dd if=/speech.raw bs=2 skip=$n count=1 status=none; n=$((n + 1)); sleep 0.2
        done >/run/audio; echo $n >/run/sent) &
    """)


def through_fifo(guest, settings, *interruptions):
    """Plays the recording in real time, calling one function in the middle of each word.

    Returns what a subscriber got, and the daemon's counters.
    """
    guest.run("rm -f /run/audio; mkfifo -m 644 /run/audio; echo 0 >/run/sent")
    holder = guest.out("sleep infinity <>/run/audio & echo $!")
    guest.restart(f"device = fifo\n{settings}")

    ends = [*middles_of_words()[: len(interruptions)], len(RECORDING)]
    with guest.subscriber() as subscriber:
        for end, interrupt in zip(ends, [*interruptions, None], strict=True):
            feed_until(guest, end)
            eventually(lambda end=end: guest.counter("samples") >= end - STEP, "the audio")
            if interrupt:
                interrupt()
        guest.run("kwsctl pause")
        subscriber.wait_for_state("paused")
        guest.run(f"kill {holder}")
        return subscriber.events(), guest.status()["counters"]


def without_backend(events):
    return [event[:3] for event in events]


@pytest.fixture(scope="module")
def on_cpu(firmware, guest):
    events, counters = through_fifo(guest, ALONE + "backend = cpu")
    assert len(events) >= len(WORDS)
    assert counters["apu_windows"] == 0
    return without_backend(events)


def test_each_engine_gives_the_same_events(on_cpu, guest, device):
    events, counters = through_fifo(guest, ALONE + "backend = apu")
    assert without_backend(events) == on_cpu
    assert counters["apu_windows"] > counters["cpu_windows"]


def test_each_engine_opens_the_verifiers_gate_alike(firmware, guest, device):
    pair = "model = /lib/firmware/retrosoc/apu-kws.apum\nverifier = commands\n"
    on_cpu, on_apu = (through_fifo(guest, f"{pair}backend = {name}") for name in ("cpu", "apu"))
    assert without_backend(on_apu[0]) == without_backend(on_cpu[0])
    assert [event.keyword for event in on_apu[0]] == WORDS
    assert on_apu[1]["apu_windows"] > 0


def test_the_default_gate_comes_and_goes_with_the_apu_and_costs_no_word(firmware, guest, device):
    def unbind():
        guest.wait_for(backend="apu", verifier="commands")
        guest.run(f"echo {device} >{DRIVER}/unbind")
        guest.wait_for(backend="cpu", models=["commands", "wake-words"], verifier="")

    def bind():
        guest.run(f"echo {device} >{DRIVER}/bind")
        guest.wait_for(backend="apu", verifier="commands")

    events, counters = through_fifo(guest, "model = auto, wake-words", unbind, bind)
    assert [event.keyword for event in events] == WORDS
    assert min(counters["apu_windows"], counters["cpu_windows"]) > 0


def test_jobs_fail_in_mid_word(on_cpu, guest, device):
    def inject(fault):
        guest.wait_for(backend="apu")
        guest.control(f"fault {fault}")

    # The driver runs a job again after one fault, so only the pairs reach the daemon.
    faults = ["axi-audio 1", "axi-write 2", "dma-timeout 2"]
    events, counters = through_fifo(guest, ALONE, *(lambda f=f: inject(f) for f in faults))
    assert without_backend(events) == on_cpu
    assert counters["apu_failures"] >= 2


def test_the_apu_is_unbound_and_returns_in_mid_word(on_cpu, guest, device):
    def unbind():
        guest.run(f"echo {device} >{DRIVER}/unbind")
        guest.wait_for(backend="cpu")

    def bind():
        guest.run(f"echo {device} >{DRIVER}/bind")
        guest.wait_for(backend="apu")

    events, _ = through_fifo(guest, ALONE, unbind, bind, unbind)
    assert without_backend(events) == on_cpu
    assert {event.backend for event in events} == {"apu", "cpu"}


def test_the_apu_dies_in_mid_word(on_cpu, guest, device):
    events, _ = through_fifo(guest, ALONE, lambda: guest.control("fault hang"))
    assert without_backend(events) == on_cpu
    eventually(lambda: "dead" in guest.status()["backend_reason"], "the reason")
    assert guest.status()["backend"] == "cpu"


def test_the_cpu_takes_what_a_slow_apu_cannot(on_cpu, guest, device):
    guest.control("latency 250")
    events, counters = through_fifo(guest, ALONE)
    assert without_backend(events) == on_cpu
    assert min(counters["apu_windows"], counters["cpu_windows"]) > 0


def test_installing_the_firmware_later_moves_the_service_to_the_apu(firmware, guest, device):
    guest.restart()
    guest.run("dpkg --purge retrosoc-apu-firmware")
    guest.wait_for(backend="cpu", model="commands")
    guest.run(f"echo {device} >{DRIVER}/unbind")
    guest.control("reset")
    guest.run(f"echo {device} >{DRIVER}/bind")
    assert json.loads(guest.out("apuctl info --json"))["state"] == "unprovisioned"

    guest.run("dpkg --install /packages/retrosoc-apu-firmware_*.deb")
    guest.wait_for(backend="apu", verifier="commands")
