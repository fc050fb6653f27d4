"""One pattern that most of many pairs follow: its target is cut into words, which then teach the source."""

import itertools
from collections.abc import Callable

import numpy as np

from phrasebox.learning.family import SOURCE, TARGET, Speech
from phrasebox.learning.free import FreeFamily, stretches_in
from phrasebox.learning.hearing import Heard
from phrasebox.learning.lexicon import rows_of
from phrasebox.learning.models import sharpened
from phrasebox.learning.recurrence import profiles
from phrasebox.learning.rereading import families_of, reread
from phrasebox.learning.routing import routes
from phrasebox.learning.sorting import sort_fillers
from phrasebox.learning.spotting import Spotter, first_spots
from phrasebox.parallel import spread

_LEAST_PHRASES = 60
ROUNDS = 4
_LEAST_SEEDS, _LEAST_FOLLOWING, _NEARLY_ALL = 0.4, 0.75, 0.95  # of the pairs
_LEAST_GIVEN_BACK = 0.6
_MISMATCH = 5.0  # how much better other fillers fit, where a frame scores 1


def _has_a_spine(family: FreeFamily, least: float) -> bool:
    """Most pairs follow it, and have a slot in common. Several patterns side by side would have none."""
    uses = np.bincount([word.column for pair in family.targets for word in family.fillers(pair)], minlength=1)
    return bool(uses.max() >= least and np.count_nonzero(uses) > 1)


def _respot(family: FreeFamily, sources: list[np.ndarray], *, checking: bool) -> float:
    """Aligns each source again. If checking, drops those that say something else; returns the share given back."""
    spotter, ways = Spotter(family, sources), routes(family)

    def spot(pair: int) -> tuple[list, bool]:
        score, row = spotter.spot(pair, family.fillers(pair))
        if not checking or (heard := spotter.hear(pair, ways)) == family.fillers(pair):
            return row, True
        return [] if heard and spotter.spot(pair, heard)[0] > score + _MISMATCH else row, False

    rows, given_back = zip(*spread(spot, list(family.targets)), strict=True)
    family.sources = {pair: row for pair, row in zip(family.targets, rows, strict=True) if row}
    return float(np.mean(given_back))


def _first_family(vectors: list[np.ndarray], heard: list[Heard], shortlist: list[int]) -> FreeFamily | None:
    """Of the targets alone. The plainest row of columns that explains nearly all, or else that explains most."""
    rows = rows_of([vectors[pair] for pair in shortlist], [heard[pair] for pair in shortlist])
    tried = []
    for family in families_of(rows, shortlist) if rows else ():
        for _ in range(2):
            if _has_a_spine(family, _LEAST_SEEDS * len(shortlist)):
                reread(family, sharpened(stretches_in(family.targets), vectors, heard))
        tried.append(family)
        if len(family.targets) >= _NEARLY_ALL * len(vectors):
            break
    return max(tried, key=lambda family: len(family.targets), default=None)


def free_family(
    speech: Speech, heard: list[list[Heard]], shortlist: list[int], tick: Callable[[], None]
) -> FreeFamily | None:
    """Only the shortlist is compared all with all."""
    least = _LEAST_FOLLOWING * len(speech[TARGET])
    family = _first_family(speech[TARGET], heard[TARGET], shortlist) if len(shortlist) >= _LEAST_PHRASES else None
    if not family or not _has_a_spine(family, least):
        return None
    first_spots(family, profiles([speech[SOURCE][pair] for pair in shortlist]), shortlist, speech[SOURCE])
    numbers = itertools.count()
    for round in range(ROUNDS):
        tick()
        if len(family.sources) < _LEAST_SEEDS * len(shortlist):
            return None
        sides = zip((family.sources, family.targets), speech, heard, strict=True)
        speech = [sharpened(stretches_in(rows), vectors, its_heard) for rows, vectors, its_heard in sides]
        if round:
            sort_fillers(family, speech, numbers)
            reread(family, speech[TARGET])
        if not _has_a_spine(family, least):
            return None
        given_back = _respot(family, speech[SOURCE], checking=round % 2 == 1)
    return family if given_back >= _LEAST_GIVEN_BACK else None
