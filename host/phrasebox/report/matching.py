"""Whether some pairs are the ones that a dictionary was learnt from."""

from dataclasses import dataclass

from phrasebox.corpus.pair import Pair
from phrasebox.origins import Origins, Stretch

_LEEWAY_MS = 100  # decoders disagree a little on where a file ends


@dataclass(frozen=True)
class Match:
    shared: int
    missing: int  # were learnt from, and are gone or changed
    new: list[Pair]  # were not learnt from


def match(origins: Origins, pairs: list[Pair]) -> Match:
    def starts(stretches: tuple[Stretch, ...]) -> tuple[tuple[str, int], ...]:
        return tuple((each.fingerprint, each.start) for each in stretches)

    learnt = {starts(pair): pair for pair in origins.pairs}
    found, new = set(), []
    for pair in pairs:
        now = Stretch.of(pair.source), Stretch.of(pair.target)
        then = learnt.get(starts(now))
        if then and all(abs(one.end - other.end) <= _LEEWAY_MS for one, other in zip(now, then, strict=True)):
            found.add(then)
        else:
            new.append(pair)
    return Match(len(found), len(learnt) - len(found), new)
