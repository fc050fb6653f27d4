"""A free family to a pattern: a slot for each column and each aside, and the routes between them."""

import numpy as np

from phrasebox.corpus.pair import Recording
from phrasebox.learning import cutting
from phrasebox.learning.adaptation import evened
from phrasebox.learning.chains import average, fit
from phrasebox.learning.free import Aside, FreeFamily, Takes, Word, fillers_in, takes_in
from phrasebox.learning.hearing import Heard
from phrasebox.learning.models import Key
from phrasebox.learning.routing import routes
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


def free_pattern(
    family: FreeFamily,
    listeners: dict[Key, Filler],
    targets: list[Recording],
    heard: list[Heard],
) -> Pattern:
    """`heard` is of the targets."""
    vectors = evened([each.sounds[0] for each in heard])
    ways = routes(family)
    takes = takes_in({pair: family.targets[pair] for pair in family.sources})
    pieces = {word: _clearest(each, targets, heard, vectors) for word, each in takes.items()}
    # An empty slot holds its first filler, which is None.
    held: dict[int | Aside, list[Word | Aside | None]] = {}
    for says in dict.fromkeys(way.says for way in ways):
        words = sorted(word for word in takes if isinstance(word, Word) and word.column == says)
        optional = sum(len(takes[word]) for word in words) < len(family.sources)
        held[says] = [says] if isinstance(says, Aside) else [None, *words] if optional else [*words]
        for word in words:
            listeners[word].target_takes = takes[word]
    places = {says: place for place, says in enumerate(held)}
    pattern = Pattern(
        [FillerClass([listeners[word] if word else Filler([]) for word in words]) for words in held.values()],
        [],
        routes=[Link(start, end, places[says]) for start, end, says in ways],
    )
    for column in sorted({word.column for word in takes}):
        if column in places:
            pattern.sayings.append(Saying(places[column], [pieces[word] if word else None for word in held[column]]))
        elif column in family.fixed:
            usual = max((word for word in takes if word.column == column), key=lambda word: len(takes[word]))
            pattern.sayings.append(Saying(None, [pieces[usual]]))
    for pair in (pair for pair in family.sources if all(word.column in places for word in family.fillers(pair))):
        digits = [0] * len(places)
        for word in fillers_in(family.sources[pair]):
            digits[places[word.column]] = held[word.column].index(word)
        pattern.wholes.setdefault(tuple(digits), cutting.whole(targets[pair], heard[pair]))
    return pattern
