# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The test's half of the ALSA plugin in microphone.c."""

import contextlib
import fcntl
import select
import socket
import struct
import termios
import threading
import time

import numpy as np
from support import BUILD, RATE

from .waiting import DEADLINE, wait_for

PLUGIN = BUILD / "tests/programs/libmicrophone.so"
NEVER = 2**63


def encode(samples, format):
    """Floats, as frames or as rows of channels, in one of ALSA's formats."""
    if format == "FLOAT_LE":
        return samples.astype("<f4").tobytes()
    bits = int(format[1:3])
    top = 2 ** (bits - 1)
    whole = np.clip(np.rint(samples * top), -top, top - 1).astype("<i4").ravel()
    if format == "S24_3LE":
        return whole.view("u1").reshape(-1, 4)[:, :3].tobytes()
    if format == "S24_LE":
        return (whole & 0xFFFFFF).tobytes()
    return whole.astype({"S16_LE": "<i2", "S16_BE": ">i2", "S32_LE": "<i4"}[format]).tobytes()


class Microphone:
    """Plays audio as fast as kwsd reads it.

    While a test plays nothing, a period of `filler` goes out now and then, so that kwsd does not
    take a slow test for a stalled device. `sent` is all that went out since the last open.
    """

    def __init__(self, folder, format="S16_LE", rate=RATE, channels=1, **plugin_settings):
        self.folder, self.format, self.rate, self.channels = folder, format, rate, channels
        self.settings = {"format": format, "rate": rate, "channels": channels, **plugin_settings}
        self.filler = np.zeros((rate // 10, channels))
        self.sent = bytearray()
        self.connections = 0
        self._audio = self._faults = None
        self._last_sent = 0.0
        self._lock = threading.RLock()

        folder.mkdir()
        (folder / "opens").touch()
        self._server = socket.socket(socket.AF_UNIX)
        self._server.bind(str(folder / "socket"))
        self._server.listen(4096)
        self._stop, self._stopped = socket.socketpair()
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def definition(self, name):
        settings = "; ".join(f"{key} {value}" for key, value in self.settings.items())
        return f'pcm.{name} {{ type microphone; folder "{self.folder}"; {settings} }}\n'

    def close(self):
        self._stop.close()
        self._thread.join()
        self._hang_up()
        self._stopped.close()
        self._server.close()

    def _hang_up(self):
        for end in (self._audio, self._faults):
            if end:
                end.close()

    def _accept(self):
        while select.select([self._server], [], [], 0)[0]:
            self._hang_up()
            self._audio, self._faults = (self._server.accept()[0] for _ in range(2))
            # Python's own timeout would use only a quarter of the buffer.
            timeout = struct.pack("ll", DEADLINE, 0)
            self._audio.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, timeout)
            self.sent = bytearray()
            self.connections += 1
            self._last_sent = time.monotonic()

    def _serve(self):
        while self._stopped not in select.select([self._server, self._stopped], [], [], 0.1)[0]:
            with self._lock, contextlib.suppress(OSError):
                idle = self.is_open() and time.monotonic() - self._last_sent > 0.5
                if idle and self.filler is not None and not self._unread():
                    self._send(encode(self.filler, self.format))

    def _send(self, data):
        self._audio.sendall(data)
        self.sent += data
        self._last_sent = time.monotonic()

    def _unread(self):
        return struct.unpack("i", fcntl.ioctl(self._audio, termios.TIOCOUTQ, bytes(4)))[0]

    def is_open(self):
        with self._lock:
            self._accept()
            return self._audio is not None and not select.select([self._audio], [], [], 0)[0]

    @property
    def open_attempts(self):
        return (self.folder / "opens").stat().st_size

    def heard(self):
        """What was sent, for a device in S16_LE."""
        return np.frombuffer(bytes(self.sent), "<i2")

    def refuse_opens(self, code):
        """Make opens fail with an errno; 0 lets them succeed again."""
        (self.folder / "next-error").write_bytes(bytes([code] if code else []))
        (self.folder / "next-error").replace(self.folder / "error")

    def send(self, samples):
        """Queue floats or bytes, once the device is open. Returns the frame at which they start."""
        data = samples if isinstance(samples, bytes) else encode(samples, self.format)
        wait_for(self.is_open, "kwsd to open the device")
        with self._lock:
            start = len(self.sent) // len(encode(np.zeros(self.channels), self.format))
            self._send(data)
        return start

    def play(self, samples):
        """As send(), and wait until kwsd has read it all."""
        start = self.send(samples)
        self.drain()
        return start

    def drain(self):
        def is_drained():
            with self._lock:
                return not self._unread()

        wait_for(is_drained, "kwsd to read the audio")

    def play_in_real_time(self, seconds, speed=1):
        period = np.zeros((self.rate // 10, self.channels))
        begin = time.monotonic()
        for step in range(int(seconds * 10 * speed)):
            time.sleep(max(0, begin + step / 10 / speed - time.monotonic()))
            self.send(period)

    @contextlib.contextmanager
    def hanging(self, step):
        """In this block, alsa-lib does not return from an "open", a "transfer" or a "close"."""
        (self.folder / f"hang-{step}").touch()
        yield
        (self.folder / f"hang-{step}").unlink()

    def inject(self, code, prepare_code=0, position=None):
        """Fail with EPIPE, ESTRPIPE or ENODEV after the audio sent so far."""
        wait_for(self.is_open, "kwsd to open the device")
        with self._lock:
            position = len(self.sent) if position is None else position
            self._faults.sendall(struct.pack("Qii", position, code, prepare_code))

    def break_off(self, code, prepare_code=0):
        """Inject a fault that makes kwsd close the device, and wait until it has."""
        wait_for(self.is_open, "kwsd to open the device")
        with self._lock:
            self.inject(code, prepare_code)
            assert select.select([self._audio], [], [], DEADLINE)[0], "the device stayed open"

    @contextlib.contextmanager
    def undisturbed(self):
        """No filler comes between the things played in this block."""
        wait_for(self.is_open, "kwsd to open the device")
        with self._lock:
            yield
