"""The rules that go into a dictionary: few enough to fit, and one reading for each pair.

The board refuses speech that two rules explain equally well, so near copies of a rule would only silence it.
"""

from dataclasses import dataclass

from phrasebox.corpus.pair import Recording
from phrasebox.learning.family import SIDES
from phrasebox.pairwise.acquisition import with_variables
from phrasebox.pairwise.comparison import Comparisons, RuleType
from phrasebox.pairwise.matching import LEAST_AGREEMENT, agreement
from phrasebox.pairwise.parts import COMMON, DIFFERENT
from phrasebox.pairwise.rule import FIXED, VARIABLES, Rule, shape
from phrasebox.pairwise.rulebook import Rulebook
from phrasecore.kernels.search import MOST_SLOTS

MOST_VARIABLES = 2  # any filler may fill any of them, and the board counts sentences in 30 bits
MOST_FORMS = (MOST_SLOTS - 1) // (2 * MOST_VARIABLES + 1)  # the whole phrases take one slot

_AS_MARKS = str.maketrans({FIXED: COMMON} | dict.fromkeys(VARIABLES, DIFFERENT))


@dataclass
class Selection:
    """Each list holds the takes of one rule, and its first is the one to be played."""

    forms: list[list[Rule]]
    fillers: list[list[Rule]]
    phrases: list[list[Rule]]


def _heard_in(comparisons: Comparisons, rule: Rule, pair: int) -> bool:
    return all(
        agreement(rule.layouts[language], comparisons.partners(language, rule.pair, pair)) >= LEAST_AGREEMENT
        for language in SIDES
    )


def _reading(comparisons: Comparisons, form: Rule, pair: int) -> Rule | None:
    """The form as this pair says it, if the pair matches it in both languages and has speech for each variable."""
    if not _heard_in(comparisons, form, pair):
        return None
    layouts = []
    for language, layout in enumerate(form.layouts):
        marks = comparisons.marks(language, comparisons.whole(pair), form)
        if shape(marks) != shape(layout).translate(_AS_MARKS):
            return None
        layouts.append(with_variables(marks, form.variables[language]))
    return Rule(pair, tuple(layouts))


def _worth(takes: list[Rule]) -> float:
    """Frequency and length together. Length counts for more, or a lone "please" would claim every request."""
    others = ["".join(take.layouts) for take in takes[1:]]
    return sum((steps.count(FIXED) / len(steps)) ** 3 for steps in others)


def _forms(rulebook: Rulebook, pairs: list[int]) -> list[list[Rule]]:
    candidates = [
        [form, *filter(None, (_reading(rulebook.comparisons, form, pair) for pair in pairs if pair != form.pair))]
        for form in rulebook
        if form.is_sentence and 0 < len(form.variables[0]) <= MOST_VARIABLES
    ]
    chosen: list[list[Rule]] = []
    while len(chosen) < MOST_FORMS and (candidates := [takes for takes in candidates if len(takes) > 1]):
        chosen.append(max(candidates, key=_worth))
        read = {take.pair for take in chosen[-1]}
        candidates = [[t for t in takes if t.pair not in read] for takes in candidates if takes[0].pair not in read]
    return chosen


def _grouped(comparisons: Comparisons, rules: list[Rule]) -> list[list[Rule]]:
    """Rules that are alike in both languages are takes of one."""

    def alike(rule: Rule, other: Rule) -> bool:
        outcome = comparisons.compare(rule, other) if rule.pair != other.pair else None
        if outcome is None or outcome.kind is not RuleType.ALIKE:
            return False
        # Repair may have swallowed the one syllable that tells two words apart.
        return _heard_in(comparisons, rule, other.pair) or _heard_in(comparisons, other, rule.pair)

    groups: list[list[Rule]] = []
    for rule in rules:
        votes = [sum(alike(rule, take) for take in group) for group in groups]
        if any(votes):
            groups[votes.index(max(votes))].append(rule)
        else:
            groups.append([rule])
    return groups


def select(rulebook: Rulebook) -> Selection:
    """Every pair is either a take of one form, whose different parts become fillers, or a whole phrase."""
    wholes = [rule for rule in rulebook if rule.is_whole_phrase]
    forms = _forms(rulebook, [whole.pair for whole in wholes])
    readings = [take for takes in forms for take in takes]
    read = {take.pair for take in readings}
    parts = [take.part(letter) for take in readings for letter in take.variables[0]]
    # Phrases are joined only if they share a recording, since "check in" and "check out" may pass for alike.
    phrases: dict[Recording, list[Rule]] = {}
    for whole in wholes:
        if whole.pair not in read:
            phrases.setdefault(rulebook.comparisons.pairs[whole.pair].target, []).append(whole)
    return Selection(forms, _grouped(rulebook.comparisons, parts), list(phrases.values()))
