# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Real sound servers in a rig's folder. They see no sound card, and only the rig sees them."""

import contextlib
import os
import shutil
import signal
import subprocess
from pathlib import Path

import soundfile
from daemon.waiting import DEADLINE, wait_for
from support import RATE

UNPACKED = Path(os.environ["KWSD_SERVERS"])
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def unpacked(pattern):
    (path,) = UNPACKED.glob(pattern)
    return path


class Server:
    """Its one source, `source`, has `channels` channels and hears what play() is given.

    Unless they are `placed`, the channels have no positions, as in many arrays of microphones.
    """

    def __init__(self, rig):
        self.rig, self.processes = rig, []
        self.channels, self.placed = 2, True
        rig.environment["XDG_RUNTIME_DIR"] = str(rig.folder)
        rig.define(self.definitions)

    def positions(self):
        names = self.surround if self.placed else [f"{self.aux}{i}" for i in range(8)]
        return ",".join(names[: self.channels]) if self.channels > 1 else self.mono

    def spawn(self, *command, **variables):
        environment = {**self.rig.environment, **variables}
        self.processes.append(self.rig.spawn(*command, env=environment, **QUIET))

    def ask(self, *command):
        options = {"env": self.rig.environment, "timeout": DEADLINE, "text": True}
        return subprocess.run(command, capture_output=True, check=False, **options).stdout

    def stop(self):
        while self.processes:
            process = self.processes.pop(0)
            process.kill()
            process.wait()

    @contextlib.contextmanager
    def frozen(self):
        self.processes[0].send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.processes[0].send_signal(signal.SIGCONT)

    def play(self, frames):
        """In real time. A single channel goes to all of the source's."""
        if frames.ndim == 1:
            frames = frames[:, None].repeat(self.channels, axis=1)
        path = self.rig.folder / "played.wav"
        soundfile.write(path, frames, RATE, "PCM_16")
        command = [*self.player(), path]
        subprocess.run(command, env=self.rig.environment, timeout=DEADLINE, check=True)


class PulseAudio(Server):
    source, mono, aux = "room.monitor", "mono", "aux"
    surround = ("front-left", "front-right", "rear-left", "rear-right", "front-center", "lfe")
    definitions = """
        pcm.pulse { @args [ DEVICE ]; @args.DEVICE { type string; default "" }
                    type pulse; device $DEVICE }
        pcm.default pulse
    """

    def __init__(self, rig):
        super().__init__(rig)
        (rig.folder / "client.conf").write_text("autospawn = no\n")
        rig.environment["PULSE_CLIENTCONFIG"] = str(rig.folder / "client.conf")
        rig.environment["PULSE_SERVER"] = f"unix:{rig.folder}/pulse-socket"

    def device(self, source):
        return f"pulse:DEVICE={source}"

    def start(self):
        modules = unpacked("usr/lib/pulse-*/modules")
        self.spawn(
            *(unpacked("usr/bin/pulseaudio"), "-n", "--exit-idle-time=-1", "--use-pid-file=no"),
            *("--realtime=no", "--high-priority=no", f"--dl-search-path={modules}"),
            f"--load=module-null-sink sink_name=room rate=48000 channel_map={self.positions()}"
            " norewinds=1",
            f"--load=module-native-protocol-unix socket={self.rig.folder}/pulse-socket"
            " auth-anonymous=1",
            LD_LIBRARY_PATH=f"{unpacked('usr/lib/*/pulseaudio')}:{modules}",
        )
        wait_for(lambda: self.source in self.ask("pactl", "list", "short", "sources"), "PulseAudio")

    def player(self):
        return ["paplay", "--latency-msec=300", f"--channel-map={self.positions()}"]


class PipeWire(Server):
    source, mono, aux = "microphone", "MONO", "AUX"
    surround = ("FL", "FR", "RL", "RR", "FC", "LFE")
    definitions = f"""
        pcm_type.pipewire.lib "{unpacked("usr/lib/*/alsa-lib/libasound_module_pcm_pipewire.so")}"
        <{unpacked("usr/share/alsa/alsa.conf.d/50-pipewire.conf")}>
        <{unpacked("usr/share/alsa/alsa.conf.d/99-pipewire-default.conf")}>
    """

    def __init__(self, rig):
        super().__init__(rig)
        # WirePlumber as Debian ships it, less the parts that would take the machine's devices.
        self.policy = rig.folder / "wireplumber"
        shutil.copytree("/usr/share/wireplumber", self.policy)
        (self.policy / "bluetooth.lua.d/90-enable-all.lua").write_text("")
        main = self.policy / "main.lua.d/90-enable-all.lua"
        lines = main.read_text().splitlines()
        main.write_text("\n".join(line for line in lines if "_monitor.enable" not in line))

    def device(self, source):
        return f"pipewire:NODE={source}"

    def start_without_source(self):
        self.spawn("pipewire")
        wait_for(lambda: self.ask("pw-cli", "info", "0"), "PipeWire")
        self.spawn("wireplumber", WIREPLUMBER_CONFIG_DIR=str(self.policy))

    def start(self):
        self.start_without_source()
        self.spawn(
            *("pw-loopback", "-c", str(self.channels), "-m", f"[{self.positions()}]"),
            "--capture-props=media.class=Audio/Sink node.name=room",
            f"--playback-props=media.class=Audio/Source node.name={self.source}",
        )
        wait_for(lambda: f"{self.source}:" in self.ask("pw-link", "--output"), "the source")

    def player(self):
        return ["pw-play", "--target=room", f"--channel-map={self.positions()}"]
