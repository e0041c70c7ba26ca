# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""SIGHUP: clients stay, and follow the new settings."""

import os
import signal

import pytest
from confirming import small
from graphs.open_wake_word import save

from .rig import Server, chunks, event, stream
from .test_offers import ALONE, whistle
from .test_phrases import LIGHTS, MUSIC, borderline, confirmer_of, said
from .test_protocol import detect
from .test_starting import names

STOP = event("audio-stop")


@pytest.fixture(scope="module")
def halves():
    """The audio, cut in the middle of LIGHTS, and what each phrase gives alone."""
    events = [detect(said(), "--keyword", phrase, *ALONE)[0] for phrase in (LIGHTS, MUSIC)]
    audio, cut = said().tobytes(), 32 * (events[0]["timestamp"] - 500)
    return chunks(audio[:cut]), chunks(audio[cut:]), events


def test_a_phrase_that_is_being_said_survives_and_a_new_one_is_heard(halves):
    first, second, (lights, music) = halves
    with Server(*ALONE, config=f"keywords = {LIGHTS}") as server:
        unchanged, waiting, everything = (server.connect() for _ in range(3))
        assert unchanged.exchange(event("detect", names=[LIGHTS]), first) == []
        assert waiting.exchange(event("detect", names=[MUSIC]), first) == []
        assert everything.exchange(first) == []
        assert server.reload(f"keywords = {MUSIC}, {LIGHTS}").startswith("reloaded")
        assert server.reload().startswith("reloaded")

        assert names(server) == [MUSIC, LIGHTS]
        assert unchanged.exchange(second, STOP) == [lights]
        for client in (waiting, everything):
            last = client.exchange(second, STOP)[-1]
            assert last["name"] == MUSIC
            assert last["timestamp"] == pytest.approx(music["timestamp"], abs=80)


@pytest.mark.parametrize(("before", "after"), [(", stop", ""), ("", ", stop")])
def test_a_short_word_that_comes_or_goes_leaves_other_selections_alone(halves, before, after):
    first, second, (lights, _) = halves
    with Server(*ALONE, config=f"keywords = {LIGHTS}{before}") as server:
        client = server.connect()
        assert client.exchange(event("detect", names=[LIGHTS]), first) == []
        assert server.reload(f"keywords = {LIGHTS}{after}").startswith("reloaded")
        assert client.exchange(second, STOP) == [lights]


def test_a_new_threshold_reaches_a_running_stream(halves):
    first, second, _ = halves
    config = f"keywords = {LIGHTS}, {MUSIC}\n"
    with Server(*ALONE, config=config) as server:
        client = server.connect()
        assert client.exchange(first) == []
        server.reload(f"{config}[thresholds]\n{MUSIC} = 1")
        assert MUSIC not in [reply.get("name") for reply in client.exchange(second, STOP)]


@pytest.mark.parametrize("config", ["model = nothing.tflite", "nonsense", "threshold = 1"])
def test_a_reload_that_fails_changes_nothing(halves, config):
    first, second, (lights, _) = halves
    with Server(*ALONE, config=f"keywords = {LIGHTS}") as server:
        client = server.connect()
        assert client.exchange(first) == []
        assert server.reload(config).startswith("not reloaded: ")
        assert client.exchange(second, STOP) == [lights]
        assert names(server) == [LIGHTS]


def test_a_folder_is_read_again(tmp_path):
    old = save(tmp_path, "old.tflite")
    with Server("--custom-model-dir", tmp_path, *ALONE) as server:
        client = server.connect()
        assert client.exchange(chunks(bytes(2560))) == []
        old.rename(tmp_path / "new.tflite")
        server.reload()
        assert [reply["name"] for reply in client.exchange(chunks(whistle()))] == ["new"]


@pytest.mark.parametrize("config", ["", "skip-quiet = no"], ids=["kept", "replaced"])
def test_a_match_that_waits_for_the_confirmer_is_not_lost(tmp_path, config):
    (alone,) = detect(said(), *borderline(), *ALONE)
    with Server(*borderline(), "--confirmer", small.write(tmp_path)) as server:
        os.kill(confirmer_of(server), signal.SIGSTOP)
        client, audio = server.connect(), said()[: 16 * alone["timestamp"]].tobytes()
        client.send(stream(audio, len(audio)))
        # Turns alternate, so the stream has been taken by the time that these are answered.
        other = server.connect()
        for _ in range(200):
            other.exchange()
        server.reload(config)
        assert [reply["name"] for reply in client.exchange()] == [LIGHTS]
        os.kill(confirmer_of(server), signal.SIGCONT)
