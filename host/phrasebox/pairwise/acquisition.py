"""A rule that is partly like another gives a sentence form and its different parts."""

from collections.abc import Iterable, Sequence

from phrasebox.pairwise.parts import COMMON, DIFFERENT, spans
from phrasebox.pairwise.rule import FIXED, VARIABLES, Rule

Spans = list[tuple[int, int]]


def _target_order(source: Spans, target: Spans, known: Iterable[Rule]) -> tuple[int, ...] | None:
    """Which source part each target part translates. Of two, the parts already cut from this pair must tell."""
    if len(source) == 1:
        return (0,)
    straight = 0
    for rule in known:
        sources, targets = (
            [number for number, (start, end) in enumerate(parts) if FIXED in layout[start:end]]
            for parts, layout in zip((source, target), rule.layouts, strict=True)
        )
        if not any(rule.variables) and len(sources) == len(targets) == 1:
            straight += 1 if sources == targets else -1
    return None if straight == 0 else (0, 1) if straight > 0 else (1, 0)


def with_variables(marks: str, letters: Sequence[str]) -> str:
    """The layout in which common parts are fixed and different parts are these variables, in turn."""
    for (start, end), letter in zip(spans(marks, DIFFERENT), letters, strict=True):
        marks = marks[:start] + letter * (end - start) + marks[end:]
    return marks.replace(COMMON, FIXED)


def acquire(rule: Rule, marks: Sequence[str], known: Iterable[Rule]) -> list[Rule]:
    """From the rule's marks in each language and the other rules of its pair. Nothing, if parts cannot be paired."""
    source, target = (spans(each, DIFFERENT) for each in marks)
    letters = VARIABLES[len(rule.variables[0]) :][: min(len(source), 2)]  # one or two different parts
    if not len(source) == len(target) == len(letters) or (order := _target_order(source, target, known)) is None:
        return []
    in_target = [letters[number] for number in order]
    form = Rule(rule.pair, (with_variables(marks[0], letters), with_variables(marks[1], in_target)))
    return [form.lettered(), *(form.part(letter) for letter in letters)]
