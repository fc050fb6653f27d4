import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner
from voices import RATE, record, speak

import phrasebox
from phrasebox.cli import main
from phrasebox.corpus.audio import read_audio, wav_bytes

GREETINGS = [("good day", "greetings"), ("thanks", "much obliged"), ("sit down", "be seated")]


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def add_rows(table, *rows):
    with open(table, "a", newline="") as file:
        csv.writer(file).writerows(rows)


def recordings(book, sentence):
    speech = speak(sentence, "source", np.random.default_rng(5))
    return [piece.recording for piece in phrasebox.Phrasebook(book).translate(speech).pieces]


def test_one_pair_is_enough(tmp_path):
    table, _ = record(tmp_path, GREETINGS[:1])
    assert "1 whole phrase, 0 patterns" in run("learn", table, "-o", tmp_path / "book.pbd").stdout
    assert recordings(tmp_path / "book.pbd", "good day") == ["target0.wav"]
    assert recordings(tmp_path / "book.pbd", "sit down") == []


def test_the_same_input_gives_the_same_bytes(hotel_table, tmp_path):
    table = hotel_table("where is", "how much", "good")
    summaries = [phrasebox.learn(table, tmp_path / name) for name in ("one.pbd", "two.pbd")]
    assert summaries[0].patterns == 2
    assert (tmp_path / "one.pbd").read_bytes() == (tmp_path / "two.pbd").read_bytes()


def test_rows_that_share_a_target_are_takes_of_one_phrase_in_any_wording(tmp_path):
    table, _ = record(tmp_path, GREETINGS)
    for number, wording in enumerate(["good day", "hello there friend"]):
        (tmp_path / f"take{number}.wav").write_bytes(wav_bytes(speak(wording, "source", np.random.default_rng(number))))
        add_rows(table, (f"take{number}.wav", "target0.wav"))
    summary = phrasebox.learn(table, tmp_path / "book.pbd")
    assert (summary.pairs, summary.phrases) == (5, 3)
    for wording in ("good day", "hello there friend"):
        assert recordings(tmp_path / "book.pbd", wording) == ["target0.wav"]


def test_silence_around_a_take_is_neither_listened_for_nor_played(tmp_path):
    table, _ = record(tmp_path, GREETINGS)
    tight = phrasebox.learn(table, tmp_path / "tight.pbd")
    for name in ("source0.wav", "target0.wav"):
        (tmp_path / name).write_bytes(wav_bytes(np.pad(read_audio(tmp_path / name, 15), RATE)))
    assert phrasebox.learn(table, tmp_path / "book.pbd").flash_bytes == pytest.approx(tight.flash_bytes, abs=1500)
    assert recordings(tmp_path / "book.pbd", "good day") == ["target0.wav"]


def test_the_summary_names_what_it_could_not_use_and_what_sounds_alike(tmp_path):
    table, _ = record(tmp_path, [*GREETINGS, ("good day", "farewell")])
    (tmp_path / "hiss.wav").write_bytes(wav_bytes(np.random.default_rng(0).normal(0, 900, RATE).astype(np.int16)))
    add_rows(table, ("gone.wav", "target0.wav"), ("hiss.wav", "target1.wav"))
    done = run("learn", table, "-o", tmp_path / "book.pbd")
    assert done.exit_code == 0
    assert "Listening" in done.stderr
    for expected in (
        "from 4 pairs",
        "KB on pico2",
        "row 6",
        "gone.wav",
        "row 7",
        "hiss.wav",
        "(greetings) and",
        "(farewell)",
    ):
        assert expected in done.stdout
    assert "(be seated)" not in done.stdout


def test_no_usable_pair_is_an_error_that_gives_each_reason(tmp_path):
    (tmp_path / "pairs.csv").write_text("source,target\na.wav,b.wav\n")
    done = run("learn", tmp_path / "pairs.csv", "-o", tmp_path / "book.pbd")
    assert done.exit_code == 2
    assert "a.wav" in done.stderr
    assert not (tmp_path / "book.pbd").exists()


@pytest.mark.parametrize("output", ["pairs.csv", "source0.wav", ".", "nowhere/book.pbd"])
def test_it_will_not_write_over_other_files(tmp_path, output):
    table, _ = record(tmp_path, GREETINGS[:1])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run("learn", table, "-o", tmp_path / output).exit_code == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_pico_gets_an_encoder_that_fits(hotel_table, hotel, tmp_path):
    summary = phrasebox.learn(hotel_table("where is", "how much", "good"), tmp_path / "book.pbd", board="pico")
    assert summary.ram_bytes <= summary.board.heap
    done = run(
        "translate",
        tmp_path / "book.pbd",
        hotel / "spoken/new-where-is-the-museum.opus",
        "-o",
        tmp_path / "o.wav",
        "--json",
    )
    assert len(json.loads(done.stdout)["pieces"]) == 2


def test_the_demo_says_a_new_sentence_and_refuses_an_unknown_one(tmp_path):
    done = run("demo", tmp_path / "demo")
    assert "whole phrases, 11 patterns" in done.stdout
    assert "Refused    unknown" in done.stdout
    assert len(read_audio(tmp_path / "demo/new-english.wav", 15)) > 2 * RATE
    assert not (tmp_path / "demo/unknown-english.wav").exists()


def test_a_copy_of_a_target_file_is_the_same_phrase(tmp_path):
    table, _ = record(tmp_path, [*GREETINGS, GREETINGS[0]])
    (tmp_path / "target3.wav").write_bytes((tmp_path / "target0.wav").read_bytes())
    assert phrasebox.learn(table, tmp_path / "book.pbd").phrases == 3
    assert recordings(tmp_path / "book.pbd", "good day") == ["target0.wav"]


def test_a_phrase_recorded_many_times_over_is_named(tmp_path):
    table, _ = record(tmp_path, [GREETINGS[0]] * 4 + GREETINGS[1:])
    named = {name for two in phrasebox.learn(table, tmp_path / "book.pbd").alike for name in two}
    assert named == {f"pairs.csv, row {row} (greetings)" for row in range(2, 6)}
