"""format1.pbd stands for the dictionaries that users already have, so never make it again to get a test to pass.

It has three phrases and two patterns learnt from the embedded hotel phrasebook, with speech at 8 kHz.
"""

from pathlib import Path

import numpy as np
import pytest

from phrasebox import Phrasebook
from phrasebox.corpus.audio import read_audio
from phrasecore.features import RATE


@pytest.fixture(scope="module")
def book():
    with Phrasebook(Path(__file__).with_name("format1.pbd")) as book:
        yield book


def test_it_still_opens(book):
    assert (book.contents.version, book.contents.rules["sentences"], book.contents.speech_hertz) == (1, 31, 8000)


@pytest.mark.parametrize(
    ("name", "recordings"),
    [
        ("again-good-morning", ["en/090.opus"]),
        ("new-where-is-the-museum", ["en/093.opus", "en/107.opus"]),
        ("new-how-much-is-it-to-the-restaurant", ["en/022.opus", "en/063.opus"]),
    ],
)
def test_it_still_says_the_right_pieces(book, hotel, name, recordings):
    translation = book.translate(hotel / "spoken" / f"{name}.opus")
    assert [piece.recording for piece in translation.pieces] == recordings
    cited = [
        read_audio(hotel / piece.recording, 15)[round(piece.start * RATE) : round(piece.end * RATE)]
        for piece in translation.pieces
    ]
    assert np.corrcoef(translation.samples, np.concatenate(cited))[0, 1] > 0.85


@pytest.mark.parametrize("name", ["unknown-1", "new-do-you-have-a-charger"])
def test_it_still_refuses_what_it_was_not_taught(book, hotel, name):
    assert book.translate(hotel / "spoken" / f"{name}.opus").status == "unknown"
