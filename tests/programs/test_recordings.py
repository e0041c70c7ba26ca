# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Recordings as users bring them: every container and encoding, pipes, and damage."""

import os
import re
import select
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support import BUILD, RATE, json_lines, kwsctl, output, refusal, speech, to_s16

WORDS = ["stop", "left"]


def heard(*arguments, **options):
    return [(e["keyword"], e["time"]) for e in json_lines("detect", *arguments, **options)]


def assert_near(events, expected, seconds=0.21):
    assert [word for word, _ in events] == [word for word, _ in expected]
    assert [time for _, time in events] == pytest.approx(
        [time for _, time in expected], abs=seconds
    )


def wav_header(data_bytes, rate=RATE, channels=1, bits=16):
    frame = channels * bits // 8
    riff = struct.pack("<4sI4s", b"RIFF", min(data_bytes + 36, 0xFFFFFFFF), b"WAVE")
    form = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, channels, rate, rate * frame, frame, bits)
    return riff + form + struct.pack("<4sI", b"data", data_bytes)


def encode(pcm, path, *options):
    """The bytes that ffmpeg makes: in a file, or for a path of "-" on a pipe, with no seeking."""
    command = ["ffmpeg", "-v", "error", "-i", "-", *options, path]
    wav = wav_header(pcm.nbytes) + pcm.tobytes()
    piped = subprocess.run(command, input=wav, stdout=subprocess.PIPE, check=True).stdout
    return piped if path == "-" else path.read_bytes()


def fails_after(content, tmp_path, *flags, through="file"):
    """The words that come out of a faulty recording, and the one line that follows them."""
    (path := tmp_path / "faulty").write_bytes(content)
    result = kwsctl("detect", *flags, path if through == "file" else "-", input=content, status=1)
    (cause,) = result.stderr.decode().splitlines()
    return [line.split()[2] for line in result.stdout.decode().splitlines()], cause


@pytest.fixture(scope="module")
def pcm():
    return to_s16(speech(*WORDS))


@pytest.fixture(scope="module")
def clean(pcm):
    events = heard("-", input=wav_header(pcm.nbytes) + pcm.tobytes())
    assert [word for word, _ in events] == WORDS
    return events


@pytest.mark.parametrize(
    "form",
    [
        "WAV PCM_24 FILE",
        "WAV PCM_16 BIG",
        "WAV FLOAT FILE",
        "WAV DOUBLE FILE",
        "WAVEX PCM_32 FILE",
        "RF64 PCM_16 FILE",
        "W64 PCM_16 FILE",
        "AIFF PCM_16 FILE",
        "AU PCM_16 FILE",
        "CAF PCM_16 FILE",
        "FLAC PCM_16 FILE",
    ],
)
def test_lossless_forms_give_the_same_bytes(form, pcm, clean, tmp_path):
    container, encoding, endian = form.split()
    soundfile.write(tmp_path / "a", pcm / 32768, RATE, encoding, endian, container)
    exact = to_s16(soundfile.read(tmp_path / "a")[0])
    plain = wav_header(exact.nbytes) + exact.tobytes()
    assert kwsctl("features", tmp_path / "a").stdout == kwsctl("features", "-", input=plain).stdout
    assert heard(tmp_path / "a") == clean


@pytest.mark.parametrize(
    "form",
    ["WAV ULAW", "WAV ALAW", "WAV IMA_ADPCM", "OGG VORBIS", "OGG OPUS", "MP3 MPEG_LAYER_III"],
)
def test_lossy_forms_give_the_same_events(form, pcm, clean, tmp_path):
    container, encoding = form.split()
    soundfile.write(tmp_path / "a", pcm, RATE, encoding, format=container)
    assert_near(heard(tmp_path / "a"), clean)


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000, 96000])
def test_any_rate_with_speech_on_the_last_channel(rate, clean, tmp_path):
    audio = speech(*WORDS, rate=rate)
    soundfile.write(tmp_path / "a.wav", np.outer(audio, [0, 0, 1]), rate)
    assert_near(heard(tmp_path / "a.wav"), clean)
    assert_near(heard("--channel", "3", tmp_path / "a.wav"), clean)
    assert heard("--channel", "1", tmp_path / "a.wav") == []


def test_a_quiet_microphone_on_an_offset(clean, tmp_path):
    soundfile.write(tmp_path / "a.wav", speech(*WORDS) / 32 - 0.6, RATE, "PCM_32")
    assert_near(heard(tmp_path / "a.wav"), clean)
    soundfile.write(tmp_path / "a.wav", speech(*WORDS) / 1000 - 0.6, RATE, "PCM_32")
    assert_near(heard("--gain", "60", tmp_path / "a.wav"), clean)


@pytest.mark.parametrize("through", ["file", "pipe"])
def test_metadata_is_not_audio(through, pcm, tmp_path):
    chunk = b"LIST" + struct.pack("<I4s4sI", 40012, b"INFO", b"ICMT", 40000) + b"\x7f\x01" * 20000
    header = wav_header(pcm.nbytes)
    body = header[8:36] + b"JUNK\3\0\0\0abc\0" + header[36:] + pcm.tobytes() + chunk
    (tmp_path / "a.wav").write_bytes(wav := b"RIFF" + struct.pack("<I", len(body)) + body)
    actual = kwsctl("features", tmp_path / "a.wav" if through == "file" else "-", input=wav)
    assert actual.stdout == kwsctl("features", "-", input=header + pcm.tobytes()).stdout


def test_an_aiff_with_aligned_samples_is_whole(pcm, clean, tmp_path):
    path, gap = tmp_path / "a.aiff", 458
    soundfile.write(path, pcm, RATE)
    sound = struct.pack(">4sIII", b"SSND", 8 + gap + pcm.nbytes, gap, 512) + bytes(gap)
    body = path.read_bytes()[8:].partition(b"SSND")[0] + sound + pcm.astype(">i2").tobytes()
    path.write_bytes(b"FORM" + struct.pack(">I", len(body)) + body)
    assert heard(path) == clean
    os.truncate(path, path.stat().st_size - 1000)
    assert "truncated" in refusal("detect", path)


@pytest.mark.parametrize("placeholder", [0, 2048, 70000, 0x7FFFF000, 0x80000000, 0xFFFFFFFF])
def test_a_header_written_before_the_length_was_known(placeholder, pcm, clean, tmp_path):
    (tmp_path / "a.wav").write_bytes(wav := wav_header(placeholder) + pcm.tobytes())
    assert heard("-", input=wav) == clean
    assert heard(tmp_path / "a.wav") == clean
    true = kwsctl("features", "-", input=wav_header(pcm.nbytes) + pcm.tobytes())
    assert kwsctl("features", "-", input=wav).stdout == true.stdout


@pytest.mark.parametrize("tag", [b"TAG".ljust(128, b"x"), b"ID3\3\0\0\0\0\0\x10" + bytes(16)])
def test_a_tag_after_a_wav_is_not_audio(tag):
    second = wav_header(2 * RATE) + bytes(2 * RATE)
    assert len(kwsctl("features", "-", input=second + tag).stdout) == 490


@pytest.mark.parametrize(
    "options",
    [
        "-ar 44100 -q:a 4 -f mp3",
        "-f webm",
        "-f adts",
        "-f flac",
        "-f caf",
        "-rf64 always -f wav",
        "-movflags frag_keyframe+empty_moov -f mp4",
    ],
)
def test_what_was_encoded_to_a_pipe_is_read_whole(options, pcm, clean, tmp_path):
    (tmp_path / "a").write_bytes(content := encode(pcm, "-", *options.split()))
    assert_near(heard(tmp_path / "a"), clean)
    assert_near(heard("-", input=content), clean)


def test_a_phones_m4a(pcm, clean, tmp_path):
    long = np.concatenate([pcm, np.random.default_rng(1).integers(-9, 9, 9 * RATE, np.int16)])
    content = encode(long, path := tmp_path / "-a: b.m4a")
    assert_near(heard(path), clean)
    assert "give it as a file" in refusal("detect", "-", input=content)


@pytest.mark.parametrize("kind", ["mp3", "ogg", "opus"])
def test_joined_recordings_give_every_word(kind, pcm, tmp_path):
    (tmp_path / "a").write_bytes(b"".join(encode(pcm, tmp_path / f"{n}.{kind}") for n in "12"))
    assert [word for word, _ in heard(tmp_path / "a")] == WORDS * 2


@pytest.mark.parametrize("through", ["file", "pipe"])
def test_joined_wavs_do_not_pass_for_the_first(through, pcm, tmp_path):
    wav = wav_header(pcm.nbytes) + pcm.tobytes()
    assert "joined" in fails_after(wav * 3, tmp_path, through=through)[1]


@pytest.mark.parametrize(
    ("kind", "through"),
    [("ogg", "file"), ("opus", "pipe"), ("mp3", "file"), ("webm", "pipe"), ("aac", "file")],
)
def test_a_cut_lossy_file_gives_its_events_and_an_error(kind, through, pcm, tmp_path):
    hiss = np.random.default_rng(1).integers(-9, 9, 3 * len(pcm), np.int16)
    content = encode(np.tile(pcm, 3) + hiss, tmp_path / f"a.{kind}")
    words, cause = fails_after(content[: len(content) // 2], tmp_path, through=through)
    assert words[:2] == WORDS
    assert "truncated" in cause


@pytest.mark.parametrize("options", ["-ar 8000", "-write_xing 0", "-ar 44100 -q:a 4"])
def test_an_mp3_that_ends_inside_a_frame_is_cut_on_a_pipe_too(options, pcm, tmp_path):
    content = encode(pcm, tmp_path / "a.mp3", *options.split())
    assert "truncated" in fails_after(content[:-7], tmp_path, through="pipe")[1]
    for tag in (b"", b"TAG" + b"\xff" * 125):
        kwsctl("detect", "-", input=content + tag, status=0)


def test_a_second_audio_track_is_not_passed_over(pcm, tmp_path):
    content = encode(pcm, tmp_path / "a.mka", "-map", "0", "-map", "0")
    words, cause = fails_after(content, tmp_path)
    assert words == WORDS
    assert "first of its 2 audio tracks" in cause


@pytest.mark.parametrize("scale", [1, 256, 65536])
def test_integers_stored_as_floats_are_named(scale, pcm, tmp_path):
    soundfile.write(tmp_path / "a.wav", pcm.astype(float) * scale, RATE, "FLOAT")
    assert "beyond the full scale" in refusal("detect", tmp_path / "a.wav")


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        ("S16_LE", lambda s: s),
        ("s16be", lambda s: s.astype(">i2")),
        ("S24_LE", lambda s: s.astype("<i4") << 8),
        ("s24le", lambda s: (s.astype("<i4") << 16).view("u1").reshape(-1, 4)[:, 1:]),
        ("f32", lambda s: (s / 32768).astype("<f4")),
    ],
)
def test_headerless_pcm(name, convert, pcm, clean):
    flags = ["--format", name, "--rate", "16000", "--channels", "1", "-"]
    raw, wav = convert(pcm).tobytes(), wav_header(pcm.nbytes) + pcm.tobytes()
    assert heard(*flags, input=raw) == clean
    for command in "features", "classify":
        assert kwsctl(command, *flags, input=raw).stdout == kwsctl(command, "-", input=wav).stdout


def test_headerless_pcm_is_never_guessed_at(pcm, tmp_path):
    flags = ["--format", "s16", "--rate", "16000", "--channels", "1"]
    # These samples are also the header of an MPEG frame.
    assert "needs --format" in fails_after(b"\xff\xfb\x90\0" + pcm.tobytes(), tmp_path)[1]
    assert "go together" in refusal("detect", *flags[:4], "-", status=2)
    assert "--format s17" in refusal("detect", "--format", "s17", "-", status=2)
    assert "is a WAV" in fails_after(wav_header(2) + bytes(2), tmp_path, *flags)[1]
    words, cause = fails_after(pcm.tobytes() + b"\0", tmp_path, *flags)
    assert words == WORDS
    assert "truncated" in cause


def test_wav_and_flac_need_no_ffmpeg(pcm, clean, tmp_path):
    bare = {"PATH": str(tmp_path)}
    for kind in "wav", "flac", "ogg":
        soundfile.write(tmp_path / f"a.{kind}", pcm, RATE)
    assert heard(tmp_path / "a.wav", env=bare) == heard(tmp_path / "a.flac", env=bare) == clean
    assert "ffmpeg, which is not installed" in refusal("detect", tmp_path / "a.ogg", env=bare)


def test_only_the_tools_link_a_decoder():
    for name in "lib/libkws.so", "kwsd", "kwsctl":
        needed = output("readelf", "--dynamic", BUILD / name)
        assert "libav" not in needed
        assert ("libsndfile" in needed) == (name == "kwsctl")


def test_a_live_pipe_gives_its_events_at_once(pcm):
    command = [BUILD / "kwsctl", "detect", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as tool:
        tool.stdin.write(wav_header(0) + pcm.tobytes())
        tool.stdin.flush()
        assert select.select([tool.stdout], [], [], 60)[0]
        assert b"stop" in tool.communicate()[0]


def test_a_pipe_runs_past_its_headers_2_gb_in_constant_memory(pcm, clean):
    def peak_memory():
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{tool.pid}/status").read_text())[1])

    # Wide frames make 2 GB of few samples, and so of little time.
    words = np.outer(pcm.astype("<i4") << 16, np.ones(8, "<i4")).tobytes()
    second = bytes(RATE * 32)
    seconds = 2**31 // len(second) + 2
    command = [BUILD / "kwsctl", "detect", "--channel", "1", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as tool:
        tool.stdin.write(wav_header(2**31, channels=8, bits=32) + words + second)
        early = peak_memory()
        tool.stdin.writelines([second] * seconds + [words])
        assert peak_memory() <= early + 256
        lines = [line.split() for line in tool.communicate()[0].decode().splitlines()]

    assert tool.returncode == 0
    later = len(pcm) / RATE + 1 + seconds
    expected = clean + [(word, time + later) for word, time in clean]
    assert_near([(word, float(time)) for time, _, word, _ in lines], expected)


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64", "AIFF", "FLAC"])
@pytest.mark.parametrize("kept", [0.8, 0.99])
def test_a_truncated_file_gives_its_events_and_an_error(container, kept, pcm, clean, tmp_path):
    path = tmp_path / "a"
    hiss = np.random.default_rng(1).integers(-3, 4, len(pcm), np.int16)
    soundfile.write(path, pcm + hiss, RATE, format=container)
    os.truncate(path, int(path.stat().st_size * kept))
    assert f"{path}: truncated" in refusal("detect", path)
    assert b"stop" in kwsctl("detect", path, status=1).stdout


def test_damage_in_a_flac_of_unknown_length(pcm, clean, tmp_path):
    path = tmp_path / "a.flac"
    soundfile.write(path, pcm, RATE)
    flac = bytearray(path.read_bytes())
    path.write_bytes(flac + b"TAG".ljust(128))
    assert heard(path) == clean
    flac[22:26] = bytes(4)  # An encoder that writes to a pipe leaves the count of samples at 0.
    path.write_bytes(flac)
    assert heard(path) == clean
    flac[len(flac) // 4] ^= 0x55
    path.write_bytes(flac)
    assert "truncated or damaged" in refusal("detect", path)


def test_a_truncated_pipe(pcm):
    wav = wav_header(pcm.nbytes) + pcm.tobytes()
    assert "standard input: truncated" in refusal("classify", "-", input=wav[:50000])


def test_what_is_no_recording_is_named(pcm, tmp_path):
    assert f"{tmp_path}/no: No such file" in refusal("detect", tmp_path / "no")
    assert f"{tmp_path}: Is a directory" in refusal("classify", tmp_path)
    for content in [b"", b"words\n" * 99, wav_header(10)[:30], pcm.tobytes()]:
        (tmp_path / "a.wav").write_bytes(content)
        assert "a.wav: not readable as audio" in refusal("features", tmp_path / "a.wav")
    assert "limits of 1000 to" in refusal("detect", "-", input=wav_header(2, rate=5) + b"\0\0")
    assert "limits of 1 to 64" in refusal("detect", "-", input=wav_header(200, channels=100))


def test_every_wav_form_that_libsndfile_reads(shared):
    paths = list((shared / "data/wav-forms").glob("*.wav"))
    assert len(paths) == 18
    for path in paths:
        try:
            soundfile.read(path)
        except soundfile.LibsndfileError as error:
            assert f"{path}: not readable as audio: {error.error_string}" in refusal("detect", path)
        else:
            assert heard(path) == []
            assert len(kwsctl("features", path).stdout) == 490
