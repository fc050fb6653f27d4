"""Real voices and noises to practise against. An encoder that meets only made-up noise takes real noise for speech."""

from functools import cache
from pathlib import Path

import numpy as np
from scipy import signal

from phrasebox.corpus.audio import read_audio
from phrasebox.learning.degrade import Random, machinery, resped
from phrasecore.features import RATE

_SHIPPED = Path(__file__).parents[1] / "backgrounds"
_SPEEDS = (80, 100, 125)
_LONGEST = 400  # seconds
_MACHINES, _MACHINE_SECONDS = 40, 4
_SHARES = 0.45, 0.4, 0.15  # of voices, recorded noises and made-up machines
_AT_ONCE = (3, 9), (1, 3), (1, 3)
_TILT = 0.7


@cache
def _recorded(name: str) -> np.ndarray:
    samples = read_audio(_SHIPPED / f"{name}.opus", _LONGEST)
    return np.concatenate([resped(samples, speed).clip(-32767, 32767).astype(np.int16) for speed in _SPEEDS])


@cache
def _machines() -> np.ndarray:
    random = np.random.default_rng(0)
    machines = (machinery(_MACHINE_SECONDS * RATE, random) for _ in range(_MACHINES))
    return np.concatenate([each / each.std() for each in machines])


def background(length: int, random: Random) -> np.ndarray:
    """Babble, or one or two noises, with a random tilt."""
    reels = _recorded("voices"), _recorded("noises"), _machines()  # all at once, so that forked workers have them
    kind = random.choice(len(reels), p=_SHARES)
    starts = random.integers(len(reels[kind]) - length, size=random.integers(*_AT_ONCE[kind]))
    mixed = np.sum([reels[kind][start : start + length] for start in starts], 0, np.float32)
    return signal.lfilter([1.0], [1.0, random.uniform(-_TILT, _TILT)], mixed.astype(float)).astype(np.float32)
