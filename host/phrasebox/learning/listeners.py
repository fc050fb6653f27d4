"""What the board listens for: the encoder tuned to the user's takes, and each filler's chains of states."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from phrasebox.corpus.pair import Pair
from phrasebox.learning.adaptation import adapt, evened
from phrasebox.learning.chains import Chain, chains_of, unit
from phrasebox.learning.contrast import NO_MEANING, NO_RIVALS, Contrast
from phrasebox.learning.drills import UNLABELLED, Regimen, lesson_of
from phrasebox.learning.free import Aside, Takes, Word, ways_of_saying
from phrasebox.learning.hearing import Heard
from phrasebox.learning.models import Key
from phrasebox.learning.network import Network
from phrasebox.learning.practice import practise
from phrasebox.learning.rules import Filler, Sound

_LOUD_DB = 12  # below the loudest frame of its sentence


class Plan(NamedTuple):
    """What to practise."""

    pairs: dict[int, Pair]  # by number
    columns: dict[Key, int]  # of the fillers; those with one number take each other's place
    regimen: Regimen


def _sound(chain: Chain, depths: list[np.ndarray]) -> Sound:
    means = [np.bincount(path, depths[take]) / np.bincount(path) for take, path in chain.paths.items()]
    return Sound(chain.states, np.mean(means, 0) < _LOUD_DB)


def _chains(key: Key, stretches: list[np.ndarray]) -> list[Chain]:
    return ways_of_saying(key, stretches, listening=True) if isinstance(key, Word | Aside) else chains_of(stretches)


def _practised(
    network: Network,
    chains: dict[Key, list[Chain]],
    takes: dict[Key, Takes],
    sources: list[Heard],
    plan: Plan,
) -> Network:
    """Changes the states of the chains to go with the network that it returns."""
    columns = {key: plan.columns.get(key, NO_RIVALS) for key in chains}
    every = [(key, chain) for key in sorted(chains, key=columns.__getitem__) for chain in chains[key]]
    labels = [np.full(len(each), UNLABELLED) for each in sources]
    first = 0
    for key, chain in every:
        for take, path in chain.paths.items():
            pair, span = takes[key][take]
            labels[pair][span] = first + path
        first += len(chain.states)
    words = {key: NO_MEANING if isinstance(key, Aside) else number for number, key in enumerate(chains)}
    contrast = Contrast(
        [chain.states for _, chain in every], [words[key] for key, _ in every], [columns[key] for key, _ in every]
    )
    said: dict[int, list[tuple[Word, slice]]] = defaultdict(list)
    for key in (key for key in chains if key in plan.columns):
        for pair, span in takes[key]:
            said[pair].append((Word(columns[key], words[key]), span))
    lessons = [lesson_of(pair.source.samples, sources[n], labels[n], said[n]) for n, pair in plan.pairs.items()]
    network = practise(network, lessons, contrast, plan.regimen)
    for (_, chain), states in zip(every, contrast.chains(), strict=True):
        chain.states = states
    return network


def listeners_of(
    network: Network, takes: dict[Key, Takes], sources: list[Heard], plan: Plan | None = None
) -> tuple[Network, dict[Key, Filler]]:
    """The encoder tuned to these takes, each a pair and a span of its source, and what the board listens for.

    With a plan, all of the encoder is tuned, and not only its last layer.
    """
    sounds = [np.concatenate([each.sounds, each.tune], -1) for each in sources]
    plain = evened([each.sounds[0] for each in sources])
    projection = adapt(
        ([sounds[pair][:, span] for pair, span in each], [plain[pair][span] for pair, span in each])
        for each in takes.values()
    )
    vectors = [projection(each) for each in sounds]
    steady = [unit(each[0] + each.sum(0)) for each in vectors]
    chains = {key: _chains(key, [steady[pair][span] for pair, span in each]) for key, each in takes.items()}
    network = projection.folded_into(network)
    if plan:
        network = _practised(network, chains, takes, sources, plan)
    listeners = {
        key: Filler(
            [_sound(chain, [sources[pair].depths[span] for pair, span in takes[key]]) for chain in each], takes[key]
        )
        for key, each in chains.items()
    }
    return network, listeners
