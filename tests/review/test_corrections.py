"""Corrections files, and what `learn` and the board make of them."""

import itertools
import json

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from voices import speak

import phrasebox
from handmade import opened
from phrasebox.contents import DictionaryFile
from phrasebox.corpus.audio import wav_bytes
from phrasebox.corpus.importing import read_corpus
from phrasebox.corrections.files import read_corrections
from phrasebox.corrections.marks import Mark, Words, combination_mark, phrase_mark
from phrasebox.learning.rules import FillerClass, Pattern
from phrasebox.origins import Stretch, read_origins
from phrasebox.packing.bars import Bar, bar_section, count_unbarred
from phrasebox.packing.container import assemble, words
from phrasecore.bars import is_barred
from phrasecore.dictionary import BARS, DictionaryError
from phrasecore.validation import validate

FOREIGN = Mark("filler", "of another phrasebook", (Words((Stretch("0" * 12, 0, 500),)),))
SIZES = (3, 2, 4)


def write(path, *marks, version=1, encoding="utf-8"):
    file = {"format": "phrasebox corrections", "version": version, "wrong": msgspec.to_builtins(marks)}
    path.write_text(json.dumps(file, indent=1), encoding)


def phrase(clinic, pair):
    return phrase_mark(read_origins(DictionaryFile(clinic.book))[0], pair, f"pair {pair}")


def test_every_file_beside_the_pairs_is_read_unless_some_are_named(clinic, copied):
    folder, pairs = copied.parent, read_corpus(copied).pairs
    marks = [phrase(clinic, pair) for pair in range(3)]
    write(folder / "corrections.json", marks[0], encoding="utf-8-sig")
    write(folder / "Corrections (1).json", marks[0], marks[1], encoding="utf-16")
    write(folder.parent / "corrections.json", marks[2])
    write(folder.parent / "corrections-hotel.json", FOREIGN)
    assert set(read_corrections(None, copied, pairs).marks) == set(marks[:2])
    assert set(read_corrections(None, folder, pairs).marks) == set(marks)
    assert read_corrections(folder.parent / "corrections-hotel.json", folder, pairs).marks == [FOREIGN]
    assert read_corrections([], folder, pairs).marks == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "damaged"),
        ('{"format": "phrasebox corrections", "version": 1, "wrong": [{"kind": "fil', "damaged"),
        (
            '{"format": "phrasebox corrections", "version": 1, "wrong": [{"kind": "filler", "note": "", "parts": []}]}',
            "parts",
        ),
        ('{"format": "other", "version": 1, "wrong": []}', "not a corrections file"),
        ('{"format": "phrasebox corrections", "version": 2, "marks": 0}', "newer Phrasebox"),
    ],
)
def test_a_bad_file_stops_learning(copied, text, cause):
    copied.with_name("corrections.json").write_text(text)
    before = copied.with_name("book.pbd").read_bytes()
    with pytest.raises(phrasebox.PhraseboxError, match=cause):
        phrasebox.learn(copied, copied.with_name("book.pbd"))
    assert copied.with_name("book.pbd").read_bytes() == before


def test_a_wrong_phrase_is_refused_both_ways_and_a_lost_mark_is_named(clinic, copied):
    header, *rows = copied.read_text("utf-8").splitlines()
    copied.write_text("\n".join([header, *rows[12:15]]), "utf-8")
    write(copied.with_name("corrections.json"), phrase(clinic, 12), FOREIGN)
    summary = phrasebox.learn(copied, copied.with_name("book.pbd"), two_way=True, confirm=True)
    assert (summary.sentences, summary.corrected.sentences) == (2, 2)
    assert summary.corrected.lost == ["filler of another phrasebook"]
    book, random = phrasebox.Phrasebook(copied.with_name("book.pbd")), np.random.default_rng(3)
    for source, target, allowed in (("good day", "greetings", False), ("sit down", "be seated", True)):
        assert book.translate(speak(source, "source", random)).translated == allowed
        assert book.translate(speak(target, "target", random), reverse=True).translated == allowed

    write(copied.with_name("corrections.json"), phrase(clinic, 13))
    warnings = phrasebox.write_report(copied, copied.with_name("book.pbd"), copied.with_name("report.html")).warnings
    assert len(warnings) == 2 and "not yet in book.pbd: 1" in warnings[0] and "no corrections file: 2" in warnings[1]
    assert (summary.lifted, phrasebox.learn(copied, copied.with_name("book.pbd")).lifted) == (0, 2)


def test_a_marked_combination_stays_refused_when_it_is_recorded_whole(clinic, copied):
    origins, random = read_origins(DictionaryFile(clinic.book))[0], np.random.default_rng(3)
    [(_, fillers)] = [each for each in origins.patterns[1].recorded if each[0] == 0]  # take one tablets noon
    write(copied.with_name("corrections.json"), combination_mark(origins, 1, fillers, ""))
    # Too few of the old pairs stay to make a pattern, and none of them says the sentence.
    copied.with_name("again.wav").write_bytes(wav_bytes(speak("take one tablets noon", "source", random)))
    header, *rows = copied.read_text("utf-8").splitlines()
    copied.write_text("\n".join([header, rows[1], rows[7], "again.wav,target13.wav,", rows[12]]), "utf-8")
    summary = phrasebox.learn(copied, copied.with_name("book.pbd"))
    assert (summary.phrases, summary.corrected.sentences) == (4, 1)
    book = phrasebox.Phrasebook(copied.with_name("book.pbd"))
    assert not book.translate(copied.with_name("again.wav")).translated


@settings(deadline=None, max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 1), *(st.none() | st.integers(0, size - 1) for size in SIZES)), max_size=20))
def test_the_board_refuses_just_the_sentences_that_are_counted(drawn):
    bars = {Bar(pattern, tuple((s, f) for s, f in enumerate(fillers) if f is not None)) for pattern, *fillers in drawn}
    pattern = Pattern([FillerClass([None] * size) for size in SIZES], [])
    book = opened(assemble({BARS: bar_section(bars, [pattern, pattern])}))
    ours = [dict(bar.fillers) for bar in bars if bar.pattern == 1]
    sentences = [each[::-1] for each in itertools.product(*map(range, SIZES[::-1]))]
    expected = [any(all(each[slot] == bar[slot] for slot in bar) for bar in ours) for each in sentences]
    assert [is_barred(book, 1, number) for number in range(len(sentences))] == expected
    assert count_unbarred([list(range(size)) for size in SIZES], ours) == expected.count(False)


@pytest.mark.parametrize("test", [(0, 0, 1, 0, 0), (0, 1, 0, 0, 0), (0, 1, 1)])
def test_a_bar_that_would_crash_the_board_is_damage(clinic, test):
    book = opened(clinic.book.read_bytes())
    sections = {name: bytes(book.load(name)) for name in book.sections}
    validate(opened(assemble(sections | {BARS: words([0, 1, 1, 0, 0])})))
    with pytest.raises(DictionaryError):
        validate(opened(assemble(sections | {BARS: words(test)})))
