"""Grammars of our own, in made-up languages: what is learnt, and what is said for sentences never recorded."""

import itertools

import numpy as np
import pytest
from voices import USUAL, Speaker, record, speak, words_said

import phrasebox

DOSES = ["one", "two", "three", "half"]
TIMES = ["dawn", "noon", "dusk", "night", "meals"]
TOWNS = ["north", "south", "east", "west", "centre"]
COLOURS = ["red", "green", "blue", "white"]


def sentences(source, target, **classes):
    combinations = (dict(zip(classes, words, strict=True)) for words in itertools.product(*classes.values()))
    return [(source.format(**each), target.format(**each)) for each in combinations]


def divided(pairs, taught):
    shuffled = [pairs[number] for number in np.random.default_rng(1).permutation(len(pairs))]
    return shuffled[:taught], shuffled[taught:]


@pytest.fixture
def teach(tmp_path):
    def learnt(pairs, speakers=(USUAL,)):
        table, labels = record(tmp_path, pairs, speakers=speakers)
        summary = phrasebox.learn(table, tmp_path / "book.pbd")
        book, random = phrasebox.Phrasebook(tmp_path / "book.pbd"), np.random.default_rng(99)
        turns = itertools.cycle(speakers)

        def say(sentence):
            return words_said(book.translate(speak(sentence, "source", random, next(turns))), labels, tmp_path)

        return summary, say

    return learnt


def assert_generalises(say, untaught):
    said = [say(source) for source, _ in untaught]
    assert all(words in ("", target) for words, (_, target) in zip(said, untaught, strict=True)), said
    assert np.mean([words != "" for words in said]) >= 0.8


def test_slots_change_places_and_classes_serve_several_patterns(teach):
    taking, new_taking = divided(sentences("take {d} tablets {t}", "{t} swallow {d}", d=DOSES, t=TIMES), 14)
    waking, new_waking = divided(sentences("{t} wake me", "rouse {t} kindly", t=TIMES), 3)
    summary, say = teach([*taking, *waking, ("good day", "greetings"), ("thanks", "much obliged")])
    assert (summary.phrases, summary.patterns, summary.fillers, summary.sentences) == (2, 2, 9, 27)
    assert_generalises(say, new_taking + new_waking)
    assert say("good day") == "greetings"
    for unknown in ("take seven tablets noon", "not take two tablets noon", "take two tablets not noon", "take two"):
        assert say(unknown) == ""


def test_three_slots_side_by_side(teach):
    every = sentences("put {c} {d} {t}", "{t} {c} {d} place", c=COLOURS, d=DOSES, t=TIMES)
    taught, untaught = divided(every, 45)
    summary, say = teach(taught)
    assert (summary.phrases, summary.sentences) == (0, 80)
    assert_generalises(say, untaught[:15])


def test_from_and_to_do_not_swap(teach):
    every = sentences("from {a} towards {b} going", "travel {b} leaving {a}", a=TOWNS, b=TOWNS)
    taught, untaught = divided([pair for pair in every if len(set(pair[0].split())) == 5], 15)
    assert_generalises(teach(taught)[1], untaught)


def test_a_filler_heard_once_is_paired_by_elimination(teach):
    where = sentences("where {t} lies", "{t} whereabouts", t=TOWNS)
    going = sentences("go {t} now", "hurry over {t}", t=TOWNS[:4])
    assert teach(where + going)[1]("go centre now") == "hurry over centre"


def test_a_wording_with_one_slot_more_is_a_pattern_of_its_own(teach):
    """No two pairs of the longer wording share a filler, so only the other patterns can show its slots."""
    shorter = sentences("has {c}", "{c} present", c=COLOURS) + sentences("come back {t}", "{t} return", t=TIMES[:4])
    others = sentences("come back if {c}", "when {c} return", c=COLOURS)
    others += sentences("ready {t}", "done by {t}", t=TIMES[:4])
    longer = sentences("has {c} {t}", "{t} {c} present", c=COLOURS, t=TIMES[:4])
    summary, say = teach(shorter + others + longer[::5])
    assert (summary.phrases, summary.patterns, summary.sentences) == (0, 5, 32)
    assert_generalises(say, [*longer[1:5], *shorter[:2]])


def test_a_form_that_depends_on_its_pattern_is_not_lent(teach):
    seeing = sentences("look {c} thing {t}", "see {c} it {t}", c=[*COLOURS, "black"], t=TIMES[:4])
    having = sentences("own {c} stuff {t}", "have {c} some {t}", c=COLOURS, t=TIMES[:4])
    having = [(source, target.replace("red", "crimson")) for source, target in having]
    _, say = teach(seeing[1:] + having[1:])
    assert say("look red thing dawn") == "see red it dawn"
    assert say("own red stuff dawn") == "have crimson some dawn"
    assert say("own black stuff dawn") == ""


def test_mismatched_pairs_are_named_and_do_not_spread(teach):
    taking, untaught = divided(sentences("take {d} tablets {t}", "{t} swallow {d}", d=DOSES, t=TIMES), 15)
    seeing = sentences("look {c} thing {a}", "see {a} {c} it", c=COLOURS, a=TOWNS)
    taught = [*taking, *seeing, ("good day", "greetings"), ("take one tablets never", "no medicine")]
    taught[0] = (taught[0][0], next(target for _, target in taking if target.split()[0] != taught[0][1].split()[0]))
    taught[15] = (taught[15][0], taking[5][1])
    taught[20:22] = (seeing[5][0], "much obliged"), ("thanks friend", seeing[5][1])  # two rows change places
    taught[26] = (seeing[11][0], "greetings")  # another phrase's target
    taught[31] = (seeing[16][0], "never mind")  # an idiom
    summary, say = teach(taught)
    assert [pair.split()[2] for pair in summary.mismatched] == ["2", "17", "22", "23", "28"]
    assert_generalises(say, [*untaught, taking[0], seeing[0], seeing[5]])


@pytest.mark.parametrize(
    "speakers",
    [
        pytest.param([Speaker(pace=pace, halting=0.4) for pace in (1, 1.4, 1.9)], id="slow and halting"),
        pytest.param([Speaker(), Speaker(0.7, 0.94, 0.9), Speaker(1.15, 1.05, 1.15)], id="three voices"),
    ],
)
def test_one_pattern_stays_one_however_it_is_spoken(teach, speakers):
    taught, untaught = divided(sentences("take {d} tablets {t}", "{t} swallow {d}", d=DOSES, t=TIMES), 14)
    summary, say = teach([*taught, *sentences("{t} wake me", "rouse {t} kindly", t=TIMES)[:3]], speakers)
    assert summary.patterns <= 2
    assert_generalises(say, untaught)


def test_unrelated_phrases_make_no_pattern(teach):
    summary, _ = teach([(f"a{n} b{n}", f"c{n} d{n}") for n in range(40)])
    assert (summary.phrases, summary.patterns) == (40, 0)
