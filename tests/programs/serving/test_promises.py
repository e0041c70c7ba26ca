# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What each version promised of kwsd-wyoming. Only ever add; test_starting.py runs --zeroconf."""

import shlex
import shutil
from pathlib import Path

from support import output

from .rig import PROGRAM, Server, event, stream
from .test_protocol import WORDS, recording

HERE = Path(__file__).parent


def test_every_option_is_still_taken(tmp_path):
    for name in ("manifest-2.json", "stream.tflite"):
        shutil.copy(HERE.parent / "1.1" / name, tmp_path)
    options = "".join(path.read_text() for path in sorted(HERE.glob("*/options.txt")))
    # The rig adds --uri and --config.
    with Server(*shlex.split(options.format(models=tmp_path))) as server:
        client = server.connect()
        (info,) = client.exchange(event("describe"))
        (program,) = info["wake"]
        assert program["name"] == "kwsd"
        offered = {model["name"] for model in program["models"]}
        assert offered >= {
            *WORDS,
            "turn on the kitchen lights",
            "höher pfeifen",
            "Licht einschalten",
        }
        heard = client.exchange(event("detect", names=WORDS), stream(recording()[0]))
        assert [found["name"] for found in heard] == WORDS
    assert output(PROGRAM, "--version").startswith("kwsd-wyoming 1.")
