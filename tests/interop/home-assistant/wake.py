# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Home Assistant's own setup dialogue, wake-word menu and detection, against kwsd-wyoming."""

import asyncio
from pathlib import Path

import numpy as np
import pymicro_wakeword
import pyopen_wakeword
from homeassistant import auth, bootstrap, config_entries, const, core, loader
from homeassistant.components import wake_word
from homeassistant.setup import async_setup_component
from serving.rig import Server
from serving.test_protocol import read_aloud

# A typed phrase, a microWakeWord model and an openWakeWord model, as the menu must spell them.
WORDS = ["good morning house", "Okay Nabu", "Hey Jarvis"]
FLAGS = [
    f"--keyword={WORDS[0]}",
    f"--model={Path(pymicro_wakeword.__file__).parent}/models/okay_nabu.json",
    f"--model={Path(pyopen_wakeword.__file__).parent}/models/hey_jarvis.tflite",
]
# What pipelines that were made for the other services have stored.
STORED = {"ok_nabu": "Okay Nabu", "hey_jarvis_v0.1": "Hey Jarvis"}


async def start(folder):
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    assert await async_setup_component(hass, "homeassistant", {})
    return hass


async def microphone(audio):
    """As a pipeline feeds it: 10 ms at a time, live."""
    for at in range(0, len(audio), 320):
        yield audio[at : at + 320], at // 32
        await asyncio.sleep(0.01)


async def check(server):
    hass = await start(server.folder)
    dialogue = await hass.config_entries.flow.async_init("wyoming", context={"source": "user"})
    address = {"host": "127.0.0.1", "port": 10400}
    added = await hass.config_entries.flow.async_configure(dialogue["flow_id"], address)
    await hass.async_block_till_done()
    assert added["result"].state is config_entries.ConfigEntryState.LOADED

    entity = wake_word.async_get_wake_word_detection_entity(hass, "wake_word.kwsd")
    menu = {word.phrase: word.id for word in await entity.get_supported_wake_words()}
    print(f"Home Assistant {const.__version__} added '{added['title']}', and offers {menu}")
    assert set(menu) == set(WORDS)

    takes = [read_aloud(word) for word in WORDS]
    audio = np.concatenate(takes).tobytes()
    # A second of silence follows each word.
    ends = dict(zip(WORDS, np.cumsum([len(take) for take in takes]) // 16 - 1000, strict=True))
    for chosen, word in ({None: WORDS[0]} | {menu[w]: w for w in WORDS} | STORED).items():
        result = await entity.async_process_audio_stream(microphone(audio), chosen)
        print(
            f"Asked for {chosen}, it woke on '{result.wake_word_phrase}' at {result.timestamp} ms"
        )
        assert result.wake_word_id == (chosen or menu[word])
        assert chosen in STORED or result.wake_word_phrase == word
        assert abs(result.timestamp - ends[word]) < 700
    await hass.async_stop(force=True)


if __name__ == "__main__":
    with Server(*FLAGS, uri=None) as running:
        asyncio.run(check(running))
