#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Print each keyword that kwsd hears. For a kwsd on the user bus, open "SESSION"."""

from jeepney import HeaderFields, MatchRule, message_bus
from jeepney.io.blocking import Proxy, open_dbus_connection

bus = open_dbus_connection("SYSTEM")
Proxy(message_bus, bus).AddMatch(MatchRule(sender="org.kwsd.Spotter1", member="Detected"))
while True:
    message = bus.receive()
    # Only kwsd's broadcasts pass the rule, but anyone can address a message to us.
    if HeaderFields.destination not in message.header.fields:
        keyword, confidence, details = message.body
        print(f"{keyword} {confidence:.2f}", flush=True)
