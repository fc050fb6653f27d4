"""Twins in viper for boards with no assembler, such as the ESP32-S3."""

import micropython
from micropython import const

_SUM_ZERO = const(1 << 24)  # viper folds only its own module's constants


@micropython.viper
def matmul(weights: ptr8, vector: ptr16, sums: ptr32, shape: int):
    """As `layers.matmul`. Viper pays for every index and loop, so each pass down the rows serves eight columns.

    Flipping a weight's top bit adds 128 to it, which the starting sum takes back.
    """
    rows = shape >> 16
    columns = shape & 0xFFFF
    start = _SUM_ZERO
    for column in range(columns):
        start -= ((vector[column] ^ 0x8000) - 0x8000) << 7
    for row in range(rows):
        sums[row] = start
    first_row = int(weights)
    first_sum = int(sums)
    column = 0
    while column < columns:
        a = (vector[column] ^ 0x8000) - 0x8000
        b = (vector[column + 1] ^ 0x8000) - 0x8000
        c = (vector[column + 2] ^ 0x8000) - 0x8000
        d = (vector[column + 3] ^ 0x8000) - 0x8000
        weights = ptr8(first_row + column)
        sums = ptr32(first_sum)
        end = first_sum + 4 * rows
        if column + 4 == columns:
            while int(sums) != end:
                sums[0] = (
                    (weights[0] ^ 128) * a
                    + (weights[1] ^ 128) * b
                    + (weights[2] ^ 128) * c
                    + (weights[3] ^ 128) * d
                    + sums[0]
                )
                weights = ptr8(int(weights) + columns)
                sums = ptr32(int(sums) + 4)
            break
        e = (vector[column + 4] ^ 0x8000) - 0x8000
        f = (vector[column + 5] ^ 0x8000) - 0x8000
        g = (vector[column + 6] ^ 0x8000) - 0x8000
        h = (vector[column + 7] ^ 0x8000) - 0x8000
        while int(sums) != end:
            sums[0] = (
                (weights[0] ^ 128) * a
                + (weights[1] ^ 128) * b
                + (weights[2] ^ 128) * c
                + (weights[3] ^ 128) * d
                + (weights[4] ^ 128) * e
                + (weights[5] ^ 128) * f
                + (weights[6] ^ 128) * g
                + (weights[7] ^ 128) * h
                + sums[0]
            )
            weights = ptr8(int(weights) + columns)
            sums = ptr32(int(sums) + 4)
        column += 8


TWINS = {"matmul": matmul}
