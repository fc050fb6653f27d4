"""Twins for builds of MicroPython that have ulab. Unlike the others, they allocate."""

import struct

from ulab import numpy as np

from phrasecore.kernels.layers import SUM_ZERO


def matmul(weights: memoryview, vector: memoryview, sums: bytearray, shape: int) -> None:
    """`dot` sums in floats, of 32 bits on a board. No sum reaches 2**24, so each is exact until SUM_ZERO is added."""
    rows, columns = shape >> 16, shape & 0xFFFF
    matrix = np.frombuffer(weights, dtype=np.int8, count=rows * columns).reshape((rows, columns))
    products = np.dot(matrix, np.frombuffer(vector, dtype=np.int16, count=columns))
    for row, product in enumerate(products):
        struct.pack_into("<I", sums, 4 * row, SUM_ZERO + int(product))


TWINS = {"transpose": None, "matmul": matmul, "match": matmul}
