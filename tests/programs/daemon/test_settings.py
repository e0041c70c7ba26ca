# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The configuration, flags, models and reloads. tests/unit/runtime has the parser's details."""

import os
import re
import resource
import shutil
import signal
import socket
import struct
import subprocess

import numpy as np
import pytest
from jeepney import DBusErrorResponse
from support import RATE, ROOT, speech

from .clips import STEP, WORDS, copy_model, detect, essence, hiss
from .waiting import DEADLINE, wait_for


def operator_codes(image):
    """The offsets of the fields of each OperatorCode in a TFLite file."""

    def follow(at):
        return at + struct.unpack_from("<I", image, at)[0]

    def fields(table):
        layout = table - struct.unpack_from("<i", image, table)[0]
        count = struct.unpack_from("<H", image, layout)[0] // 2 - 2
        return [at and table + at for at in struct.unpack_from(f"<{count}H", image, layout + 4)]

    codes = follow(fields(follow(0))[1])
    count = struct.unpack_from("<I", image, codes)[0]
    return [filter(None, fields(follow(codes + 4 + 4 * i))) for i in range(count)]


@pytest.mark.parametrize(
    "text",
    [
        b"device = usb\nthreshold = 0.75\n[thresholds]\nstop = 0.5\n",
        b"\xef\xbb\xbfdevice = usb\r\nthreshold = 0.75\r\n[thresholds]\r\nstop = 0.5",
        b"  Device=\"usb\" ; mine\nTHRESHOLD: 0,75\n\n[ Thresholds ]\n\tStop = '0,5' # lower\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_settings(rig, text):
    rig.plug_in("usb")
    properties = rig.start(config=text).properties()
    assert (properties["State"], properties["Device"]) == ("listening", "usb")
    assert properties["Thresholds"] == {word: 0.5 if word == "stop" else 0.75 for word in WORDS}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("\n\ntreshold = 0.5", "kwsd.conf:3: treshold: unknown setting"),
        ("threshold = 80%", "kwsd.conf:1: threshold: '80%' is not a number from 0 to 1"),
        ("[thresholds]\njarvis = 0.5", "kwsd.conf:2: there is no keyword 'jarvis'"),
        ("debounce = 8", "kwsd.conf:1: debounce: a debounce of 8 windows is not from 1 to 5"),
        ("verifier = wake-words", "wake-words"),
        ("model = commands, auto", "only the first model can be auto"),
        ("backend = apu-listen\nmodel = auto, commands", "no audio for a second model"),
        ("device = nowhere", "device nowhere: ALSA knows no such PCM"),
        ("rate = 44100", "device default: it offers rates from 16000 to 16000 Hz, but not rate"),
        ("channel = 2", "device default: it offers 1 to 1 channels, so not channel = 2"),
        ("format = S32_LE", "device default: it does not offer format = S32_LE"),
        ("model = lost.tflite", "/lost.tflite: No such file"),
        ("model = kwsd.conf", "/kwsd.conf: "),
        ("backend = apu", "backend apu: the APU runs only the APU model"),
        ("backend = apu-listen\nverifier = commands", "there is no audio to verify"),
        ("backend = apu-listen\nmodel = commands", "model commands is not the one that the APU"),
        ("backend = apu-listen\nrate = 44100", "rate = 44100 is not 16000, 48000 or 96000"),
    ],
)
def test_a_bad_setting_stops_a_start_but_not_a_running_daemon(
    rig, microphone, word, spoken, config, message
):
    assert message in rig.refusal(config=config)

    client = rig.start(config=f"[thresholds]\n{word} = 0.51")
    before = client.properties()
    rig.config.write_text(config)
    with pytest.raises(DBusErrorResponse) as raised:
        client.call("Reload")
    assert raised.value.name == "org.kwsd.Spotter1.Error.BadSettings"
    assert message in raised.value.data[0]

    after = client.properties()
    assert message in after["Warnings"][0]
    assert {**after, "Warnings": []} == before
    microphone.play(spoken)
    assert client.take_words() == [word]
    rig.stop()


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--backend", "gpu"], 1, "--backend: 'gpu' is not auto, apu, apu-listen or cpu"),
        (["--config", "/nowhere.conf"], 1, "/nowhere.conf: No such file"),
        (["--device", "a\nb"], 1, "--device: the name is not printable"),
        (["--bus", "school"], 2, "--bus takes system or user, not 'school'"),
        (["--loud"], 2, "unknown option '--loud'"),
        (["-xy"], 2, "unknown option '-x'"),
        (["--model"], 2, "a value is missing after '--model'"),
        (["commands"], 2, "unexpected argument 'commands'"),
    ],
)
def test_a_bad_flag_gets_one_line(rig, flags, status, message):
    assert message in rig.refusal(*flags, status=status)


def test_what_is_past_a_limit_is_refused_under_a_cap(rig, microphone):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (64 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))

    huge = rig.folder / "huge.tflite"
    huge.touch()
    os.truncate(huge, 1 << 36)
    thresholds = "[thresholds]\n" + "".join(f"word{i} = 1\n" for i in range(769))
    for flags, config in [
        (["--config", huge], ""),
        (["--model", huge], ""),
        ([], "device = " + "x" * 600),
        ([], "model = /" + "x" * 5000),
        ([], "gain = " + "0" * 9000),
        ([], thresholds),
    ]:
        assert "limit of" in rig.refusal(*flags, config=config, preexec_fn=cap)


def test_a_card_that_does_not_fit_is_refused(rig, microphone):
    model = copy_model(rig.folder, lambda text: text.replace("labels = ", "labels = extra, "))
    line = rig.refusal("--model", model)
    assert "mine." in line
    assert "labels" in line


def test_an_unknown_operator_is_refused_by_name(rig, microphone):
    model = copy_model(rig.folder)
    image = bytearray(model.read_bytes())
    # Each operator's code is in the file as a byte and as an integer. SOFTMAX becomes LSTM.
    for table in operator_codes(image):
        for field in table:
            image[field] = 16 if image[field] == 25 else image[field]
    model.write_bytes(image)
    assert "LSTM" in rig.refusal("--model", model)


def test_flags_override_the_file_also_after_a_reload(rig):
    rig.plug_in("usb")
    client = rig.start("--device", "usb", config="device = other\nthreshold = 0.6")
    client.take_changes("Thresholds")
    copy_model(rig.folder / "models")
    rig.config.write_text("device = other\nthreshold = 0.7\nmodel = models/mine.tflite")
    rig.daemon.send_signal(signal.SIGHUP)

    (thresholds,) = wait_for(lambda: client.take_changes("Thresholds"))
    assert set(thresholds.values()) == {0.7}
    assert client.properties()["Device"] == "usb"
    assert client.properties()["Model"] == str(rig.folder / "models/mine.tflite")


def test_a_reload_reopens_the_device_only_if_it_must(rig, client, microphone, word, spoken):
    rig.config.write_text(f"[thresholds]\n{word} = 0.51")
    client.call("Reload")
    start = microphone.play(spoken)
    (event,) = client.take_events()
    assert event["sample"] == start + detect(spoken, "--threshold", f"{word}=0.51")[0]["sample"]
    assert microphone.connections == 1

    other = rig.plug_in("usb")
    client.call("Pause")
    rig.config.write_text("device = usb")
    client.call("Reload")
    assert (client.properties()["State"], other.open_attempts) == ("paused", 0)
    client.call("Resume")
    other.play(spoken)
    assert client.take_words() == [word]


def test_a_reload_applies_each_of_the_settings_of_the_device(rig, client, microphone):
    lines = ["rate = 16000", "channels = 1", "channel = 1", "format = S16_LE", "gain = 6 dB"]
    for count in range(1, len(lines) + 1):
        rig.config.write_text("\n".join(lines[:count]))
        client.call("Reload")
        assert microphone.open_attempts == 1 + count, lines[count - 1]


@pytest.mark.parametrize("from_files", [False, True])
def test_reloads_that_keep_the_models_lose_and_repeat_no_word(rig, microphone, spoken, from_files):
    client = rig.start(*["--model", copy_model(rig.folder)] * from_files)
    with microphone.undisturbed():
        for step in np.split(spoken, len(spoken) // STEP):
            microphone.play(step)
            if from_files:
                copy_model(rig.folder)
            client.call("Reload")
        assert essence(client.take_events()) == essence(detect(microphone.heard())) != []
        assert client.counters()["windows"] == len(microphone.heard()) // STEP


def test_a_reload_undoes_every_setting_that_is_gone(rig, microphone, word, spoken):
    client = rig.start(config="debounce = 5\nrelease = 255\nskip-quiet = no")
    before = client.properties()
    client.call("SetThreshold", "sd", word, 1.0)
    rig.config.write_text("")
    client.call("Reload")
    assert client.properties() == before

    microphone.play(np.tile(spoken, 2))
    assert client.take_words() == [word] * 2
    assert client.counters()["skipped_windows"] > 0


@pytest.mark.parametrize("role", ["--model", "--verifier"])
def test_a_reload_reads_a_model_and_a_card_that_changed_in_place(
    rig, microphone, word, spoken, role
):
    model = copy_model(rig.folder)
    client = rig.start(role, model)
    copy_model(rig.folder, lambda text: re.sub(rf"\b{word}\b", word.upper(), text))
    client.call("Reload")
    microphone.play(spoken)
    assert client.take_words() == [word.upper()]

    # Only a new detector ends the old one's stream, and so fires its last word early.
    model.write_bytes(model.read_bytes() + bytes(4))
    cut = detect(spoken)[0]["sample"] - STEP
    with microphone.undisturbed():
        microphone.play(spoken[:cut])
        assert client.take_words() == []
        client.call("Reload")
        assert client.take_words() == [word.upper()]


@pytest.mark.parametrize(
    ("config", "flags"),
    [
        ("debounce = 1\nrelease = 1", ["--debounce", "1", "--release", "1"]),
        ("debounce = 5\nskip-quiet = no", ["--debounce", "5", "--no-skip"]),
        ("verifier = commands", ["--verifier", "commands"]),
    ],
)
def test_settings_mean_what_they_do_to_detect(rig, microphone, config, flags):
    client = rig.start(config=config)
    with microphone.undisturbed():
        microphone.play(speech(*WORDS))
        assert essence(client.take_events()) == essence(detect(microphone.heard(), *flags)) != []
    counters = client.counters()
    # The silence that is taken to come before a stream is always skipped.
    assert (counters["skipped_windows"] < RATE // STEP) == ("--no-skip" in flags)
    assert (counters["verified_windows"] > 0) == ("--verifier" in flags)


@pytest.mark.parametrize("place", ["", "updates", os.uname().release])
def test_installed_firmware_costs_no_word_while_no_apu_runs_it(rig, microphone, frozen_apum, place):
    image = rig.folder / "firmware" / place / "retrosoc/apu-kws.apum"
    image.parent.mkdir(parents=True)
    shutil.copy(frozen_apum, image)
    client = rig.start(*["--backend", "cpu"] * os.path.exists("/dev/apu0"))
    assert (client.properties()["Models"], client.properties()["Verifier"]) == (["commands"], "")
    with microphone.undisturbed():
        samples = speech(*WORDS)
        microphone.play(samples + hiss(len(samples) / RATE, 0.02))
        events = client.take_events()
        assert essence(events) == essence(detect(microphone.heard())) != []
    assert {event["model"] for event in events} == {"commands"}

    for config, model, verifier in [
        ("verifier = none", str(image), ""),
        (f"model = {image}\nverifier = commands", str(image), "commands"),
        ("model = commands", "commands", ""),
    ]:
        rig.config.write_text(config)
        client.call("Reload")
        assert (client.properties()["Model"], client.properties()["Verifier"]) == (model, verifier)


def test_without_firmware_the_default_is_the_built_in_model(client):
    properties = client.properties()
    assert (properties["Model"], properties["Verifier"]) == ("commands", "")
    assert properties["Backend"] == "cpu"
    assert "only the APU model" in properties["BackendReason"]


@pytest.mark.skipif(os.path.exists("/dev/apu0"), reason="this machine has an APU")
def test_without_an_apu_only_auto_runs(rig, microphone, frozen_apum):
    for backend in ("apu", "apu-listen"):
        line = rig.refusal("--model", frozen_apum, "--backend", backend)
        assert f"backend {backend}: there is no APU" in line
    rig.start("--model", frozen_apum)
    assert b"Backend:   cpu (there is no APU" in rig.kwsctl("status").stdout
    rig.stop()


def test_the_service_manager_is_kept_informed(rig, microphone):
    manager = rig.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    manager.bind(str(rig.folder / "notify"))
    manager.settimeout(DEADLINE)
    rig.environment |= {"NOTIFY_SOCKET": str(rig.folder / "notify"), "WATCHDOG_USEC": "400000"}

    def expect(*starts):
        for start in starts:
            while not manager.recv(4096).decode().startswith(start):
                pass

    rig.refusal(config="rate = fast")
    expect(f"STATUS={rig.config}:1: rate: 'fast'")
    rig.start()
    expect("STATUS=listening, on cpu", "READY=1", "WATCHDOG=1", "WATCHDOG=1")
    rig.daemon.send_signal(signal.SIGHUP)
    expect("RELOADING=1\nMONOTONIC_USEC=", "READY=1")
    rig.daemon.terminate()
    expect("STOPPING=1")


def test_installing_keeps_an_edited_configuration(tmp_path):
    default = ROOT / "daemon/kwsd/kwsd.conf"
    installed = tmp_path / "etc/kwsd.conf"
    for content in (default.read_text(), "device = mine\n"):
        subprocess.run(
            [ROOT / "daemon/kwsd/install-config", default, "/etc"],
            env={**os.environ, "DESTDIR": str(tmp_path)},
            check=True,
        )
        assert installed.read_text() == content
        installed.write_text("device = mine\n")


def test_settings_that_fail_only_after_a_pause_give_way(rig, client, microphone, word, spoken):
    client.call("Pause")
    rig.config.write_text("channel = 2")
    client.call("Reload")
    client.call("Resume")
    (warning,) = client.wait_for_state("listening")["Warnings"]
    assert "not channel = 2" in warning
    microphone.play(spoken)
    assert client.take_words() == [word]


def test_a_threshold_that_the_apu_model_cannot_reach(rig, microphone, frozen_apum):
    properties = rig.start("--model", frozen_apum, config="threshold = 0.98").properties()
    assert properties["Keywords"] == []
    assert "No keyword can fire" in properties["Warnings"][0]
