"""A first guess at which takes are one filler, within a family and across families."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from phrasebox.learning.family import SIDES, UNKNOWN, Family
from phrasebox.learning.recurrence import STEP, Profiles

_SAME = 0.55  # lenient: refinement parts two fillers more easily than it finds that two classes are one
_LONGER = 0.3  # the log of how much longer one take may be


def _middle(rows: np.ndarray, span: slice) -> np.ndarray:
    """How well a stretch recurs in each recording, without its ends, which take the colour of their neighbours."""
    margin = (span.stop - span.start) // 5
    first = min((span.start + margin) // STEP, len(rows) - 1)
    return rows[first : max((span.stop - margin) // STEP, first + 1)].mean(0)


def link(families: list[Family], sides: list[Profiles], numbers: Iterator[int]) -> None:
    """Numbers the UNKNOWN fillers as a filler that they sound like, or afresh."""
    takes = [(each, slot, pair) for each in families for pair in each.parses for slot in each.slots]
    pairs = np.array([pair for _, _, pair in takes])
    alike = np.zeros((len(takes), len(takes)), np.float32)
    for side in SIDES:
        spans = [each.span(side, pair, each.step(side, slot)) for each, slot, pair in takes]
        recurs = np.array([_middle(sides[side].of(pair), span)[pairs] for pair, span in zip(pairs, spans, strict=True)])
        lengths = np.log([span.stop - span.start + 4 for span in spans])
        alike += np.minimum(recurs, recurs.T) / 4 + (recurs + recurs.T) / 8
        alike -= np.maximum(np.abs(lengths[:, None] - lengths) - _LONGER, 0) / 2
    alike[pairs[:, None] == pairs] = 0
    clusters = fcluster(linkage(squareform(1 - alike.clip(max=1), checks=False), "average"), 1 - _SAME, "distance")
    for cluster in np.unique(clusters):
        members = [
            (each.parses[pair].fillers, slot)
            for each, slot, pair in (takes[n] for n in np.flatnonzero(clusters == cluster))
        ]
        known = Counter(fillers[slot] for fillers, slot in members if fillers[slot] != UNKNOWN)
        number = known.most_common(1)[0][0] if known else next(numbers)
        for fillers, slot in members:
            if fillers[slot] == UNKNOWN:
                fillers[slot] = number
