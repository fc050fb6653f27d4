"""Inductive learning: each new pair against each earlier one, then each new rule against the rules, in turn."""

import operator
from collections import defaultdict, deque
from collections.abc import Iterator

from phrasebox.learning.family import SIDES
from phrasebox.pairwise.acquisition import acquire
from phrasebox.pairwise.comparison import Comparisons, RuleType
from phrasebox.pairwise.parts import FRAGMENT, NOWHERE
from phrasebox.pairwise.rule import Rule, shape

DESIGNED_SIZE = 2000  # rules besides the whole phrases
_CONFIRMED = 2  # pairs that a rule must be acquired against before others are learnt from it


def _same_cuts(rule: Rule, other: Rule) -> bool:
    return all(
        shape(layout) == shape(its) and sum(map(operator.ne, layout, its, strict=True)) <= FRAGMENT
        for layout, its in zip(rule.layouts, other.layouts, strict=True)
    )


class Rulebook:
    """The paper's translation dictionary."""

    def __init__(self, comparisons: Comparisons, size: int = DESIGNED_SIZE) -> None:
        self.comparisons = comparisons
        self.registered = 0  # by comparing pairs, however often the same one, which is how the paper's table counts
        self.pruned = 0
        self._size = size
        self._witnesses: dict[Rule, set[int]] = {}  # the pairs that each was acquired against; oldest rule first
        self._of_pair: list[list[Rule]] = []  # the whole phrase first
        self._related: dict[int, set[int]] = defaultdict(set)  # pairs with a common part in both languages
        self._waiting: deque[Rule] = deque()
        self._taught: dict[tuple[str, ...], list[Rule]] = defaultdict(list)  # have had their turn, by their variables

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._witnesses)

    def __len__(self) -> int:
        return len(self._witnesses)

    def frequency(self, rule: Rule) -> int:
        return len(self._witnesses[rule])

    def learn_next_pair(self) -> None:
        pair = len(self._of_pair)
        whole = self.comparisons.whole(pair)
        self._of_pair.append([whole])
        self._witnesses[whole] = set()
        for other in range(pair):
            self.registered += self._learn_from(whole, self._of_pair[other][0])
            if all(max(self.comparisons.partners(language, pair, other)) != NOWHERE for language in SIDES):
                self._related[pair].add(other)
                self._related[other].add(pair)
        self._learn_in_turn()
        self._prune()

    def _learn_from(self, first: Rule, second: Rule) -> int:
        """Registers what the two give, and says how many rules that is."""
        outcome = self.comparisons.compare(first, second)
        if outcome is None:
            return 0
        if outcome.kind is RuleType.UNLIKE:
            return 2  # each is one different part, and is here already
        count = 0
        for rule, other, marks in zip((first, second), (second, first), zip(*outcome.marks, strict=True), strict=True):
            for each in [rule] if outcome.kind is RuleType.ALIKE else acquire(rule, marks, self._of_pair[rule.pair]):
                self._register(each, other.pair)
                count += 1
        return count

    def _register(self, rule: Rule, witness: int) -> None:
        if rule not in self._witnesses:
            rule = next((known for known in self._of_pair[rule.pair] if _same_cuts(rule, known)), rule)
        if rule not in self._witnesses:
            self._of_pair[rule.pair].append(rule)
            self._witnesses[rule] = set()
        if witness not in self._witnesses[rule]:
            self._witnesses[rule].add(witness)
            # Learning from every stray cut, or from forms of mere parts, breeds near copies without end.
            if self.frequency(rule) == _CONFIRMED and rule.is_sentence == any(rule.variables):
                self._waiting.append(rule)

    def _learn_in_turn(self) -> None:
        while self._waiting:
            rule = self._waiting.popleft()
            for other in self._taught[rule.variables]:
                if other.pair in self._related[rule.pair]:
                    self._learn_from(rule, other)
            self._taught[rule.variables].append(rule)

    def _prune(self) -> None:
        """The rules acquired least often go, and of those the oldest, which have had the most chances."""
        excess = len(self) - len(self._of_pair) - self._size
        if excess > 0:
            for rule in sorted((rule for rule in self if not rule.is_whole_phrase), key=self.frequency)[:excess]:
                del self._witnesses[rule]
                self._of_pair[rule.pair].remove(rule)
            for taught in self._taught.values():
                taught[:] = [rule for rule in taught if rule in self._witnesses]
            self.pruned += excess
