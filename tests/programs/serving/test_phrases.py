# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Typed phrases, with a confirmer that works, hangs, dies or is damaged."""

import functools
import os
import signal
import socket
from pathlib import Path

import pytest
from confirming import small
from support import speech, to_s16

from .rig import MONO, Server, event, stream
from .test_protocol import detect, read_aloud, run_detect
from .test_starting import names, refusal

LIGHTS, MUSIC = "Turn on the kitchen lights", "play some music downstairs"
PHRASES = ("--keyword", LIGHTS, "--keyword", MUSIC)


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    return small.write(tmp_path_factory.mktemp("whisper"))


@functools.cache
def said():
    return read_aloud(LIGHTS, MUSIC)


@functools.cache
def borderline():
    """Flags with which LIGHTS just fires alone, so that a score near 0 rejects it."""
    flags = ("--keyword", LIGHTS, "--confirmer", "none")
    (found,) = run_detect(said(), *flags)
    return "--keyword", LIGHTS, "--threshold", f"{found['confidence'] - 0.005:.3f}"


def confirmer_of(server):
    pid = server.process.pid
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())


def test_phrases_of_the_configuration_are_in_the_menu_and_are_heard():
    events = detect(said(), *PHRASES, "--confirmer", "none")
    assert [found["name"] for found in events] == [LIGHTS, MUSIC]
    with Server(config=f"keywords = {LIGHTS}, {MUSIC}, mycroft=M AY K R AO F T\n") as server:
        assert names(server) == [LIGHTS, MUSIC, "mycroft"]
        assert "confirmer absent" in server.log()
        client, audio = server.connect(), stream(said().tobytes())
        assert client.exchange(audio) == events
        assert client.exchange(event("detect", names=[MUSIC]), audio) == events[1:]


def test_short_phrases_of_the_file_are_off_or_heard_by_commands():
    audio = stream(to_s16(speech("left", "right", "off")).tobytes())
    with Server(config="keywords = egg, left, off") as server:
        assert names(server) == ["left", "off"]
        assert "Turned off: the phrase 'egg' is too short" in server.log()
        client = server.connect()
        assert [found["name"] for found in client.exchange(audio)] == ["left", "off"]
        replies = client.exchange(event("detect", names=["off"]), audio)
        assert [found["name"] for found in replies] == ["off"]
        assert client.exchange(event("detect", names=["egg"])) == []
        assert "wake word, but the phrase 'egg' is too short" in server.log()
    with Server(config="keywords = egg") as server:
        assert names(server) == []
        assert server.connect().exchange(event("detect"), audio) == [{"type": "not-detected"}]


def test_an_unfit_phrase_in_a_flag_stops_the_start():
    assert "'egg' is too short" in refusal("--keyword", "egg")[1]
    assert "like a list" in refusal("--keyword", f"{LIGHTS}, {MUSIC}")[1]


@pytest.mark.parametrize("phrase", ["hey jarvis", "Hey, Jarvis!"])
def test_a_model_and_a_phrase_with_the_same_words_give_one_detection(shared, phrase):
    model = shared / "data/micro-wake-word/hey_jarvis.json"
    flags = ("--model", model, "--keyword", phrase, "--confirmer", "none")
    samples = read_aloud("hey jarvis", "hey jarvis")
    assert len(detect(samples, *flags)) == 4
    with Server(*flags) as server:
        replies = server.connect().exchange(stream(samples.tobytes()))
    assert [reply["type"] for reply in replies] == ["detection"] * 2


def test_many_clients_get_the_confirmed_events_of_detect(whisper):
    flags = (*borderline(), "--confirmer", whisper)
    assert detect(said(), *flags) == []
    with Server(*flags) as server:
        clients = [server.connect() for _ in range(4)]
        for client in clients:
            client.send(stream(said().tobytes()))
            client.socket.shutdown(socket.SHUT_WR)
        for client in clients:
            assert list(iter(client.read, None)) == [{"type": "not-detected"}]


def test_without_an_answer_the_first_stage_decides(whisper):
    events = detect(said(), *borderline(), "--confirmer", "none")
    assert len(events) == 1
    with Server(*borderline(), "--confirmer", whisper) as server:
        os.kill(confirmer_of(server), signal.SIGSTOP)
        gone, waiting = server.connect(), server.connect()
        # This one ends on the phrase, so its stop finds a candidate waiting.
        gone.send(stream(said()[: 16 * events[0]["timestamp"]].tobytes()))
        gone.close()
        waiting.send(stream(said().tobytes()))
        assert server.connect().exchange() == []
        assert waiting.exchange() == events
        assert "confirmer slow" in server.log()

        os.kill(confirmer_of(server), signal.SIGKILL)
        server.wait_for_log("(?s)confirmer failed.*confirmer ready")
        assert waiting.exchange(stream(said().tobytes())) == [{"type": "not-detected"}]


def test_a_stream_goes_on_while_its_match_waits(whisper):
    (found,) = detect(said(), *borderline(), "--confirmer", "none")
    samples = said()[: 16 * (found["timestamp"] + 1000)]
    with Server(*borderline(), "--confirmer", whisper) as server:
        os.kill(confirmer_of(server), signal.SIGSTOP)
        client = server.connect()
        # Had it waited for the score, it would report the phrase before it met the bad chunk.
        client.send(event("audio-chunk", samples.tobytes(), **MONO) + event("audio-chunk", width=9))
        assert "width must be" in client.read()["text"]


def test_a_model_that_is_downloaded_later_serves_the_next_stream():
    with Server(*borderline()) as server:
        small.write(server.folder / "kwsd/confirmer")
        client = server.connect()
        client.send(stream(b""))
        server.wait_for_log("(?s)confirmer absent.*confirmer ready")
        assert client.exchange(stream(said().tobytes())) == [{"type": "not-detected"}] * 2


def test_a_damaged_default_model_leaves_the_first_stage(tmp_path):
    (small.write(tmp_path / "kwsd/confirmer") / "model.safetensors").write_bytes(b"")
    with Server(*PHRASES, variables={"XDG_DATA_HOME": tmp_path}) as server:
        server.wait_for_log("confirmer failed: .*model.safetensors: empty")
        replies = server.connect().exchange(stream(said().tobytes()))
    assert replies == detect(said(), *PHRASES, "--confirmer", "none")


@pytest.mark.parametrize("folder", ["closed", "closed/whisper", "missing"])
def test_a_folder_out_of_reach_leaves_the_first_stage(tmp_path, folder):
    small.write(small.write(tmp_path / "closed") / "whisper")
    (tmp_path / "closed").chmod(0)
    # Root reads any folder, unless it gives up that right.
    wrapper = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.getuid() == 0)
    with Server(*PHRASES, config=f"confirmer = {tmp_path / folder}", wrapper=wrapper) as server:
        server.uri = server.wait_for_log(r"listening on (\S+)")[1]
        assert "confirmer failed: " in server.log()
        replies = server.connect().exchange(stream(said().tobytes()))
    (tmp_path / "closed").chmod(0o700)
    assert [reply["name"] for reply in replies] == [LIGHTS, MUSIC]


def test_a_damaged_model_that_is_named_stops_the_start(tmp_path):
    (small.write(tmp_path) / "model.safetensors").write_bytes(b"")
    status, line = refusal(*PHRASES, "--confirmer", tmp_path)
    assert (status, line) == (1, f"{tmp_path}/model.safetensors: empty, or not a safetensors file")
