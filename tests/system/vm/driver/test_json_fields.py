# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The JSON fields that apuctl 1.0 promised. Only ever add. test_listening.py has listen's."""

import pytest
from support import types

INFO = {
    **dict.fromkeys(["device", "state", "provisioner"], str),
    **dict.fromkeys(["ip_version", "capabilities", "model_crc"], str),
    **dict.fromkeys(["index", "job_quota"], int),
    "listening": bool,
}
FIELDS = {
    "info": INFO,
    "load": INFO,
    "run /windows.wav": {
        **dict.fromkeys(["file", "label"], str),
        **dict.fromkeys(["second", "cycles"], int),
        "confidence": float,
    },
    "stats": {
        **dict.fromkeys(["device", "state"], str),
        **dict.fromkeys(["submitted", "completed", "failed", "cancelled"], int),
        **dict.fromkeys(["cycles", "faults", "recoveries"], int),
    },
    "stress --clients 1 --jobs 1": dict.fromkeys(["right", "wrong", "failed", "kills"], int),
}
FAULT = dict.fromkeys(["device", "state", "event", "fault", "reason"], str)


@pytest.mark.parametrize("command", FIELDS)
def test_a_command_keeps_its_fields(ready, command):
    assert FIELDS[command].items() <= types(ready.apuctl(command)[0]).items()


def test_an_event_keeps_its_fields(ready, works):
    events = ready.watch()
    ready.control("fault axi-audio")
    works(ready)
    assert FAULT.items() <= types(events.wait_for(1)[0]).items()
