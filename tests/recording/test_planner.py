import itertools
import random

import pytest

from phrasebox.errors import PhraseboxError
from phrasebox.recording.planner import count_combinations, overlapping_lists, plan_sentences
from phrasebox.recording.prompts import SHIPPED_LISTS, copy_shipped_list, read_prompts


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "phrases.txt").write_text(text, "utf-8")
        return read_prompts(tmp_path / "phrases.txt")

    return read


def word_list(name, count):
    return f"{name} = " + ", ".join(f"{name}{number}" for number in range(count)) + "\n"


def assert_learnable(prompts, plan):
    """The learner's needs, checked against every sentence that the prompts could give."""
    assert len(plan) == len(set(plan))
    possible = {prompt: list(itertools.product(*(slot.words for slot in prompt.slots))) for prompt in prompts}
    planned = {prompt: [words for words in possible[prompt] if prompt.text(words) in plan] for prompt in prompts}
    assert sum(map(len, planned.values())) == len(plan)

    def holding(filler, sentences):
        sets = (set(zip(prompt.slots, words, strict=True)) for prompt in prompts for words in sentences[prompt])
        return [fillers for fillers in sets if filler in fillers]

    heard_in_slots = []
    for prompt, sentences in planned.items():
        assert len(sentences) >= min(4, len(possible[prompt]))
        for steady, changing in itertools.permutations(range(len(prompt.slots)), 2):
            assert any(a[steady] == b[steady] and a[changing] != b[changing] for a in sentences for b in sentences)
        heard_in_slots += [(slot, {words[place] for words in sentences}) for place, slot in enumerate(prompt.slots)]
    for (one, heard), (other, also_heard) in itertools.combinations(heard_in_slots, 2):
        assert one is not other or len(heard & also_heard) >= 2
    for filler in {(slot, word) for slot, _ in heard_in_slots for word in slot.words}:
        sentences = holding(filler, planned)
        assert len(sentences) >= min(3, len(holding(filler, possible)))
        assert {slot for slot, _ in set.intersection(*sentences)} == {filler[0]}


def random_prompts(rng):
    lists = "".join(word_list(name, rng.randint(2, 7)) for name in "abcd")
    patterns = (" ".join(f"{{{name}}}" for name in rng.choices("abcd", k=rng.randint(0, 3))) for _ in range(6))
    return lists + "".join(
        f"p{number} {slots}\n" for number, slots in enumerate(patterns) if number <= rng.randint(0, 5)
    )


@pytest.mark.parametrize("seed", range(60))
def test_any_plan_gives_the_learner_its_evidence(read, seed):
    rng = random.Random(seed)
    prompts = read(random_prompts(rng))
    assert_learnable(prompts, plan_sentences(prompts))
    recorded = [prompt.text([rng.choice(slot.words) for slot in prompt.slots]) for prompt in rng.choices(prompts, k=4)]
    plan = plan_sentences(prompts, recorded)
    assert set(recorded) <= set(plan)
    assert_learnable(prompts, plan)


@pytest.mark.parametrize("name", SHIPPED_LISTS)
def test_shipped_lists_fit_an_afternoon(tmp_path, name):
    prompts = read_prompts(copy_shipped_list(name, tmp_path))
    plan = plan_sentences(prompts)
    assert_learnable(prompts, plan)
    assert len(plan) <= 120 < count_combinations(prompts)
    assert not overlapping_lists(prompts)


def test_a_plan_grows_with_the_longest_list_not_with_the_combinations(read):
    prompts = read(word_list("a", 20) + word_list("b", 20) + word_list("c", 10) + "{a} {b} {c}")
    assert count_combinations(prompts) == 4000
    assert 60 <= len(plan_sentences(prompts)) <= 66


def test_a_plan_stays_the_same_while_it_is_recorded(read):
    prompts = read(word_list("a", 6) + word_list("b", 5) + "take {a} {b}")
    plan = plan_sentences(prompts)
    assert plan_sentences(prompts, [*plan[3:9], "something else"]) == plan


def test_a_new_word_costs_only_its_own_sentences(read):
    text = word_list("a", 8) + word_list("b", 8) + "take {a} {b}"
    recorded = plan_sentences(read(text))
    new = set(plan_sentences(read(text.replace("a7", "a7, extra")), recorded)) - set(recorded)
    assert len(new) == 3
    assert all("extra" in sentence for sentence in new)


def test_lists_that_the_learner_would_merge_are_found(read):
    prompts = read("adult = one, two, four\nchild = half, one, two\nday = one, ten\n{adult} {day}\ngive {child}")
    assert [(one.name, other.name) for one, other in overlapping_lists(prompts)] == [("adult", "child")]


@pytest.mark.parametrize(
    "line", ["dose = 1,5 ml, two", "{Dose}: 1,5 ml | two", "DOSE:1,5 ml;two;", "dose = 1,5 ml\u3001two, two"]
)
def test_lists_as_people_type_them(read, line):
    plan = plan_sentences(
        read(f"# notes\r\n\r\n  Take  {{ dose }}.\r\n{line}\r\nWarning: hot, wet\r\nWarning: hot, wet")
    )
    assert plan == ["Take 1,5 ml.", "Take two.", "Warning: hot, wet"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing", "holds no phrases"),
        ("hello\ntake {dose}", r"line 2: there is no list for \{dose\}"),
        ("dose = a, b\ntake {dose", "line 2: a brace has no partner"),
        ("dose = a\ntake {dose}", "line 1: a list needs 2"),
        ("dose = a, b\nDose = c, d\ntake {dose}", "line 2: there is already a list"),
        ("a = x, y\n" + "{a}" * 9, "8 slots at most"),
        ("".join(f"phrase {number}\n" for number in range(2001)), "more than 2,000"),
        (word_list("a", 700) + word_list("b", 3) + "{a} {b}", "more than 2,000 sentences"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_prompts(read, text, cause):
    with pytest.raises(PhraseboxError, match=cause):
        plan_sentences(read(text))
