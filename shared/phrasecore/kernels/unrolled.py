"""Twins in viper, for 32-bit boards with no assembler, such as the ESP32-S3.

`phrasebox.tuning.unrolling` writes out each `unrolled` loop and each list of `variables`. Viper keeps only a
function's first two arguments in registers, so those are the busiest values, even if the caller has none to give.
"""

# ruff: noqa: F821
# mypy: ignore-errors

import micropython
from micropython import const

_SUM_ZERO = const(1 << 24)  # viper folds only its own module's constants
_POINTS = const(256)
_SHORTEST_LAG = const(6)
_LONGEST_LAG = const(48)
_HALF = const(32)  # of the samples that a lag compares
_RUN = const(40)  # neighbouring columns that one pass down the rows serves
_GATHERED = const(16)  # the same for scattered columns, which cost a tenth more each


def matmul(weights, vector, sums, shape):
    """As `layers.matmul`."""
    _matmul(weights, 0, vector, sums, shape)


@micropython.viper
def _matmul(weights: ptr8, total: int, vector: ptr16, sums: ptr32, shape: int):
    columns = shape & 0xFFFF
    first_row = int(weights)
    first_sum = int(sums)
    end = first_sum + 4 * (shape >> 16)
    values = variables(_RUN)
    places = variables(_GATHERED)
    # Flipping a weight's top bit adds 128 to it, which the starting sum takes back.
    total = _SUM_ZERO
    used = 0
    weights = ptr8(vector)
    past = int(vector) + 2 * columns
    while int(weights) != past:  # borrows the register
        for k in unrolled(4):
            if value := ptr16(weights)[k]:
                total -= value << 16 >> 9
                used += 1
        weights = ptr8(int(weights) + 8)
    while int(sums) != end:
        sums[0] = total
        sums = ptr32(int(sums) + 4)
    column = 0
    while column < columns:
        sums = ptr32(first_sum)
        if column + _RUN <= columns and 4 * used > 3 * columns:
            run = ptr16(int(vector) + 2 * column)
            for k in unrolled(_RUN):
                values[k] = run[k] << 16 >> 16
            weights = ptr8(first_row + column)
            column += _RUN
            while int(sums) != end:
                total = sums[0]
                for k in unrolled(_RUN):
                    total = (weights[k] ^ 128) * values[k] + total  # a move shorter than +=
                sums[0] = total
                weights = ptr8(int(weights) + columns)
                sums = ptr32(int(sums) + 4)
        else:
            # Rectified layers give many zeros, so only the vector's other entries are visited.
            for k in unrolled(_GATHERED):
                total = 0
                while not total and column != columns:
                    total = vector[column]
                    column += 1
                values[k] = total << 16 >> 16
                places[k] = ptr8(column - 1)  # as the base, since viper indexes best by a register
            weights = ptr8(first_row)
            while int(sums) != end:
                total = sums[0]
                for k in unrolled(_GATHERED):
                    total = (places[k][int(weights)] ^ 128) * values[k] + total
                sums[0] = total
                weights = ptr8(int(weights) + columns)
                sums = ptr32(int(sums) + 4)


def fft_q15(points, twiddles_q15):
    """As `spectrum.fft_q15`."""
    _fft_q15(points, 0, twiddles_q15)


@micropython.viper
def _fft_q15(a: ptr16, b: ptr16, twiddles_q15: ptr16):
    start = int(a)
    end = start + 4 * _POINTS
    turned = variables(2)
    half = 4  # in bytes, as are all steps here
    stride = 4 * _POINTS
    while half < 4 * _POINTS:
        first = start
        twiddle = twiddles_q15
        while first != start + half:
            cos = twiddle[0] << 16 >> 16
            sin = twiddle[1] << 16 >> 16
            a = ptr16(first)
            while int(a) < end:
                b = ptr16(int(a) + half)
                turned[0] = ((b[0] << 16 >> 16) * cos - (b[1] << 16 >> 16) * sin) >> 16
                turned[1] = ((b[0] << 16 >> 16) * sin + (b[1] << 16 >> 16) * cos) >> 16
                for k in unrolled(2):
                    b[k] = (a[k] << 16 >> 17) - turned[k]
                    a[k] = (a[k] << 16 >> 17) + turned[k]
                a = ptr16(int(b) + half)
            first += 4
            twiddle = ptr16(int(twiddle) + stride)
        half <<= 1
        stride >>= 1


def correlate(scaled, products):
    """As `pitch.correlate`."""
    _correlate(scaled, 0, products)


@micropython.viper
def _correlate(earlier: ptr16, total: int, products: ptr32):
    newest = int(earlier) + 2 * _LONGEST_LAG
    values = variables(_HALF)
    for half in range(2):
        earlier = ptr16(newest)
        for k in unrolled(_HALF):
            values[k] = earlier[k]
        for lag in range(_SHORTEST_LAG, _LONGEST_LAG + 1):
            earlier = ptr16(newest - 2 * lag)
            total = products[lag] if half else 0
            for k in unrolled(_HALF):
                total = earlier[k] * values[k] + total
            products[lag] = total
        newest += 2 * _HALF


TWINS = {"matmul": matmul, "fft_q15": fft_q15, "correlate": correlate}
