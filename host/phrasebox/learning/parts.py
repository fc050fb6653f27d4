"""Parts: sets of pairs in which one stretch recurs on the source side and another on the target side.

The profiles are explained greedily. Each part that is taken is subtracted from them, so that a word can show
beneath the pattern that it always appears in, and two neighbours together are not mistaken for a third part.
"""

import heapq
from dataclasses import dataclass

import numba
import numpy as np

from phrasebox.learning.recurrence import Profiles
from phrasebox.parallel import spread

_ROUNDS = 6
_SETTLING = 3
_MOST_ASKED = 20
_MOST_SEEDS = 800
_LEAST_STRENGTH = 4.0
_SPREADS = np.float32(0.02), np.float32(0.125)  # a few large families would make all else look small


@dataclass(frozen=True)
class Part:
    members: np.ndarray  # the pairs that hold it
    cores: np.ndarray  # sides x members: the moment at which it is plainest
    strength: float


@numba.njit(cache=True, nogil=True, fastmath=True)
def _contrasts(scores: np.ndarray, members: np.ndarray) -> np.ndarray:
    """For each moment of one member, how much more it recurs in the others than at large. Rows sum to zero."""
    others = len(members) - 1
    contrasts = np.zeros(len(scores), np.float32)
    for moment in range(len(scores)):
        for member in members:
            contrasts[moment] += scores[moment, member]
    return contrasts / np.float32(others * (1 - others / (scores.shape[1] - 1)))


@numba.njit(cache=True, nogil=True, fastmath=True)
def _listen(scores: np.ndarray, starts: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each member's core and the evidence around it, and how well the cores recur in every recording."""
    cores, evidence = np.zeros(len(members), np.int64), np.zeros(len(members))
    recurrence = np.zeros(scores.shape[1], np.float32)
    chance = 0.4 + 1.6 / np.sqrt(len(members) - 1)
    for at, member in enumerate(members):
        own = scores[starts[member] : starts[member + 1]]
        contrasts = _contrasts(own, members)
        cores[at] = contrasts.argmax()
        recurrence += own[cores[at]]
        run = 0.0
        for contrast in contrasts:
            run = max(run + contrast - chance, 0.0)
            evidence[at] = max(evidence[at], run)
    recurrence /= len(members)
    recurrence[members] *= len(members) / (len(members) - 1)
    return cores, evidence, recurrence


def _standardised(profiles: Profiles) -> Profiles:
    scores = profiles.scores - profiles.scores.mean(0)
    own = np.arange(len(scores)), np.repeat(np.arange(scores.shape[1]), np.diff(profiles.starts))
    scores[own] = 0
    scores -= scores.sum(1, keepdims=True) / (scores.shape[1] - 1)
    scores[own] = 0
    return Profiles(scores / np.clip(scores.std(), *_SPREADS), profiles.starts)


def _above_the_gap(values: np.ndarray, least: int) -> np.ndarray:
    """The top values that stand best as a group: they are high, and the next is much lower."""
    order = np.argsort(-values, kind="stable")
    ranked = values[order]
    sizes = np.arange(1, len(values) * 3 // 4 + 1)
    merit = np.cumsum(ranked)[: len(sizes)] / np.sqrt(sizes) * (ranked[sizes - 1] - ranked[sizes] + 0.02)
    merit[: least - 1] = -np.inf
    return np.sort(order[: merit.argmax() + 1])


def _settle(sides: list[Profiles], members: np.ndarray) -> np.ndarray:
    """Ask the members where else they recur, in both languages, until the answer stays the same."""
    for _ in range(_SETTLING):
        asked = members[:: -(-len(members) // _MOST_ASKED)]
        recurrences = np.array([_listen(side.scores, side.starts, asked)[2] for side in sides])
        levels = np.maximum(recurrences[:, members].mean(1), 0.1)
        # A side on which the members stand out more has more say, and either can veto.
        votes = np.average(np.minimum(recurrences / levels[:, None], 1), 0, levels**2)
        before, members = members, _above_the_gap(votes, 2)
        if np.array_equal(before, members):
            break
    return members


def _part(sides: list[Profiles], members: np.ndarray) -> Part:
    cores, evidence, _ = zip(*(_listen(side.scores, side.starts, members) for side in sides), strict=True)
    return Part(members, np.array(cores), float(np.min(evidence, 0).sum()))


def _seeds(side: Profiles, random: np.random.Generator) -> list[np.ndarray]:
    owners = np.repeat(np.arange(len(side.starts) - 1), np.diff(side.starts))
    salience = np.power(np.maximum(side.scores, 0), 3).sum(1)
    peaks = np.flatnonzero((salience >= np.roll(salience, 1)) & (salience > np.roll(salience, -1)))
    chosen = random.permutation(peaks)[:_MOST_SEEDS]
    return [np.union1d(_above_the_gap(side.scores[moment], 1), owners[moment]) for moment in chosen]


def _subtract(side: Profiles, members: np.ndarray) -> None:
    count = side.scores.shape[1]
    shape = np.full(count, -(len(members) - 1) / (count - 1), np.float32)
    shape[members] += 1
    for member in members:
        own = side.of(member)
        own -= _contrasts(own, members)[:, None] * shape
        own[:, member] = 0


def find_parts(source: Profiles, target: Profiles) -> list[Part]:
    random = np.random.default_rng(0)
    sides = [_standardised(source), _standardised(target)]
    parts: list[Part] = []
    for round in range(_ROUNDS):
        seeds = {seed.tobytes(): seed for side in sides for seed in _seeds(side, random) if len(seed) > 1}
        settled = {each.tobytes(): each for each in spread(lambda seed: _settle(sides, seed), list(seeds.values()))}
        queue = [(-_part(sides, members).strength, key) for key, members in settled.items()]
        heapq.heapify(queue)
        # Weak parts wait for a later round, when stronger ones that were hidden have had their turn.
        least = max(-queue[0][0] / 4, _LEAST_STRENGTH) if round < _ROUNDS - 2 else _LEAST_STRENGTH
        while queue and -queue[0][0] >= least:
            _, key = heapq.heappop(queue)
            part = _part(sides, settled[key])
            if part.strength < least or (queue and part.strength < -queue[0][0]):
                heapq.heappush(queue, (-part.strength, key))
                continue
            parts.append(part)
            for side in sides:
                _subtract(side, part.members)
    return parts
