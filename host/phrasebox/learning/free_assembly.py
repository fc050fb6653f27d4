"""A free family to patterns: a slot for each column and each aside, and the routes between them."""

from collections import Counter

import numpy as np

from phrasebox.corpus.pair import Recording
from phrasebox.learning import cutting
from phrasebox.learning.adaptation import evened
from phrasebox.learning.chains import average, fit
from phrasebox.learning.free import Aside, FreeFamily, Takes, Word, fillers_in, takes_in
from phrasebox.learning.hearing import Heard
from phrasebox.learning.models import Key
from phrasebox.learning.routing import kept_apart, routes
from phrasebox.learning.rules import Filler, FillerClass, Link, Pattern, Piece, Saying


def source_takes(family: FreeFamily) -> dict[Word | Aside, Takes]:
    """Of all that its routes can say."""
    said = {route.says for route in routes(family)}
    takes = takes_in(family.sources).items()
    return {word: each for word, each in takes if (word.column if isinstance(word, Word) else word) in said}


def _clearest(takes: Takes, targets: list[Recording], heard: list[Heard], vectors: list[np.ndarray]) -> Piece:
    """The take that is like the average in every frame and in length, and so has the least of its neighbours."""
    stretches = [vectors[pair][span] for pair, span in takes]
    chain, usual = average(stretches), np.median([len(each) for each in stretches])

    def merit(take: int) -> float:
        fits = fit(stretches[take], chain.states)
        return float(fits.mean() + fits.min() - abs(np.log(len(fits) / usual)))

    pair, span = takes[max(chain.paths, key=merit)]
    return cutting.part(targets[pair], heard[pair], span)


class _Assembler:
    def __init__(
        self, family: FreeFamily, listeners: dict[Key, Filler], targets: list[Recording], heard: list[Heard]
    ) -> None:
        self._family, self._listeners, self._targets, self._heard = family, listeners, targets, heard
        self._vectors = evened([each.sounds[0] for each in heard])
        self._routes = routes(family)
        self._takes = takes_in({pair: family.targets[pair] for pair in family.sources})
        self._bound = family.governors | family.governed
        self._unbound = {word: each for word, each in self._takes.items() if word.column not in self._bound}
        self._unbound_pieces = self._pieces(self._unbound)
        self._classes: dict[tuple[Word | Aside | None, ...], FillerClass] = {}
        for word, takes in self._takes.items():
            if word in listeners:
                listeners[word].target_takes = takes

    def _pieces(self, takes: dict[Word | Aside, Takes]) -> dict[Word | Aside, Piece]:
        return {word: _clearest(each, self._targets, self._heard, self._vectors) for word, each in takes.items()}

    def _class(self, words: list[Word | Aside | None]) -> FillerClass:
        fillers = [self._listeners[word] if word else Filler([]) for word in words]
        return self._classes.setdefault(tuple(words), FillerClass(fillers))

    def pattern(self, gender: tuple[int, ...]) -> Pattern | None:
        """Where forms vary, it has only those that were heard with this gender."""
        family, bound = self._family, self._bound
        pairs = [pair for pair in family.sources if family.genders[pair] == gender]
        own = takes_in({pair: family.targets[pair] for pair in pairs})
        own = {word: each for word, each in own.items() if word.column in bound}
        takes, pieces = self._unbound | own, self._unbound_pieces | self._pieces(own)
        uses = Counter(word.column for pair in pairs for word in family.fillers(pair))
        required = {column for column in family.governors if uses[column] == len(pairs)}
        ways = kept_apart(self._routes, gender, required, bound - uses.keys())
        # An empty slot holds its first filler, which is None.
        held: dict[int | Aside, list[Word | Aside | None]] = {}
        for says in dict.fromkeys(way.says for way in ways):
            words = sorted(word for word in takes if isinstance(word, Word) and word.column == says)
            optional = sum(len(each) for word, each in self._takes.items() if word.column == says) < len(family.sources)
            held[says] = [says] if isinstance(says, Aside) else [None, *words] if optional else [*words]
        places = {says: place for place, says in enumerate(held)}
        links = [Link(start, end, places[says]) for start, end, says in ways]
        pattern = Pattern([self._class(words) for words in held.values()], [], routes=links)
        for column in sorted({word.column for word in takes}):
            if column in places:
                pattern.sayings.append(Saying(places[column], [pieces[x] if x else None for x in held[column]]))
            elif column in family.fixed:
                usual = max((word for word in takes if word.column == column), key=lambda word: len(takes[word]))
                pattern.sayings.append(Saying(None, [pieces[usual]]))
        for pair in (pair for pair in pairs if all(word.column in places for word in family.fillers(pair))):
            digits = [0] * len(places)
            for word in fillers_in(family.sources[pair]):
                digits[places[word.column]] = held[word.column].index(word)
            pattern.wholes.setdefault(tuple(digits), cutting.whole(self._targets[pair], self._heard[pair]))
        return pattern if ways else None


def free_patterns(
    family: FreeFamily, listeners: dict[Key, Filler], targets: list[Recording], heard: list[Heard]
) -> list[Pattern]:
    """One for each gender. `heard` is of the targets."""
    assembler = _Assembler(family, listeners, targets, heard)
    return list(filter(None, map(assembler.pattern, sorted(set(family.genders.values())))))
