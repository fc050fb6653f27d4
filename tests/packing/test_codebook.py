import numpy as np
import pytest

from handmade import DIMENSIONS, unit
from phrasebox.packing.codebook import quantise_states
from phrasecore.kernels.layers import UNIT
from phrasecore.kernels.search import CODES, STAGES


def rebuilt(states):
    codebook, codes = quantise_states(states)
    assert codebook.shape == (STAGES * CODES, DIMENSIONS)
    assert codes.max() < CODES  # the top bit is for flags
    return codebook.astype(int)[codes + CODES * np.arange(STAGES)].sum(1) / UNIT


def sounds(count):
    """Variations on 40 sounds, as in a language."""
    random = np.random.default_rng(count)
    centres = random.normal(size=(40, DIMENSIONS))
    return unit(centres[random.integers(40, size=count)] + random.normal(0, 0.5, (count, DIMENSIONS)))


@pytest.mark.parametrize("count", [1, 2, CODES])
def test_few_states_lose_only_rounding(count):
    states = sounds(count)
    assert np.abs(rebuilt(states) - states).max() <= 1 / UNIT


@pytest.mark.parametrize(("count", "least_cosine"), [(400, 0.98), (4000, 0.95)])
def test_many_states_keep_their_direction_and_length(count, least_cosine):
    states = sounds(count)
    copies = rebuilt(states)
    assert (unit(copies) * states).sum(1).mean() > least_cosine
    assert np.abs(np.linalg.norm(copies, axis=1) - 1).mean() < 0.03
    assert np.mean((copies @ states.T).argmax(1) == np.arange(count)) > 0.98


def test_equal_states_get_equal_codes_on_every_run():
    states = np.tile(sounds(300), (2, 1))
    codes = quantise_states(states)[1]
    assert np.array_equal(codes[:300], codes[300:])
    assert np.array_equal(quantise_states(states)[1], codes)
