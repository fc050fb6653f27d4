"""Times sets of kernels against each other, at a board's REPL. `device.race` sends this and calls it."""

import gc
import sys
from array import array
from time import ticks_diff, ticks_us  # type: ignore[attr-defined, unused-ignore]

# As main.py does, so that a set which allocates pays for its collections.
gc.threshold(16 * 1024)  # type: ignore[attr-defined, unused-ignore]
sys.path.insert(0, "phrasebox")

from phrasecore.kernels import Kernels  # noqa: E402

_ROUNDS = 8
_ROWS, _COLUMNS = 64, 128
_SHAPE = _ROWS << 16 | _COLUMNS
_weights = bytearray(_ROWS * _COLUMNS)
for _at in range(len(_weights)):
    _weights[_at] = _at * _at % 251
# As the encoder's layers see them: one dense, one rectified.
_vectors = [array("h", [max(_at * 37 % 511 - 255, least) for _at in range(_COLUMNS)]) for least in (-255, 0)]


def run(twins: "str | None") -> "tuple[int, list[int]]":
    """Returns the microseconds that the matrix products took, and their sums."""
    kernels, weights = Kernels(twins), memoryview(bytearray(_weights))
    kernels.arrange(weights, _SHAPE)
    sums = [array("I", range(_ROWS)) for _ in _vectors]
    gc.collect()
    began = ticks_us()
    for _ in range(_ROUNDS):
        for place, vector in enumerate(_vectors):
            kernels.matmul(weights, vector, sums[place], _SHAPE)
    return ticks_diff(ticks_us(), began), list(sums[0] + sums[1])
