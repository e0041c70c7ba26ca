# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A guest that many tests share. Each test finds it with the module unloaded and the APU reset."""

import json
import mmap
import os
import re

import abi
import soundfile
from machine import wait_until
from support import RATE, json_lines, speech, to_s16

DRIVER = "/sys/bus/platform/drivers/retrosoc_apu"
DEVICE = "PRP0001:00"
READ_BASE, READ_LIMIT, WRITE_BASE, WRITE_LIMIT = 0x40, 0x44, 0x48, 0x4C
MODEL_STATUS, KWS_CONTROL, KWS_CONFIG, KWS_INPUT_CONFIG = 0x234, 0x20C, 0x210, 0x23C
MC_LOAD_COUNT, STREAM_ROUTE, KWS_HIT_COUNT = 0xA4, 0x34, 0x22C
KWS_INFERENCE_COUNT = 0x228
MHZ = 1_000_000
CLOCK_PARAMETER = "/sys/module/apu_test_clock/parameters/hz"
MAP_32BIT = 0x40
ALL_MEMORY = "0 3fffffff"


def json_objects(text):
    """Leaves out a last line that is still being written."""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def set_clock(machine, hz):
    """Of the APU, and as an x86 guest knows it. Only a driver that binds afterwards finds it."""
    machine.control(f"clock {hz}")
    machine.run(f"""
        [ -e {CLOCK_PARAMETER} ] || insmod /apu_test_clock.ko
        echo {hz} >{CLOCK_PARAMETER}
    """)


class Bench:
    def __init__(self, machine):
        self.machine, self.run, self.control = machine, machine.run, machine.control
        self._clients, self._programs = [], []

        fd = abi.open_file(machine, "/windows.raw", os.O_RDONLY)
        size, flags = int(self.run("wc -c </windows.raw").out), mmap.MAP_PRIVATE | MAP_32BIT
        self._windows = machine.call(abi.MMAP, 0, size, mmap.PROT_READ, flags, fd, 0)[0]
        assert self._windows > 0

    def prepare(self, fabric):
        self.control(f"power-on p9 {fabric}")
        self.control("latency 1")
        self.run("mkdir -p /lib; rm -rf /lib/firmware; cp -r /firmware /lib; dmesg -c >/dev/null")

    def set_clock(self, hz):
        set_clock(self.machine, hz)

    def clean_up(self):
        self.control("i2s stop")
        self.control("release")
        self.close_all()
        self.run("[ ! -d /sys/module/retrosoc_apu ] || rmmod retrosoc_apu")
        self.machine.check()

    def close_all(self):
        while self._clients:
            self._clients.pop().close()
        while self._programs:
            self._programs.pop().kill()

    def insmod(self, parameters=""):
        self.run(f"insmod /retrosoc_apu.ko {parameters}")

    def set_timeout(self, milliseconds):
        """Tests shorten it only once they are ready for it, since a guest can be very slow."""
        self.run(f"echo {milliseconds} >/sys/module/retrosoc_apu/parameters/job_timeout_ms")

    def rmmod(self):
        self.close_all()
        self.run("rmmod retrosoc_apu")

    def open(self, compat=False):
        self._clients.append(abi.Client(self.machine, self._windows, compat))
        return self._clients[-1]

    def start(self, command):
        self._programs.append(Program(self.machine, command, len(self._programs)))
        return self._programs[-1]

    def watch(self):
        """Starts `apuctl events`."""
        events = self.start("apuctl events --json")
        wait_until(lambda: "waiting" in events.errors(), "the subscription")
        return events

    def apuctl(self, arguments):
        return json_objects(self.run(f"apuctl {arguments} --json").out)

    def refusal(self, arguments, status=1):
        """The one line that apuctl fails with."""
        (line,) = self.run(f"apuctl {arguments}", status).err.splitlines()
        return line

    def stats(self):
        return self.apuctl("stats")[0]

    def peek(self, offset):
        return self.control(f"peek {offset:x}")

    def log(self):
        """The driver's lines in the kernel log, without their prefix."""
        return re.findall(r"retrosoc_apu \S+: (?!firmware: )(.*)", self.run("dmesg").out)


class Program:
    """A command in the background."""

    def __init__(self, machine, command, number):
        self.run, self.folder = machine.run, f"/tmp/program-{number}"
        self.run(f"""
            rm -rf {self.folder}; mkdir {self.folder}; cd {self.folder}; : >out; : >err
            (set +e; {command} >out 2>err & echo $! >pid; wait $!; echo $? >status) &
            until [ -s pid ]; do usleep 1000; done
        """)

    def errors(self):
        return self.run(f"cat {self.folder}/err").out

    def objects(self):
        return json_objects(self.run(f"cat {self.folder}/out").out)

    def wait_for(self, count):
        """Its JSON objects, once there are at least that many."""
        wait_until(lambda: len(self.objects()) >= count, f"{count} lines")
        return self.objects()

    def wait(self):
        """Its exit status."""
        script = f"cd {self.folder}; until [ -s status ]; do usleep 100000; done; cat status"
        return int(self.run(script).out)

    def kill(self, signal="KILL"):
        self.run(f"cd {self.folder}; [ -s status ] || kill -{signal} $(cat pid) || :")
        return self.wait()


def health(events, count):
    """The first events of `Bench.watch`, each as its fault if it is one."""
    return [event.get("fault", event["event"]) for event in events.wait_for(count)]


def record(folder, model, *words):
    """A file of speech, and the keyword, confidence and time of the CPU's hits in it."""
    path = folder / "speech.wav"
    soundfile.write(path, to_s16(speech(*words, gap=1.0)), RATE)
    lines = json_lines("detect", "--no-skip", "--model", model, path)
    assert lines
    return path, [(line["keyword"], line["confidence"], line["time"]) for line in lines]
