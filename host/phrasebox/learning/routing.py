"""The orders in which a freely worded source may say its slots, and which it may leave out."""

import itertools
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from phrasebox.learning.free import CLOSING, NO_COLUMN, Aside, FreeFamily, fillers_in

_CHANCE = 0.04  # what happens less often than this is put down to faults of alignment
_LEAST_SEEN = 2


class Route(NamedTuple):
    """A column's filler, or an aside, between two nodes. The first node is `()` and the last None."""

    start: Hashable
    end: Hashable
    says: int | Aside


class _Node(NamedTuple):
    next: frozenset[tuple[int, frozenset[int]]]  # each column that may come at once, and those that may then follow
    may_end: bool
    owed: frozenset[int]  # the columns that must come
    had: frozenset[int]  # those that have come, if a later one needs them


def happens(count: float, chances: float) -> bool:
    return count >= max(_LEAST_SEEN, _CHANCE * chances)


def _orders(family: FreeFamily) -> list[list[int]]:
    return [[word.column for word in fillers_in(row)] for row in family.sources.values()]


def precedences(family: FreeFamily) -> Counter[tuple[int, int]]:
    """For each two columns, how many sources say the one before the other."""
    return Counter(two for order in _orders(family) for two in itertools.combinations(order, 2))


def usual_order(family: FreeFamily) -> list[int]:
    """The columns that the sources say, as most of them do."""
    before, columns = precedences(family), dict.fromkeys(itertools.chain(*_orders(family)))
    return sorted(columns, key=lambda a: sum(before[b, a] > before[a, b] for b in columns))


class _Habits:
    """What the pairs show of each two columns. What they do not show is not allowed."""

    def __init__(self, family: FreeFamily) -> None:
        orders, before = _orders(family), precedences(family)
        uses = Counter(itertools.chain(*orders))
        touching = Counter(two for order in orders for two in itertools.pairwise([NO_COLUMN, *order, NO_COLUMN]))
        places = [NO_COLUMN, *uses]
        self.columns = usual_order(family)
        self.after = {a: {b for b in uses if happens(before[a, b], before[a, b] + before[b, a])} for a in uses}
        self.next = {a: frozenset(b for b in places if happens(touching[a, b], 0)) for a in places}
        # "Some" may belong to one column in "some sugar", and to its twin as soon as milk is asked for too.
        threes = Counter(
            (a, b, c) for x in orders for at, (a, b) in enumerate(itertools.pairwise(x)) for c in x[at + 2 :]
        )
        self.onward = {
            (a, b): {c for c in uses if happens(threes[a, b, c], touching[a, b])}
            for a, b in touching
            if a != NO_COLUMN and not family.twins.isdisjoint((a, b))
        }
        self.needs = {
            a: {b for b in uses if b != a and not happens(uses[a] - before[a, b] - before[b, a], uses[a])} for a in uses
        }
        self.required = frozenset(a for a in uses if not happens(len(orders) - uses[a], len(orders)))
        chances = Counter(family.aside(column, opens=not at) for order in orders for at, column in enumerate(order))
        chances[CLOSING] = len(orders)
        said = Counter(word for row in family.sources.values() for word, _ in row)
        self.asides = {each for each in chances if happens(said[each], chances[each])}
        self.needed = {each for each in self.asides if not happens(chances[each] - said[each], chances[each])}

    def node(self, column: int, later: frozenset[int], owed: frozenset[int], had: frozenset[int]) -> _Node:
        """Just after this column."""
        steps = ((b, later & self.after[b] & self.onward.get((column, b), later)) for b in self.next[column] & later)
        wanted = set[int]().union(*(self.needs[each] for each in later))
        return _Node(frozenset(steps), not owed and NO_COLUMN in self.next[column], owed, had & wanted)

    def beyond(self, node: _Node, column: int) -> _Node | None:
        later = dict(node.next).get(column)
        owed = (node.owed | self.needs[column] - node.had) - {column}
        return self.node(column, later, owed, node.had | {column}) if later is not None and owed <= later else None


def _connected(ways: list[Route]) -> list[Route]:
    starts, ends = {None, *(way.start for way in ways)}, {(), *(way.end for way in ways)}
    kept = [way for way in ways if way.start in ends and way.end in starts]
    return ways if kept == ways else _connected(kept)


def kept_apart(ways: list[Route], name: Hashable, required: set[int], banned: set[int]) -> list[Route]:
    """Those that pass all the required columns and no banned one, on nodes that no other name's routes have."""

    def node(place: Hashable, had: frozenset[int]) -> Hashable:
        return place if place in ((), None) else (name, place, had)

    hads = [frozenset(each) for size in range(len(required) + 1) for each in itertools.combinations(required, size)]
    kept = []
    for way, had in itertools.product(ways, hads):
        has = had | (required & {way.says})
        if way.says not in banned and (way.start != () or not had) and (way.end is not None or has == required):
            kept.append(Route(node(way.start, had), node(way.end, has), way.says))
    return _connected(kept)


def routes(family: FreeFamily) -> list[Route]:
    """In the order of a usual sentence."""
    habits = _Habits(family)
    nodes = [habits.node(NO_COLUMN, frozenset(habits.columns), habits.required, frozenset())]
    ways: dict[Route, float] = {}
    for number, node in enumerate(nodes):  # which grows
        here: Hashable = node if number else ()
        if number and node.may_end and CLOSING in habits.asides:
            ways[Route(here, None, CLOSING)] = len(habits.columns)
        for place, column in enumerate(habits.columns):
            if not (reached := habits.beyond(node, column)):
                continue
            if reached not in nodes:
                nodes.append(reached)
            aside = family.aside(column, opens=not number)
            starts = [] if aside in habits.needed else [here]
            if aside in habits.asides:
                starts.append((here, aside))
                ways[Route(here, starts[-1], aside)] = place - 0.5 if number else -1
            ends = [reached, None] if reached.may_end and CLOSING not in habits.needed else [reached]
            ways |= {Route(start, end, column): place for start in starts for end in ends}
    return _connected(sorted(ways, key=ways.__getitem__))
