"""The method on two made-up languages, in which each letter is a word of random vowels."""

import zlib

import numpy as np
import pytest
from scipy import signal

from phrasebox.corpus.pair import Pair, Recording
from phrasebox.pairwise import selection
from phrasebox.pairwise.acquisition import acquire
from phrasebox.pairwise.comparison import Comparisons, RuleType
from phrasebox.pairwise.matching import Match, Priority, agreement, combine, coverage, matches
from phrasebox.pairwise.parts import NOWHERE
from phrasebox.pairwise.rule import Rule, shape
from phrasebox.pairwise.rulebook import Rulebook

WORD_STEPS = 10


def word(name):
    random = np.random.default_rng(zlib.crc32(name.encode()))
    vowels = []
    for _ in range(WORD_STEPS):
        poles = 0.95 * np.exp(1j * random.uniform(0.1, 3, 4))
        vowel = signal.lfilter([1], np.poly(np.r_[poles, poles.conj()]).real, random.normal(size=1200))
        vowels.append(vowel * 3000 / vowel.std())
    return np.concatenate(vowels).astype(np.int16)


def compared(*sentences):
    """Each sentence is "source:TARGET"."""

    def said(text):
        return Recording(text, np.concatenate([word(letter) for letter in text]))

    return Comparisons([Pair(*map(said, sentence.split(":")), sentence) for sentence in sentences])


def learnt(*sentences, unseen=(), **options):
    rulebook = Rulebook(compared(*sentences, *unseen), **options)
    for _ in sentences:
        rulebook.learn_next_pair()
    return rulebook


def spelt(comparisons, rule):
    """Such as "a1c:1AC", by what lies at the middle of each word, with variables as digits."""
    names = {"A": "1", "B": "2", ".": ""}
    return ":".join(
        "".join(names.get(mark, letter) for letter, mark in zip(text, layout[5::WORD_STEPS], strict=True))
        for text, layout in zip(comparisons.pairs[rule.pair].origin.split(":"), rule.layouts, strict=True)
    )


def rules(rulebook):
    return {spelt(rulebook.comparisons, rule) for rule in rulebook}


@pytest.mark.parametrize(
    ("other", "kind"),
    [
        ("ab:BA", RuleType.ALIKE),
        ("ac:CA", RuleType.PARTLY_ALIKE),
        ("cd:DC", RuleType.UNLIKE),
        ("ac:DC", None),
        ("ab:CA", None),
        ("ca:CA", None),
    ],
)
def test_both_languages_must_give_the_same_type(other, kind):
    comparisons = compared("ab:BA", other)
    outcome = comparisons.compare(comparisons.whole(0), comparisons.whole(1))
    assert (outcome and outcome.kind) == kind


def test_two_pairs_give_a_sentence_form_and_their_different_parts():
    rulebook = learnt("axb:XAB", "ayb:YAB")
    assert rules(rulebook) == {"axb:XAB", "ayb:YAB", "a1b:1AB", "x:X", "y:Y"}
    assert rulebook.registered == 4


def test_nothing_is_registered_when_the_languages_disagree():
    rulebook = learnt("ax:XA", "ay:PQ")
    assert rules(rulebook) == {"ax:XA", "ay:PQ"}
    assert rulebook.registered == 0


def test_unlike_pairs_are_counted_as_the_paper_counts_them():
    rulebook = learnt("ab:AB", "cd:CD", "ef:EF", "gh:GH")
    assert (rulebook.registered, len(rulebook)) == (4 * 3, 4)


def test_two_different_parts_are_paired_only_by_a_known_part():
    whole, marks = Rule(0, ("=======", "=======")), ("1100011", "1100011")
    assert acquire(whole, marks, [whole]) == []
    crossed = acquire(whole, marks, [Rule(0, ("==.....", ".....=="))])
    assert [rule.layouts for rule in crossed] == [
        ("AA===BB", "BB===AA"),
        ("==.....", ".....=="),
        (".....==", "==....."),
    ]
    assert acquire(whole, marks, [Rule(0, ("==.....", "==....."))])[0].layouts == ("AA===BB", "AA===BB")


def test_unequal_numbers_of_different_parts_give_nothing():
    assert acquire(Rule(0, ("=======", "=======")), ("1100011", "0000011"), []) == []


def test_sentence_forms_teach_a_form_with_two_variables():
    first, second = ["xap:PAX", "yap:PAY", "zap:PAZ"], ["uaq:QAU", "vaq:QAV", "waq:QAW"]
    found = rules(learnt(*first, *second))
    assert {"1ap:PA1", "1aq:QA1", "1a2:2A1", "p:P", "q:Q"} <= found
    assert "1a2:1A2" not in found


def test_parts_are_found_inside_parts():
    sentences = ["akx:AXK", "amn:ANM", "aop:APO", "kyb:YKB", "qrb:RQB", "stb:TSB"]
    assert not {"k1:1K", "x:X"} & rules(learnt(sentences[0], sentences[3]))
    assert {"kx:XK", "ky:YK", "k1:1K", "x:X", "y:Y"} <= rules(learnt(*sentences))


def test_pruning_keeps_every_phrase_and_the_most_frequent_rules():
    sentences = ["ax:XA", "ay:YA", "az:ZA", "bp:PB", "bq:QB"]
    rulebook = learnt(*sentences, size=6)
    assert rules(rulebook) == {*sentences, "a1:1A", "x:X", "y:Y", "z:Z"}
    assert rulebook.pruned == 4


def test_agreement_counts_only_fixed_steps():
    assert agreement("..AA====", [NOWHERE] * 5 + [0, 1, 2]) == 0.75


def test_an_unseen_sentence_is_covered_by_a_form_and_a_part_from_elsewhere():
    # The form is long enough for 95% to forgive a cut that is two steps out.
    rulebook = learnt("acdex:XA", "acdey:YA", "bz:ZB", "bw:WB", unseen=["acdez:ZA", "mn:NM"])
    chosen = combine(matches(rulebook, 4), Priority.BOTH)
    assert {spelt(rulebook.comparisons, match.rule) for match in chosen} == {"acde1:1A", "z:Z"}
    assert coverage(chosen, 5 * WORD_STEPS) >= 0.9
    assert matches(rulebook, 5) == []


def match(start, end, frequency):
    return Match(Rule(0, ()), frozenset(range(start, end)), frequency)


def test_the_three_ways_of_combining():
    long, next_long, frequent, less = match(0, 10, 1), match(10, 18, 1), match(2, 6, 9), match(10, 16, 5)
    candidates = [less, frequent, next_long, long]
    assert combine(candidates, Priority.LONGEST) == [long, next_long]
    assert combine(candidates, Priority.FREQUENT)[:2] == [frequent, less]
    assert combine(candidates, Priority.BOTH) == [long, less]


@pytest.mark.parametrize(
    ("longest", "frequent", "total"), [((0, 7), (14, 18), (18, 0.611)), ((0, 22), (18, 26), (33, 0.788))]
)
def test_coverages_of_the_papers_table_4(longest, frequent, total):
    chosen = combine([match(*longest, 1), match(*frequent, 9)], Priority.BOTH)
    assert coverage(chosen, total[0]) == pytest.approx(total[1], abs=1e-3)


@pytest.mark.parametrize("most_forms", [1, selection.MOST_FORMS])
def test_each_pair_is_selected_once_even_when_forms_run_out(most_forms, monkeypatch):
    monkeypatch.setattr(selection, "MOST_FORMS", most_forms)
    rulebook = learnt("ax:XA", "ay:YA", "az:ZA", "bx:XB", "bw:WB", "mn:NM")
    chosen = selection.select(rulebook)
    assert sorted(take.pair for takes in (*chosen.forms, *chosen.phrases) for take in takes) == list(range(6))
    assert [spelt(rulebook.comparisons, takes[0]) for takes in chosen.forms] == ["a1:1A", "b1:1B"][:most_forms]
    fillers = [spelt(rulebook.comparisons, takes[0]) for takes in chosen.fillers]
    assert sorted(fillers) == ["w:W", "x:X", "y:Y", "z:Z"][most_forms == 1 :]


def test_shape():
    assert shape("..==AAA=BB..") == "=A=B"
