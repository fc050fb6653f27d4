"""The tables that `phrasecore.features` reads. A dictionary carries its own copy."""

from functools import cache

import numpy as np

from phrasecore.features import BANDS, POINTS, RATE, WINDOW

LOWEST_HZ, HIGHEST_HZ = 80, 7600


def _mel(hertz: np.ndarray | float) -> np.ndarray:
    return np.log1p(np.asarray(hertz) / 700)


@cache
def frontend_tables() -> bytes:
    bins = np.arange(POINTS)
    window = np.sin(np.pi * (np.arange(WINDOW) + 0.5) / WINDOW) ** 2 * 16383
    angles = -np.pi * bins / POINTS
    twiddles = np.c_[np.cos(angles), np.sin(angles)] * 32767
    reversal = [int(f"{index:08b}"[::-1], 2) for index in bins]
    place = np.interp(_mel(bins * RATE / 2 / POINTS), _mel(np.array([LOWEST_HZ, HIGHEST_HZ])), [0, BANDS + 1])
    falling = np.minimum(place.astype(int), BANDS)
    slopes = np.c_[falling, (place - falling) * 16]
    logs = 8 * np.log2(np.maximum(np.arange(64), 1))
    tables = [(window, "<i2"), (twiddles, "<i2"), (reversal, "u1"), (slopes, "u1"), (logs, "u1")]
    return b"".join(np.rint(table).astype(kind).tobytes() for table, kind in tables)
