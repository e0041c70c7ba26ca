# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""How many live streams one core holds: kwsd-wyoming, and pymicro-wakeword behind `wyoming`.

Both get the same speech over loopback, in chunks that take turns between the streams,
and run the same three models. Streams a core are seconds of audio for a second of the server's CPU.
"""

import asyncio
import contextlib
import functools
import itertools
import socket
import subprocess
import sys
from pathlib import Path

import pymicro_wakeword
from figures import Figures
from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures
from serving.rig import MONO, Client, Server, event
from serving.test_protocol import read_aloud
from support import RATE
from wyoming.audio import AudioChunk
from wyoming.ping import Ping, Pong
from wyoming.server import AsyncEventHandler
from wyoming.wake import Detection

FOLDER = Path(pymicro_wakeword.__file__).parent / "models"
MODELS = [FOLDER / f"{name}.json" for name in ("alexa", "hey_jarvis", "okay_nabu")]
TALK = "Alexa. Turn on the light in the kitchen, and tell me what the weather is like today."
SECONDS = 6
SELECTED = "turn on the light"
VERBS = ("start", "stop", "open", "close", "check", "lock", "reset", "show")
PLACES = ("upstairs", "downstairs", "garden", "bedroom", "office", "basement", "hallway", "attic")
THINGS = ("timer", "garage", "window", "heating", "camera", "music", "curtains", "printer")
OFFERED = [SELECTED, *map(" ".join, itertools.product(VERBS, PLACES, THINGS))][:512]


class Peer(AsyncEventHandler):
    """The least that a server on pymicro-wakeword must do."""

    def __init__(self, *streams):
        super().__init__(*streams)
        self.features = MicroWakeWordFeatures()
        self.models = [MicroWakeWord.from_config(path) for path in MODELS]

    async def handle_event(self, received):
        if Ping.is_type(received.type):
            await self.write_event(Pong(Ping.from_event(received).text).event())
            return True
        for features in self.features.process_streaming(AudioChunk.from_event(received).audio):
            for model in self.models:
                if model.process_streaming(features):
                    await self.write_event(Detection(model.wake_word).event())
        return True


async def serve_peer():
    server = await asyncio.start_server(lambda *pair: Peer(*pair).run(), "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


@contextlib.contextmanager
def start_peer():
    with subprocess.Popen([sys.executable, __file__, "peer"], stdout=subprocess.PIPE) as process:
        try:
            yield process.pid, int(process.stdout.readline())
        finally:
            process.terminate()


@contextlib.contextmanager
def start_ours(*flags):
    with Server(*flags) as server:
        yield server.process.pid, server.port


def usage(pid):
    """Seconds of CPU in all threads, and dirty KB."""
    tasks = Path(f"/proc/{pid}/task").glob("*/schedstat")
    dirty = Path(f"/proc/{pid}/status").read_text().partition("RssAnon:")[2].split()[0]
    return sum(int(path.read_text().split()[0]) for path in tasks) / 1e9, int(dirty) * 1.024


def play(stack, port, count, chunks, names):
    connections = (socket.create_connection(("127.0.0.1", port)) for _ in range(count))
    clients = [stack.enter_context(contextlib.closing(Client(each))) for each in connections]
    for client in clients:
        client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if names:
            client.send(event("detect", names=names))
    for chunk in chunks:
        for client in clients:
            client.send(chunk)
        # Live audio does not pile up, so the server gets no large reads to save on.
        clients[-1].send(event("ping"))
        while clients[-1].read()["type"] != "pong":
            pass
    assert all(client.exchange() for client in clients[:-1]), "a stream missed its word"


def measure(start, count, chunk_ms, names=()):
    """Streams a core, and KB a stream. A first stream takes what is paid only once."""
    audio = read_aloud(TALK)[: RATE * SECONDS].tobytes()
    chunks = [
        event("audio-chunk", audio[at : at + 32 * chunk_ms], **MONO, timestamp=at // 32)
        for at in range(0, len(audio), 32 * chunk_ms)
    ]
    with start() as (pid, port), contextlib.ExitStack() as stack:
        play(stack, port, 1, chunks, names)
        cpu_before, memory_before = usage(pid)
        play(stack, port, count, chunks, names)
        cpu, memory = usage(pid)
    return count * len(audio) / 2 / RATE / (cpu - cpu_before), (memory - memory_before) / count


def compare_offers(figures):
    def streams(offered):
        flags = [f"--keyword={phrase}" for phrase in OFFERED[:offered]]
        return measure(functools.partial(start_ours, *flags), 30, 64, [SELECTED])[0]

    one, many = zip(*((streams(1), streams(len(OFFERED))) for _ in range(5)), strict=True)
    figures.heading("Wyoming, one typed phrase selected: live streams that one core holds")
    one = figures.spread("typed_streams", "One phrase offered", one)
    many = figures.spread("typed_512_streams", "512 phrases offered", many)
    figures.target("typed_512_ratio", "CPU with 512 offered / with one", one / many, most=1.1)


def main():
    """A satellite sends chunks of 64 ms, and Home Assistant of 10 ms."""
    ours = functools.partial(start_ours, *(f"--model={path}" for path in MODELS))
    servers = {"kwsd-wyoming": ours, "pymicro-wakeword": start_peer}
    cases = [(name, 30, chunk_ms) for chunk_ms in (64, 10) for name in servers]
    cases.append(("kwsd-wyoming", 300, 64))
    runs = [{case: measure(servers[case[0]], *case[1:]) for case in cases} for _ in range(3)]
    figures = Figures()

    def rows(unit, column):
        return [
            figures.spread(
                "{}_{}_{}ms_".format(*case) + unit,
                "{}, {} at once, chunks of {} ms".format(*case),
                [run[case][column] for run in runs],
            )
            for case in cases
        ]

    figures.heading("Wyoming, three models: live streams that one core holds")
    few, peer, few_short, peer_short, many = rows("streams", 0)
    figures.target("streams", "kwsd-wyoming, at the least", min(few, few_short, many), least=300)
    figures.target("ratio_64ms", "kwsd-wyoming / the peer, 64 ms", few / peer, least=10)
    figures.target("ratio_10ms", "kwsd-wyoming / the peer, 10 ms", few_short / peer_short, least=10)
    figures.row("tenfold_time", "CPU for 300 / for 30", 10 * few / many)

    figures.heading("Dirty memory for each stream: KB")
    few, *_, many = rows("kb", 1)
    figures.target("stream_kb", "kwsd-wyoming", many, most=300)
    figures.row("tenfold_memory", "Memory for 300 / for 30", 10 * many / few)
    compare_offers(figures)
    figures.finish()


if __name__ == "__main__":
    asyncio.run(serve_peer()) if sys.argv[1:] == ["peer"] else main()
