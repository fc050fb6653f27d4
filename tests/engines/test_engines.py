"""Real MicroPython and real ulab against the host."""

import dataclasses

import numpy as np
import pytest

from phrasebox import Phrasebook, PhraseboxError
from phrasebox.contents import DictionaryFile
from phrasebox.corpus.audio import read_audio
from phrasebox.engines.firmware import FirmwareEngine
from phrasebox.engines.host import HostEngine
from phrasebox.hardware import load_board, translator_bytes
from phrasecore.features import HOP
from phrasecore.translator import MOST_FRAMES


@pytest.fixture(scope="module")
def file(hotel_book):
    return DictionaryFile(hotel_book)


@pytest.fixture(scope="module")
def known(hotel):
    return read_audio(hotel / "spoken" / "again-good-morning.opus", 15)


def statuses_if_same_as_host(book, engine, inputs, reverse=False):
    with Phrasebook(book) as host, Phrasebook(book, engine=engine) as other:
        statuses = set()
        for speech in inputs:
            expected, actual = (each.translate(speech, reverse=reverse) for each in (host, other))
            assert (actual.status, actual.pieces) == (expected.status, expected.pieces)
            assert np.array_equal(actual.samples, expected.samples)
            if expected.echo:
                assert np.array_equal(actual.echo.samples, expected.echo.samples)
            statuses.add(actual.status)
    return statuses


def test_the_firmware_engine_equals_the_host(hotel_book, hotel, known):
    others = [np.zeros(8000, np.int16), np.zeros(0, np.int16), np.resize(known, (MOST_FRAMES + 1) * HOP)]
    inputs = [*others, *sorted((hotel / "spoken").iterdir())]
    assert statuses_if_same_as_host(hotel_book, "firmware", inputs) == {"translated", "unknown", "silence", "too_long"}


def test_the_ulab_engine_equals_the_host(hotel_book, hotel):
    inputs = [hotel / "spoken" / name for name in ("again-good-morning.opus", "new-where-is-the-museum.opus")]
    statuses = statuses_if_same_as_host(hotel_book, "ulab", [np.zeros(0, np.int16), *inputs])
    assert statuses >= {"translated", "silence"}


@pytest.mark.parametrize("engine", ["firmware", "ulab"])
def test_each_engine_goes_in_reverse_and_says_back(two_way_book, hotel, engine):
    assert statuses_if_same_as_host(two_way_book, engine, [hotel / "en/090.opus"], reverse=True) == {"translated"}


def test_the_frame_loop_allocates_nothing(file, known):
    answer = FirmwareEngine(file, load_board("pico2"), lock_heap=True).answer(known.tobytes())
    assert answer == HostEngine(file).answer(known.tobytes())
    assert answer.status == "translated"


def test_an_allocation_under_the_lock_is_reported_with_its_place(file, known):
    class Wasteful(FirmwareEngine):
        def _prepare(self, folder):
            with open(folder / "phrasecore" / "translator.py", "a") as source:
                source.write("Translator.push = lambda self, samples: [samples]\n")

    engine = Wasteful(file, None, lock_heap=True)
    with pytest.raises(PhraseboxError, match=r"heap is locked \(phrasecore/translator.py, line \d+\)"):
        engine.answer(known.tobytes())
    with pytest.raises(PhraseboxError, match="closed"):
        engine.answer(b"")


def test_a_heap_that_is_too_small_is_explained(file):
    with pytest.raises(PhraseboxError, match="does not fit in pico's 100 KB of heap"):
        FirmwareEngine(file, dataclasses.replace(load_board("pico"), heap=100 * 1024))


def test_the_ram_model_follows_the_measured_heap(file, small_book):
    """What is left over is code and small objects, so it does not depend on the dictionary."""
    large, small = (
        FirmwareEngine(each, None).heap_bytes - translator_bytes(each.open())
        for each in (file, DictionaryFile(small_book))
    )
    assert 0 < small < 48 * 1024
    assert abs(large - small) < 1024
