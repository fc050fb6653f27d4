"""The Python API for translating."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import phrasebox
from phrasebox import Phrasebook, PhraseboxError
from phrasebox.corpus.audio import read_audio, wav_bytes


@pytest.fixture(scope="module")
def book(small_book):
    with Phrasebook(small_book) as book:
        yield book


@pytest.fixture(scope="module")
def known(hotel):
    return hotel / "spoken" / "again-good-morning.opus"


def test_a_translation_is_the_speech_that_it_cites(book, known, hotel):
    translation = book.translate(known)
    [piece] = translation.pieces
    [row] = [row for row in (hotel / "pairs.csv").read_text().splitlines() if piece.recording in row]
    assert "good morning" in row
    cited = read_audio(hotel / piece.recording, 15)[round(piece.start * 16000) : round(piece.end * 16000)]
    assert np.corrcoef(cited, translation.samples)[0, 1] > 0.95


def test_paths_integers_and_floats_give_one_answer(book, known):
    samples = read_audio(known, 15)
    expected = book.translate(known).samples
    assert len(expected)
    for speech in (str(known), samples, samples.tolist(), samples / 32768, np.repeat(samples, 2)[::2]):
        assert np.array_equal(book.translate(speech).samples, expected)


def test_no_press_affects_another_even_across_threads(book, small_book, hotel):
    paths = sorted((hotel / "spoken").iterdir())
    with ThreadPoolExecutor(4) as threads:
        shared = list(threads.map(book.translate, paths))
    alone = [Phrasebook(small_book).translate(path) for path in paths]
    assert [(each.status, each.samples.tobytes()) for each in shared] == [
        (each.status, each.samples.tobytes()) for each in alone
    ]


@pytest.mark.parametrize(("seconds", "status"), [(0, "silence"), (0.01, "silence"), (2, "silence"), (17, "too_long")])
def test_refusals_have_no_speech(book, tmp_path, seconds, status):
    samples = np.zeros(round(seconds * 16000), np.int16)
    (tmp_path / "quiet.wav").write_bytes(wav_bytes(samples))
    for speech in (samples, tmp_path / "quiet.wav"):
        refusal = book.translate(speech)
        assert (refusal.status, refusal.translated, len(refusal.samples), refusal.pieces) == (status, False, 0, ())
    with pytest.raises(PhraseboxError, match=f"the status is {status}"):
        refusal.save(tmp_path / "out.wav")


@pytest.mark.parametrize(
    "speech", [np.zeros((100, 2)), None, b"RIFF", [[1], [2, 3]], [0.1, np.nan], [0.0, 900.0], [40000], np.ones(9, "u1")]
)
def test_what_is_not_speech_is_refused(book, speech):
    with pytest.raises(PhraseboxError, match="Give"):
        book.translate(speech)


@pytest.mark.parametrize("option", [{"engine": "gpu"}, {"board": "uno"}])
def test_a_wrong_option_lists_the_choices(small_book, option):
    with pytest.raises(PhraseboxError, match="Choose one of"):
        Phrasebook(small_book, **option)


def test_every_exported_name_resolves(book, small_book):
    assert [getattr(phrasebox, name).__name__ for name in phrasebox.__all__] == phrasebox.__all__
    assert not hasattr(phrasebox, "nothing")
    assert phrasebox.inspect(small_book) == book.contents
