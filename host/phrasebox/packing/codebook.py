"""States as sums of three codewords, so that the board scores a small codebook and a cell is three look-ups."""

import numpy as np

from phrasecore.kernels.layers import UNIT
from phrasecore.kernels.search import CODES

STAGES = 3
ROUNDS = 8


def _nearest(vectors: np.ndarray, codewords: np.ndarray) -> np.ndarray:
    return (vectors @ codewords.T - np.square(codewords).sum(1) / 2).argmax(1)


def _means(vectors: np.ndarray, codes: np.ndarray, before: np.ndarray) -> np.ndarray:
    sums = np.stack([np.bincount(codes, column, CODES) for column in vectors.T], 1)
    counts = np.bincount(codes, minlength=CODES)[:, None]
    return np.where(counts > 0, sums / np.maximum(counts, 1), before).astype(np.float32)


def quantise_states(states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors to an int8 codebook, and for each state its three codes and its gain in 128ths."""
    random = np.random.default_rng(0)
    residue = states.astype(np.float32) * UNIT
    stages, codes = [], []
    for _ in range(STAGES):
        codewords = residue[np.resize(random.permutation(len(residue)), CODES)]
        for _ in range(ROUNDS):
            codewords = _means(residue, _nearest(residue, codewords), codewords)
        stages.append(np.clip(np.rint(codewords), -127, 127))
        codes.append(_nearest(residue, stages[-1]))
        residue = residue - stages[-1][codes[-1]]
    # The first stage stays as it is, since on its own it is the decoder's measure of any speech at all.
    for stage in [1, 2] * ROUNDS:
        residue += stages[stage][codes[stage]]
        stages[stage] = np.clip(np.rint(_means(residue, codes[stage], stages[stage])), -127, 127)
        codes[stage] = _nearest(residue, stages[stage])
        residue -= stages[stage][codes[stage]]
    lengths = np.linalg.norm(states * UNIT - residue, axis=1)
    gains = np.clip(np.rint(128 * UNIT / np.maximum(lengths, 1)), 0, 255)
    return np.concatenate(stages).astype(np.int8), np.c_[np.transpose(codes), gains].astype(np.uint8)
