"""`phrasebox evaluate`, and its judge."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from voices import record, speak

import phrasebox
from phrasebox.cli import main
from phrasebox.corpus.audio import read_audio, wav_bytes
from phrasebox.corpus.importing import read_corpus
from phrasebox.evaluation.judge import judge
from phrasebox.evaluation.trials import shares_of


def evaluate(*words):
    return CliRunner().invoke(main, ["evaluate", *map(str, words)], catch_exceptions=False)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Of the pairs that the first round holds back, one says the source of another phrase."""
    folder, random = tmp_path_factory.mktemp("takes"), np.random.default_rng(1)
    table, _ = record(folder, [(f"a{n} b{n}", f"c{n} d{n}") for n in range(5)])
    rows = []
    for n, take in np.ndindex(5, 2):
        (folder / f"{n}-{take}.wav").write_bytes(wav_bytes(speak(f"a{n} b{n}", "source", random)))
        rows.append(f"{n}-{take}.wav,target{n}.wav\n")
    table.write_text(table.read_text() + "".join(rows))
    held = shares_of(read_corpus(table).pairs)[0][0]
    other = (int(held.target.name[-5]) + 1) % 5
    (folder / held.source.name).write_bytes(wav_bytes(speak(f"a{other} b{other}", "source", random)))
    return table, held


def test_a_wrong_answer_is_counted_named_and_saved(table, tmp_path):
    path, held = table
    lines = evaluate(path, "--out-dir", tmp_path / "heard").stdout.splitlines()
    assert lines[0] == "Held back 3 of 15 pairs."
    assert [line.split() for line in lines[1:3]] == [["Right", "Unsure", "Wrong", "Refused"], ["In", "quiet", *"2010"]]
    assert f"  1  wrong in quiet: {held}" in lines
    assert any("as common as 87% in quiet" in line for line in lines)  # one of three, by Clopper and Pearson
    assert np.array_equal(read_audio(tmp_path / "heard/1-expected.wav", 15), held.target.samples)
    assert "already in use" in evaluate(path, "--out-dir", tmp_path / "heard").stderr


def test_a_held_back_pair_is_not_learnt(tmp_path):
    table, _ = record(tmp_path, [(f"a{n} b{n}", f"c{n} d{n}") for n in range(10)])
    result = json.loads(evaluate(table, "--json", "--rounds", 2).stdout)
    assert result["quiet"] == {"right": 0, "unsure": 0, "wrong": 0, "refused": 4}
    assert len({trial["pair"] for trial in result["trials"] if not trial["taught"]}) == 4


def test_takes_of_one_phrase_are_held_back_in_different_rounds(table):
    shares = shares_of(read_corpus(table[0]).pairs)
    assert [len({pair.target for pair in share}) for share in shares] == [3] * 5


def test_one_changed_word_is_never_judged_right(hotel):
    pairs = read_corpus(hotel / "pairs.csv").pairs
    asked = next(pair for pair in pairs if pair.label == "please take me to the museum on Monday")
    near = ["please take me to the museum on Sunday", "please take me to the bank on Monday"]
    said = [asked.target.samples // 2, *(pair.target.samples for pair in pairs if pair.label in near)]
    piece = phrasebox.Span("other.wav", 0, 1)
    answers = [(asked, phrasebox.Translation("translated", samples, (piece, piece))) for samples in said]
    verdicts = judge(
        [*answers, (asked, phrasebox.Translation("unknown"))], [pair for pair in pairs if pair is not asked]
    )
    assert verdicts[::3] == ["right", "refused"] and set(verdicts[1:3]) <= {"unsure", "wrong"}


def test_too_few_pairs_or_too_many_rounds_are_refused(table, tmp_path):
    few, _ = record(tmp_path, [("a", "b")])
    assert "needs 10 or more" in evaluate(few).stderr
    assert "Choose 1 to 5" in evaluate(table[0], "--rounds", 6).stderr
