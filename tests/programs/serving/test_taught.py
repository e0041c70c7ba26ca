# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Taught words in kwsd-wyoming."""

from support import kwsctl, to_s16
from teaching import record, say, spaced, teach

from .rig import Server, event, stream
from .test_starting import names

ALONE = ("--confirmer", "none")


def detected(client, *events):
    return [reply["name"] for reply in client.exchange(*events) if "name" in reply]


def saying(*texts):
    return stream(to_s16(spaced(map(say, texts), 1.5)).tobytes())


def test_a_client_selects_a_word_of_a_folder_that_is_then_taught_again(tmp_path):
    teach(tmp_path, "oye cocina", "oh yay coseena")
    teach(tmp_path, "hola horno")
    with Server("--custom-model-dir", tmp_path, *ALONE) as server:
        assert names(server) == ["hola horno", "oye cocina"]
        client, spoken = server.connect(), saying("oh yay coseena", "hola horno")
        assert detected(client, event("detect", names=["oye_cocina"]), spoken) == ["oye_cocina"]
        teach(tmp_path, "oye cocina", "good morning")
        server.reload()
        assert detected(client, spoken) == []
        assert detected(client, saying("good morning")) == ["oye_cocina"]


def test_what_must_not_fire_comes_with_the_phrase_that_a_client_selects(tmp_path):
    name, twin, path = "hey toaster oven", "hey poster oven", tmp_path / "not.taught"
    kwsctl("teach", "--not", "--output", path, name, record(tmp_path / "not.wav", say(twin)))
    for flags, expected in (((), [name]), (("--model", path), [])):
        with Server("--keyword", name, *flags, *ALONE) as server:
            assert names(server) == [name]
            asked = event("detect", names=[name])
            assert detected(server.connect(), asked, saying(twin)) == expected
