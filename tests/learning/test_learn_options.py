"""--two-way, --confirm, --whole-phrases and --max-size."""

import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner
from voices import record, speak

import phrasebox
from phrasebox import teaching
from phrasebox.cli import main
from phrasebox.corpus.audio import wav_bytes

GREETINGS = [("good day", "greetings"), ("thanks", "much obliged"), ("sit down", "be seated")]


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def recordings(translation):
    return [piece.recording for piece in translation.pieces]


def rows(table):
    with open(table, newline="") as file:
        return list(csv.DictReader(file))


def test_a_new_combination_is_said_back_from_its_own_words(two_way_book, hotel):
    labels = {row["source"]: row["label"] for row in rows(hotel / "pairs.csv")}
    book = phrasebox.Phrasebook(two_way_book)
    translation = book.translate(hotel / "spoken/new-where-is-the-museum.opus")
    place, question = (labels[name] for name in recordings(translation.echo))  # Japanese says the place first
    assert "museum" in place and question.startswith("where is")
    assert book.translate(translation.echo.samples).pieces == translation.pieces
    assert book.translate(hotel / "spoken/unknown-1.opus").echo is None


def test_a_new_combination_translates_back(two_way_book, hotel):
    book = phrasebox.Phrasebook(two_way_book)
    there = book.translate(hotel / "spoken/new-where-is-the-museum.opus")
    back = book.translate(there.samples, reverse=True)
    assert len(back.pieces) == 2
    assert book.translate(back.samples).pieces == there.pieces


def test_two_directions_share_the_encoder_and_the_search(two_way_book, small_book):
    contents = phrasebox.inspect(two_way_book)
    assert contents.confirms and contents.reverse_rules["patterns"] == 2
    assert contents.ram_bytes - phrasebox.inspect(small_book).ram_bytes < contents.sections["COD"]  # that of both
    assert sum(contents.sections.values()) == pytest.approx(contents.flash_bytes, abs=500)
    assert "Reverse    phrases" in run("inspect", two_way_book).stdout


def test_in_reverse_a_target_with_two_wordings_gets_the_first(tmp_path):
    table, _ = record(tmp_path, GREETINGS)
    (tmp_path / "hello.wav").write_bytes(wav_bytes(speak("hello there", "source", np.random.default_rng(0))))
    table.write_text(table.read_text() + "hello.wav,target0.wav\n")
    assert "Reverse    3 whole phrases" in run("learn", table, "-o", tmp_path / "book.pbd", "--two-way").stdout
    speech = speak("greetings", "target", np.random.default_rng(5))
    translation = phrasebox.Phrasebook(tmp_path / "book.pbd").translate(speech, reverse=True)
    assert (recordings(translation), translation.echo) == (["source0.wav"], None)


def test_whole_phrases_says_each_recorded_sentence_whole_and_no_other(hotel_table, hotel, tmp_path):
    table = hotel_table("where is", "how much", "good")
    summary = phrasebox.learn(table, tmp_path / "book.pbd", whole_phrases=True, confirm=True)
    assert (summary.phrases, summary.patterns, summary.sentences) == (summary.pairs, 0, summary.pairs)
    book = phrasebox.Phrasebook(tmp_path / "book.pbd")
    for row in rows(table):
        translation = book.translate(hotel / row["source"])
        assert (recordings(translation.echo), recordings(translation)) == ([row["source"]], [row["target"]])
    for name in ("new-where-is-the-museum", "new-how-much-is-it-to-the-restaurant"):
        assert book.translate(hotel / f"spoken/{name}.opus").status == "unknown"


def test_max_size_names_what_went_and_refuses_it(hotel_table, hotel, tmp_path):
    table, book = hotel_table("where is", "how much", "good", "thank", "no thank"), tmp_path / "book.pbd"
    done = run("learn", table, "-o", book, "--max-size", "0.17 MB")
    assert 0.16 * 2**20 < book.stat().st_size <= 0.17 * 2**20
    assert "Pruned to fit" in done.stdout
    results = run("translate", book, *(hotel / row["source"] for row in rows(table)), "--json").stdout.splitlines()
    refused = [json.loads(line)["status"] == "unknown" for line in results]
    assert refused == [f"({row['label']})" in done.stdout.partition("sound alike")[0] for row in rows(table)]
    assert 0 < sum(refused) < len(refused)


@pytest.mark.parametrize(("size", "complaint"), [("big", "such as 600KB"), ("600", "No dictionary fits in 600 bytes")])
def test_a_senseless_size_is_refused_before_the_pairs_are_read(tmp_path, size, complaint):
    done = run("learn", tmp_path / "absent.csv", "-o", tmp_path / "book.pbd", "--max-size", size)
    assert done.exit_code == 2
    assert complaint in done.stderr


def test_a_mismatched_pair_is_named_and_stays_out_of_the_other_direction(tmp_path, monkeypatch):
    table, _ = record(tmp_path, GREETINGS)

    def doubting(network, pairs, heard, progress):
        rules = teaching.learn_rules(network, pairs, heard, progress)
        rules.mismatched = [pair for pair in pairs if pair.source.name == "source1.wav"]
        return rules

    monkeypatch.setitem(teaching._METHODS, "pooled", doubting)
    printed = run("learn", table, "-o", tmp_path / "book.pbd", "--two-way").stdout
    assert "Reverse    2 whole phrases" in printed
    assert printed.partition("do not seem to match")[2].splitlines()[1:] == ["  pairs.csv, row 3 (much obliged)"]
