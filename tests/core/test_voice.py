"""Target speech through the coder and the board's player, and the choice of pieces for a sentence."""

import itertools

import numpy as np
import pytest

from handmade import filler, hum, opened, phrase_rules, played, tiny_network, tone, whole
from phrasebox.contents import DictionaryFile
from phrasebox.corpus.audio import read_audio
from phrasebox.corpus.pair import Recording
from phrasebox.learning.degrade import speech_level
from phrasebox.learning.rules import FillerClass, Pattern, Piece, Rules, Saying
from phrasebox.packing.container import assemble
from phrasebox.packing.fitting import pack
from phrasebox.packing.script import Script
from phrasebox.packing.speaking import speaking_sections
from phrasecore import dictionary
from phrasecore.kernels import Kernels
from phrasecore.kernels.speech import FADE
from phrasecore.voice import Voice

RATES = range(8, 17)


def speaking(pieces, kilohertz):
    return assemble(*speaking_sections([Script(phrase_rules(pieces))], pieces, kilohertz))


def said(pieces, kilohertz, block=1024):
    data = speaking(pieces, kilohertz)
    return played(data, list(range(len(pieces))), block)


def decibels(ratio):
    return 20 * np.log10(ratio)


def signal_to_noise(heard, original):
    """After the best gain, and between the fades."""
    heard, original = heard[FADE:-FADE], original[FADE:-FADE].astype(float)
    scaled = original * (heard @ original) / (original @ original)
    return decibels(np.linalg.norm(scaled) / np.linalg.norm(heard - scaled))


@pytest.fixture(scope="module")
def speech(hotel):
    return read_audio(hotel / "en" / "002.opus", 15)


@pytest.mark.parametrize("kilohertz", RATES)
def test_sound_within_the_band_comes_back_sample_for_sample(kilohertz):
    original = hum(0.5)
    heard = said([whole(original)], kilohertz)
    assert len(heard) == len(original)
    assert signal_to_noise(heard, original) > 24


@pytest.mark.parametrize("kilohertz", RATES)
def test_speech_has_one_loudness_whatever_the_recording_and_the_rate(speech, kilohertz):
    for gain in (1, 0.03):
        level = speech_level(said([whole(speech * gain)], kilohertz))
        assert decibels(level / 32768) == pytest.approx(-18, abs=1)


def test_a_higher_rate_keeps_more_of_real_speech(speech):
    low, middle, high = (signal_to_noise(said([whole(speech)], rate), speech) for rate in (8, 12, 16))
    assert 10 < low < middle < high


def test_a_sound_above_the_band_is_removed_and_not_folded_back():
    assert said([whole(tone(6000, 0.3))], 8).std() < said([whole(tone(2000, 0.3))], 8).std() / 30


def test_parts_of_one_recording_keep_their_stress():
    recording = whole(np.r_[tone(300, 0.3), tone(300, 0.3) / 2]).recording
    heard = said([Piece(recording, 0, 4800), Piece(recording, 4800, 9600)], 16)
    assert heard[:4800].std() / heard[4800:].std() == pytest.approx(2, rel=0.02)


@pytest.mark.parametrize("kilohertz", [8, 11, 16])
def test_a_peaky_recording_is_turned_down_and_not_clipped(kilohertz):
    original = tone(200, 4, 2500)
    original[32000:32320] += tone(400, 0.02, 29000) * np.hanning(320)
    heard = said([whole(original)], kilohertz)
    assert np.abs(heard).max() < 32767
    assert np.abs(heard).max() / heard.std() == pytest.approx(np.abs(original).max() / original.std(), rel=0.05)


@pytest.mark.parametrize("kilohertz", RATES)
def test_a_join_is_no_steeper_than_the_sound_beside_it(kilohertz):
    """A crest meets a trough, and the recording has an offset."""
    recording = whole(tone(200, 1) + 3000).recording
    heard = said([Piece(recording, 800, 4000), Piece(recording, 8040, 11240), Piece(recording, 80, 3280)], kilohertz)
    steps = np.abs(np.diff(heard, prepend=0, append=0))
    usual = steps[400:2800].max()
    assert usual < np.abs(heard).max() / 5
    for join in range(0, len(steps), 3200):
        assert steps[max(join - 2 * FADE, 0) : join + 2 * FADE].max() < 1.5 * usual


@pytest.mark.parametrize("kilohertz", [8, 13, 16])
def test_samples_depend_on_neither_the_block_size_nor_the_piece_before(kilohertz):
    recording = whole(hum(1)).recording
    pieces = [Piece(recording, 7, 7 + length) for length in (1, 1013, 30, 1024, 512, 2)]
    one_by_one = np.concatenate([said([piece], kilohertz) for piece in pieces])
    for block in (1, 333, 8000):
        assert np.array_equal(said(pieces, kilohertz, block), one_by_one)


def test_starting_again_drops_what_was_being_said():
    data = speaking([whole(hum(0.2)), whole(hum(0.1, 1))], 16)
    voice, buffer = Voice(opened(data), Kernels()), bytearray(4000)
    voice.start([0, 1])
    voice.fill(buffer)
    voice.start([1])
    assert voice.fill(buffer) == 1600
    assert np.array_equal(np.frombuffer(buffer, "<i2", 1600), played(data, [1]))
    voice.start([])
    assert voice.fill(buffer) == 0


def test_each_sentence_is_said_in_the_targets_order_or_by_its_own_recording(tmp_path):
    random = np.random.default_rng(0)

    def piece(name):
        return Piece(Recording(name, hum(0.1).astype(np.int16), offset=16000), 160, 960)

    things, times = ["tea", "ice", "soap"], ["now", None]
    slots = [FillerClass([filler(random) for _ in range(size)]) for size in (2, 1, 3)]
    sayings = [
        Saying(None, [piece("bring")]),
        Saying(2, [piece(name) for name in things]),
        Saying(0, [name and piece(name) for name in times]),
    ]
    recorded = {(1, 0, 2): "bring soap", (0, 0, 0): "bring tea now", (0, 0, 1): "bring ice now"}
    pattern = Pattern(slots, sayings, {fillers: piece(name) for fillers, name in recorded.items()})
    (tmp_path / "book.pbd").write_bytes(pack(Rules(tiny_network(), [(filler(random), piece("hi"))], [pattern]), None))
    file = DictionaryFile(tmp_path / "book.pbd")
    patterns = np.reshape(file.open().words(dictionary.PATTERNS), (-1, 3)).tolist()
    voice = Voice(file.open(), Kernels())

    def names(number, sentence):
        return [file.spans[each].recording for each in voice.pieces(number, sentence, *patterns[number][1:])]

    assert names(0, 0) == ["hi"]
    for time, thing in itertools.product(range(2), range(3)):
        joined = ["bring", things[thing], *filter(None, [times[time]])]
        assert names(1, time + 2 * thing) == ([recorded[time, 0, thing]] if (time, 0, thing) in recorded else joined)
    assert {(span.start, span.end) for span in file.spans} == {(1.01, 1.06)}
