# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsd-wyoming on loopback, and a client that writes Wyoming's framing by hand."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from support import BUILD, RATE

DEADLINE = 60
PROGRAM = BUILD / "kwsd-wyoming"
MONO = {"rate": RATE, "width": 2, "channels": 1}


def event(kind, payload=b"", **data):
    text = json.dumps(data).encode()
    header = {"type": kind, "data_length": len(text), "payload_length": len(payload)}
    return json.dumps(header).encode() + b"\n" + text + payload


def chunks(audio, size=2048, **format):
    pieces = (audio[at : at + size] for at in range(0, len(audio), size))
    return b"".join(event("audio-chunk", piece, **MONO | format) for piece in pieces)


def stream(audio, size=2048, **format):
    start = event("audio-start", **MONO | format)
    return start + chunks(audio, size, **format) + event("audio-stop")


class Client:
    def __init__(self, connection):
        self.socket, self.file = connection, connection.makefile("rb")
        self.send = connection.sendall
        connection.settimeout(DEADLINE)

    def read(self):
        """An event's data with its type, or None at the end."""
        if not (line := self.file.readline()):
            return None
        header = json.loads(line)
        return {"type": header["type"], **json.loads(self.file.read(header["data_length"]))}

    def exchange(self, *messages):
        """All that the messages bring back; a ping marks the end."""
        self.send(b"".join(messages) + event("ping", text="end"))
        replies = []
        while (reply := self.read()) != {"type": "pong", "text": "end"}:
            assert reply, replies
            replies.append(reply)
        return replies

    def close(self):
        self.file.close()
        self.socket.close()


class Server(contextlib.ExitStack):
    """It sees none of the host's configuration, models or buses, and must exit cleanly."""

    def __init__(self, *flags, uri="tcp://127.0.0.1:0", config="", wrapper=(), variables=None):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="kwsd-")))
        (self.folder / "kwsd.conf").write_text(config)
        environment = {
            **{key: os.environ[key] for key in os.environ if key.endswith("SAN_OPTIONS")},
            **dict.fromkeys(("XDG_DATA_HOME", "XDG_DATA_DIRS", "KWSD_FIRMWARE_DIR"), self.folder),
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.folder}/no-bus",
            "PATH": os.environ["PATH"],
        }
        command = [*wrapper, PROGRAM, "--config", self.folder / "kwsd.conf", *flags]
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                command + ["--uri", uri] * bool(uri),
                stderr=log,
                env=environment | (variables or {}),
            )
        self.callback(self.stop)
        self.uri = None if wrapper else self.wait_for_log(r"listening on ([^\s,]+)")[1]

    def log(self):
        return (self.folder / "log").read_text()

    def wait_for_log(self, pattern):
        end = time.monotonic() + DEADLINE
        while True:
            running = self.process.poll() is None
            if found := re.search(pattern, self.log()):
                return found
            assert running and time.monotonic() < end, self.log()
            time.sleep(0.005)

    def reload(self, config=None):
        """Returns the line that says how it went."""
        if config is not None:
            (self.folder / "kwsd.conf").write_text(config)
        earlier = re.escape(self.log())
        self.process.send_signal(signal.SIGHUP)
        return self.wait_for_log(rf"\A{earlier}(?s:.*?)((not )?reloaded.*)\n")[1]

    @property
    def port(self):
        return int(self.uri.rpartition(":")[2])

    def connect(self):
        if self.uri.startswith("unix://"):
            connection = socket.socket(socket.AF_UNIX)
            connection.connect(self.uri.removeprefix("unix://"))
        else:
            connection = socket.create_connection(("127.0.0.1", self.port))
        return self.enter_context(contextlib.closing(Client(connection)))

    def stop(self):
        self.process.terminate()
        assert self.process.wait(DEADLINE) == 0, self.log()
