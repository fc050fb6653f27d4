import struct
import tracemalloc

import av
import numpy as np
import pytest

from phrasebox.corpus.audio import TooLong, read_audio, wav_bytes
from phrasebox.corpus.decoding import read_spans
from phrasebox.errors import PhraseboxError

NOISE = np.random.default_rng(1).integers(-32768, 32768, 40011).astype(np.int16)


def encode(path, channels, rate, codec):
    layout = "mono" if len(channels) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(np.array(channels, np.float32), format="fltp", layout=layout)
    frame.rate, frame.pts = rate, 0
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate=rate, layout=layout)
        container.mux(stream.encode(frame) + stream.encode(None))
    return path


def level(samples):
    return np.std(samples[2000:-2000]) / 32768


def test_a_plain_wav_is_read_as_ffmpeg_would_read_it(tmp_path):
    (tmp_path / "a.wav").write_bytes(wav_bytes(NOISE))
    [by_ffmpeg] = read_spans(tmp_path / "a.wav", [(0, len(NOISE) + 1)], 1, name="a.wav")
    assert np.array_equal(read_audio(tmp_path / "a.wav", 15), by_ffmpeg)


def test_what_is_written_is_read_back_exactly(tmp_path):
    path = tmp_path / "12:30 100%d é.wav"
    path.write_bytes(wav_bytes(NOISE))
    samples = read_audio(path, 15)
    assert samples.dtype == np.int16
    assert np.array_equal(samples, NOISE)


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_u8", 11025),
        ("a.wav", "pcm_s24le", 96000),  # written as WAVE_FORMAT_EXTENSIBLE
        ("a.wav", "pcm_f32le", 44100),
        ("a.flac", "flac", 8000),
        ("a.mp3", "libmp3lame", 44100),
        ("a.m4a", "aac", 48000),
        ("a.opus", "libopus", 48000),
    ],
)
def test_formats_keep_their_pitch_length_and_level(tmp_path, tones, name, codec, rate):
    samples = read_audio(encode(tmp_path / name, [tones.sound(500, 1, rate)], rate, codec), 15)
    assert tones.pitch(samples) == 500
    assert len(samples) == pytest.approx(16000, abs=400)
    assert level(samples) == pytest.approx(0.3 / 2**0.5, rel=0.08)


@pytest.mark.parametrize(("left", "right", "offset"), [(1, -1, 0), (1, 0, 0), (0, 1, 0), (0, 1, 0.5)], ids=str)
def test_stereo_that_cancels_or_has_a_dead_channel_keeps_its_level(tmp_path, tones, left, right, offset):
    tone = tones.sound(500, 1, 44100)
    samples = read_audio(encode(tmp_path / "a.wav", [left * tone + offset, right * tone], 44100, "pcm_s16le"), 15)
    assert level(samples) == pytest.approx(0.3 / 2**0.5, rel=0.01)


def test_each_span_takes_the_channel_that_speaks(tmp_path, tones):
    left, right = (np.concatenate([tones.sound(a), tones.sound(b)]) for a, b in ((300, 0), (0, 700)))
    path = encode(tmp_path / "a.wav", [left, right], 16000, "pcm_s16le")
    assert [tones.pitch(cut) for cut in read_spans(path, [(0, 8000), (8000, 16000)], 3, name="a")] == [300, 700]


def test_a_header_that_says_zero_length_loses_nothing(tmp_path):
    data = bytearray(wav_bytes(NOISE))
    data[4:8] = data[40:44] = bytes(4)
    (tmp_path / "a.wav").write_bytes(data)
    assert np.array_equal(read_audio(tmp_path / "a.wav", 15), NOISE)


def test_tags_in_an_old_encoding_are_neither_sound_nor_an_error(tmp_path):
    tags = b"INFO" + b"IART" + struct.pack("<I", 6) + "Ren\xe9e\0".encode("latin-1")
    data = wav_bytes(NOISE) + b"LIST" + struct.pack("<I", len(tags)) + tags
    (tmp_path / "a.wav").write_bytes(data[:4] + struct.pack("<I", len(data) - 8) + data[8:])
    assert np.array_equal(read_audio(tmp_path / "a.wav", 15), NOISE)


def test_floats_past_full_scale_are_turned_down_not_clipped(tmp_path, tones):
    sound = 10 * tones.sound(500, 1)
    sound[0] = np.nan
    samples = read_audio(encode(tmp_path / "a.wav", [sound], 16000, "pcm_f32le"), 15)
    assert level(samples) == pytest.approx(1 / 2**0.5, rel=0.01)


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.flac", "flac"), ("a.opus", "libopus")])
def test_a_hole_in_the_middle_is_an_error_not_a_shorter_phrase(tmp_path, tones, name, codec):
    path = encode(tmp_path / name, [tones.sound(500, 6, 16000)], 16000, codec)
    data = bytearray(path.read_bytes())
    data[len(data) // 3 : len(data) // 2] = bytes(len(data) // 2 - len(data) // 3)
    path.write_bytes(data)
    with pytest.raises(PhraseboxError, match="damaged"):
        read_audio(path, 15)


@pytest.mark.parametrize("data", [b"", b"source,target\n", wav_bytes(NOISE)[:20]], ids=["empty", "text", "cut"])
def test_other_files_are_named_as_not_sound(tmp_path, data):
    (tmp_path / "a.wav").write_bytes(data)
    with pytest.raises(PhraseboxError, match=r'a\.wav" is damaged or is not a sound file'):
        read_audio(tmp_path / "a.wav", 15)


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(PhraseboxError, match="does not exist"):
        read_audio(tmp_path / "a.wav", 15)
    with pytest.raises(PhraseboxError, match="Is a directory"):
        read_audio(tmp_path, 15)


def test_the_limit_is_exact(tmp_path):
    (tmp_path / "a.wav").write_bytes(wav_bytes(NOISE[:16000]))
    (tmp_path / "b.wav").write_bytes(wav_bytes(NOISE[:16001]))
    assert len(read_audio(tmp_path / "a.wav", 1)) == 16000
    with pytest.raises(TooLong, match="longer than 1 s"):
        read_audio(tmp_path / "b.wav", 1)


def test_spans_may_overlap_and_come_in_any_order(tmp_path):
    (tmp_path / "a.wav").write_bytes(wav_bytes(NOISE))
    starts = np.random.default_rng(2).integers(0, 45000, 60)
    spans = [(start, start + 1 + start * 7 % 20000) for start in [*starts, 0, 16000]]
    for (start, end), cut in zip(spans, read_spans(tmp_path / "a.wav", spans, 3, name="a"), strict=True):
        assert np.array_equal(cut, NOISE[start:end])


def sparse_wav(path, seconds):
    size = seconds * 32000
    header = wav_bytes(NOISE[:0])
    with path.open("wb") as file:
        file.write(b"RIFF" + struct.pack("<I", size + 36) + header[8:40] + struct.pack("<I", size))
        file.truncate(44 + size)
    return path


def test_a_long_recording_is_never_held_whole(tmp_path):
    path = sparse_wav(tmp_path / "a.wav", 300)
    tracemalloc.start()
    try:
        [cut] = read_spans(path, [(299 * 16000, 300 * 16000)], 3, name="a")
        with pytest.raises(TooLong):
            read_audio(path, 2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(cut) == 16000
    assert peak < path.stat().st_size / 4


def test_a_recording_past_three_hours_is_refused(tmp_path):
    with pytest.raises(TooLong, match="longer than 3 hours"):
        read_spans(sparse_wav(tmp_path / "a.wav", 3 * 3600 + 1), [(0, 16000)], 3, name="a")
