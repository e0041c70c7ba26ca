# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Scores from kwsd-confirmer, for tests and for choosing thresholds. See protocol.h.

with Confirmer(folder) as confirmer:
    score = confirmer.score("hey oven", samples)
"""

import socket
import struct
import subprocess
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

PROGRAM = Path(__file__).resolve().parents[2] / "build/kwsd-confirmer"
REQUEST = struct.Struct("512sBB")  # and then the samples
REPLY = struct.Struct("Iid1024s")
LIKELIHOODS = struct.Struct("I8d")  # in place of the reply's text
IS_CHOICE, IS_SHORT = 2, 4


class Confirmer:
    """The process. What it refuses is raised as OSError."""

    def __init__(self, folder: Path | str, program: Path = PROGRAM) -> None:
        self.socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            self.process = subprocess.Popen([program, "serve", folder], stdin=theirs.fileno())
        try:
            _, self.model = self.receive()
        except OSError:
            self.close()
            raise

    def receive_bytes(self) -> tuple[float, bytes]:
        _, code, score, padded = REPLY.unpack(self.socket.recv(REPLY.size))
        if code:
            raise OSError(code, padded.rstrip(b"\0").decode())
        return score, padded

    def receive(self) -> tuple[float, str]:
        score, padded = self.receive_bytes()
        return score, padded.rstrip(b"\0").decode()

    def score(
        self,
        readings: str,
        samples: NDArray[np.int16],
        stands_out: bool = False,
        language: int = 0,
        is_short: bool = False,
    ) -> float:
        """For up to 4 s at 16 kHz. `readings` is the phrase, and a line for each rival."""
        audio = samples.astype(np.int16, casting="equiv").tobytes()
        flags = stands_out | IS_SHORT * is_short
        self.socket.send(REQUEST.pack(readings.encode(), flags, language) + audio)
        return self.receive()[0]

    def choose(self, readings: str, samples: NDArray[np.int16]) -> list[float]:
        """The log-likelihood of each line of `readings`."""
        self.socket.send(REQUEST.pack(readings.encode(), IS_CHOICE, 0) + samples.tobytes())
        count, *likelihoods = LIKELIHOODS.unpack_from(self.receive_bytes()[1])
        return likelihoods[:count]

    def close(self) -> None:
        self.socket.close()
        self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
