# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Downloads that go wrong, from servers on loopback. make test-interop has the real hub."""

import contextlib
import functools
import hashlib
import http.server
import os
import re
import subprocess
import threading
import time

import pytest
from support import ROOT

from . import small

REVISION = "openai/whisper-tiny/resolve/169d4a4341b33bc18d8881c4b69c2e104e1cc0af"


@pytest.fixture
def hub(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "hub")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 1, f"{REVISION}/config.json is not the published file of whisper-tiny"),
        (["base"], 1, "cannot get http://127.0.0.1"),
        ([f"--from=hub/{REVISION}"], 1, "its SHA-256 differs"),
        (["--from", "nowhere"], 1, "cannot get nowhere/config.json"),
        (["large"], 2, "unexpected argument 'large'"),
    ],
)
def test_a_failure_leaves_the_installed_model(tmp_path, hub, arguments, status, cause):
    small.write(tmp_path / "hub" / REVISION)
    into = small.write(tmp_path / "the data/whisper-tiny").parent
    (into / "confirmer").symlink_to("whisper-tiny")

    def installed():
        return {path: path.lstat().st_mtime_ns for path in into.rglob("*")}

    before = installed()
    result = subprocess.run(
        [ROOT / "daemon/confirmer/kwsd-confirmer-download", "--into", into, *arguments],
        env={"PATH": os.environ["PATH"], "HF_ENDPOINT": hub},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == status
    assert cause in result.stderr
    assert installed() == before


CONTENT = bytes(range(256)) * 400


@contextlib.contextmanager
def serving(answer):
    """Calls `answer(handler, number of the request)`. Gives its URL and the requests' headers."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.headers)
            answer(self, len(requests))

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def reply(handler, status, headers=None, body=b""):
    handler.send_response(status)
    for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
        handler.send_header(name, str(value))
    handler.end_headers()
    handler.wfile.write(body)


def send_content(handler, end=None):
    """From where the request asks, and breaking off at `end`."""
    start, size = int(re.sub(r"\D", "", handler.headers.get("Range", "0"))), len(CONTENT)
    headers = {"Content-Length": size - start, "Content-Range": f"bytes {start}-{size - 1}/{size}"}
    reply(handler, 206 if start else 200, headers, CONTENT[start:end])


@pytest.fixture
def download(tmp_path):
    """Runs a copy of the program for which CONTENT is each of the published files."""
    text = (ROOT / "daemon/confirmer/kwsd-confirmer-download").read_text()
    (tmp_path / "program").write_text(
        re.sub("[0-9a-f]{64}", hashlib.sha256(CONTENT).hexdigest(), text)
    )

    def run(url, **variables):
        environment = {"PATH": os.environ["PATH"], "HF_ENDPOINT": url, **variables}
        command = ["sh", tmp_path / "program", "--into", tmp_path / "data"]
        if subprocess.run(command, env=environment, check=False).returncode:
            return False
        assert sorted(os.listdir(tmp_path / "data")) == ["confirmer", "whisper-tiny"]
        return (tmp_path / "data/confirmer/config.json").read_bytes() == CONTENT

    return run


def test_a_broken_transfer_is_resumed_in_this_run_or_the_next(download):
    def answer(handler, number):
        if number == 3:
            reply(handler, 403)
        else:
            send_content(handler, {1: 50000, 2: 90000}.get(number))

    with serving(answer) as (url, requests):
        assert not download(url)
        assert download(url)
    ranges = [request["Range"] for request in requests[:5]]
    assert ranges == [None, "bytes=50000-", "bytes=90000-", "bytes=90000-", None]


def test_a_server_that_cannot_resume_sends_it_all_again(download):
    def answer(handler, number):
        reply(handler, 200, {"Content-Length": len(CONTENT)}, CONTENT[: None if number > 1 else 9])

    with serving(answer) as (url, _):
        assert download(url)


@pytest.mark.parametrize("header", [{"Retry-After": 2}, {"RateLimit": '"resolvers";r=0;t=2'}])
def test_it_waits_as_long_as_the_hub_asks(download, header):
    times = []

    def answer(handler, number):
        times.append(time.monotonic())
        if number == 1:
            reply(handler, 429, header)
        else:
            send_content(handler)

    with serving(answer) as (url, _):
        assert download(url)
    assert 2 <= times[1] - times[0] < 60


def test_only_the_hub_gets_the_token(download):
    with (
        serving(lambda handler, _: send_content(handler)) as (store, at_store),
        serving(lambda handler, _: reply(handler, 302, {"Location": store})) as (hub, at_hub),
    ):
        assert download(hub, HF_TOKEN="made-up")
    assert [request["Authorization"] for request in at_hub] == ["Bearer made-up"] * 3
    assert [request["Authorization"] for request in at_store] == [None] * 3
