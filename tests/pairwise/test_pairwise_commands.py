"""`compare` and `learn --method pairwise`, on the hotel phrasebook."""

import csv

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.image import imread

import phrasebox
from phrasebox.cli import main
from phrasebox.corpus.audio import wav_bytes
from phrasebox.corpus.pair import Pair, Recording
from phrasebox.pairwise import check_size, comparison


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def parts(output):
    return [line.split()[-1] for line in output.splitlines() if line.startswith("  ")]


def test_compare_finds_the_word_that_differs(hotel, tmp_path):
    # "Please bring a blanket to my room" and "please bring some soap to my room".
    result = run("compare", hotel / "en/028.opus", hotel / "en/048.opus", "-o", tmp_path / "curves.png")
    assert parts(result.output) == ["common", "different", "common"] * 2
    assert imread(tmp_path / "curves.png").std() > 0.05


def test_a_recording_is_all_common_with_itself_under_any_name(hotel, tmp_path):
    copy = tmp_path / "$x_$.opus"
    copy.write_bytes((hotel / "ja/001.opus").read_bytes())
    assert parts(run("compare", copy, copy, "-o", tmp_path / "curves.svg").output) == ["common"] * 2
    assert "<svg" in (tmp_path / "curves.svg").read_text()


@pytest.mark.parametrize(
    ("seconds", "level", "output", "message"),
    [
        (1, 0, "a.png", "is silent"),
        (0.02, 9000, "a.png", "is shorter than"),
        (16, 9000, "a.png", "is longer than 15 s"),
        (1, 9000, "in.wav", "not the name of a picture"),
        (0.1, 9000, "nowhere/a.png", "Cannot write"),
    ],
)
def test_compare_refuses(tmp_path, seconds, level, output, message):
    sound = wav_bytes(np.random.default_rng(0).uniform(-level, level, int(16000 * seconds)))
    (tmp_path / "in.wav").write_bytes(sound)
    result = run("compare", tmp_path / "in.wav", tmp_path / "in.wav", "-o", tmp_path / output)
    assert result.exit_code == 2 and message in result.output
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [sound]


def test_pairwise_rules_say_a_sentence_that_nobody_recorded(hotel, hotel_table, tmp_path):
    table, path = hotel_table("do you have", "I don't need", "goodbye"), tmp_path / "book.pbd"
    assert run("learn", table, "-o", path, "--method", "pairwise", "--board", "none").exit_code == 0
    with open(table, newline="") as file:
        labels = {row["target"]: row["label"] for row in csv.DictReader(file)}
    with phrasebox.Phrasebook(path) as book:
        form, filler = book.translate(hotel / "spoken/new-do-you-have-a-charger.opus").pieces
        assert labels[form.recording].startswith("do you have")
        assert labels[filler.recording] == "I don't need a charger"
        assert [labels[piece.recording] for piece in book.translate(hotel / "ja/015.opus").pieces] == ["goodbye"]


def test_one_pair_is_a_whole_phrase(hotel_table, tmp_path):
    summary = phrasebox.learn(hotel_table("goodbye"), tmp_path / "book.pbd", method="pairwise")
    assert (summary.phrases, summary.patterns) == (1, 0)


def test_too_many_pairs_are_refused_before_listening(hotel_table, tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "MOST_PAIRS", 2)
    result = run("learn", hotel_table("good"), "-o", tmp_path / "book.pbd", "--method", "pairwise")
    assert result.exit_code == 2 and "--method pooled" in result.output and "Listening" not in result.output


def test_an_hour_of_recordings_is_the_limit():
    recording = Recording("long", np.zeros(15 * 16000, np.int16))
    pair = Pair(recording, recording, "")
    check_size([pair] * 120)
    with pytest.raises(phrasebox.PhraseboxError, match="60 minutes"):
        check_size([pair] * 121)


def test_an_unknown_method_is_refused(hotel, tmp_path):
    with pytest.raises(phrasebox.PhraseboxError, match="pooled, pairwise"):
        phrasebox.learn(hotel / "pairs.csv", tmp_path / "book.pbd", method="other")
