"""What the board listens for: the encoder tuned to the user's takes, and each filler's chains of states."""

import numpy as np

from phrasebox.learning.adaptation import adapt, evened
from phrasebox.learning.chains import Chain, chains_of, state_sums, unit
from phrasebox.learning.hearing import Heard
from phrasebox.learning.models import Key
from phrasebox.learning.network import Network
from phrasebox.learning.rules import Filler, Sound

_LOUD_DB = 12  # below the loudest frame of its sentence


def _sound(chain: Chain, depths: list[np.ndarray]) -> Sound:
    means = [state_sums(depths[take], path) / np.bincount(path) for take, path in chain.paths.items()]
    return Sound(chain.states, np.mean(means, 0) < _LOUD_DB)


def listeners_of(
    network: Network, takes: dict[Key, list[tuple[int, slice]]], sources: list[Heard]
) -> tuple[Network, dict[Key, Filler]]:
    """The encoder tuned to these takes, each a pair and a span of its source, and what the board listens for."""
    sounds = [np.concatenate([each.sounds, each.tune], -1) for each in sources]
    plain = evened([each.sounds[0] for each in sources])
    projection = adapt(
        ([sounds[pair][:, span] for pair, span in each], [plain[pair][span] for pair, span in each])
        for each in takes.values()
    )
    vectors = [projection(each) for each in sounds]
    steady = [unit(each[0] + each.sum(0)) for each in vectors]
    chains = {key: chains_of([steady[pair][span] for pair, span in each]) for key, each in takes.items()}
    listeners = {
        key: Filler(
            [_sound(chain, [sources[pair].depths[span] for pair, span in takes[key]]) for chain in each], takes[key]
        )
        for key, each in chains.items()
    }
    return projection.folded_into(network), listeners
