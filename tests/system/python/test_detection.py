# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The installed package against kwsctl, on files and on samples."""

import dataclasses
import errno
import os
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import kwsd
import numpy as np
import pytest
import soundfile
from confirming import small
from kwsd import scores
from support import RATE, ROOT, json_lines, kwsctl, refusal, resample, said, speech, to_s16
from teaching import teach

PHRASES = ["stop timer", "turn on the kitchen lights"]
FLAGS = [*(f"--keyword={phrase}" for phrase in PHRASES), "--confirmer=none"]


@pytest.fixture(scope="module")
def samples():
    return to_s16(np.concatenate([np.pad(said(phrase), RATE) for phrase in PHRASES]))


@pytest.fixture(scope="module")
def recording(samples, tmp_path_factory):
    path = tmp_path_factory.mktemp("python") / "said.flac"
    soundfile.write(path, samples, RATE)
    return path


def assert_same(events, lines):
    assert len(events) == len(lines)
    for event, line in zip(events, lines, strict=True):
        assert {key: getattr(event, key) for key in line} == pytest.approx(line)


def test_the_package_is_installed_whole_and_away_from_the_checkout():
    folder = Path(kwsd.__file__).parent
    assert folder.is_relative_to(sys.prefix)
    assert (folder / "py.typed").exists()
    assert str(ROOT) not in subprocess.getoutput(f"ldd {folder}/*.so {folder}/kwsd-confirmer")
    assert kwsctl("--version").stdout.decode() == f"kwsctl {kwsd.__version__}\n"


def test_detect_gives_the_json_of_kwsctl(recording):
    events = list(kwsd.detect(recording, keywords=PHRASES, confirmer=False))
    assert [event.keyword for event in events] == PHRASES
    assert_same(events, json_lines("detect", *FLAGS, recording))


def test_a_taught_word_is_a_model(recording, tmp_path):
    word = teach(tmp_path, "таймер", PHRASES[0])
    events = list(kwsd.detect(recording, models=word, confirmer=False))
    assert [event.keyword for event in events] == ["таймер"]
    assert_same(events, json_lines("detect", f"--model={word}", "--confirmer=none", recording))


def test_settings_and_a_configuration_count_as_their_flags_do(tmp_path):
    words = resample(speech("left", "computer", "off"), RATE, 44100)
    soundfile.write(path := tmp_path / "a.wav", np.stack([0 * words, words], 1), 44100)
    (config := tmp_path / "kwsd.conf").write_text("gain = 3\nconfirmer = none")
    settings = {"models": ["commands", "wake-words"], "thresholds": {"off": 1}, "threshold": 0.6}
    events = list(kwsd.detect(path, config=config, skip_quiet=False, **settings))
    assert [(event.keyword, event.channel) for event in events] == [("left", 2), ("computer", 2)]
    flags = "--model commands --model wake-words --threshold 0.6 --threshold off=1 --no-skip"
    assert_same(events, json_lines("detect", "--config", config, *flags.split(), path))


def test_the_package_brings_its_own_confirmer(recording, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    model, phrase = small.write(tmp_path / "whisper"), PHRASES[0]
    (alone,) = kwsd.detect(recording, phrase, confirmer=False)
    threshold = round(alone.confidence - 0.001, 4)
    events = list(kwsd.detect(recording, phrase, confirmer=model, threshold=threshold))
    assert events != [alone]
    flags = (f"--keyword={phrase}", f"--confirmer={model}", f"--threshold={threshold}")
    assert_same(events, json_lines("detect", *flags, recording))
    assert Path(f"/proc/self/task/{os.getpid()}/children").read_text() == ""


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        ({"models": "comands"}, ["--model=comands"]),
        ({"keywords": ["egg"]}, ["--keyword=egg"]),
        ({"keywords": ["灯"]}, ["--keyword=灯"]),
        ({"gain": 99}, ["--gain=99"]),
        ({"keywords": PHRASES, "confirmer": "/no/such"}, [*FLAGS, "--confirmer=/no/such"]),
    ],
)
def test_a_refusal_has_the_message_of_libkws(recording, settings, flags):
    with pytest.raises(kwsd.Error) as raised:
        kwsd.detect(recording, **settings)
    assert len(str(raised.value)) > 20
    assert str(raised.value) in refusal("detect", *flags, recording)


def test_a_recording_that_is_missing_or_cut_is_named(samples, tmp_path):
    path = tmp_path / "a.wav"
    with pytest.raises(kwsd.Error, match=r"a\.wav: No such file") as raised:
        kwsd.detect(path)
    assert raised.value.errno == errno.ENOENT

    soundfile.write(path, samples, RATE)
    os.truncate(path, 2 * 3 * RATE)
    events = kwsd.detect(path, PHRASES, confirmer=False)
    assert next(events).keyword == PHRASES[0]
    with pytest.raises(kwsd.Error, match="truncated"):
        next(events)


@pytest.mark.parametrize(
    "convert",
    [
        lambda samples: samples,
        lambda samples: samples.tobytes(),
        lambda samples: samples / 32768,
        lambda samples: samples.astype(np.int32) << 16,
        lambda samples: np.stack([samples, samples], 1)[:, :1],
    ],
    ids=["int16", "bytes", "float64", "int32", "strided"],
)
def test_samples_in_any_form_and_cut_give_the_events_of_the_file(samples, recording, convert):
    from_file = kwsd.detect(recording, PHRASES, confirmer=False)
    expected, audio = [dataclasses.replace(e, file=None) for e in from_file], convert(samples)
    with kwsd.Detector(PHRASES, confirmer=False) as detector:
        assert detector.feed(audio) + detector.finish() == expected
        events = [
            e for at in range(0, len(audio), 333) for e in detector.feed(audio[at : at + 333])
        ]
        assert events + detector.finish() == expected


def test_keywords_come_and_go(samples):
    stereo = np.repeat(resample(samples / 32768, RATE, 48000)[:, None], 2, 1)
    detector = kwsd.Detector(PHRASES[0], rate=48000, channels=2, confirmer=False)
    detector.add_keyword(PHRASES[1])
    detector.remove_keyword(PHRASES[0])
    with pytest.raises(kwsd.Error, match="'egg' is too short"):
        detector.add_keyword("egg")
    detector.add_keyword("ice", threshold=0.9)
    assert detector.keywords == [PHRASES[1], "ice"]
    detector.set_threshold("ice", 1)
    assert [event.keyword for event in detector.feed(stereo)] == detector.keywords == PHRASES[1:]


def test_the_language_is_that_of_every_phrase():
    phrase = "Küchenlicht einschalten"
    (line,) = json_lines("keyword", "--language=de", phrase)
    assert list(kwsd.rate_phrase(phrase, "de").phonemes) == line["phonemes"]
    with kwsd.Detector(phrase, language="de", confirmer=False) as detector:
        # Read as English, it would be refused as the same phrase with other sounds.
        detector.add_keyword(phrase)
        assert detector.keywords == [phrase]


def test_misuse_raises(samples):
    detector = kwsd.Detector()
    with pytest.raises(TypeError, match="int16"):
        detector.feed(samples.astype(np.int64))
    with pytest.raises(ValueError, match=r"not \(frames, 1\)"):
        detector.feed(samples[None])
    detector.feed(samples)
    with pytest.raises(ValueError, match="finish it"):
        detector.feed(samples / 32768)
    detector.close()
    with pytest.raises(ValueError, match="closed"):
        detector.feed(samples)
    with pytest.raises(ValueError, match="null character"):
        kwsd.Detector("hey\0oven")
    with pytest.raises(kwsd.Error, match="treshold: unknown setting"):
        kwsd.Detector(treshold=0.5)


def test_another_thread_runs_while_libkws_waits(recording, tmp_path):
    """With the GIL held, the writer could never fill the pipe."""
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Timer(0.2, pipe.write_bytes, [recording.read_bytes()])
    writer.start()
    assert [event.keyword for event in kwsd.detect(pipe, PHRASES, confirmer=False)] == PHRASES
    writer.join()


def test_a_rating_has_the_json_of_kwsctl():
    for phrase in ("go", "of course", "Hey, chatterbox!"):
        (line,) = json_lines("keyword", phrase)
        rating = dataclasses.asdict(kwsd.rate_phrase(phrase))
        assert list(rating.pop("phonemes")) == line["phonemes"]
        assert rating == pytest.approx({key: line[key] for key in rating})


def test_scores_are_those_of_classify_and_replay_as_they_were_heard(tmp_path):
    words = to_s16(speech("left", "off"))
    soundfile.write(path := tmp_path / "a.wav", words, RATE)
    scorer, features = scores.Scorer("commands"), scores.Frontend("logmel")
    window = features.compute(words[RATE : 2 * RATE].tobytes())
    values = np.frombuffer(scorer.run(bytes(7) + window, [7]), np.int8)
    assert values.tolist() == json_lines("classify", path)[1]["scores"]

    positions, values = scorer.listen([words.tobytes()])
    events = scorer.decide(bytes(positions), bytes(values), 0.6, 2)
    expected = json_lines("detect", "--threshold=0.6", "--debounce=2", path)
    assert [event.sample for event in events] == [line["sample"] for line in expected] != []
    with pytest.raises(ValueError, match="scores"):
        scorer.decide(bytes(positions), b"", 0.6, 2)


def test_sentences_have_intents_and_slots(tmp_path: Path) -> None:
    path, oven = tmp_path / "said.wav", ROOT / "docs/examples/oven.yaml"
    texts = ("hey kitchen", "turn the light on", "hey kitchen", "what is the weather like")
    soundfile.write(path, np.concatenate([np.pad(said(text), RATE) for text in texts]), RATE)
    events = kwsd.detect(path, sentences=oven, after="hey kitchen", confirmer=False)
    meanings = [(event.intent, event.slots) for event in events]
    assert meanings == [(None, None), ("Light", {"state": True}), (None, None), (None, {})]


def run_python(script, *arguments):
    command = [sys.executable, "-c", textwrap.dedent(script), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_a_program_may_end_while_a_daemon_thread_feeds():
    run_python("""
        import os, threading, time, kwsd
        detector, noise = kwsd.Detector("hey oven", confirmer=False), os.urandom(20_000_000)
        threading.Thread(target=detector.feed, args=[noise], daemon=True).start()
        time.sleep(0.1)
    """)


def test_a_signal_during_a_call_raises_and_costs_no_event(samples, tmp_path):
    (path := tmp_path / "samples").write_bytes(samples.tobytes())
    script = """
        import signal, sys, kwsd
        detector = kwsd.Detector(sys.argv[2], confirmer=False)
        audio, feed = open(sys.argv[1], "rb").read() * 20, kwsd.library().kws_conditioner_feed

        def feed_and_be_interrupted(*arguments):
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            signal.setitimer(signal.ITIMER_REAL, 0.01)
            feed(*arguments)
            signal.pause()

        kwsd.library().kws_conditioner_feed = feed_and_be_interrupted
        try:
            detector.feed(audio)
        except KeyboardInterrupt:
            print(len(detector.finish()))
    """
    assert run_python(script, path, PHRASES[0]) == "20\n"


@pytest.mark.parametrize("settings", [{}, {"reference_channel": 2}])
def test_a_rest_depends_on_no_buffer_and_a_resting_channel_holds_no_event_back(settings):
    voice = np.pad(said(PHRASES[0]), (6 * RATE, 2 * RATE))
    hiss = np.random.default_rng(1).normal(0, 0.002, (len(voice), 2)) * [1, not settings]
    frames = to_s16(hiss + np.outer(voice, [1, 0]))

    def arrivals(size, skip):
        with kwsd.Detector(
            PHRASES, channels=2, confirmer=False, skip_quiet=skip, **settings
        ) as ear:
            starts = range(0, len(frames), size)
            return [(at, event) for at in starts for event in ear.feed(frames[at : at + size])]

    ((arrived, event),) = arrivals(160, True)
    ((without_rest, _),) = arrivals(160, False)
    assert arrived <= without_rest + RATE // 10
    assert [other for _, other in arrivals(7001, True)] == [event]
