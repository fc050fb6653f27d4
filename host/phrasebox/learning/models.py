"""What each filler and each pattern's fixed words sound like in one language, as far as other pairs can tell."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from phrasebox.learning.adaptation import adapt
from phrasebox.learning.chains import average, unit
from phrasebox.learning.family import UNKNOWN, Family
from phrasebox.learning.hearing import Heard

_SHRINKAGE = 0.15

Key = Hashable  # a filler's number, or a family and one of its steps of fixed words


def steps_of(family: Family, side: int) -> dict[int, dict[int, Key]]:
    """For each pair, what is said in each step. Steps without fixed words are left out."""
    fixed: dict[int, Key] = {
        n: (family, n) for n in range(0, 2 * len(family.slots) + 1, 2) if family.has_words(side, n)
    }
    return {
        pair: fixed | {family.step(side, slot): parse.fillers[slot] for slot in family.slots}
        for pair, parse in family.parses.items()
    }


def spans(families: list[Family], side: int) -> Iterator[tuple[Key, int, slice]]:
    """Each stretch that is said on one side, with its pair."""
    for family in families:
        for pair, keys in steps_of(family, side).items():
            for step, key in keys.items():
                span = family.span(side, pair, step)
                if key != UNKNOWN and span.stop > span.start:
                    yield key, pair, span


def sharpened(
    said: Iterable[tuple[Key, int, slice]], vectors: list[np.ndarray], heard: list[Heard]
) -> list[np.ndarray]:
    """One side's speech along the directions that best tell these parts apart, whatever their neighbours."""
    groups: dict = defaultdict(lambda: ([], []))
    for key, pair, span in said:
        groups[key][0].append(heard[pair].sounds[:1, span])
        groups[key][1].append(vectors[pair][span])
    projection = adapt(groups.values(), _SHRINKAGE)
    return [projection(each.sounds[0]) for each in heard]


@dataclass
class _Model:
    total: np.ndarray
    shares: dict[int, list[np.ndarray]]  # of the total, by pair
    count: int


class Models:
    """States are scaled so that another take scores about 1 in each frame, however few takes made them."""

    def __init__(self, families: list[Family], side: int, recordings: list[np.ndarray]) -> None:
        said: dict[Key, list[tuple[int, np.ndarray]]] = defaultdict(list)
        for key, pair, span in spans(families, side):
            said[key].append((pair, recordings[pair][span]))
        self._models = {key: self._model(takes) for key, takes in said.items()}
        self.agreement = self._typical_agreement()
        self._whole = {key: self.scaled(model.total, model.count) for key, model in self._models.items()}

    @staticmethod
    def _model(takes: list[tuple[int, np.ndarray]]) -> _Model:
        chain = average([frames for _, frames in takes])
        shares = defaultdict(list)
        for number, share in chain.shares.items():
            shares[takes[number][0]].append(share)
        return _Model(np.sum(list(chain.shares.values()), 0), dict(shares), len(chain.shares))

    def _typical_agreement(self) -> float:
        """The mean product of two takes of one filler."""
        products = [
            (np.square(model.total).sum(1).mean() - model.count) / (model.count * (model.count - 1))
            for key, model in self._models.items()
            if isinstance(key, int) and model.count > 1
        ]
        return float(np.clip(np.median(products or [0.7]), 0.5, 0.95))

    def scaled(self, total: np.ndarray, count: int) -> np.ndarray:
        agreement = self.agreement
        return unit(total) * np.float32(np.sqrt(agreement + (1 - agreement) / count) / agreement)

    def takes(self, key: Key, without: int = UNKNOWN) -> int:
        model = self._models.get(key)
        return model.count - len(model.shares.get(without, ())) if model else 0

    def states(self, key: Key, without: int = UNKNOWN) -> np.ndarray:
        """Leaves out a pair's own take, which would only confirm itself. There must be another."""
        model = self._models[key]
        if without not in model.shares:
            return self._whole[key]
        return self.scaled(model.total - sum(model.shares[without]), self.takes(key, without))
