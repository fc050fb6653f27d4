"""What further takes and the tune of a word do to a book of whole phrases."""

import csv

import numpy as np
import pytest
from voices import record, speak

import phrasebox
from phrasebox.corpus.audio import wav_bytes
from phrasebox.learning.degrade import degrade, machinery

WORDS = ["water", "fever", "doctor", "sleep", "bread", "child"]


def learnt(folder, sources, more_takes=0):
    folder.mkdir(exist_ok=True)
    table, _ = record(folder, [(source, f"meaning{number}") for number, source in enumerate(sources)])
    random = np.random.default_rng(1)
    with open(table, "a", newline="") as file:
        for take in range(more_takes):
            (folder / f"take{take}.wav").write_bytes(wav_bytes(speak(sources[0], "source", random)))
            csv.writer(file).writerow([f"take{take}.wav", "target0.wav"])
    phrasebox.learn(table, folder / "book.pbd")
    return phrasebox.Phrasebook(folder / "book.pbd")


def meaning(book, word, seed=5, snr_db=40):
    random = np.random.default_rng(seed)
    speech = speak(word, "source", random)
    pieces = book.translate(
        degrade(speech, machinery(len(speech), random), snr_db, random, room=False, narrow=False)
    ).pieces
    return int(pieces[0].recording.removeprefix("target").removesuffix(".wav")) if pieces else None


def test_words_that_differ_only_in_tone_are_told_apart(tmp_path):
    toned = [word + tone for word in WORDS for tone in "/!"]
    book = learnt(tmp_path, toned)
    assert [meaning(book, word) for word in toned] == list(range(len(toned)))


def test_another_tune_does_no_harm_where_no_words_differ_by_it(tmp_path):
    book = learnt(tmp_path, WORDS)
    for tone in "/!":
        assert [meaning(book, word + tone) for word in WORDS] == list(range(len(WORDS)))


@pytest.mark.parametrize("more_takes", [2, 30])
def test_more_takes_of_a_phrase_make_nothing_worse(tmp_path, more_takes):
    books = learnt(tmp_path / "one", WORDS), learnt(tmp_path / "more", WORDS, more_takes)
    trials = [(number, seed) for number in range(len(WORDS)) for seed in range(5)]
    before, after = ([meaning(book, WORDS[n], seed, 10) == n for n, seed in trials] for book in books)
    assert sum(after[:5]) >= sum(before[:5])
    assert sum(after) >= sum(before) > len(trials) / 2
    assert meaning(books[1], "stranger") is None


def test_unrelated_words_make_no_pattern_because_their_translations_share_words(tmp_path):
    pairs = [(f"word{number}", f"digit{number // 8} digit{number % 8}") for number in range(64)]
    summary = phrasebox.learn(record(tmp_path, pairs)[0], tmp_path / "book.pbd")
    assert (summary.phrases, summary.patterns) == (64, 0)
