# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Typed phrases: those of the configuration, and those that clients add."""

import collections
import json

import numpy as np
import pytest
from jeepney import DBusAddress, DBusErrorResponse, HeaderFields, MatchRule, message_bus, new_signal
from support import RATE

from .clips import (
    LIGHTS,
    MUSIC,
    STEP,
    bare,
    clip,
    detect,
    essence,
    said,
    sentence,
    silence,
    sure_words,
)
from .rig import NAME, Rig
from .test_tools import Terminal
from .waiting import wait_for


def phrases(client):
    return list(client.call("GetPhrases")[0])


def heard(client, microphone, *texts):
    microphone.play(np.concatenate([sentence(text) for text in texts]))
    return client.take_words()


def refusal(client, method, phrase):
    with pytest.raises(DBusErrorResponse) as raised:
        client.call(method, "s", phrase)
    return raised.value.name.rpartition(".")[2], raised.value.data[0]


def test_phrases_alone_give_the_events_of_detect(rig, microphone, spoken):
    flags = ["--keyword", LIGHTS.title(), "--keyword", MUSIC, "--confirmer", "none"]
    client = rig.start(*flags, config="keywords = replaced by the flags")
    microphone.play(np.concatenate([sentence(MUSIC), spoken, sentence(LIGHTS)]))

    events = client.take_events()
    assert [event["keyword"] for event in events] == [MUSIC, LIGHTS.title()]
    assert essence(events) == essence(detect(microphone.heard(), *flags))
    properties = client.properties()
    assert properties["Keywords"] == [LIGHTS.title(), MUSIC]
    assert properties["Models"] == ["phonemes"] == [events[0]["model"]]


def test_detect_with_the_configuration_gives_the_daemons_events(rig, microphone, word, spoken):
    config = f"model = auto, wake-words\nkeywords = {LIGHTS}, {MUSIC}\nconfirmer = none\ngain = 3\n"
    client = rig.start(config=f"{config}debounce = 1\n[thresholds]\n{MUSIC} = 1")
    with microphone.undisturbed():
        microphone.play(np.concatenate([sentence(MUSIC), spoken, sentence(LIGHTS)]))
        events = client.take_events()
    assert {word, LIGHTS, MUSIC} & {event["keyword"] for event in events} == {word, LIGHTS}
    assert essence(events) == essence(detect(microphone.heard(), "--config", rig.config))


THREE = ["hey oven", "lights on", "stop timer"]


def test_the_forms_of_the_setting(rig, client):
    for text, keywords in {
        "keywords = hey oven, lights on, stop timer": THREE,
        'Keywords: "hey oven, lights on, stop timer"  # ours\r\n': THREE,
        "keywords = hey oven,lights on,\nkeywords = stop timer, hey oven": THREE,
        "keyword = hey oven\nkeyword = lights on, stop timer": THREE,
        "keywords = “hey oven”, 'lights on', \"stop timer\"": THREE,
        'keyword = "hey, oven"': ["hey, oven"],
        'keywords = "hey, oven", what\'s the weather': ["hey, oven", "what's the weather"],
        "keywords = mycroft=M AY K R AO F T | M AY K R AA F, lights on": ["mycroft", "lights on"],
    }.items():
        rig.config.write_text(text)
        client.call("Reload")
        assert client.properties()["Keywords"] == keywords, text


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("\nkeywords = hey oven, 灯", "kwsd.conf:2: keywords: the phrase '灯'"),
        ("keywords = hey oven,, lights on", "empty item"),
        ("keywords = hey oven=HH EY QQ", "QQ"),
        ("keywords = hey oven\nbackend = apu-listen", "no audio to find phrases in"),
        ("keywords = hey oven\nverifier = commands", "no model to verify"),
        ("keywords = hey oven\n[thresholds]\nstop = 1", "no keyword 'stop'"),
        ("confirmer = nowhere", "/nowhere: No such file"),
    ],
)
def test_bad_settings_are_refused_by_name(rig, microphone, config, cause):
    assert cause in rig.refusal(config=config)


def test_phrases_beside_a_model_with_thresholds(rig, microphone, word, spoken):
    settings = f"model = auto\nkeywords = {LIGHTS}, {MUSIC}\n"
    client = rig.start(config=f"{settings}[thresholds]\n{MUSIC.upper()} = 1")
    microphone.play(spoken)
    assert {word, LIGHTS, MUSIC} & set(heard(client, microphone, LIGHTS, MUSIC)) == {word, LIGHTS}

    # Such a reload keeps a phrase that is half said.
    rig.config.write_text(settings)
    with microphone.undisturbed():
        microphone.play(sentence(LIGHTS)[: 3 * RATE // 2])
        client.call("Reload")
        microphone.play(sentence(LIGHTS)[3 * RATE // 2 :])
    assert {LIGHTS, MUSIC} <= set(heard(client, microphone, MUSIC))


def test_a_reload_that_changes_a_phrase_keeps_another_that_is_half_said(rig, microphone):
    client = rig.start(config=f"keywords = open the garage door, {LIGHTS}")
    client.call("AddKeyword", "s", "call the fire brigade")
    rig.config.write_text(f"keywords = {LIGHTS}, yes, {MUSIC}")
    with microphone.undisturbed():
        microphone.play(sentence(LIGHTS)[: 7 * RATE // 4])
        client.call("Reload")
        microphone.play(sentence(LIGHTS)[7 * RATE // 4 :])
    assert heard(client, microphone, "open the garage door", MUSIC) == [LIGHTS, MUSIC]
    assert client.properties()["Keywords"] == [LIGHTS, "yes", MUSIC]
    assert phrases(client) == [LIGHTS, "yes", MUSIC, "call the fire brigade"]


def test_each_of_512_phrases_has_a_threshold_though_it_has_a_colon(rig, microphone):
    texts = [f"wake me at {minute // 60}:{minute % 60:02}" for minute in range(512)]
    forms = ("{} = 0.75", "{}: 0.75 # was: 0.5", "{}=0.75")
    lines = [f"keyword = {text}" for text in texts] + ["[thresholds]"]
    lines += [forms[index % 3].format(text) for index, text in enumerate(texts)]
    client = rig.start(config="\n".join(lines))
    assert client.properties()["Thresholds"] == dict.fromkeys(texts, 0.75)


def test_audio_starts_before_a_phrase_of_three_seconds(rig, microphone):
    text = "could you please switch on all of the lights in the upstairs kitchen"
    assert len(said(text)) >= 3 * RATE
    client = rig.start("--keyword", text)
    begins = microphone.play(sentence(text)) + RATE
    (event,) = client.take_events()

    assert abs(event["start"] - begins) < RATE / 4
    assert abs(event["sample"] - begins - len(said(text))) < RATE / 3
    stream, start = client.open_audio(event["sequence"], 4000)
    stream.close()
    assert start < begins


def test_a_phrase_lasts_until_its_last_holder_has_left(rig, microphone):
    client = rig.start("--keyword", MUSIC)
    first, second, third = (rig.connect() for _ in range(3))
    assert heard(client, microphone, LIGHTS) == []
    for holder, text in ((first, LIGHTS), (first, LIGHTS), (second, LIGHTS.upper())):
        assert holder.call("AddKeyword", "s", text) == (LIGHTS,)
    third.call("AddKeyword", "s", f" {LIGHTS} ")
    assert heard(client, microphone, LIGHTS) == [LIGHTS]

    assert refusal(client, "RemoveKeyword", LIGHTS)[0] == "InvalidArgs"
    first.call("RemoveKeyword", "s", LIGHTS.title())
    assert refusal(first, "RemoveKeyword", LIGHTS)[0] == "InvalidArgs"
    second.connection.close()
    wait_for(lambda: not client.request(message_bus.NameHasOwner(second.connection.unique_name))[0])
    assert heard(client, microphone, LIGHTS) == [LIGHTS]

    third.connection.close()
    wait_for(lambda: phrases(client) == [MUSIC])
    assert heard(client, microphone, LIGHTS) == []


def test_only_the_bus_can_say_that_a_holder_has_left(rig, client):
    client.call("AddKeyword", "s", LIGHTS)
    other, name = rig.connect(), client.connection.unique_name
    driver = DBusAddress(message_bus.object_path, interface=message_bus.interface)
    signal = new_signal(driver, "NameOwnerChanged", "sss", (name, name, ""))
    signal.header.fields[HeaderFields.destination] = NAME
    other.connection.send(signal)
    assert phrases(other) == [LIGHTS]


def test_a_restart_of_the_bus_ends_every_phrase(rig, client):
    client.call("AddKeyword", "s", LIGHTS)
    rig.bus.terminate()
    rig.bus.wait()
    rig.start_bus()
    wait_for(rig.client.sees_daemon)
    assert phrases(rig.client) == []


def test_a_phrase_survives_every_reload(rig, client, microphone):
    client.call("AddKeyword", "s", LIGHTS)
    for text in ("debounce = 3", "model = wake-words", f"keywords = {LIGHTS}", f"keyword={MUSIC}"):
        rig.config.write_text(text)
        client.call("Reload")
        assert heard(client, microphone, LIGHTS).count(LIGHTS) == 1, text

    # During a pause no APU is looked for.
    client.call("Pause")
    rig.config.write_text("backend = apu-listen")
    client.call("Reload")
    assert "no room for 1 of the phrases" in rig.log()
    assert refusal(client, "AddKeyword", MUSIC)[0] == "NotSupported"
    assert client.call("AddKeyword", "s", "Stop") == ("stop",)
    rig.config.write_text("")
    client.call("Reload")
    client.call("Resume")
    assert LIGHTS in heard(client, microphone, LIGHTS)


def test_the_configured_threshold_applies_to_added_phrases(rig, microphone):
    client = rig.start(config="threshold = 0.6")
    client.call("AddKeyword", "s", LIGHTS)
    assert rig.status()["phrases"][LIGHTS]["threshold"] == 0.6
    for threshold, more in ((0.7, ""), (0.8, "model = wake-words")):
        rig.config.write_text(f"threshold = {threshold}\n{more}")
        client.call("Reload")
        assert rig.status()["phrases"][LIGHTS]["threshold"] == threshold


def test_a_configured_keyword_serves_and_is_not_removed(rig, microphone, word, spoken):
    client = rig.start("--model", "commands", "--keyword", LIGHTS)
    for text in (word, LIGHTS):
        assert client.call("AddKeyword", "s", text.upper()) == (text,)
    microphone.play(spoken)
    assert client.take_words() == [word]
    assert "other sounds" in refusal(client, "AddKeyword", f"{LIGHTS}=HH AH L OW")[1]

    client.call("RemoveKeyword", "s", LIGHTS)
    assert phrases(client) == [LIGHTS]
    rig.stop()
    client = rig.start(config="model = commands")
    client.call("AddKeyword", "s", word)
    rig.config.write_text("model = wake-words")
    client.call("Reload")
    assert phrases(client) == [word]


def test_a_short_phrase_in_the_file_is_off_until_it_has_a_threshold(rig, microphone):
    client = rig.start(config="keywords = egg, ice")
    assert client.properties()["Keywords"] == []
    for shown in rig.log(), rig.kwsctl("status").stdout.decode():
        assert "Turned off: the phrases 'egg', 'ice' are too short" in shown
    assert "too short" in refusal(client, "AddKeyword", "egg")[1]

    rig.config.write_text("keywords = egg, ice\n[thresholds]\negg = 0.3\nice = 1")
    client.call("Reload")
    properties = client.properties()
    assert (properties["Keywords"], properties["Warnings"]) == (["egg"], [])
    assert client.call("AddKeyword", "s", "egg") == ("egg",)


@pytest.mark.parametrize(
    ("text", "cause"), [("egg", "'egg' is too short"), (f"{LIGHTS}, stop timer", "like a list")]
)
def test_a_flag_or_a_client_with_an_unfit_phrase_is_refused(rig, microphone, text, cause):
    assert cause in rig.refusal("--keyword", text)
    client = rig.start()
    assert cause in rig.kwsctl("wait", text, status=1).stderr.decode()
    assert refusal(client, "AddKeyword", text)[0] == "InvalidArgs"
    assert phrases(client) == []


def test_words_of_commands_are_heard_by_that_model_and_no_others(rig, microphone):
    first, second = sure_words()[:2]
    client = rig.start(config=f"keywords = {LIGHTS}, {first.title()}")

    def said_both():
        microphone.play(np.concatenate([clip(first), clip(second)]))
        return [(event["keyword"], event["model"]) for event in client.take_events()]

    assert said_both() == [(first.title(), "commands")]
    client.call("AddKeyword", "s", second)
    assert said_both() == [(first.title(), "commands"), (second, "commands")]
    client.call("RemoveKeyword", "s", second)
    assert said_both() == [(first.title(), "commands")]


def test_a_word_does_not_answer_two_questions(rig, microphone, word, spoken):
    client = rig.start("--keyword", LIGHTS)
    client.call("AddKeyword", "s", word)
    words = []
    with microphone.undisturbed():
        for step in spoken.reshape(-1, STEP):
            microphone.play(step)
            if fired := client.take_words():
                words += fired
                client.call("RemoveKeyword", "s", word)
                microphone.play(silence(0.2))
                client.call("AddKeyword", "s", word)
    assert words == [word]


@pytest.mark.parametrize("share", [0.3, 0.7, 1])
def test_a_word_that_began_before_it_was_added_is_heard(rig, microphone, word, share):
    """As between the two commands of: kwsctl wait "hey kitchen" && kwsctl wait stop"""
    client = rig.start("--keyword", LIGHTS)
    early, late = np.split(bare(word), [int(share * len(bare(word)))])
    with microphone.undisturbed():
        microphone.play(np.concatenate([silence(1.5), early]))
        client.call("AddKeyword", "s", word)
        microphone.play(np.concatenate([late, silence(1.5)]))
    assert client.take_words() == [word]


def test_quotas_and_bad_phrases(rig, client):
    for text in ("", "灯", "a\nb", "x" * 128, "x" * 100_000, "ba " * 40, "hey=QQ"):
        assert refusal(client, "AddKeyword", text)[0] == "InvalidArgs"

    holders = [rig.connect() for _ in range(4)]
    for index, holder in enumerate(holders):
        for number in range(64):
            holder.call("AddKeyword", "s", f"open the locker {64 * index + number}")
        assert refusal(holder, "AddKeyword", LIGHTS)[0] == "LimitsExceeded"
    assert refusal(client, "AddKeyword", LIGHTS)[0] == "LimitsExceeded"
    assert len(phrases(client)) == 256
    holders[0].call("AddKeyword", "s", "open the locker 0")
    holders[0].call("RemoveKeyword", "s", "open the locker 0")
    client.call("AddKeyword", "s", LIGHTS)


def test_nothing_that_everyone_sees_names_an_added_phrase(rig, client, microphone):
    signals = collections.deque()
    rule = MatchRule(type="signal")
    watcher = rig.connect()
    watcher.connection.filter(rule, queue=signals)
    watcher.request(message_bus.AddMatch(rule))
    before = client.properties()

    client.call("AddKeyword", "s", LIGHTS)
    assert LIGHTS in heard(client, microphone, LIGHTS)
    client.call("SetThreshold", "sd", LIGHTS, 0.75)
    assert client.properties() == before
    status = rig.status()
    assert (status["phrases"][LIGHTS]["threshold"], status["confirmer"]) == (0.75, "absent")
    assert f"{LIGHTS} 0.75" in rig.kwsctl("status").stdout.decode()

    # This error lists the keywords, and becomes a warning.
    rig.config.write_text("[thresholds]\nbanana = 1")
    with pytest.raises(DBusErrorResponse, match="the keywords are"):
        client.call("Reload")
    watcher.properties()
    public = [s.body for s in signals if s.header.fields[HeaderFields.interface] != NAME]
    assert "banana" in str(public)
    assert "kitchen" not in f"{public} {client.properties()} {rig.log()}"


def test_an_outsider_is_shown_only_the_configured_phrases():
    with Rig(bus_rules=f'<deny send_interface="{NAME}" send_member="GetPhrases"/>') as rig:
        rig.plug_in()
        rig.start("--keyword", MUSIC).call("AddKeyword", "s", LIGHTS)
        shown = json.dumps(rig.status()) + rig.kwsctl("status").stdout.decode()
        assert (shown.count(MUSIC), shown.count("kitchen")) == (3, 0)


def test_the_meter_shows_phrases_as_they_come_and_go(rig, microphone):
    client = rig.start("--keyword", MUSIC[:15])
    terminal = Terminal(rig)
    terminal.wait_for_row(MUSIC[:15])
    client.call("AddKeyword", "s", LIGHTS)
    terminal.wait_for_row(LIGHTS)
    microphone.play(sentence(LIGHTS)[:-RATE])
    terminal.wait_for_row(LIGHTS, "HEARD")
    client.call("SetThreshold", "sd", LIGHTS, 1.0)
    terminal.wait_for_row(LIGHTS, "turned off")
