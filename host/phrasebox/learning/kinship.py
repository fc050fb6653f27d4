"""Whether the takes that made a chain fall into two kinds."""

from collections.abc import Iterator

import numpy as np

from phrasebox.learning.chains import Chain

_CANDIDATES = 3


def kinship(chain: Chain, takes: int) -> np.ndarray:
    """Takes x takes: how far each two depart from the average in the same way."""
    # A take too short for the chain has no share in it, and so stands out.
    rows = np.array([chain.shares.get(number, 0 * chain.states).ravel() for number in range(takes)])
    rows -= rows.mean(0)
    return rows @ rows.T


def halvings(kinship: np.ndarray) -> Iterator[np.ndarray]:
    """The likeliest ways to part the takes, each as whether a take is in the first half."""
    sizes = np.arange(1, len(kinship))
    for direction in np.linalg.eigh(kinship)[1].T[::-1][: min(_CANDIDATES, len(sizes))]:
        ranked = np.sort(direction)
        first = direction <= ranked[np.argmax(np.cumsum(ranked)[:-1] ** 2 / (sizes * sizes[::-1]))]
        if not first.all():
            yield first
