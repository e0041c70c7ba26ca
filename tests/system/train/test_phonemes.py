# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""train/run phonemes and its parts, on corpora that Flite speaks in the published layouts."""

import io
import re
import subprocess
from itertools import groupby

import numpy as np
import pytest
import soundfile
import torch
from kwstrain import TrainingError, layouts
from kwstrain.libkws import Frontend, Listener
from kwstrain.phonemes import ANSWERS, ENGLISH, SYMBOLS, calibration, languages, rarity, start
from kwstrain.phonemes.alignment import align, best_path, pieces_of
from kwstrain.phonemes.export import export
from kwstrain.phonemes.lexicon import transcribe
from kwstrain.phonemes.network import Network
from kwstrain.phonemes.sounds import Utterance
from kwstrain.recordings import Clip
from support import RATE, ROOT, espeak, json_lines

SENTENCES = [
    "the kitchen window is open again, and the rain is coming in over the table",
    "we walked along the river, until the evening brought the fishing boats home",
    "nobody knows why the yellow parcel was left, or who should pay for the journey",
]


def said(text):
    command = ["flite", "-voice", "slt", "-t", text, "-o", "/dev/stdout"]
    return soundfile.read(io.BytesIO(subprocess.check_output(command)), dtype="float32")[0]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_text(content)
    else:
        soundfile.write(path, content, RATE)


def write_pack(path, labelled):
    ends = np.cumsum([len(audio) for _, audio in labelled])
    rows = [f"{e - len(a)}\t{e}\t{label}\n" for e, (label, a) in zip(ends, labelled, strict=True)]
    write(path.with_suffix(".tsv"), "start\tend\tlabel\n" + "".join(rows))
    write(path, np.concatenate([audio for _, audio in labelled]))


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root, (first, second, third) = tmp_path_factory.mktemp("corpora"), SENTENCES
    files = {
        "LibriSpeech/dev-other/1/2/1-2.trans.txt": f"1-2-0000 {first.upper()}\n",
        "LibriSpeech/dev-other/1/2/1-2-0000.flac": said(first),
        "ocean/train/wav.scp": "01\tWAVE/01.WAV\n",
        "ocean/train/text": f"01\t{second}\n",
        "ocean/WAVE/01.WAV": said(second),
        "cv1/cv-valid-dev.csv": f'filename,text\ncv-valid-dev/1.mp3,"{third}"\n',
        "cv1/cv-valid-dev/1.mp3": said(third),
        "cv/validated.tsv": f"client_id\tpath\tsentence\nx\t1.mp3\t{first}\n",
        "cv/clips/1.mp3": said(first),
        "cv/clips/2.mp3": said(second),
        "arctic/cmuarctic.data": f'( arctic_a0001 "{second}" )\n',
        "arctic/slt/arctic_a0001.wav": said(second),
        "an4/etc/an4_train.fileids": "f/an1\n",
        "an4/etc/an4_train.transcription": f"<s> {third} </s> (an1)\n",
        "an4/wav/f/an1.wav": said(third),
    }
    for name, content in files.items():
        write(root / name, content)
    return root


def test_each_layout_is_read(folders):
    first, second, third = SENTENCES
    texts = {
        name: [clip.label.strip().lower() for clip in layouts.read_corpus(name, folders)]
        for name in layouts.LAYOUTS
    }
    assert texts == {
        "common-voice": [first, ""],
        "common-voice-1": [third],
        "librispeech": [first],
        "speechocean": [second],
        "arctic": [second],
        "an4": [third],
    }


def test_the_test_set_is_refused(tmp_path):
    write(tmp_path / "test-clean/1/2/1-2.trans.txt", "1-2-0000 YES\n")
    with pytest.raises(TrainingError, match="for testing"):
        list(layouts.read_corpus("librispeech", tmp_path))


def test_training_pronounces_as_libkws_does():
    texts = ["Don’t stop", "I'll fetch Max's cat's café", "snowboy", *SENTENCES[0].split(",")]  # noqa: RUF001
    for text, shown in zip(texts, json_lines("keyword", *texts), strict=True):
        assert shown["phonemes"][0].split() == [SYMBOLS[n] for n in sum(transcribe(text), ())]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Küchenlicht drei Minuten früher"),
        ("es", "llama al perro"),
        ("fr", "un bon vin blanc pour huit"),
        ("it", "gli gnocchi della pizza"),
        ("nl", "goede morgen huis"),
        ("pt", "boa noite, não tenho pão"),
    ],
)
def test_training_reads_other_languages_as_libkws_does(language, text):
    (shown,) = json_lines("keyword", f"[{language}] {text}")
    phones = sum(transcribe(languages.spell(text, language)), ())
    assert shown["phonemes"][0].split() == [SYMBOLS[n] for n, _ in groupby(phones)]


def test_the_best_path_finds_each_phoneme():
    frames = [0, 5, 5, 0, 7, 0, 7, 9, 0, 0]
    states, costs = best_path(5 * np.eye(len(SYMBOLS), dtype=np.float32)[frames], [5, 7, 7, 9])
    assert list(states) == [0, 1, 1, 2, 3, 4, 5, 7, 8, 8]
    assert not costs.any()


def test_alignment_labels_each_half_with_its_neighbours_and_cuts_at_a_pause():
    words = [(5, 7), (9, 11, 13)]
    rows = np.random.default_rng(1).integers(-3000, 3000, (100, 320), np.int16)
    rows[:11] = rows[26:61] = rows[84:] = 0
    spikes = {9: 5, 13: 7, 34: 9, 38: 11, 42: 13}  # frames, which are four rows late
    scores = np.log(np.eye(len(SYMBOLS), dtype=np.float32) + 1e-4)
    scores = scores[[spikes.get(frame, 0) for frame in range(50)]]
    utterances = [Utterance("test", words, rows.ravel())]
    pieces = pieces_of(utterances, **align(utterances, lambda _: scores, 4, 1))

    assert [piece.phones for piece in pieces] == words
    assert 26 <= pieces[0].end == pieces[1].start < 60
    labels = pieces[0].labels
    assert [tuple(labels[row]) for row in (5, 13, 14, 22, 45, 71, 72, 80, 95)] == [
        (0, 0, 0),
        (9, 0, 7),
        (10, 0, 7),
        (14, 5, 0),
        (0, 0, 0),
        (21, 9, 13),
        (22, 9, 13),
        (26, 11, 0),
        (0, 0, 0),
    ]


def answers(logits):
    """Without what the outputs of one answer share."""
    parts = np.split(np.asarray(logits, float)[:, : sum(ANSWERS)], np.cumsum(ANSWERS)[:-1], 1)
    return np.hstack([part - part.mean(axis=1, keepdims=True) for part in parts]).ravel()


def test_libkws_streams_the_export_as_torch_runs_the_network_and_it_can_be_read_back(tmp_path):
    torch.manual_seed(1)
    audio, network, again = said(SENTENCES[0]), Network(), Network()
    rows = Frontend("logmel").rows(audio)[None, :200]
    with torch.no_grad():
        for _ in range(150):
            network(torch.from_numpy(rows))
        expected = answers(network.eval()(torch.from_numpy(rows))[0])
    model = export(network, rows)
    scores = calibration.hear(model, [audio]).scores.reshape(-1, sum(ANSWERS))[:100]
    assert np.corrcoef(expected, answers(scores))[0, 1] > 0.99

    (tmp_path / "model.tflite").write_bytes(model)
    start.load(again, tmp_path / "model.tflite", rows)
    with torch.no_grad():
        assert answers(again(torch.from_numpy(rows))[0]) == pytest.approx(expected, abs=0.15)
    with pytest.raises(TrainingError, match="not a phoneme model"):
        start.read(ROOT / "models/commands.tflite")


def test_the_fit_finds_the_rule_behind_the_scores():
    rng, hours = np.random.default_rng(1), 40
    worth = rng.uniform(1, 3, len(ENGLISH))
    decades = np.log10(rarity.USUAL_FALSE_RATE * hours / np.arange(1, 2000))
    phrases = [tuple(rng.integers(1, len(ENGLISH), rng.integers(3, 15))) for _ in range(300)]
    scores = {p: worth[list(p)].sum() - 4 + (1 + 0.2 * len(p)) * decades for p in phrases}
    tables = rarity.fit(rarity.Matches(scores, hours), SENTENCES)
    assert (tables.decade, tables.decade_a_phoneme) == pytest.approx((1, 0.2), abs=0.01)
    assert tables.need[7, 1:] == pytest.approx(worth[1:], abs=0.05)
    assert tables.need[0, 1:] == pytest.approx(worth[1:] - 4, abs=0.1)
    for shift in 0, 1:
        excess = rarity.excess(tables.stricter(shift), [rarity.Matches(scores, hours)])
        assert excess == pytest.approx(-shift, abs=0.05)


def test_other_languages_get_needs_of_their_own_and_libkws_reads_them():
    rng, hours = np.random.default_rng(1), 0.4
    english = rarity.Tables(rng.uniform(0, 4, (len(ENGLISH),) * 2).round(2), 10, 1)
    worth = rng.uniform(-2, 2, len(SYMBOLS))
    phrases = [tuple(rng.integers(1, len(SYMBOLS), rng.integers(6, 15))) for _ in range(3000)]
    needs = {p: english.need_of(p) / 2 + worth[[0, *p]].sum() for p in phrases}
    best = {p: np.array([need - english.decade_of(p)]) for p, need in needs.items()}
    foreign = rarity.fit_foreign(english, [rarity.Matches(best, hours)])
    assert foreign.weights == pytest.approx([0.5, *worth], abs=0.05)

    # The score of a match is the same whatever the card says that it needs.
    model, phones = (
        (ROOT / "models/phonemes.tflite").read_bytes(),
        rarity.phones_of("kitchen window"),
    )
    heard, rarities = calibration.hear(model, [np.pad(said("kitchen window"), RATE)]), []
    for language in "en", "de":
        listener = Listener(model, calibration.card(model, english, foreign.stricter(1)))
        listener.add_phrase(f"[{language}] x={' '.join(SYMBOLS[phone] for phone in phones)}")
        side = 2 * max(event.confidence for event in listener.decide(heard, 0.3)) - 1
        rarities.append(calibration.HALFWAY * side / (1 - abs(side)))
    more = (foreign.need_of(phones) - english.need_of(phones)) / english.decade_of(phones)
    assert rarities[0] - rarities[1] == pytest.approx(more + 1, abs=0.02)


def test_a_phrase_that_was_said_is_no_chance_match():
    model, texts = (ROOT / "models/phonemes.tflite").read_bytes(), ("Wohnzimmer", "Kaffeemaschine")
    clips = [Clip(languages.spell(text, "de"), "", espeak(text, "-v", "de") / 4) for text in texts]
    lenient, rng = calibration.ROUGH._replace(decade=5), np.random.default_rng(1)

    def matched(clips):
        scores = calibration.search_language(model, lenient, clips, 10, rng).scores
        return [len(found) for found in scores.values()]

    assert matched(clips) == [0, 0]
    swapped = [Clip(b.label, "", a.audio) for a, b in zip(clips, clips[::-1], strict=True)]
    assert matched(swapped) == [1, 1]


def test_a_short_run_gives_a_model_and_resumes(folders, tmp_path):
    data, rng = tmp_path / "data", np.random.default_rng(1)
    for part in ("train", "validation"):
        write_pack(data / f"speech/{part}.wav", [(text, said(text)) for text in SENTENCES])
    write_pack(data / "commands/train.wav", [("yes", said("yes"))])
    write_pack(data / "noise/train.wav", [("noise", rng.normal(0, 0.1, RATE))])
    write_pack(data / "rooms/train.wav", [("room", rng.normal(0, 0.1, 800) / np.arange(1, 801))])
    model = tmp_path / "out/mine.tflite"
    command = [ROOT / "train/run", "phonemes", data, folders, "-o", model, "--effort=0.0005"]

    def train(*more, stage="phonemes"):
        command[1] = stage
        result = subprocess.run(
            [*command, *more, "--work", tmp_path], capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stderr, model.read_bytes(), model.with_suffix(".ini").read_text()

    messages, *files = train()
    assert re.search(r"step (\d+) of \1:", messages)
    recording = data / "speech/train.wav"
    lenient = ("--keyword", "kitchen window", "--threshold", "0", "--confirmer", "none")
    events = json_lines("detect", "--model", model, *lenient, recording)
    assert {event["model"] for event in events} == {str(model)}

    messages, *again = train()
    assert "step" not in messages
    assert again == files

    model.with_suffix(".ini").unlink()
    assert list(train(stage="calibrate")[1:]) == files

    messages, *further = train("--start-from", ROOT / "models/phonemes.tflite")
    assert re.search(r"step (\d+) of \1:", messages)
    assert further[0] != files[0]
