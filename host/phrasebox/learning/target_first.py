"""One pattern that most of many pairs follow: its target is cut into words, which then teach the source."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
from scipy import stats

from phrasebox.learning.chains import fit
from phrasebox.learning.family import SOURCE, TARGET, Speech
from phrasebox.learning.free import FreeFamily, Said, stretches_in
from phrasebox.learning.hearing import Heard
from phrasebox.learning.lexicon import rows_of
from phrasebox.learning.models import sharpened
from phrasebox.learning.recurrence import profiles
from phrasebox.learning.rereading import families_of, reread, target_chains
from phrasebox.learning.routing import routes
from phrasebox.learning.sorting import sort_fillers
from phrasebox.learning.spotting import Spotter, first_spots
from phrasebox.learning.tokens import EDGE
from phrasebox.parallel import spread

_LEAST_PHRASES = 60
_LEAST_FRAMES = 36  # of a usual source; any cut of a single word seems to fit some of its pairs
ROUNDS = 4
_STARTS = 3
_SAMPLED = 250  # pairs
_LEAST_SEEDS, _LEAST_FOLLOWING, _NEARLY_ALL = 0.4, 0.75, 0.95  # of the pairs
_LEAST_GIVEN_BACK = 0.6
_MOST_BITS = 1.4
_HARDLY, _MISMATCH = 1.5, 5.0  # how much better some fillers fit than others, where a frame scores 1


def _has_a_spine(family: FreeFamily, least: float) -> bool:
    """Most pairs follow it, and have a slot in common. Several patterns side by side would have none."""
    uses = np.bincount([word.column for pair in family.targets for word in family.fillers(pair)], minlength=1)
    return bool(uses.max() >= least and np.count_nonzero(uses) > 1)


def _is_several(family: FreeFamily) -> bool:
    """Whether one column's term says so much about the others that it is rather the fixed words of several patterns."""
    rows = [{word.column: word.term for word in family.fillers(pair)} for pair in family.targets]
    columns = [[row.get(column, EDGE) for row in rows] for column in set().union(*rows)]
    random = np.random.default_rng(0)

    def bits(ones: list[int], others: Iterable[int]) -> float:
        return float(stats.entropy(list(Counter(zip(ones, others, strict=True)).values()), base=2))

    told = (
        sum(bits(one, random.permutation(other)) - bits(one, other) for other in columns if other is not one)
        for one in columns
    )
    return max(told) > _MOST_BITS


def _respot(family: FreeFamily, speech: Speech, *, checking: bool) -> float:
    """Aligns each source again. If checking, drops those that say something else; returns the share given back."""
    spotter = Spotter(family, speech[SOURCE])
    ways, chains = (routes(family), target_chains(family, speech[TARGET])) if checking else ([], {})

    def fit_of(pair: int, row: list[Said]) -> float:
        return sum(fit(speech[TARGET][pair][span], chains[word]).sum() for word, span in row if word in chains)

    def spot(pair: int) -> tuple[list[Said], list[Said], bool]:
        """Its source's row, its target's, and whether the source alone gives them."""
        target, fillers = family.targets[pair], family.fillers(pair)
        score, source = spotter.spot(pair, fillers)
        if not checking or not (heard := spotter.hear(pair, ways)) or heard == fillers:
            return source, target, not checking or bool(heard)
        its_score, its_source = spotter.spot(pair, heard)
        # The target may hardly tell two fillers apart that the source does.
        if [word.column for word in heard] == [word.column for word in fillers] and {*heard, *fillers} <= chains.keys():
            others = {word.column: word for word in heard}
            its_target = [Said(others.get(word.column, word), span) for word, span in target]
            loss = fit_of(pair, target) - fit_of(pair, its_target)
            if loss < min(its_score - score, _HARDLY):
                return its_source, its_target, False
        return [] if its_score > score + _MISMATCH else source, target, False

    sources, targets, given_back = zip(*spread(spot, list(family.targets)), strict=True)
    family.targets = dict(zip(family.targets, targets, strict=True))
    family.sources = {pair: row for pair, row in zip(family.targets, sources, strict=True) if row}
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


def _is_one(family: FreeFamily | None, pairs: int) -> bool:
    return family is not None and _has_a_spine(family, _LEAST_SEEDS * pairs) and not _is_several(family)


def _shows_in_a_sample(vectors: list[np.ndarray], heard: list[Heard], shortlist: list[int]) -> bool:
    """Most large phrasebooks have no such pattern, and a few of their pairs tell that much sooner."""
    sample = [shortlist[at] for at in np.linspace(0, len(shortlist) - 1, _SAMPLED, dtype=int)]
    family = _first_family([vectors[n] for n in sample], [heard[n] for n in sample], list(range(_SAMPLED)))
    return _is_one(family, _SAMPLED)


def _best_start(vectors: list[np.ndarray], heard: list[Heard], shortlist: list[int]) -> FreeFamily | None:
    """The cuts depend on which targets come first, and a word cut in two makes a column too many.

    Fewer terms are no merit: two fillers that share one are a wrong translation.
    """

    def columns(family: FreeFamily) -> int:
        return len({word.column for pair in family.targets for word in family.fillers(pair)})

    turns = (np.roll(shortlist, turn * len(shortlist) // _STARTS).tolist() for turn in range(_STARTS))
    tries = (_first_family(vectors, heard, each) for each in turns)
    first = next(tries)
    if not first or not _is_one(first, len(shortlist)):
        return None
    others = (each for each in tries if each and len(each.targets) >= _NEARLY_ALL * len(first.targets))
    return min((first, *others), key=columns)


def free_family(
    speech: Speech, heard: list[list[Heard]], firsts: list[int], shortlist: list[int], tick: Callable[[], None]
) -> FreeFamily | None:
    """Only the shortlist is compared all with all. Further takes of a target join last, as they add nothing to it."""
    phrases = len(set(firsts))
    least = _LEAST_FOLLOWING * phrases
    if len(shortlist) < _LEAST_PHRASES or np.median([*map(len, speech[SOURCE])]) < _LEAST_FRAMES:
        return None
    if len(shortlist) > 2 * _SAMPLED and not _shows_in_a_sample(speech[TARGET], heard[TARGET], shortlist):
        return None
    family = _best_start(speech[TARGET][:phrases], heard[TARGET][:phrases], shortlist)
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
            reread(family, speech[TARGET][:phrases])
        if not _has_a_spine(family, least):
            return None
        if round == ROUNDS - 1:
            family.targets |= {
                take: family.targets[first] for take, first in enumerate(firsts) if first in family.targets
            }
        given_back = _respot(family, speech, checking=round % 2 == 1)
    return family if given_back >= _LEAST_GIVEN_BACK else None
