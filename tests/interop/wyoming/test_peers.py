# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsd-wyoming with real peers. `run` gives these tests a network with nothing else on it."""

import asyncio
import contextlib
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import pymicro_wakeword
import pytest
from serving.rig import DEADLINE, MONO, Server
from serving.test_protocol import detect, read_aloud
from support import ROOT, output, speech, to_s16
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncClient
from wyoming.error import Error
from wyoming.info import Describe, Info
from wyoming.ping import Ping, Pong
from wyoming.wake import Detect, Detection, NotDetected

COMMUNITY = Path(pymicro_wakeword.__file__).parent / "models"
MODELS = ("--model", "commands", "--model", COMMUNITY / "okay_nabu.json")
BUS_CONFIG = """<busconfig><listen>unix:path=/run/bus</listen><policy context="default">
<allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
</policy></busconfig>"""
BUS = {"DBUS_SYSTEM_BUS_ADDRESS": "unix:path=/run/bus"}


@pytest.fixture(autouse=True)
def _isolated():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "use tests/interop/wyoming/run"


@pytest.fixture(scope="module")
def said():
    samples = np.concatenate(
        [to_s16(speech("left")), read_aloud("okay nabu"), to_s16(speech("off"))]
    )
    events = [Detection(found["name"], found["timestamp"]) for found in detect(samples, *MODELS)]
    assert [found.name for found in events] == ["left", "okay nabu", "off"]
    return samples.tobytes(), events


@contextlib.contextmanager
def running(*command):
    with subprocess.Popen(command, env=os.environ | BUS) as process:
        try:
            yield
        finally:
            process.terminate()


def wait_for(condition):
    end = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.1)


async def exchange(uri, *messages):
    replies = []
    async with asyncio.timeout(DEADLINE), AsyncClient.from_uri(uri) as client:
        for message in (*messages, Ping("end")):
            await client.write_event(message.event())
        while not Pong.is_type((reply := await client.read_event()).type):
            (kind,) = (k for k in (Info, Detection, NotDetected, Error) if k.is_type(reply.type))
            replies.append(kind.from_event(reply))
    assert Pong.from_event(reply).text == "end"
    return replies


def stream(audio):
    chunks = (
        AudioChunk(**MONO, audio=audio[at : at + 2048], timestamp=at // 32)
        for at in range(0, len(audio), 2048)
    )
    return [AudioStart(**MONO), *chunks, AudioStop()]


@pytest.mark.parametrize("uri", [None, "tcp://localhost:1234", "tcp://[::1]:0", "unix:///run/wake"])
def test_the_real_client(said, uri):
    audio, events = said
    with Server(*MODELS, uri=uri) as server:
        assert uri or re.findall(r"listening on (.*)", server.log()) == ["tcp://127.0.0.1:10400"]
        requests = [Describe(), *stream(audio), Detect(["okay_nabu"]), *stream(audio)]
        requests += [Detect(["nothing"], {"id": 1}), *stream(audio)]
        info, *found = asyncio.run(exchange(server.uri, *requests))
    assert {"left", "Okay Nabu"} < {model.phrase for model in info.wake[0].models}
    asked, stand_in = found[len(events) :]
    assert found[: len(events)] == events
    assert asked == Detection("okay_nabu", events[1].timestamp)
    assert (stand_in.name, stand_in.context) == ("okay nabu", {"id": 1})


def test_two_instances_behind_the_documented_haproxy(said, tmp_path):
    audio, events = said
    page = (ROOT / "docs/home-assistant.md").read_text()
    (tmp_path / "haproxy.cfg").write_text(re.search(r"(?s)```haproxy\n(.*?)```", page)[1])

    async def many():
        streams = (exchange("tcp://127.0.0.1:10400", *stream(audio)) for _ in range(10))
        assert await asyncio.gather(*streams) == [events] * 10

    with (
        Server(*MODELS, "--debug", uri="tcp://127.0.0.1:10401") as first,
        Server(*MODELS, "--debug", uri="tcp://127.0.0.1:10402") as second,
        running("/usr/sbin/haproxy", "-db", "-f", tmp_path / "haproxy.cfg"),
    ):
        wait_for(lambda: ":10400" in output("ss", "-ltn"))
        asyncio.run(many())
        assert min(server.log().count("'left'") for server in (first, second)) > 0
        first.stop()
        asyncio.run(many())


def test_avahi_announces_the_file_and_the_flag_also_after_its_restart(tmp_path):
    (tmp_path / "bus.conf").write_text(BUS_CONFIG)
    (tmp_path / "avahi.conf").write_text("[server]\nhost-name=test\n")
    services = Path("/run/services")
    services.mkdir()
    shutil.copy(ROOT / "daemon/wyoming/avahi.service", services)
    output("mount", "--bind", services, "/etc/avahi/services")
    avahi = ["/usr/sbin/avahi-daemon", "--no-chroot", "--no-rlimits", "-f", tmp_path / "avahi.conf"]

    def browse():
        command = ["avahi-browse", "--resolve", "--terminate", "--parsable", "_wyoming._tcp"]
        found = subprocess.run(command, env=os.environ | BUS, capture_output=True, check=False)
        rows = [line.split(";") for line in found.stdout.decode().splitlines()]
        return {(row[3].replace(r"\032", " "), row[8]) for row in rows if row[0] == "="}

    with running("dbus-daemon", "--nofork", "--config-file", tmp_path / "bus.conf"):
        wait_for(Path("/run/bus").exists)
        with Server("--zeroconf", "den", uri="tcp://0.0.0.0:10500", variables=BUS) as server:
            server.wait_for_log("Avahi does not announce")
            for _ in range(2):
                with running(*avahi):
                    wait_for(lambda: browse() == {("den", "10500"), ("kwsd on test", "10400")})
            assert "announced as 'den'" in server.log()
