"""`phrasebox report` with pairs and dictionaries that do not belong together, and with rules left out."""

import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import phrasebox
from phrasebox import teaching
from phrasebox.cli import main
from phrasebox.learning.learner import learn_rules
from phrasebox.report.sampling import sample


def report(*words):
    return CliRunner().invoke(main, ["report", *map(str, words)], catch_exceptions=False)


def test_changed_pairs_are_announced_and_the_rules_stay(clinic, copied):
    shutil.copy(copied.with_name("source13.wav"), copied.with_name("source0.wav"))
    copied.with_name("target1.wav").unlink()
    done = report(copied, clinic.book, "-o", copied.with_name("report.html"))
    html = copied.with_name("report.html").read_text("utf-8")
    warning = "not the pairs that book.pbd was learnt from: 13 are the same, 2 missing or changed, and 1 new"
    assert done.exit_code == 0 and warning in done.stderr and warning in html
    assert len(re.findall(r"<bdi>Filler \d", html)) == clinic.summary.fillers


def test_another_phrasebook_is_refused(clinic, small_book, tmp_path):
    done = report(clinic.table, small_book, "-o", tmp_path / "report.html")
    assert done.exit_code == 2 and "was not learnt from any of the pairs" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_dictionary_without_origins_is_refused(clinic, tmp_path):
    done = report(clinic.table, Path(__file__).parents[1] / "core/format1.pbd", "-o", tmp_path / "report.html")
    assert done.exit_code == 2 and "Make it again" in done.stderr


@pytest.mark.parametrize("name", ["pairs.csv", "book.pbd", "mine.html", "nowhere/report.html"])
def test_only_a_report_is_replaced(clinic, copied, name):
    copied.with_name("mine.html").write_text("<p>My notes")
    before = {path: path.read_bytes() for path in copied.parent.iterdir()}
    assert report(copied, clinic.book, "-o", copied.parent / name).exit_code == 2
    assert {path: path.read_bytes() for path in copied.parent.iterdir()} == before


def test_only_what_the_dictionary_says_is_listed(clinic, tmp_path):
    summary = phrasebox.learn(clinic.table, tmp_path / "book.pbd", whole_phrases=True)
    html = phrasebox.write_report(clinic.table, tmp_path / "book.pbd", tmp_path / "r.html").page.read_text("utf-8")
    assert len(set(re.findall(r"<bdi>Phrase \d+", html))) == summary.phrases == 15
    assert not re.search(r"<bdi>(Pattern|Filler|Sentence) \d", html)


def test_a_small_sample_has_every_filler_of_every_pattern():
    patterns = {1: [list(range(5))] * 9, 2: [[0], [0, 1, 2]]}
    chosen = sample(patterns, lambda sentence: sentence.fillers != (0, 1), 12)
    assert len(set(chosen)) == 12
    assert [each.fillers for each in chosen if each.pattern == 2] == [(0, 0), (0, 2)]
    assert len({use for each in chosen if each.pattern == 1 for use in enumerate(each.fillers)}) == 45


def test_a_mismatched_pair_is_shown(copied, monkeypatch):
    def doubting(network, pairs, heard, progress):
        rules = learn_rules(network, pairs[:-1], [side[:-1] for side in heard], progress)
        rules.mismatched = pairs[-1:]
        return rules

    monkeypatch.setitem(teaching._METHODS, "pooled", doubting)
    header, *rows = copied.read_text("utf-8").splitlines()
    copied.write_text("\n".join([header, rows[0], *rows[12:14]]), "utf-8")
    phrasebox.learn(copied, copied.with_name("book.pbd"))
    html = phrasebox.write_report(copied, copied.with_name("book.pbd"), copied.with_name("r.html")).page.read_text(
        "utf-8"
    )
    listed = html.partition("sides do not match")[2].partition("</details>")[0]
    assert "be seated" in listed and "greetings" not in listed
