"""Fewer states for a phrasebook that would not otherwise fit in a board's RAM."""

import math

import numpy as np

from phrasebox.learning.chains import unit
from phrasebox.learning.rules import Sound

MOST_SHARE = 0.4
_LEAST_STATES = 8  # a short word has none to spare


def coarsened(sound: Sound, share: float) -> Sound:
    """Without that share of its states. The neighbours that lose least by it are merged, one pair at a time."""
    merges = min(math.ceil(share * len(sound.states)), len(sound.states) - _LEAST_STATES)
    if merges <= 0:
        return sound
    sums, loud = sound.states, sound.loud
    for _ in range(merges):
        lengths = np.linalg.norm(sums, axis=1)
        merged = sums[:-1] + sums[1:]
        at = int(np.argmin(lengths[:-1] + lengths[1:] - np.linalg.norm(merged, axis=1)))
        sums = np.r_[sums[:at], merged[at : at + 1], sums[at + 2 :]]
        loud = np.r_[loud[:at], loud[at] | loud[at + 1], loud[at + 2 :]]
    return Sound(unit(sums), loud)
