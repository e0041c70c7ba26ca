# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The installed package against the real daemon, on a private bus."""

import asyncio
import errno

import kwsd
import pytest
from daemon.clips import LIGHTS, sentence
from daemon.rig import NAME, Rig
from jeepney import DBusAddress, HeaderFields, new_signal


@pytest.fixture
def rig(monkeypatch):
    with Rig() as made:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", made.address)
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={made.folder}/no-bus")
        yield made


def test_without_a_daemon_it_says_so(rig):
    async def connect():
        async with kwsd.AsyncClient():
            pass

    for attempt in (kwsd.Client, lambda: asyncio.run(connect())):
        with pytest.raises(kwsd.Error, match="not running on the user or system bus"):
            attempt()


def test_a_client_adds_a_phrase_hears_it_and_outlives_a_restart(rig):
    microphone = rig.plug_in()
    rig.start(config="model = wake-words")
    with kwsd.Client() as client:
        assert client.add_keyword(LIGHTS) == LIGHTS
        microphone.play(sentence(LIGHTS))
        event, (sent,) = next(client.events(timeout=60)), rig.client.take_events()
        assert (event.keyword, event.sample, event.sequence) == (LIGHTS, sent["sample"], 1)

        rig.stop()
        rig.start(config="model = wake-words")
        with pytest.raises(TimeoutError):
            next(client.events(timeout=0.5))
        assert list(rig.client.call("GetPhrases")[0]) == [LIGHTS]
        client.remove_keyword(LIGHTS)
        assert rig.client.call("GetPhrases")[0] == {}

        with pytest.raises(kwsd.Error, match="'egg' is too short") as raised:
            client.add_keyword("egg")
        assert raised.value.errno == errno.EINVAL
        client.set_threshold("jarvis", 1)
        client.pause()
        assert client.status().items() >= {"state": "paused", "keywords": ["computer"]}.items()
        client.reload()
        client.resume()
        assert client.status().items() <= rig.status().items()


def test_nobody_else_can_pose_as_the_daemon(rig):
    rig.plug_in()
    rig.start()
    with kwsd.Client("user") as client:
        signal = new_signal(DBusAddress("/", interface=NAME), "Detected", "sda{sv}", ("go", 1, {}))
        signal.header.fields[HeaderFields.destination] = client._connection.unique_name
        rig.client.connection.send(signal)
        rig.client.properties()
        with pytest.raises(TimeoutError):
            next(client.events(timeout=0.2))


def test_tasks_share_an_async_client_until_the_bus_goes(rig):
    microphone = rig.plug_in()
    rig.start(config="model = wake-words")

    async def listen():
        async with asyncio.timeout(60), kwsd.AsyncClient() as client:
            events = client.events()
            first = asyncio.ensure_future(anext(events))
            keyword, status = await asyncio.gather(client.add_keyword(LIGHTS), client.status())
            assert status["state"] == "listening"
            microphone.play(sentence(LIGHTS))
            assert (await first).keyword == keyword
            rig.bus.terminate()
            with pytest.raises(ConnectionError):
                await anext(events)

    asyncio.run(listen())


def test_a_client_gets_the_answers_to_its_own_sentences(rig: Rig) -> None:
    microphone = rig.plug_in()
    rig.start(config="model = wake-words")
    text = "intents: {%s: {data: [{sentences: ['set a timer for {1..30:n} minutes']}]}}"
    with kwsd.Client() as client, kwsd.Client() as other:
        client.set_sentences(text % "Own")
        other.set_sentences(text % "Other")
        microphone.play(sentence("set a timer for twenty five minutes"))
        events = [next(each.events(timeout=60)) for each in (client, other)]
        assert [(e.intent, e.slots) for e in events] == [("Own", {"n": 25}), ("Other", {"n": 25})]


def test_a_reload_that_takes_a_phrase_away_raises(rig):
    rig.plug_in()
    rig.start(config=f"keywords = {LIGHTS}\nthreshold = 0.6")

    async def listen():
        async with asyncio.timeout(60), kwsd.AsyncClient() as other:
            with kwsd.Client() as client:
                client.add_keyword("egg")
                await other.add_keyword("egg")
                rig.config.write_text(f"keywords = {LIGHTS}")
                client.reload()
                with pytest.raises(kwsd.Error, match="'egg' is too short"):
                    next(client.events(timeout=60))
            with pytest.raises(kwsd.Error, match="'egg' is too short"):
                await anext(other.events())

    asyncio.run(listen())


def test_a_phrase_that_was_removed_stays_away_after_restarts(rig):
    rig.plug_in()
    rig.start(config="model = wake-words")
    with kwsd.Client() as client:
        for phrase in ("[de] Küchenlicht einschalten", LIGHTS, "jarvis"):
            client.add_keyword(phrase)
        client.remove_keyword("[de] Küchenlicht einschalten")
        rig.stop()
        rig.start(config="model = wake-words")
        with pytest.raises(TimeoutError):
            next(client.events(timeout=0.5))
        assert list(rig.client.call("GetPhrases")[0]) == [LIGHTS]
