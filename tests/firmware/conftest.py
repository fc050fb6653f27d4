"""Simulated handhelds, and dictionaries small enough to send hundreds of times."""

import csv
import io
from contextlib import ExitStack

import numpy as np
import pytest

from phrasebox import Phrasebook
from phrasebox.corpus.audio import read_audio
from phrasebox.learning.network import Network, quantised
from phrasebox.packing.container import assemble
from phrasebox.simulator import Simulator
from phrasecore import dictionary
from phrasecore.dictionary import Dictionary
from phrasecore.encoder import Encoder
from phrasecore.features import WIDTH
from phrasecore.kernels import Kernels


@pytest.fixture(scope="session")
def sections(small_book):
    book = Dictionary(io.BytesIO(small_book.read_bytes()))
    return {name: bytes(book.load(name)) for name in book.sections}


@pytest.fixture(scope="session")
def tiny_sections(sections):
    """A sound dictionary that understands nothing: its encoder is two small layers of noise."""
    rows = Encoder(memoryview(sections[dictionary.ENCODER]), Kernels()).layers[-1].rows
    random = np.random.default_rng(0)
    first = quantised(random.normal(0, 0.2, (8, 2 * WIDTH)), np.zeros(8), taps=2)
    last = quantised(random.normal(0, 0.2, (rows, 12)), np.full(rows, 100))
    pieces = np.frombuffer(sections[dictionary.PIECES], "<u4").reshape(-1, 6).copy()
    pieces[:, :2] = 0, 800
    return sections | {
        dictionary.ENCODER: Network((first, last), 2, 4).section(),
        dictionary.PIECES: pieces.tobytes(),
        dictionary.SPEECH: sections[dictionary.SPEECH][:1024],
    }


@pytest.fixture
def make_book(tiny_sections, tmp_path):
    """Writes a tiny dictionary, with seeded ballast up to `size`."""

    def make(seed, size=0):
        ballast = max(size - len(assemble(tiny_sections | {b"PAD": b""})), 16)
        path = tmp_path / f"book{seed}.pbd"
        path.write_bytes(assemble(tiny_sections | {b"PAD": np.random.default_rng(seed).bytes(ballast)}))
        return path

    return make


@pytest.fixture
def start(tmp_path):
    """Starts a simulator on this test's own flash."""
    with ExitStack() as running:
        yield lambda *board, **options: running.enter_context(Simulator(tmp_path / "state", *board, **options))


@pytest.fixture(params=["host", "firmware"])
def engine(request):
    return request.param


@pytest.fixture
def handheld(start, engine, small_book):
    """Ready, with the small dictionary, in CPython and in real MicroPython."""
    simulator = start(engine=engine)
    simulator.flash(small_book)
    simulator.played(), simulator.printed(), simulator.flashes()
    return simulator


class Phrase:
    """A recording that was taught, so that these tests do not turn on how well new speech is recognised."""

    def __init__(self, book, hotel, label):
        with open(hotel / "pairs.csv", newline="") as table:
            self.path = hotel / next(row["source"] for row in csv.DictReader(table) if row["label"] == label)
        samples = read_audio(self.path, 15)
        loud = np.flatnonzero(np.abs(samples) > np.abs(samples).max() // 30)
        self.speech = samples[loud[0] : loud[-1]]  # no silence around it to hide a lost start or end
        with Phrasebook(book) as phrasebook:
            self.translation = np.trim_zeros(phrasebook.translate(self.path).samples)
        assert len(self.translation) > 4000


@pytest.fixture(scope="session")
def morning(small_book, hotel):
    return Phrase(small_book, hotel, "good morning")


@pytest.fixture(scope="session")
def thanks(small_book, hotel):
    return Phrase(small_book, hotel, "thank you very much")


@pytest.fixture(scope="session")
def unknown(hotel):
    return hotel / "spoken/new-i-need-a-taxi-to-the-bank-at-seven-oclock.opus"
