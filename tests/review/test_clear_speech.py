"""Simulated slow, halting and unvoiced English, into clear synthetic English."""

import csv

import numpy as np
from impaired import NEEDS, impaired, record

import phrasebox
from phrasebox.corpus.audio import read_audio


def test_phrases_are_said_clearly_and_others_are_refused(hotel, tmp_path):
    table = record(tmp_path, NEEDS, takes=3)
    phrasebox.learn(table, tmp_path / "book.pbd")
    book, random = phrasebox.Phrasebook(tmp_path / "book.pbd"), np.random.default_rng(9)

    def said(clear):
        return [piece.recording for piece in book.translate(impaired(read_audio(clear, 15), random)).pieces]

    answers = [(said(clear), [clear.name]) for clear in sorted(tmp_path.glob("clear*.wav")) for _ in range(2)]
    assert all(answer in ([], right) for answer, right in answers)
    assert np.mean([answer == right for answer, right in answers]) >= 0.75
    with open(hotel / "pairs.csv", newline="") as file:
        others = [row["target"] for row in csv.DictReader(file) if not row["label"].startswith(NEEDS)]
    assert sum(bool(said(hotel / name)) for name in others[:15]) <= 1
