# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsd's APU backends against the real driver, in a small guest with neither systemd nor udev."""

import json
import shutil

import initramfs
import pytest
import soundfile
from bench import DEVICE, DRIVER, MHZ, set_clock
from daemon.rig import BUS_CONFIG, NAME
from machine import Apu, Machine, wait_until
from support import BUILD, RATE, json_lines, speech, to_s16

ADDRESS = "unix:path=/tmp/bus"
ALONE = "verifier = none\nskip-quiet = no\nbackend = apu"
ASOUNDRC = 'pcm.default { type file; slave.pcm { type null }; file /dev/null; infile "/tmp/fifo" }'


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    samples = to_s16(speech("yes", "left", gap=1.0))
    path = tmp_path_factory.mktemp("speech") / "speech.wav"
    soundfile.write(path, samples[: len(samples) // 1600 * 1600], RATE)
    return path


@pytest.fixture(scope="module")
def expected(recording, firmware):
    model = firmware / "retrosoc/apu-kws.apum"
    events = essence(json_lines("detect", "--no-skip", "--model", model, recording))
    assert len(events) == 2
    return events


@pytest.fixture(scope="module")
def machine(kernel, firmware, recording, tmp_path_factory):
    files = {
        "/retrosoc_apu.ko": kernel.driver,
        "/apu_test_clock.ko": kernel.clock,
        "/lib/firmware": firmware,
        "/speech.raw": soundfile.read(recording, dtype="int16")[0].tobytes(),
        "/etc/passwd": b"root:x:0:0::/:/bin/sh\n",
        "/etc/group": b"root:x:0:\n",
        "/etc/asoundrc": ASOUNDRC.encode(),
        "/etc/bus.conf": BUS_CONFIG.format(address=ADDRESS, rules="").encode(),
    }
    for program in (
        BUILD / "kwsd",
        BUILD / "kwsctl",
        *map(shutil.which, ["dbus-daemon", "dbus-send"]),
    ):
        files |= initramfs.program(program)
    with Machine(kernel, tmp_path_factory.mktemp("engines"), apu=Apu(), files=files) as made:
        made.run("dbus-daemon --config-file=/etc/bus.conf --fork; mkfifo /tmp/fifo")
        yield made


def essence(events):
    return [(event["keyword"], event["confidence"], event["sample"]) for event in events]


class Guest:
    def __init__(self, machine):
        self.machine, self.control = machine, machine.control

    def run(self, script, status=0):
        variables = f"DBUS_SESSION_BUS_ADDRESS={ADDRESS} ALSA_CONFIG_PATH=/etc/asoundrc"
        return self.machine.run(f"export {variables}; cd /tmp; {script}", status)

    def start(self, config):
        self.run(f"""
            printf '{config}' >kwsd.conf; : >monitor.log
            kwsctl monitor --json >events 2>monitor.log & echo $! >pids
            until [ -s monitor.log ]; do usleep 20000; done
            sleep 10000 <>fifo >/dev/null 2>&1 & echo $! >>pids
            kwsd --bus user --config kwsd.conf >kwsd.log 2>&1 & echo $! >>pids
            until kwsctl status >/dev/null 2>&1; do kill -0 $! || exit 1; done
        """)

    def stop(self):
        self.run("""
            for pid in $(cat pids); do
                kill $pid; while [ -n "$(ls /proc/$pid/fd)" ]; do usleep 20000; done
            done 2>/dev/null; : >pids
        """)

    def call(self, method, status=0):
        send = f"dbus-send --session --print-reply --dest={NAME} /org/kwsd/Spotter1"
        return self.run(f"{send} {NAME}.{method}", status).err

    def status(self):
        return json.loads(self.run("kwsctl status --json").out)

    def wait_for(self, key, value):
        return wait_until(lambda: (now := self.status())[key] == value and now, f"{key} {value}")

    def events(self, count):
        wait_until(lambda: self.run("cat events").out.count("\n") >= count, f"{count} events")
        return [json.loads(line) for line in self.run("cat events").out.splitlines()]

    def feed(self, fault="", at=0):
        """The speech, at no more than its own pace, with a fault armed before the step `at`."""
        self.run(f"""
            for step in $(seq 0 $(($(wc -c </speech.raw) / 3200 - 1))); do
                [ -z "{fault}" ] || [ $step != {at} ] || apu-control fault {fault} >/dev/null
                dd if=/speech.raw bs=3200 skip=$step count=1 2>/dev/null; usleep 100000
            done >fifo
        """)

    def log(self):
        return self.run("cat kwsd.log").out

    def play(self, recording):
        self.control(f"i2s play {recording}")
        wait_until(lambda: self.control("i2s left") == 0, "the end of the audio")


@pytest.fixture
def guest(machine):
    machine.control("power-on p9 open")
    machine.control("latency 1")
    set_clock(machine, 144 * MHZ)
    machine.run("insmod /retrosoc_apu.ko; : >/tmp/pids; rm -rf /.local")
    made = Guest(machine)
    yield made
    machine.control("i2s stop")
    print(made.log())
    made.stop()
    machine.run("rmmod retrosoc_apu")
    machine.check()


def in_the_first_word(expected):
    return expected[0][2] // 1600 - 2


def test_a_fault_in_mid_word_costs_nothing_and_the_apu_is_taken_back(guest, expected):
    guest.start(ALONE)
    assert guest.status()["backend"] == "apu"
    # The driver runs a job twice before it fails it.
    guest.feed("axi-audio 2", at=in_the_first_word(expected))
    assert essence(guest.events(2)) == expected
    assert "backend cpu: /dev/apu0: a job failed" in guest.log()

    assert guest.wait_for("backend", "apu")["backend_reason"] == ""
    on_apu = guest.status()["counters"]["apu_windows"]
    guest.feed()
    wait_until(lambda: guest.status()["counters"]["apu_windows"] > on_apu > 0, "more jobs")


def test_the_cpu_carries_on_after_an_arithmetic_fault(guest, expected):
    guest.start(ALONE)
    guest.feed("arithmetic", at=in_the_first_word(expected))
    events = guest.events(2)
    assert (essence(events), events[1]["backend"]) == (expected, "cpu")
    wait_until(lambda: "arithmetic fault" in guest.status()["backend_reason"], "the reason")
    assert guest.status()["state"] == "listening"


@pytest.mark.parametrize("mhz", [24, 48, 72])
def test_every_clock_gives_the_same_events_and_no_failure(guest, expected, mhz):
    set_clock(guest.machine, mhz * MHZ)
    guest.control("latency off")
    guest.start(ALONE)
    guest.feed()
    assert essence(guest.events(2)) == expected

    status = guest.status()
    assert (status["backend"], status["counters"]["apu_failures"]) == ("apu", 0)
    assert status["counters"]["apu_windows"] > 0
    assert "backend cpu" not in guest.log()
    assert (f"clock, {mhz} MHz, is too low" in guest.run("kwsctl status").out) == (mhz < 72)


def test_apu_listen_says_why_the_clock_will_not_do_and_what_to_use(guest):
    set_clock(guest.machine, 72 * MHZ)
    guest.run("printf 'backend = apu-listen\nrate = 16000' >kwsd.conf; : >kwsd.log")
    refusal = guest.run("kwsd --bus user --config kwsd.conf", status=1).err
    assert "runs at 72 MHz" in refusal and "needs 140 MHz" in refusal
    assert "set backend = auto" in refusal


def test_the_cpu_stands_in_until_netlink_tells_of_firmware(guest):
    guest.run("rmmod retrosoc_apu; mv /lib/firmware /images")
    guest.control("reset")
    guest.run("insmod /retrosoc_apu.ko; mv /images /lib/firmware")
    guest.start("")
    status = guest.status()
    assert (status["backend"], status["model"]) == ("cpu", "commands")
    assert "/dev/apu0 has no firmware" in status["backend_reason"]

    # With no device kwsd stops trying, and without udev only netlink can tell it of one.
    guest.run(f"echo {DEVICE} >{DRIVER}/unbind")
    guest.wait_for("backend_reason", "there is no APU (no /dev/apuN)")
    guest.run(f"echo {DEVICE} >{DRIVER}/bind")
    assert guest.wait_for("backend", "apu")["verifier"] == "commands"


def test_apu_listen_publishes_the_hits_of_the_apu(guest, recording, expected):
    guest.start("backend = apu-listen\nrate = 16000\ndevice = never-opened\n")
    status = guest.status()
    assert (status["state"], status["device"]) == ("listening", "/dev/apu0")
    assert "NotSupported" in guest.call("OpenAudio uint64:0 uint32:0", status=1)
    assert "needs a reload" in guest.call("SetThreshold string:yes double:0.2", status=1)
    guest.play(recording)
    events = guest.events(2)
    assert essence(events) == expected
    assert [(event["backend"], "level" in event) for event in events] == [("apu-listen", False)] * 2

    # I2S runs on from here, so the APU cannot be stopped or given other settings.
    guest.call("Pause")
    guest.play(recording)
    guest.call("Resume")
    guest.run("echo 'debounce = 2' >>kwsd.conf")
    assert "while I2S runs" in guest.call("Reload", status=1)
    guest.call("SetThreshold string:yes double:1")
    guest.play(recording)
    assert [event["keyword"] for event in guest.events(3)] == ["yes", "left", "left"]


def test_apu_listen_starts_again_after_an_overrun(guest, recording, expected):
    guest.start("backend = apu-listen\nrate = 16000")
    guest.control("i2s repair")
    guest.control(f"clock {72 * MHZ}")
    guest.control("i2s start")
    status = guest.wait_for("state", "failed")
    assert "overran" in status["problem"]
    assert "Stop I2S" in status["advice"]

    guest.control(f"clock {144 * MHZ}")
    guest.control("i2s stop")
    guest.wait_for("state", "listening")
    guest.play(recording)
    assert essence(guest.events(2)) == expected
