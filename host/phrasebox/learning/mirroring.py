"""A free family for the other direction, which hears its columns and says its source in the usual order."""

from collections import Counter

from phrasebox.learning.free import NO_COLUMN, Aside, FreeFamily, Said, Word, with_asides
from phrasebox.learning.routing import usual_order

_OPENING = 0  # its column


def mirrored(family: FreeFamily) -> FreeFamily:
    """An aside before a filler is said with it. The opening and the closing are said if most pairs have them."""
    columns = {column: place for place, column in enumerate(usual_order(family), _OPENING + 1)}
    closing = len(columns) + 1
    uses = Counter(word for row in family.sources.values() for word, _ in row)
    mirror = FreeFamily({}, {_OPENING, closing}, {columns[column] for column in family.twins if column in columns})
    for pair, row in family.sources.items():
        mirror.targets[pair] = []
        start = None
        for word, span in row:
            start = span.start if start is None else start
            if isinstance(word, Aside) and word.column != NO_COLUMN:
                continue
            if isinstance(word, Word):
                mirror.targets[pair].append(Said(Word(columns[word.column], word.term), slice(start, span.stop)))
            elif uses[word] > len(family.sources) / 2:
                mirror.targets[pair].append(Said(Word(_OPENING if word.opens else closing, 0), span))
            start = None
        spots = [
            Said(Word(columns[word.column], word.term), span)
            for word, span in family.targets[pair]
            if isinstance(word, Word) and word.column in columns
        ]
        mirror.sources[pair] = with_asides(mirror, spots, family.targets[pair][-1].span.stop)
    mirror.targets |= {pair: [] for pair in family.mismatched}
    return mirror
