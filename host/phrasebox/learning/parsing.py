"""One pair against one pattern: both languages choose each slot's filler together."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phrasebox.learning.alignment import align, best_through, worst_run
from phrasebox.learning.chains import first_states, fit
from phrasebox.learning.family import SIDES, UNKNOWN, Family, Parse, Speech
from phrasebox.learning.models import Key, Models

_ANYTHING = 0.58  # what a frame of an unknown filler scores, where a frame that fits scores about 1
_POOR = 0.6
MOST_MISFIT = 2.5
_MOST_TRIED = 5  # families
_FAMILIARITY = 0.5  # the bonus for each doubling of a filler's takes


@dataclass
class Reading:
    parse: Parse
    misfits: np.ndarray  # sides x steps: the worst run of frames that fit poorly
    likeness: np.ndarray  # sides x steps: the mean over its frames


class Parser:
    def __init__(self, families: list[Family], speech: Speech) -> None:
        self.speech = speech
        self.models = [Models(families, side, speech[side]) for side in SIDES]

    def _steps(self, family: Family, side: int, pair: int, choices: list[list[int]]) -> dict[int, list[Key]]:
        steps: dict[int, list[Key]] = {}
        for step in range(2 * len(family.slots) + 1):
            if step % 2:
                steps[step] = list(choices[family.orders[side][step // 2]])
            elif self.models[side].takes((family, step), pair):
                steps[step] = [(family, step)]
        return steps

    def _likeness(self, side: int, pair: int, keys: list[Key]) -> tuple[np.ndarray, np.ndarray]:
        frames = self.speech[side][pair]
        blank = np.zeros((4, frames.shape[1]), np.float32)
        chains = [blank if key == UNKNOWN else self.models[side].states(key, pair) for key in keys]
        lengths = np.array([len(chain) for chain in chains])
        likeness = frames @ np.concatenate(chains).T
        likeness[:, np.repeat([key == UNKNOWN for key in keys], lengths)] = _ANYTHING
        return likeness, lengths

    def likeliest(self, families: list[Family], pair: int, sides: Sequence[int] = SIDES) -> list[Family]:
        """The few whose fixed words' sounds are most nearly all there. Parsing every pair by all takes too long."""

        def presence(family: Family, side: int) -> float:
            steps = range(0, 2 * len(family.slots) + 1, 2)
            keys = [(family, step) for step in steps if self.models[side].takes((family, step))]
            bests = [(self.models[side].states(key) @ self.speech[side][pair].T).max(1) for key in keys]
            return float(np.concatenate(bests).mean()) if bests else 0

        return heapq.nlargest(_MOST_TRIED, families, lambda family: sum(presence(family, side) for side in sides))

    def knows(self, filler: int, pair: int) -> bool:
        return all(models.takes(filler, pair) for models in self.models)

    def repeated(self, filler: int) -> bool:
        return all(models.takes(filler) > 1 for models in self.models)

    def unvouched(self, parse: Parse, pair: int) -> int:
        """How many of its fillers no other pair has."""
        return sum(not self.knows(filler, pair) for filler in parse.fillers)

    def misfit(self, side: int, one: np.ndarray, other: np.ndarray) -> float:
        """The worst run of frames in either stretch that the other lacks."""
        scaled = self.models[side].scaled
        return max(worst_run(_POOR - fit(a, scaled(first_states(b), 1))) for a, b in ((one, other), (other, one)))

    def choose(self, family: Family, pair: int, known: list[list[int]], sides: Sequence[int] = SIDES) -> list[int]:
        """The best filler for each slot among those `known` from other pairs, or UNKNOWN."""
        choices = [[UNKNOWN, *(n for n in each if self.knows(n, pair))] for each in known]
        scores = [_FAMILIARITY * np.log2([max(self.models[0].takes(n, pair), 1) for n in each]) for each in choices]
        for side in sides:
            steps = self._steps(family, side, pair, choices)
            likeness, lengths = self._likeness(side, pair, [key for keys in steps.values() for key in keys])
            sizes = [len(keys) for keys in steps.values()]
            through = best_through(likeness, lengths, np.repeat(np.arange(len(steps)), sizes))
            for step, part in zip(steps, np.split(through, np.cumsum(sizes)), strict=False):
                if step % 2:
                    scores[family.orders[side][step // 2]] += part
        return [each[int(np.argmax(score))] for each, score in zip(choices, scores, strict=True)]

    def read(self, family: Family, pair: int, fillers: list[int], sides: Sequence[int] = SIDES) -> Reading | None:
        """The cuts and the fit with these fillers, or None if the pair is too short for them."""
        count = 2 * len(family.slots) + 1
        models = [[filler if self.knows(filler, pair) else UNKNOWN] for filler in fillers]
        reading = Reading(Parse(fillers, []), np.zeros((len(SIDES), count)), np.ones((len(SIDES), count)))
        for side in sides:
            steps = self._steps(family, side, pair, models)
            likeness, lengths = self._likeness(side, pair, [keys[0] for keys in steps.values()])
            if len(likeness) < lengths.sum():
                return None
            path = align(likeness)
            cuts = np.searchsorted(np.repeat(list(steps), lengths)[path], np.arange(count + 1))
            fits = likeness[np.arange(len(path)), path]
            for step in steps:
                reading.misfits[side, step] = worst_run(_POOR - fits[cuts[step] : cuts[step + 1]])
                reading.likeness[side, step] = fits[cuts[step] : cuts[step + 1]].mean()
            reading.parse.cuts.append(cuts)
        return reading
