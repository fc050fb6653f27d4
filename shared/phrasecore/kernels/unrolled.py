"""Twins in viper, for boards with no assembler, such as the ESP32-S3."""

import micropython
from micropython import const

from phrasecore.kernels import layers

_SUM_ZERO = const(1 << 24)  # viper folds only its own module's constants
_GROUP = const(16)
_group = bytearray(4 * _GROUP)


def matmul(weights: memoryview, vector: memoryview, sums: bytearray, shape: int) -> None:
    """As `layers.matmul`."""
    if shape & 0xFFFF < _GROUP:
        layers.matmul(weights, vector, sums, shape)
    else:
        _matmul(weights, _group, vector, sums, shape)


@micropython.viper
def _matmul(weights: ptr8, group: ptr32, vector: ptr16, sums: ptr32, shape: int):
    """Viper pays dearly for a loop or a variable index, so each pass down the rows serves a group of columns.

    Only the first two arguments get registers.
    """
    columns = shape & 0xFFFF
    first_row = int(weights)
    first_sum = int(sums)
    end = first_sum + 4 * (shape >> 16)
    # Flipping a weight's top bit adds 128 to it, which the starting sum takes back.
    start = _SUM_ZERO
    for column in range(columns):
        start -= ((vector[column] ^ 0x8000) - 0x8000) << 7
    for row in range(shape >> 16):
        sums[row] = start
    for done in range(0, columns, _GROUP):
        # The last group steps back to fit, and counts nothing for the columns that are done.
        first = done if done + _GROUP <= columns else columns - _GROUP
        for column in range(first, first + _GROUP):
            group[column - first] = (vector[column] ^ 0x8000) - 0x8000 if column >= done else 0
        weights = ptr8(first_row + first)
        sums = ptr32(first_sum)
        while int(sums) != end:
            sums[0] = (
                (weights[0] ^ 128) * group[0]
                + (weights[1] ^ 128) * group[1]
                + (weights[2] ^ 128) * group[2]
                + (weights[3] ^ 128) * group[3]
                + (weights[4] ^ 128) * group[4]
                + (weights[5] ^ 128) * group[5]
                + (weights[6] ^ 128) * group[6]
                + (weights[7] ^ 128) * group[7]
                + (weights[8] ^ 128) * group[8]
                + (weights[9] ^ 128) * group[9]
                + (weights[10] ^ 128) * group[10]
                + (weights[11] ^ 128) * group[11]
                + (weights[12] ^ 128) * group[12]
                + (weights[13] ^ 128) * group[13]
                + (weights[14] ^ 128) * group[14]
                + (weights[15] ^ 128) * group[15]
                + sums[0]
            )
            weights = ptr8(int(weights) + columns)
            sums = ptr32(int(sums) + 4)


TWINS = {"matmul": matmul}
