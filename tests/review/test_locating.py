"""Marks made on one set of rules, and found in another that cuts the same recordings differently."""

import itertools

import pytest

from phrasebox.corrections.locating import Locator
from phrasebox.corrections.marks import combination_mark, filler_mark, pattern_mark, phrase_mark
from phrasebox.origins import Origins, Outline, Part, Stretch, Take

SAID = ["take one pill now", "take two pill later", "take one drop later", "take two drop now", "take six drop now"]
SAID += ["give one pill now", "give two drop later"]


def learnt(*patterns, said=SAID):
    """Rules such as "take|one,two|pill", whose every word lasts ten frames. Other sentences are whole phrases."""
    grammars = [[slot.split(",") for slot in pattern.split("|")] for pattern in patterns]
    rest = [each for each in said if each not in {" ".join(s) for g in grammars for s in itertools.product(*g)}]
    grammars = [[rest]] * bool(rest) + grammars
    classes = [slot for grammar in grammars for slot in grammar]
    parts = {words: Part([], []) for slot in classes for words in slot}
    outlines = []
    for grammar in grammars:
        first, recorded = sum(len(each.slots) for each in outlines), []
        for sentence in itertools.product(*grammar):
            if " ".join(sentence) in said:
                pair, ends = (
                    said.index(" ".join(sentence)),
                    itertools.accumulate(len(each.split()) for each in sentence),
                )
                recorded.append((pair, tuple(map(list.index, grammar, sentence, strict=True))))
                for words, (start, end) in zip(sentence, itertools.pairwise([0, *ends]), strict=True):
                    parts[words].sources.append(Take(pair, 10 * start, 10 * end))
        slots = range(len(grammar))
        outlines.append(Outline([first + slot for slot in slots], list(slots), recorded, ordered=True))
    pairs = [(Stretch(each, 0, 200 * len(each.split())), Stretch(each.upper(), 0, 500)) for each in said]
    numbers = [[list(parts).index(words) for words in slot] for slot in classes]
    return Origins(pairs, list(parts.values()), numbers, outlines, bool(rest), [], [], []), grammars, list(parts)


def refused(mark, *patterns, said=SAID):
    origins, grammars, _ = learnt(*patterns, said=said)
    return {
        " ".join(sentence)
        for bar in Locator(origins).bars(mark)
        for sentence in itertools.product(*grammars[bar.pattern])
        if all(sentence[slot] == grammars[bar.pattern][slot][filler] for slot, filler in bar.fillers)
    }


BEFORE, _, PARTS = learnt("take|one,two,six|pill,drop|now,later")
SIX_PILL_LATER = combination_mark(BEFORE, 1, (0, 2, 0, 1), "")
ONE_PILL_LATER = combination_mark(BEFORE, 1, (0, 0, 0, 1), "")


@pytest.mark.parametrize(
    "pattern",
    [
        "take|six,two,one|drop,pill|later,now",
        "give,take|one,two,six|pill,drop|now,later",
        "take one,take two,take six|pill,drop|now,later",
        "take|one pill,two pill,one drop,two drop,six drop|now,later",
    ],
)
def test_a_combination_is_found_and_its_neighbours_are_not(pattern):
    assert refused(ONE_PILL_LATER, pattern) == {"take one pill later"}


def test_a_combination_that_can_no_longer_be_said_refuses_nothing():
    assert refused(SIX_PILL_LATER, "take|one pill,two pill,one drop,two drop,six drop|now,later") == set()


def test_a_filler_that_is_split_keeps_both_its_words():
    before, _, parts = learnt("take|one pill,two pill,one drop,two drop,six drop|now,later")
    mark = filler_mark(before, parts.index("two drop"), "")
    assert refused(mark, "take|one,two,six|pill,drop|now,later") == {"take two drop now", "take two drop later"}


def test_a_filler_is_refused_in_patterns_learnt_since():
    mark = filler_mark(BEFORE, PARTS.index("six"), "")
    found = refused(mark, "take|one,two,six|pill,drop|now,later", "give|one,two,six|pill,drop|now,later")
    assert len(found) == 8 and all(" six " in sentence for sentence in found)


def test_a_pattern_is_refused_with_fillers_learnt_since():
    before, _, _ = learnt("take|one,two|pill,drop|now,later", said=SAID[:4])
    for pattern in ("give,take|one,two,six|pill,drop|now,later", "take one,take two,take six|pill,drop|now,later"):
        found = refused(pattern_mark(before, 0, ""), pattern)
        assert len(found) == 12 and all(sentence.startswith("take") for sentence in found)


def test_a_whole_phrase_that_joins_a_pattern_stays_refused_alone():
    mark = phrase_mark(BEFORE, SAID.index("give one pill now"), "")
    assert refused(mark, "give,take|one,two,six|pill,drop|now,later") == {"give one pill now"}


def test_from_and_to_do_not_swap():
    said, pattern = ["from a to b", "from b to c", "from c to a"], "from|a,b,c|to|a,b,c"
    mark = combination_mark(learnt(pattern, said=said)[0], 0, (0, 1, 0, 0), "")
    assert refused(mark, pattern, said=said) == {"from b to a"}
