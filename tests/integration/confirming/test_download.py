# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Downloads that go wrong, from a server on loopback. make test-interop has those that work."""

import functools
import http.server
import os
import subprocess
import threading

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
        [ROOT / "confirmer/kwsd-confirmer-download", "--into", into, *arguments],
        env={"PATH": os.environ["PATH"], "HF_ENDPOINT": hub},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == status
    assert cause in result.stderr
    assert installed() == before
