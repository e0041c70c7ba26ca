#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""After each KEYWORD, pipe it and the next seconds to COMMAND, as raw 16 kHz mono S16.

Usage: utterance.py KEYWORD COMMAND [ARGUMENT...]

For a kwsd on the user bus, open "SESSION".
"""

import subprocess
import sys

from jeepney import DBusAddress, HeaderFields, MatchRule, message_bus, new_method_call
from jeepney.io.blocking import Proxy, open_dbus_connection
from jeepney.wrappers import DBusErrorResponse, unwrap_msg

NAME = "org.kwsd.Spotter1"
KWSD = DBusAddress("/org/kwsd/Spotter1", bus_name=NAME, interface=NAME)
LEAD_MS = 1000  # the window that held the keyword
TENTHS_OF_A_SECOND = 40

if len(sys.argv) < 3:
    sys.exit(__doc__)
rule = MatchRule(sender=NAME, member="Detected")
rule.add_arg_condition(0, sys.argv[1])
bus = open_dbus_connection("SYSTEM", enable_fds=True)
Proxy(message_bus, bus).AddMatch(rule)

while True:
    message = bus.receive()
    if HeaderFields.destination in message.header.fields:
        continue
    _, sequence = message.body[2]["sequence"]
    call = new_method_call(KWSD, "OpenAudio", "tu", (sequence, LEAD_MS))
    try:
        descriptor, _ = unwrap_msg(bus.send_and_get_reply(call))
        with (
            descriptor.to_file("rb") as audio,
            subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, bufsize=0) as command,
        ):
            assert command.stdin
            for _ in range(TENTHS_OF_A_SECOND):
                command.stdin.write(audio.read(3200))
    except (DBusErrorResponse, ConnectionError) as error:
        print(f"the utterance is incomplete: {error}", file=sys.stderr)
