"""States as sums of four codewords, so that the board scores a small codebook and a cell is four look-ups."""

import numpy as np

from phrasecore.kernels.layers import UNIT
from phrasecore.kernels.search import CODES, STAGES

ROUNDS = 6
_LENGTH_WEIGHT = 4  # a state that is too long or short is favoured or slighted in every frame


def _nearest(vectors: np.ndarray, codewords: np.ndarray) -> np.ndarray:
    return (vectors @ codewords.T - np.square(codewords).sum(1) / 2).argmax(1)


def _means(vectors: np.ndarray, codes: np.ndarray, before: np.ndarray) -> np.ndarray:
    sums = np.stack([np.bincount(codes, column, CODES) for column in vectors.T], 1)
    counts = np.bincount(codes, minlength=CODES)[:, None]
    return np.where(counts > 0, sums / np.maximum(counts, 1), before).astype(np.float32)


def quantise_states(states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors to an int8 codebook, and each state's codes."""
    random = np.random.default_rng(0)
    wanted = states.astype(np.float32) * UNIT
    residue = wanted.copy()
    stages, codes = [], []
    for _ in range(STAGES):
        codewords = residue[np.resize(random.permutation(len(residue)), CODES)]
        for _ in range(ROUNDS):
            codewords = _means(residue, _nearest(residue, codewords), codewords)
        stages.append(codewords)
        codes.append(_nearest(residue, codewords))
        residue -= codewords[codes[-1]]
    # The first stage stays as it is, since on its own it is the decoder's measure of any speech at all.
    for stage in [*range(1, STAGES)] * ROUNDS:
        residue += stages[stage][codes[stage]]
        stages[stage] = _means(residue, codes[stage], stages[stage])
        codes[stage] = _nearest(residue, stages[stage])
        residue -= stages[stage][codes[stage]]
    stretch = UNIT / np.linalg.norm(wanted - residue, axis=1).mean()
    stages = [np.clip(np.rint(codewords * stretch), -127, 127) for codewords in stages]
    for stage in range(1, STAGES):
        rest = sum(stages[other][codes[other]] for other in range(STAGES) if other != stage)
        squares = np.square(rest).sum(1)[:, None] + 2 * rest @ stages[stage].T + np.square(stages[stage]).sum(1)
        lengths = np.sqrt(np.maximum(squares, 1)) / UNIT
        cosines = ((wanted * rest).sum(1)[:, None] + wanted @ stages[stage].T) / lengths / UNIT**2
        codes[stage] = (cosines - _LENGTH_WEIGHT * np.square(lengths - 1)).argmax(1)
    return np.concatenate(stages).astype(np.int8), np.transpose(codes).astype(np.uint8)
