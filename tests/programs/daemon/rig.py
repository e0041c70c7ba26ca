# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A private bus, kwsd on it, and clients of kwsd."""

import collections
import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from jeepney import DBusAddress, MatchRule, Properties, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg
from support import BUILD, kwsctl

from .microphone import PLUGIN, Microphone
from .waiting import DEADLINE, wait_for

NAME = "org.kwsd.Spotter1"
SPOTTER = DBusAddress("/org/kwsd/Spotter1", bus_name=NAME, interface=NAME)
BUS_CONFIG = """<busconfig>
  <listen>{address}</listen>
  <limit name="max_replies_per_connection">50000</limit>
  <policy context="default">
    <allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>{rules}
  </policy>
</busconfig>"""


def plain(variants):
    return {key: value for key, (_, value) in variants.items()}


class Client:
    """A connection that calls kwsd and collects its signals."""

    def __init__(self, address, keyword=None):
        self.connection = open_dbus_connection(address, enable_fds=True, auth_timeout=DEADLINE)
        self.events = self.watch("Detected", keyword)
        self.changes = self.watch("PropertiesChanged", keyword)

    def watch(self, member, keyword=None):
        """The queue in which signals of that name collect."""
        queue = collections.deque()
        rule = MatchRule(type="signal", path=SPOTTER.object_path, member=member)
        if keyword:
            rule.add_arg_condition(0, keyword)
        self.connection.filter(rule, queue=queue)
        self.request(message_bus.AddMatch(rule))
        return queue

    def request(self, message):
        return unwrap_msg(self.connection.send_and_get_reply(message, timeout=DEADLINE))

    def call(self, method, signature=None, *arguments):
        return self.request(new_method_call(SPOTTER, method, signature, arguments))

    def sees_daemon(self):
        return self.request(message_bus.NameHasOwner(NAME))[0]

    def properties(self):
        return plain(self.request(Properties(SPOTTER).get_all())[0])

    def counters(self):
        return self.call("GetCounters")[0]

    def wait_for_state(self, state):
        def reached():
            properties = self.properties()
            return properties["State"] == state and properties

        return wait_for(reached, f"the state {state}")

    def take_events(self):
        """The new events of all the audio that kwsd has read: its reply comes after them."""
        self.counters()
        bodies = [self.events.popleft().body for _ in range(len(self.events))]
        return [
            {"keyword": word, "confidence": score, **plain(more)} for word, score, more in bodies
        ]

    def take_words(self):
        return [event["keyword"] for event in self.take_events()]

    def take_changes(self, name):
        """The values that a property has been announced to have."""
        self.properties()
        changes = [plain(self.changes.popleft().body[1]) for _ in range(len(self.changes))]
        return [change[name] for change in changes if name in change]

    def open_audio(self, sequence=0, lead_ms=0):
        descriptor, sample = self.call("OpenAudio", "tu", sequence, lead_ms)
        stream = descriptor.to_socket()
        stream.settimeout(DEADLINE)
        return stream, sample


class Rig(contextlib.ExitStack):
    """Everything that it starts ends with it. Nothing of the host's own set-up is reachable."""

    def __init__(self, bus_rules=""):
        super().__init__()
        # Not pytest's folder, whose name can be too long for a socket.
        self.folder = Path(tempfile.mkdtemp(prefix="kwsd-"))
        self.callback(shutil.rmtree, self.folder)
        self.address = f"unix:path={self.folder}/bus"
        self.config, self.log_path = self.folder / "kwsd.conf", self.folder / "log"
        self.environment = {
            **{key: os.environ[key] for key in os.environ if key.endswith("SAN_OPTIONS")},
            "PATH": f"{BUILD}:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "XDG_DATA_DIRS": str(self.folder / "share"),
            "XDG_CONFIG_HOME": str(self.folder),
            "DBUS_SESSION_BUS_ADDRESS": self.address,
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.folder}/no-system-bus",
            "ALSA_CONFIG_PATH": str(self.folder / "asoundrc"),
            "KWSD_FIRMWARE_DIR": str(self.folder / "firmware"),
        }
        self._microphones = 0
        self.define("")
        self.start_bus(bus_rules)

    def spawn(self, *command, **options):
        process = subprocess.Popen(command, **{"env": self.environment, **options})
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def start_bus(self, rules=""):
        config = self.folder / "bus.conf"
        config.write_text(BUS_CONFIG.format(address=self.address, rules=rules))
        self.bus = self.spawn(
            *("dbus-daemon", "--nofork", "--print-address", f"--config-file={config}"),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self.bus.stdout.readline()
        self.client = self.connect()

    def connect(self, keyword=None):
        client = Client(self.address, keyword)
        self.callback(client.connection.close)
        return client

    def define(self, text):
        """Replace ALSA's configuration."""
        path = self.folder / "next-asoundrc"
        path.write_text(f'pcm_type.microphone.lib "{PLUGIN}"\n{text}')
        path.replace(self.environment["ALSA_CONFIG_PATH"])

    def plug_in(self, name="default", **form):
        """Make a microphone, as ALSA's only device."""
        self._microphones += 1
        microphone = Microphone(self.folder / f"microphone{self._microphones}", **form)
        self.callback(microphone.close)
        self.define(microphone.definition(name))
        return microphone

    def start(self, *flags, config="", program=BUILD / "kwsd", **options):
        """Run kwsd until it answers."""
        self.config.write_bytes(config if isinstance(config, bytes) else config.encode())
        with self.log_path.open("a") as log:
            self.daemon = self.spawn(program, "--bus", "user", *flags, stderr=log, **options)
        wait_for(lambda: self.daemon.poll() is not None or self.client.sees_daemon(), "kwsd")
        assert self.daemon.poll() is None, self.log()
        self.client.properties()
        return self.client

    def stop(self):
        self.daemon.terminate()
        assert self.daemon.wait(DEADLINE) == 0, self.log()
        wait_for(lambda: not self.client.sees_daemon(), "the name to be free")

    def refusal(self, *flags, config="", status=1, **options):
        """The one line with which kwsd refuses to run."""
        self.config.write_bytes(config if isinstance(config, bytes) else config.encode())
        result = subprocess.run(
            [BUILD / "kwsd", "--bus", "user", *flags],
            **{"env": self.environment, "timeout": DEADLINE, **options},
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == status, result.stderr
        (line,) = result.stderr.splitlines()
        return line

    def log(self):
        return self.log_path.read_text()

    def kwsctl(self, *arguments, **options):
        return kwsctl(*arguments, **{"env": self.environment, **options})

    def status(self):
        return json.loads(self.kwsctl("status", "--json").stdout)

    def process_figure(self, file, key):
        """A number from one of kwsd's files in /proc."""
        lines = Path(f"/proc/{self.daemon.pid}/{file}").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(key + ":"))

    def thread_figure(self, key):
        """A number from /proc's status, summed over kwsd's threads."""
        threads = os.listdir(f"/proc/{self.daemon.pid}/task")
        return sum(self.process_figure(f"task/{thread}/status", key) for thread in threads)

    def footprint(self):
        """kwsd's private memory in kB, and its number of descriptors."""
        descriptors = len(os.listdir(f"/proc/{self.daemon.pid}/fd"))
        return self.process_figure("smaps_rollup", "Anonymous"), descriptors
