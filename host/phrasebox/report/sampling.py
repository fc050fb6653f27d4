"""Which new combinations to listen to: as many different fillers, in as many different places, as the count allows."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Callable, Iterator

from phrasebox.sentences import Sentence

MOST_COMBINATIONS = 2000
_LOOK_AHEAD = 200


def _candidates(pattern: int, choices: list[list[int]]) -> list[Sentence]:
    dice = random.Random(pattern)
    if math.prod(map(len, choices)) <= 2 * MOST_COMBINATIONS:
        every = list(itertools.product(*choices))
        dice.shuffle(every)
    else:
        every = list(dict.fromkeys(tuple(map(dice.choice, choices)) for _ in range(2 * MOST_COMBINATIONS)))
    return [Sentence(pattern, fillers) for fillers in every]


def _varied(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    uses: Counter[tuple[int, int]] = Counter()
    waiting: list[Sentence] = []
    while waiting := [*waiting, *itertools.islice(sentences, _LOOK_AHEAD - len(waiting))]:
        freshest = min(waiting, key=lambda sentence: sum(uses[each] for each in enumerate(sentence.fillers)))
        waiting.remove(freshest)
        uses.update(enumerate(freshest.fillers))
        yield freshest


def sample(patterns: dict[int, list[list[int]]], is_new: Callable[[Sentence], bool], count: int) -> list[Sentence]:
    """The patterns take turns. Each is given by its number, with the fillers that each slot can hold."""
    streams = [_varied(filter(is_new, _candidates(*each))) for each in patterns.items()]
    turns = itertools.chain.from_iterable(itertools.zip_longest(*streams))
    return sorted(itertools.islice(filter(None, turns), count))
